import unittest

from shop.paging import page_count


class Paging(unittest.TestCase):
    def test_counts_a_part_page(self):
        self.assertEqual([page_count("a" * n, 2) for n in range(4)], [0, 1, 1, 2])
