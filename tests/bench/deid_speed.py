"""De-identifying Django, beside Kingfisher's scan for secrets alone, and then ten times as much.

Usage: deid_speed.py [PROGRAM]
"""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from pathlib import Path
from statistics import median

from scanners import Kingfisher, Measured, Taskwright, release

ROUNDS = 5
COPIES = 10


def job(code: Path) -> dict[str, Measured]:
    with tempfile.TemporaryDirectory() as root:
        taskwright = Taskwright(root)
        steps = {
            "import": ("import", code, "--name", "code"),
            "scan": ("deid", "scan", "code", "--term", "django"),
            "rewrite and gate": ("deid", "apply", "code", "--accept"),
        }
        # Otherwise the files of the last round are still being written out during this one.
        os.sync()
        return {name: taskwright.run(*step) for name, step in steps.items()}


def multiply(code: Path, into: Path) -> None:
    """Each copy's text files end differently, so that the store cannot share them."""
    for copy in range(COPIES):
        for path in shutil.copytree(code, into / f"copy{copy}").rglob("*"):
            if path.suffix in (".py", ".po", ".txt", ".html", ".js", ".css") and path.is_file():
                with path.open("ab") as file:
                    file.write(b"\n" * copy)


def show(title: str, runs: list[Measured]) -> tuple[float, float]:
    seconds, megabytes = median(run.seconds for run in runs), max(run.megabytes for run in runs)
    print(f"  {title:18}{seconds:6.2f} s {megabytes:5.0f} MB")
    return seconds, megabytes


def summarise(jobs: list[dict[str, Measured]]) -> tuple[tuple[float, float], tuple[float, float]]:
    """Time and memory of the scan, and of the whole job."""
    steps = {name: show(name, [one[name] for one in jobs]) for name in jobs[0]}
    return steps["scan"], (sum(step[0] for step in steps.values()), max(step[1] for step in steps.values()))


def main() -> int:
    django, kingfisher = release("pypi", "django", "5.2.20"), Kingfisher()
    # Its first run compiles its rules.
    kingfisher.scan(django)
    theirs, ours = zip(*((kingfisher.scan(django), job(django)) for _ in range(ROUNDS)))
    print(f"Django 5.2.20 on {os.cpu_count()} cores: median time and peak memory of {ROUNDS} rounds")
    peer, _ = show("Kingfisher", theirs)
    scan, whole = summarise(ours)

    with tempfile.TemporaryDirectory() as large:
        multiply(django, Path(large))
        print(f"{COPIES} copies, one round")
        large_scan, large_whole = summarise([job(Path(large))])

    targets = [
        ("scan, against Kingfisher", scan[0] / peer, 0.5),
        ("scan, memory in MB", scan[1], 150),
        ("whole job, against Kingfisher", whole[0] / peer, 5),
        ("scan, growth in time", large_scan[0] / scan[0], 12),
        ("scan, growth in memory", large_scan[1] / scan[1], 2),
        ("whole job, growth in time", large_whole[0] / whole[0], 12),
        ("whole job, growth in memory", large_whole[1] / whole[1], 2),
    ]
    for title, figure, most in targets:
        print(f"{title:30}{figure:7.2f}  Target: at most {most}. {'Met' if figure <= most else 'Missed'}.")
    return int(any(figure > most for _, figure, most in targets))


if __name__ == "__main__":
    sys.exit(main())
