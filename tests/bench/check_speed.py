"""A warm `check` on 250,000 lines, beside one ripgrep pass over them. The target is at most twice as long.

Usage: check_speed.py [PROGRAM]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = 2000
FUNCTIONS = 25
LINES_IN_FUNCTION = 5
ROUNDS = 31
TARGET = 2.0
TERM = "Quillmere"

TEST = """from area_0.module_0 import price_0_0


def test_discount():
    assert price_0_0(10, 1) == 9
"""
PATCH = """--- a/area_0/module_0.py
+++ b/area_0/module_0.py
@@ -1,3 +1,3 @@
 def price_0_0(amount, discount):
-    total = amount * 1 + discount
+    total = max(amount - discount, 0)
     return round(total, 2)
"""
SETTINGS = '\n[tests]\ncommand = "python -m pytest --junitxml=$REPORT"\n'


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def write_code(folder: Path) -> None:
    for file in range(FILES):
        functions = (
            f"def price_{file}_{n}(amount, discount):\n"
            f"    total = amount * {n + 1} + discount\n"
            "    return round(total, 2)\n\n\n"
            for n in range(FUNCTIONS)
        )
        write(folder / f"area_{file // 20}" / f"module_{file}.py", "".join(functions))


class Bench:
    def __init__(self, program: str, root: Path) -> None:
        self.program = program
        self.studio = root / "studio"
        self.code = self.studio / "tasks/folder/workspace"
        self.env = {**os.environ, "TASKWRIGHT_HOME": str(root / "home")}

    def run(self, *command: str, expect: int = 0) -> tuple[float, bytes]:
        start = time.perf_counter()
        done = subprocess.run(command, cwd=self.studio, env=self.env, capture_output=True, check=False)
        seconds = time.perf_counter() - start
        if done.returncode != expect:
            sys.exit(f"{command} exited {done.returncode}:\n{done.stdout.decode()}{done.stderr.decode()}")
        return seconds, done.stdout

    def make_tasks(self) -> None:
        """One task with a workspace folder and one with a snapshot, with a name in the vault for the gate to seek."""
        write_code(self.code)
        self.run(self.program, "init")
        self.run(self.program, "import", str(self.code), "--name", "shop")
        self.run(self.program, "deid", "apply", "shop", "--term", TERM, "--accept")
        self.run(self.program, "task", "new", "snapshot", "--source", "shop", "--test", "pytest --junitxml=$REPORT")
        write(self.studio / "tasks/folder/task.toml", 'format = 1\ntitle = "Discounts"\n' + SETTINGS)
        for task in (self.studio / "tasks/folder", self.studio / "tasks/snapshot"):
            write(task / "prompt.md", "Discounts make things dearer.\n")
            write(task / "solution.patch", PATCH)
            write(task / "hidden/test_price.py", TEST)

    def measure(self, task: str) -> float:
        check = (self.program, "check", task, "--json")
        cold, _ = self.run(*check)
        ours, theirs = [], []
        for _ in range(ROUNDS):
            ours.append(self.run(*check)[0])
            theirs.append(self.run("rg", "--no-ignore", "--ignore-case", TERM, str(self.code), expect=1)[0])
        warm, ripgrep = statistics.median(ours), statistics.median(theirs)

        write(self.studio / "tasks" / task / "prompt.md", f"{TERM} charges too much.\n")
        edited, output = self.run(*check, expect=1)
        if "private-term" not in [finding["code"] for finding in json.loads(output)["tasks"][0]["findings"]]:
            sys.exit("The cache hid an edit.")
        print(
            f"{task:8}  first {cold * 1000:5.0f} ms  after an edit {edited * 1000:4.0f} ms  warm {warm * 1000:5.1f} ms"
            f"  ripgrep {ripgrep * 1000:5.1f} ms  ratio {warm / ripgrep:.2f}"
        )
        return warm / ripgrep


def main() -> int:
    program = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/taskwright").resolve()
    with tempfile.TemporaryDirectory() as root:
        bench = Bench(str(program), Path(root))
        bench.make_tasks()
        print(f"check on {FILES * FUNCTIONS * LINES_IN_FUNCTION:,} lines in {FILES:,} files, median of {ROUNDS}")
        worst = max(bench.measure(task) for task in ("folder", "snapshot"))
    print(f"Target: at most {TARGET}. {'Met' if worst <= TARGET else 'Missed'}.")
    return int(worst > TARGET)


if __name__ == "__main__":
    sys.exit(main())
