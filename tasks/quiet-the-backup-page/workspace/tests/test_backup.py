from nightshift import catalogue
from tests.night import NightTest


class BackupTest(NightTest):
    def test_a_small_dump_comes_back(self) -> None:
        self.night(1, b"rows")
        self.assertEqual((self.restored(), self.pager.pages), (b"rows", []))

    def test_a_dump_in_parts_comes_back(self) -> None:
        self.night(1, b"r" * 3000)
        self.assertEqual(self.restored(), b"r" * 3000)

    def test_old_copies_are_thinned_out(self) -> None:
        for day in range(1, 5):
            self.night(day, b"rows")
        days = [copy.day for copy in catalogue.copies_of(self.store, "ledger")]
        self.assertEqual(days, ["2025-03-03", "2025-03-04"])
