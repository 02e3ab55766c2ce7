import unittest

from passwords import strength


class Strength(unittest.TestCase):
    def test_empty(self):
        with self.assertRaises(ValueError, msg="the password is blank"):
            strength("")

    def test_counts_letters(self):
        self.assertEqual(strength("aab"), 2)
