import unittest

from stats import median


class Median(unittest.TestCase):
    def test_of_four(self):
        self.assertEqual(median([4, 1, 2, 3]), 2.5)
