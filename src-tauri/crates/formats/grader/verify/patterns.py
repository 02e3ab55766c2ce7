"""The plan's regular expressions, which are written for bytes."""

from __future__ import annotations

import os
import re
from functools import lru_cache


@lru_cache(maxsize=None)
def compiled(pattern: str) -> re.Pattern[bytes]:
    return re.compile(pattern.encode())


def any_match(patterns: list[str], path: str) -> bool:
    return any(compiled(pattern).search(os.fsencode(path)) for pattern in patterns)
