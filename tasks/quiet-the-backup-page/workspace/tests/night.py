import tempfile
import unittest
from datetime import date
from pathlib import Path

from nightshift.alerts import Pager
from nightshift.config import Dump
from nightshift.jobs.backup import back_up
from nightshift.jobs.restore import restore
from nightshift.storage.folder import FolderStore


class NightTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.store = FolderStore(self.folder / "offsite", part_bytes=1000)
        self.pager = Pager()

    def night(self, day: int, content: bytes) -> None:
        dump = Dump("ledger", self.folder / "ledger.dump", keep=2)
        dump.path.write_bytes(content)
        back_up(dump, self.store, self.pager, date(2025, 3, day))

    def restored(self) -> bytes:
        restore(self.store, "ledger", self.folder / "restored")
        return (self.folder / "restored").read_bytes()
