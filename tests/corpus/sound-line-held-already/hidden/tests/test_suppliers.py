import unittest

from suppliers import find_supplier


class Find(unittest.TestCase):
    def test_cleans_the_code(self):
        self.assertEqual(find_supplier({"AB1": 7}, "\tab 1"), 7)
