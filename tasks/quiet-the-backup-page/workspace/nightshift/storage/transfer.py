from functools import partial
from pathlib import Path

from nightshift.storage.folder import FolderStore, StoreError
from nightshift.util.retry import retrying
from nightshift.util.streams import blocks, regrouped


def upload(store: FolderStore, path: Path, key: str) -> None:
    if path.stat().st_size <= store.part_bytes:
        retrying(partial(store.put, key, path.read_bytes()), StoreError)
        return
    with path.open("rb") as dump:
        for number, part in enumerate(regrouped(blocks(dump), store.part_bytes)):
            retrying(partial(store.put_part, key, number, part), StoreError)
    store.join_parts(key)
