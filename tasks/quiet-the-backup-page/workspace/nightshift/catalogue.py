"""The list of copies, kept in the store beside them."""

import json
from dataclasses import asdict, dataclass

from nightshift.storage.folder import FolderStore


@dataclass
class Copy:
    key: str
    day: str
    verified: bool


def copies_of(store: FolderStore, name: str) -> list[Copy]:
    """Oldest first."""
    key = f"{name}/catalogue.json"
    return [Copy(**fields) for fields in json.loads(store.get(key))] if store.has(key) else []


def save(store: FolderStore, name: str, copies: list[Copy]) -> None:
    listing = [asdict(copy) for copy in sorted(copies, key=lambda copy: copy.day)]
    store.put(f"{name}/catalogue.json", json.dumps(listing).encode())
