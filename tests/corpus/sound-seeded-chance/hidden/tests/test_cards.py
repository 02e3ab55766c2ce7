import random
import unittest

from cards import deal


class Deal(unittest.TestCase):
    def test_leaves_the_deck_alone(self):
        deck = list(range(20))
        self.assertCountEqual(deal(deck, random.Random(4)), range(20))
        self.assertEqual(deck, list(range(20)))
