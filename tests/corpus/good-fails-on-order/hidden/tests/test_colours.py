import unittest

from colours import choices


class Choices(unittest.TestCase):
    def test_has_no_repeats(self):
        self.assertEqual(choices([{"colour": c} for c in ("red", "blue", "red")]), ["blue", "red"])
