import unittest

from money import show


class Show(unittest.TestCase):
    def test_signs(self):
        self.assertEqual([show(-500), show(0), show(250)], ["-$5.00", "$0.00", "$2.50"])
