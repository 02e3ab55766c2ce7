"""`unittest -v` and `cargo test`. Their output counts only if it ends as the runner ends it."""

from __future__ import annotations

import re

from .result import Result

END = re.compile(r"(?m)^Ran [0-9]+ tests? in .*\n\s*(?:OK|FAILED)")
START = re.compile(r"(?m)(?:^|\.\.\. )(\w+) \(([\w.]+)\)(?= \.\.\.|\r?$)")
SKIP = re.compile(r"""(?m)(?:^|\.\.\. )(?:skipped ['"]|expected failure)""")
FAILURE = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)")
RUST_TEST = re.compile(r"test (.+?)(?: \(line [0-9]+\))?(?: - should panic)? \.\.\. (ok|FAILED|ignored)")
RUST_STATUS = {"ok": "passed", "ignored": "skipped", "FAILED": "failed"}


def unittest(report: str) -> list[Result]:
    """Tests may print between their name and their status, so failures are read from the list at the end."""
    if not END.search(report):
        return []
    listing, *parts = report.split("=" * 70 + "\n")
    starts = list(START.finditer(listing))
    ends = [start.start() for start in starts[1:]] + [len(listing)]
    results = [
        Result(unittest_id(start), "skipped" if SKIP.search(listing[start.end(2) : end]) else "passed")
        for start, end in zip(starts, ends)
    ]
    failures = filter(None, map(FAILURE.match, parts))
    return results + [Result(unittest_id(failure), "failed", failure.string) for failure in failures]


def unittest_id(found: re.Match[str]) -> str:
    name, place = found.groups()
    return f"{place[: -len(name) - 1] if place.endswith('.' + name) else place}::{name}"


def libtest(report: str) -> list[Result]:
    results: list[Result] = []
    unconfirmed: list[Result] = []
    for line in report.split("\n"):
        test = RUST_TEST.match(line)
        if line.startswith("running "):
            unconfirmed = []
        elif line.startswith("test result: "):
            results, unconfirmed = results + unconfirmed, []
        elif test:
            unconfirmed.append(Result(test[1], RUST_STATUS[test[2]]))
    return results
