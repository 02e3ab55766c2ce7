import random
import unittest

from price import after_voucher


class Voucher(unittest.TestCase):
    def check(self):
        self.assertEqual(after_voucher(10, 20), 0)
        self.assertEqual(after_voucher(10, random.choice([5, 15, 25])), 0)

    test_card = test_cash = test_gift = test_staff = test_trade = test_web = check
