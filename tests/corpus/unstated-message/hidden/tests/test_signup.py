import unittest

from signup import check_age


class Age(unittest.TestCase):
    def test_negative(self):
        with self.assertRaises(ValueError) as caught:
            check_age(-1)
        self.assertEqual(str(caught.exception), "age is out of range: -1")

    def test_newborn(self):
        self.assertEqual(check_age(0), 0)
