"""`report` over 1,000 tasks and 50,000 trials, beside one a tenth the size. The target is at most twelve times as long.

Usage: report_speed.py [PROGRAM]
"""

import statistics
import sys
import tempfile
import time
from pathlib import Path

from invented_trials import Studio

TRIALS = 50
ROUNDS = 5
TARGET = 12.0


def measure(studio: Studio, tasks: int) -> float:
    while studio.tasks < tasks:
        studio.add_task(TRIALS)
    seconds = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        report = studio.run("report", "--by", "role", "--out", str(studio.dir.parent / "report"))
        seconds.append(time.perf_counter() - start)
    counted = sum(row["trials"] + row["no_verdict"] for row in report["overall"])
    assert counted == tasks * TRIALS, f"only {counted} trials were counted"
    warm = statistics.median(seconds[1:])
    print(f"{tasks:5,} tasks, {counted:6,} trials: first {seconds[0]:.2f} s, then {warm:.2f} s (median of {ROUNDS})")
    return warm


def main() -> int:
    program = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/taskwright").resolve()
    with tempfile.TemporaryDirectory() as root:
        studio = Studio(str(program), Path(root))
        small = measure(studio, 100)
        ratio = measure(studio, 1000) / small
    print(f"Ratio {ratio:.1f}. Target: at most {TARGET}. {'Met' if ratio <= TARGET else 'Missed'}.")
    return int(ratio > TARGET)


if __name__ == "__main__":
    sys.exit(main())
