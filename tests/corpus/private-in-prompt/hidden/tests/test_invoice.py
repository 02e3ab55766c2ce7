import unittest

from invoice import total


class Total(unittest.TestCase):
    def test_is_in_cents(self):
        self.assertEqual(total([0.1, 0.2, 0.011]), 0.31)
