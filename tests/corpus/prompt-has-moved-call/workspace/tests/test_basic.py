import unittest

from jobs.queue import backoff


class Backoff(unittest.TestCase):
    def test_doubles(self):
        self.assertEqual(backoff(2), 4)
