from pathlib import Path

from nightshift import catalogue
from nightshift.storage.folder import FolderStore


def restore(store: FolderStore, name: str, target: Path) -> None:
    """Writes the newest verified copy to `target`."""
    verified = [copy for copy in catalogue.copies_of(store, name) if copy.verified]
    if not verified:
        raise LookupError(f"there is no verified copy of {name}")
    target.write_bytes(store.get(verified[-1].key))
