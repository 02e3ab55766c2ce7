import unittest

from accounts import find


class Find(unittest.TestCase):
    def test_ignores_case(self):
        self.assertEqual(find({"pat@example.com": 7}, " PAT@example.com"), 7)
