import hashlib
from pathlib import Path

from nightshift.storage.folder import FolderStore
from nightshift.util.streams import blocks


def matches(store: FolderStore, path: Path, key: str) -> bool:
    digest = hashlib.sha256()
    with path.open("rb") as dump:
        for block in blocks(dump):
            digest.update(block)
    return digest.hexdigest() == store.checksum(key)
