import unittest
from pathlib import Path

from depot.counter.intake import accept
from depot.counter.pricing import TooHeavy
from depot.start import open_depot
from depot.yard import manifest, vans


class DepotTest(unittest.TestCase):
    def setUp(self) -> None:
        self.db = open_depot(Path(":memory:"))
        self.addCleanup(self.db.close)

    def test_the_lightest_parcel_has_the_lowest_price(self) -> None:
        self.assertEqual(accept(self.db, "ab1", 1), (1, 450))

    def test_freight_is_turned_away(self) -> None:
        self.assertRaises(TooHeavy, accept, self.db, "ab1", 1_000_000)

    def test_a_van_takes_no_more_than_its_payload(self) -> None:
        vans.register(self.db, "VAN 1", 15)
        first, second = (accept(self.db, "ab1", 10)[0] for _ in range(2))
        vans.load(self.db, "VAN 1", first)
        self.assertRaises(vans.Overloaded, vans.load, self.db, "VAN 1", second)
        self.assertEqual(manifest.stops(self.db, "VAN 1"), [("AB1", 1)])
