import unittest
from datetime import date

from stay import billed_days


class Stay(unittest.TestCase):
    def test_counts_both_ends(self):
        self.assertEqual(billed_days(date(2024, 1, 1), date(2024, 1, 8)), 8)
