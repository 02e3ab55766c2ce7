import unittest

from upload import send


class Send(unittest.TestCase):
    def test_tries_again(self):
        self.assertTrue(send(iter([False, True]).__next__, 2))
        self.assertFalse(send(iter([False, False, True]).__next__, 2))
