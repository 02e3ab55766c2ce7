"""Turns the work into the tree that is graded: what steers the tests is put back, and the hidden tests go on top."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from .patterns import any_match, compiled
from .reports import Result, result_of
from .trees import Entry, Tree, changed_paths, overlaid

ABSENT = object()


class Staged(NamedTuple):
    for_checks: Tree
    for_tests: Tree
    restored: list[str]


def stage(plan: dict[str, Any], original: Tree, hidden: Tree, work: Tree) -> Staged:
    exempt, test_files = set(plan["exempt"]), set(plan["test_files"])
    restored: dict[str, Entry | None] = {}
    set_aside: dict[str, Entry | None] = {}
    for path in changed_paths(original, work):
        if path in exempt:
            continue
        before, after = original.get(path), work.get(path)
        is_stale = before is None and any_match(plan["stale_reports"], path)
        kept = None if is_stale else guarded(plan["guards"], path, before, after)
        if kept != after:
            restored[path] = kept
        elif path in test_files or (before is None and any_match(plan["own_tests"], path)):
            set_aside[path] = before
    for_checks = edited(work, restored)
    return Staged(overlaid(for_checks, hidden), overlaid(edited(for_checks, set_aside), hidden), list(restored))


def edited(tree: Tree, edits: dict[str, Entry | None]) -> Tree:
    rest = {path: entry for path, entry in tree.items() if path not in edits}
    return overlaid(rest, {path: entry for path, entry in edits.items() if entry})


def path_rules(plan: dict[str, Any], changed: list[str]) -> list[Result]:
    allowed, forbidden = plan["may_change"], plan["must_not_change"]
    if not allowed and not forbidden:
        return []
    broken = [path for path in changed if (allowed and not any_match(allowed, path)) or any_match(forbidden, path)]
    return [result_of("changed paths", f"{', '.join(broken)} must not change" if broken else None)]


def guarded(guards: list[dict[str, Any]], path: str, original: Entry | None, work: Entry | None) -> Entry | None:
    for guard in guards:
        if any_match(guard["paths"], path):
            work = restore(guard["part"], original, work)
    return work


def restore(part: dict[str, Any], original: Entry | None, work: Entry | None) -> Entry | None:
    if part["kind"] == "whole" or (work and work.mode == "link"):
        return original
    old, new = (entry.content if entry else b"" for entry in (original, work))
    if part["kind"] == "marked":
        old_marks, new_marks = ([mark[0] for mark in compiled(part["pattern"]).finditer(text)] for text in (old, new))
        return work if old_marks == new_marks else original
    if part["kind"] == "sections":
        mended = with_sections_of(old, new, part["header"])
    else:
        mended = with_keys_of(old, new, part["pointers"])
    if mended is None:
        return work
    return Entry(work.mode, mended) if work else original


def with_sections_of(old: bytes, new: bytes, header: str) -> bytes | None:
    (wanted, _), (found, rest) = split_sections(old, header), split_sections(new, header)
    return None if wanted.rstrip() == found.rstrip() else rest + b"\n" + wanted


def split_sections(text: bytes, header: str) -> tuple[bytes, bytes]:
    """The matching sections, and everything else."""
    matching: list[bytes] = []
    rest: list[bytes] = []
    inside = False
    for line in text.splitlines(keepends=True):
        if line.lstrip().startswith(b"["):
            inside = bool(compiled(header).search(line.lstrip()))
        (matching if inside else rest).append(line)
    return b"".join(matching), b"".join(rest)


def with_keys_of(old_text: bytes, new_text: bytes, pointers: list[str]) -> bytes | None:
    old, new = parsed(old_text), parsed(new_text)
    changed = [keys for keys in (pointer.split("/")[1:] for pointer in pointers) if at(old, keys) != at(new, keys)]
    for keys in changed:
        fields = new
        for key in keys[:-1]:
            fields = fields.setdefault(key, {}) if isinstance(fields, dict) else None
        if not isinstance(fields, dict):
            return None
        if at(old, keys) is ABSENT:
            fields.pop(keys[-1], None)
        else:
            fields[keys[-1]] = at(old, keys)
    return json.dumps(new, indent=2).encode() + b"\n" if changed else None


def parsed(text: bytes) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return None


def at(value: Any, keys: list[str]) -> Any:
    for key in keys:
        value = value.get(key, ABSENT) if isinstance(value, dict) else ABSENT
    return value
