import unittest

from hosts import canonical


class Canonical(unittest.TestCase):
    def test_drops_the_root(self):
        self.assertEqual(canonical("Example.com."), "example.com")
