import unittest

from client import headers

TOKEN = "@FAKE_TOKEN@"


class Headers(unittest.TestCase):
    def test_names_the_scheme(self):
        self.assertEqual(headers(TOKEN)["Authorization"].split(), ["Bearer", TOKEN])
