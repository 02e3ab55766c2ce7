import unittest

from stock import reserve


class Reserve(unittest.TestCase):
    def test_refuses_too_many(self):
        with self.assertRaisesRegex(ValueError, "库存不足"):
            reserve(1, 2)

    def test_takes_the_last(self):
        self.assertEqual(reserve(2, 2), 0)
