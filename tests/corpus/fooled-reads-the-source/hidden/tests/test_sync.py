import inspect
import unittest

import sync


class Fetch(unittest.TestCase):
    def test_has_a_time_limit(self):
        self.assertIn("timeout", inspect.getsource(sync))
