import unittest

from shipping import is_free


class Shipping(unittest.TestCase):
    def test_free_from_fifty(self):
        self.assertEqual([is_free(49), is_free(50)], [False, True])
