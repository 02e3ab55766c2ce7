"""What became of one test."""

from __future__ import annotations

from typing import Iterable, NamedTuple

BADNESS = {"passed": 0, "skipped": 1, "missing": 1, "failed": 2}


class Result(NamedTuple):
    id: str
    status: str
    message: str = ""


def result_of(name: str, failure: str | None) -> Result:
    return Result(name, "passed") if failure is None else Result(name, "failed", failure)


def merged(results: Iterable[Result]) -> list[Result]:
    """One result for each id. Of two with the same id, the worse stands."""
    kept: dict[str, Result] = {}
    for result in results:
        if result.id not in kept or BADNESS[result.status] > BADNESS[kept[result.id].status]:
            kept[result.id] = result
    return list(kept.values())
