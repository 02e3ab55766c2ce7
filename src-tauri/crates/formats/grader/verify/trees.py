"""Folders as dictionaries from path to entry. Links are never followed."""

from __future__ import annotations

import os
import shutil
import stat
from pathlib import Path
from typing import Any, Callable, Dict, Iterator, NamedTuple


class Entry(NamedTuple):
    mode: str  # file, executable or link
    content: bytes


Tree = Dict[str, Entry]


def parents(path: str) -> list[str]:
    return [path[:index] for index, letter in enumerate(path) if letter == "/"]


def changed_paths(old: Tree, new: Tree) -> list[str]:
    return sorted(path for path in old.keys() | new.keys() if old.get(path) != new.get(path))


def overlaid(lower: Tree, upper: Tree) -> Tree:
    """A file or folder of `lower` that stands in the way of `upper` gives way."""
    folders = {parent for path in upper for parent in parents(path)}
    kept = {
        path: entry
        for path, entry in lower.items()
        if path not in folders and not any(parent in upper for parent in parents(path))
    }
    return {**kept, **upper}


def walk(root: Path, skip: Callable[[str], bool] = lambda _: False) -> Iterator[str]:
    """The paths of the files and links under `root`, outside .git."""
    waiting = [""] if root.is_dir() else []
    while waiting:
        folder = waiting.pop()
        for item in os.scandir(root / folder):
            path = folder + item.name
            if item.name.lower() == ".git" or skip(path):
                continue
            if item.is_dir(follow_symlinks=False):
                waiting.append(path + "/")
            elif item.is_symlink() or item.is_file():
                yield path


def read_entry(file: Path) -> Entry:
    if file.is_symlink():
        return Entry("link", os.fsencode(os.readlink(file)))
    return Entry("executable" if file.stat().st_mode & stat.S_IXUSR else "file", file.read_bytes())


def unpack(root: Path, packed: dict[str, Any], onto: Tree | None = None) -> Tree:
    """Applies a change from the plan, which lists modes and links because uploads do not all keep them."""
    folder, executables, removed = root / packed["folder"], set(packed["executables"]), set(packed["removed"])
    tree = {path: Entry("link", os.fsencode(target)) for path, target in packed["links"].items()}
    for path in walk(folder, skip=packed["links"].__contains__):
        tree[path] = Entry("executable" if path in executables else "file", (folder / path).read_bytes())
    return overlaid({path: entry for path, entry in (onto or {}).items() if path not in removed}, tree)


def pack(folder: Path, old: Tree, new: Tree) -> dict[str, Any]:
    """The reverse of `unpack`."""
    changed = changed_paths(old, new)
    written = {path: new[path] for path in changed if path in new}
    write(folder, {}, {path: entry for path, entry in written.items() if entry.mode != "link"})
    return {
        "folder": folder.name,
        "executables": [path for path, entry in written.items() if entry.mode == "executable"],
        "links": {path: os.fsdecode(entry.content) for path, entry in written.items() if entry.mode == "link"},
        "removed": [path for path in changed if path not in new],
    }


def remove(target: Path) -> None:
    if target.is_dir() and not target.is_symlink():
        shutil.rmtree(target)
    elif os.path.lexists(target):
        target.unlink()


def write(root: Path, old: Tree, new: Tree) -> None:
    """Turns a folder that holds `old` into one that holds `new`."""
    changed = changed_paths(old, new)
    for path in changed:
        if path not in new and not any((root / parent).is_symlink() for parent in parents(path)):
            remove(root / path)
            remove_empty_parents(root, path)
    for path in filter(new.__contains__, changed):
        for folder in (root / parent for parent in parents(path)):
            if folder.is_symlink() or not folder.is_dir():
                remove(folder)
        file, entry = root / path, new[path]
        file.parent.mkdir(parents=True, exist_ok=True)
        remove(file)
        if entry.mode == "link":
            file.symlink_to(os.fsdecode(entry.content))
        else:
            file.write_bytes(entry.content)
            file.chmod(0o755 if entry.mode == "executable" else 0o644)


def remove_empty_parents(root: Path, path: str) -> None:
    for parent in reversed(parents(path)):
        try:
            (root / parent).rmdir()
        except OSError:
            return
