import unittest

from clock import add_hours


class Hours(unittest.TestCase):
    def test_wraps(self):
        self.assertEqual(add_hours(23, 3), 2)
