from collections.abc import Iterable, Iterator
from typing import BinaryIO

BLOCK_BYTES = 1 << 16


def blocks(file: BinaryIO) -> Iterator[bytes]:
    while block := file.read(BLOCK_BYTES):
        yield block


def regrouped(pieces: Iterable[bytes], size: int) -> Iterator[bytes]:
    """The same bytes, `size` at a time."""
    held = bytearray()
    for piece in pieces:
        held += piece
        while len(held) >= size:
            yield bytes(held[:size])
            del held[:size]
