"""`unittest -v`, `cargo test`, tape and `minitest -v`. Their output counts only if it ends as the runner ends it."""

from __future__ import annotations

import re

from .result import Result

END = re.compile(r"(?m)^Ran [0-9]+ tests? in .*\n\s*(?:OK|FAILED)")
START = re.compile(r"(?m)(?:^|\.\.\. )(\w+) \(([\w.]+)\)(?= \.\.\.|\r?$)")
SKIP = re.compile(r"""(?m)(?:^|\.\.\. )(?:skipped ['"]|expected failure)""")
FAILURE = re.compile(r"(?:FAIL|ERROR|UNEXPECTED SUCCESS): (\w+) \(([\w.]+)\)")
RUST_TEST = re.compile(r"test (.+?)(?: \(line [0-9]+\))?(?: - should panic)? \.\.\. (ok|FAILED|ignored)")
RUST_STATUS = {"ok": "passed", "ignored": "skipped", "FAILED": "failed"}
TAPE_END = re.compile(r"(?m)^1\.\.[0-9]+\r?\n# tests [0-9]+")
MINITEST_END = re.compile(r"(?m)^[0-9]+ runs, [0-9]+ assertions, ")
MINITEST = re.compile(r"(?m)^(\w[^#\n]*#test_[^\n]*?) = (?s:.*?)[0-9]+\.[0-9]+ s = ([.FES])")
MINITEST_STATUS = {".": "passed", "S": "skipped", "F": "failed", "E": "failed"}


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


def tape(report: str) -> list[Result]:
    """tape heads the assertions of each test with its name, as a comment."""
    end = TAPE_END.search(report)
    results = []
    for part in report[: end.start() if end else 0].split("\n# ")[1:]:
        name, *assertions = part.split("\n")
        _, failed, failure = part.partition("\nnot ok ")
        if failed or any(line.startswith("ok ") and "# SKIP" not in line for line in assertions):
            results.append(Result(name.strip(), "failed" if failed else "passed", failure))
    return results


def minitest(report: str) -> list[Result]:
    tests = MINITEST.findall(report) if MINITEST_END.search(report) else []
    return [Result(name, MINITEST_STATUS[mark]) for name, mark in tests]
