import unittest

from summary import summarise


class Summary(unittest.TestCase):
    def test_counts_blanks(self):
        self.assertEqual(summarise(["a", "", ""]), {"imported": 1, "n_skipped": 2})
