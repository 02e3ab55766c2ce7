"""Recall on planted items, and false alarms on real code, beside Kingfisher.

Usage: recall.py [PROGRAM]
"""

from __future__ import annotations

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import planted
from scanners import Kingfisher, findings, release

# Published code holds no live secret, so every secret that is reported in it counts as a false alarm.
REAL_CODE = [
    ("pypi", "django", "5.2.20"),
    ("pypi", "werkzeug", "3.1.9"),
    ("pypi", "marshmallow", "4.4.0"),
    ("pypi", "sqlalchemy", "2.0.36"),
    ("pypi", "celery", "5.4.0"),
    ("npm", "fastify", "5.2.0"),
    ("npm", "rxjs", "7.8.1"),
]


def recall(kingfisher: Kingfisher) -> None:
    """Taskwright must report the whole value and recommend replacing it. Kingfisher need only flag the file."""
    with tempfile.TemporaryDirectory() as root:
        items = list(planted.items())
        for number, (_, file, content, _) in enumerate(items):
            path = Path(root, f"item{number}", file)
            path.parent.mkdir(parents=True)
            path.write_bytes(content)
        ours = "\n".join(found["value"] for found in findings(Path(root))[1])
        theirs, theirs_low = (
            "\n".join(found["path"] for found in kingfisher.findings(Path(root), "--confidence", confidence))
            for confidence in ("medium", "low")
        )
    groups, missed = defaultdict(Counter), []
    for number, (group, file, content, value) in enumerate(items):
        folder = f"/item{number}/"
        groups[group].update(planted=1, ours=value in ours, theirs=folder in theirs, low=folder in theirs_low)
        missed += [] if value in ours else [f"  {file}: {content[:100]!r}"]
    print(f"{'':30}Planted  Taskwright  Kingfisher  at low confidence")
    for group, counts in groups.items():
        print(f"{group:30}{counts['planted']:7}{counts['ours']:12}{counts['theirs']:12}{counts['low']:19}")
    print("Taskwright missed:", *missed or ["  nothing"], sep="\n")


def false_alarms(kingfisher: Kingfisher) -> None:
    """Both count a value once, however often it occurs."""
    total = Counter()
    print(f"\n{'Secrets reported in':30}  Files  Taskwright  Kingfisher  at low confidence")
    for registry, name, version in REAL_CODE:
        code = release(registry, name, version)
        files, ours = findings(code)
        theirs, low = (
            len({found["snippet"] for found in kingfisher.findings(code, "--confidence", confidence)})
            for confidence in ("medium", "low")
        )
        secrets = sum(found["kind"] == "secret" for found in ours)
        total.update(files=files, ours=secrets, theirs=theirs, low=low)
        print(f"{name + ' ' + version:30}{files:7}{secrets:12}{theirs:12}{low:19}")
    ours, theirs, low = (1000 * total[side] / total["files"] for side in ("ours", "theirs", "low"))
    print(f"{'In a thousand files':37}{ours:12.1f}{theirs:12.1f}{low:19.1f}")


def main() -> int:
    kingfisher = Kingfisher()
    recall(kingfisher)
    false_alarms(kingfisher)
    return 0


if __name__ == "__main__":
    sys.exit(main())
