import unittest
from itertools import pairwise

from plughost.boot.plan import plan
from plughost.compat import satisfies
from plughost.errors import BadRange
from plughost.manifest import Manifest
from plughost.registry.shelf import Shelf


class RangeTest(unittest.TestCase):
    def check(self, wanted: str, inside: str, outside: str) -> None:
        matching = [version for version in f"{inside} {outside}".split() if satisfies(version, wanted)]
        self.assertEqual(matching, inside.split(), wanted)

    def test_exact_and_short_versions(self) -> None:
        self.check("1.2.3", "1.2.3", "1.2.2 1.2.4")
        self.check("=1.2.3", "1.2.3", "1.2.30")
        self.check("1.2", "1.2.0 1.2.10", "1.1.9 1.3.0 1.20.0")
        self.check("1.x", "1.0.0 1.9.9", "0.9.0 2.0.0")
        self.check("*", "0.0.0 10.1.1", "1.0.0-beta")

    def test_comparisons(self) -> None:
        self.check(">=1.2.3", "1.2.3 1.10.0", "1.2.2")
        self.check(">1.2.3", "1.2.4", "1.2.3")
        self.check("<1.2.3", "1.2.2", "1.2.3")
        self.check(">1.2", "1.3.0", "1.2.9")
        self.check("<=1.2", "1.2.9", "1.3.0")

    def test_tilde(self) -> None:
        self.check("~1.2.3", "1.2.3 1.2.9", "1.2.2 1.3.0")
        self.check("~1", "1.0.0 1.9.0", "2.0.0")

    def test_caret(self) -> None:
        self.check("^1.2.3", "1.2.3 1.9.0", "1.2.2 2.0.0")
        self.check("^0.2.3", "0.2.3 0.2.9", "0.3.0")
        self.check("^0.0.3", "0.0.3", "0.0.4")
        self.check("^0.0", "0.0.0 0.0.9", "0.1.0")

    def test_both_and_either(self) -> None:
        self.check(">=1.4.0 <3 || 5", "1.4.0 2.9.9 5.1.0", "1.3.9 3.0.0 4.0.0")

    def test_a_preview_must_be_asked_for(self) -> None:
        self.check(">=2.0.0-beta.1", "2.0.0-beta.2 2.0.0 2.1.0", "2.0.0-alpha 2.1.0-beta.1")
        self.check("<=2.0.0", "2.0.0", "2.0.0-beta.1")
        self.check("2.0.0-alpha || >=1", "2.0.0-alpha", "2.0.0-beta")

    def test_the_order_of_previews(self) -> None:
        versions = ["1.0.0-2", "1.0.0-alpha", "1.0.0-beta", "1.0.0-beta.2", "1.0.0-beta.11", "1.0.0-beta.a", "1.0.0"]
        for earlier, later in pairwise(versions):
            self.check(f">{earlier}", later, earlier)

    def test_a_bad_range_is_refused_wherever_it_stands(self) -> None:
        for wanted in ["latest", ">>1", "1.2.3.4", "1.0.0 || latest", "2 latest"]:
            self.assertRaises(BadRange, satisfies, "1.0.0", wanted)

    def test_the_host_plans_its_start(self) -> None:
        releases = [Manifest("boiler", "2.1.0", host="^4.2"), Manifest("boiler", "3.0.0", host="^5")]
        self.assertEqual(plan(Shelf(releases), ["boiler"], "4.3.0"), releases[:1])
