import unittest

from credit import allowed


class Allowed(unittest.TestCase):
    def test_at_the_limit(self):
        self.assertTrue(allowed(5, 5))
        self.assertFalse(allowed(6, 5))
