"""The vendor's store, as it is mounted on the backup host."""

import hashlib
from pathlib import Path


class StoreError(Exception):
    pass


class FolderStore:
    def __init__(self, root: Path, part_bytes: int) -> None:
        self.root = root
        self.part_bytes = part_bytes
        self._parts: dict[str, dict[int, bytes]] = {}

    def has(self, key: str) -> bool:
        return (self.root / key).exists()

    def get(self, key: str) -> bytes:
        return (self.root / key).read_bytes()

    def put(self, key: str, content: bytes) -> None:
        (self.root / key).parent.mkdir(parents=True, exist_ok=True)
        (self.root / key).write_bytes(content)

    def put_part(self, key: str, number: int, content: bytes) -> None:
        if not 0 < len(content) <= self.part_bytes:
            raise StoreError(f"a part holds 1 to {self.part_bytes} bytes")
        self._parts.setdefault(key, {})[number] = content

    def join_parts(self, key: str) -> None:
        parts = self._parts.pop(key)
        self.put(key, b"".join(parts[number] for number in sorted(parts)))

    def checksum(self, key: str) -> str:
        return hashlib.sha256(self.get(key)).hexdigest()

    def delete(self, key: str) -> None:
        (self.root / key).unlink()
