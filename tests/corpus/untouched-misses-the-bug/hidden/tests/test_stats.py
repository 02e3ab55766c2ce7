import unittest

from stats import average


class Average(unittest.TestCase):
    def test_of_two(self):
        self.assertEqual(average([2, 4]), 3)
