"""Reads the agent's work out of its workspace: less litter, ignored files, and what set-up did."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from .patterns import any_match
from .trees import Entry, Tree, changed_paths, overlaid, parents, read_entry, walk

MAX_FILE_BYTES = 50 << 20


def capture(workspace: Path, prepared: Path | None, original: Tree, rules: dict[str, Any]) -> Tree:
    """`prepared` is the workspace as set-up left it, where the image has kept that."""
    now = scan(workspace, original, rules)
    after_setup = scan(prepared, original, rules) if prepared else original
    work, written = dict(original), {}
    for path in changed_paths(original, now):
        if now.get(path) == after_setup.get(path) or path in rules["not_work"]:
            continue
        if path in now:
            written[path] = now[path]
        elif not is_lost_in_transit(path, original[path]):
            del work[path]
    return overlaid(work, written)


def is_lost_in_transit(path: str, entry: Entry) -> bool:
    """Harbor does not carry links that leave the workspace to the verifier."""
    if entry.mode != "link":
        return False
    target = os.path.normpath(os.path.join(os.path.dirname(path), os.fsdecode(entry.content)))
    return target.split("/")[0] in ("", "..")


def scan(root: Path, original: Tree, rules: dict[str, Any]) -> Tree:
    known = {*original, *rules["wanted"]}
    known |= {parent for path in known for parent in parents(path)}

    def is_left_out(path: str) -> bool:
        return path not in known and (is_litter(root / path, rules) or is_ignored(root, path, rules["ignore"]))

    tree = {}
    for path in walk(root, is_left_out):
        before = original.get(path)
        if (root / path).lstat().st_size <= max(MAX_FILE_BYTES, len(before.content) if before else 0):
            entry = read_entry(root / path)
            tree[path] = before if before and before == entry else entry
        elif before:
            tree[path] = before
    return tree


def is_litter(item: Path, rules: dict[str, Any]) -> bool:
    if item.name in rules["litter_names"] or item.name.endswith(tuple(rules["litter_suffixes"])):
        return True
    if item.is_symlink() or not item.is_dir():
        return False
    signs = [item / marker for marker in rules["litter_markers"]]
    signs += [item.with_name(manifest) for folder, manifest in rules["build_folders"] if folder == item.name]
    return any(map(os.path.lexists, signs))


def is_ignored(root: Path, path: str, rules_by_folder: dict[str, list[dict[str, Any]]]) -> bool:
    """The nearest .gitignore with something to say decides, and in it the last line that matches."""
    is_folder = (root / path).is_dir() and not (root / path).is_symlink()
    for folder in [*(parent + "/" for parent in reversed(parents(path))), ""]:
        inside = path[len(folder) :]
        for candidate in [inside, *reversed(parents(inside))]:
            for rule in reversed(rules_by_folder.get(folder, [])):
                applies = is_folder or candidate != inside or not rule["folders_only"]
                if applies and any_match([rule["pattern"]], candidate):
                    return not rule["negated"]
    return False
