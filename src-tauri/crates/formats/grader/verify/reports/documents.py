"""The JSON that Jest, Vitest, RSpec and `go test` write with no plug-in."""

from __future__ import annotations

import json
import os
from contextlib import suppress
from itertools import chain, islice
from re import finditer
from typing import Any, Iterator

from .result import Result


def jest_or_rspec(report: str) -> list[Result]:
    """One document, perhaps after other output."""
    for start in islice(chain(finditer(r'\{"', report), finditer(r"\{\n", report)), 200):
        with suppress(ValueError):
            document, _ = json.JSONDecoder().raw_decode(report, start.start())
            results = [*jest(document), *rspec(document)]
            if results:
                return results
    return []


def jest(document: Any) -> Iterator[Result]:
    for file in items(document, "testResults"):
        path = without_prefix(text(file, "name"), os.getcwd()).lstrip("/")
        tests = items(file, "assertionResults")
        if not tests and text(file, "status") == "failed":
            yield Result(path, "failed", text(file, "message"))
        for test in tests:
            parts = [path, *items(test, "ancestorTitles"), text(test, "title")]
            name = "::".join(part for part in parts if part and isinstance(part, str))
            yield Result(name, status_of(text(test, "status")), "\n".join(map(str, items(test, "failureMessages"))))


def rspec(document: Any) -> Iterator[Result]:
    for example in items(document, "examples"):
        name = f"{without_prefix(text(example, 'file_path'), './')}::{text(example, 'full_description')}"
        yield Result(name, status_of(text(example, "status")), text(field(example, "exception"), "message"))
    if field(field(document, "summary"), "errors_outside_of_examples_count"):
        yield Result("outside of examples", "failed", "\n".join(map(str, items(document, "messages"))))


def go(report: str) -> list[Result]:
    """One event to a line. A test that started and never ended has failed, and so has a package that did not build."""
    results: list[Result] = []
    running: dict[str, str] = {}
    for event in events(report):
        package, action = text(event, "Package"), text(event, "Action")
        name = f"{package}::{text(event, 'Test')}"
        if "Test" not in event:
            if action == "fail" and not any(seen.id.startswith(name) for seen in results):
                results.append(Result(package, "failed", "the package did not build or start"))
        elif action == "run":
            running[name] = ""
        elif action == "output" and name in running:
            running[name] += text(event, "Output")
        elif action in ("pass", "fail", "skip"):
            results.append(Result(name, status_of(action), running.pop(name, "")))
    return results + [Result(name, "failed", output) for name, output in sorted(running.items())]


def events(report: str) -> Iterator[Any]:
    for line in report.split("\n"):
        if line.startswith("{") and '"Action"' in line:
            with suppress(ValueError):
                yield json.loads(line)


def status_of(word: str) -> str:
    if word in ("pass", "passed"):
        return "passed"
    return "skipped" if word in ("skip", "skipped", "pending", "todo", "disabled") else "failed"


def without_prefix(whole: str, prefix: str) -> str:
    return whole[len(prefix) :] if whole.startswith(prefix) else whole


def field(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None


def items(value: Any, key: str) -> list[Any]:
    found = field(value, key)
    return found if isinstance(found, list) else []


def text(value: Any, key: str) -> str:
    found = field(value, key)
    return found if isinstance(found, str) else ""
