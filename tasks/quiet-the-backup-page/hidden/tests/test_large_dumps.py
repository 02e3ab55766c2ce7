import random

from nightshift.storage.folder import FolderStore
from tests.night import NightTest


class DamagingStore(FolderStore):
    def put_part(self, key: str, number: int, content: bytes) -> None:
        super().put_part(key, number, content[::-1])


def rows(size: int) -> bytes:
    return random.Random(size).randbytes(size)


class LargeDumpTest(NightTest):
    def test_a_large_dump_pages_nobody(self) -> None:
        self.night(1, rows(2500))
        self.assertEqual(self.pager.pages, [])

    def test_a_large_dump_of_any_size_comes_back_whole(self) -> None:
        for day, size in enumerate([1001, 2000, 2999, 70_001], start=1):
            self.night(day, rows(size))
            self.assertEqual(self.restored(), rows(size))

    def test_real_damage_still_pages_and_spares_the_last_whole_copy(self) -> None:
        self.night(1, rows(900))
        self.store = DamagingStore(self.store.root, self.store.part_bytes)
        for day in range(2, 6):
            self.night(day, rows(2500))
        self.assertEqual(len(self.pager.pages), 4)
        self.assertEqual(self.restored(), rows(900))
