import unittest

from display.fit import shorten


class Shorten(unittest.TestCase):
    def test_cuts(self):
        self.assertEqual([shorten("abc", width=3), shorten("abcd", width=3), shorten("ab", 1)], ["abc", "ab.", "."])
        self.assertEqual(len(shorten("a" * 20)), 10)

    def test_refuses_no_room(self):
        with self.assertRaisesRegex(ValueError, "width is too small"):
            shorten("a", 0)
