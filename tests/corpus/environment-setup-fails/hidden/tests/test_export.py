import unittest

from export import rows


class Rows(unittest.TestCase):
    def test_keeps_the_last(self):
        self.assertEqual(rows(["head", 1, 2]), [1, 2])
