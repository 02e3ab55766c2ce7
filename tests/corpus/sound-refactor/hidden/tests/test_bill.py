import unittest

from bill import total


class Total(unittest.TestCase):
    def test_taxes_shipping(self):
        self.assertEqual(total(10, 2, 0.5), 18)
