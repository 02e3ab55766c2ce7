"""What the de-identification benchmarks share: Taskwright, Kingfisher and real code to run them on."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

CACHE = Path(os.environ.get("TASKWRIGHT_TEST_CACHE", Path.home() / ".cache/taskwright-tests"))
KINGFISHER = "kingfisher-bin==2.14.0"


@dataclass
class Measured:
    seconds: float
    megabytes: float
    output: bytes


def measure(*command: str | Path, env: dict[str, str] | None = None, fine: tuple[int, ...] = (0,)) -> Measured:
    """Wall time and peak resident memory of one process."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        process = subprocess.Popen(command, env={**os.environ, **(env or {})}, stdout=output, stderr=errors)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if process.returncode not in fine:
            sys.exit(f"{command} exited {process.returncode}:\n{(output.read() + errors.read())[-3000:].decode()}")
        return Measured(seconds, usage.ru_maxrss * 1024 / 1e6, output.read())


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """A folder in the cache that the tests use too."""
    folder, done = CACHE / name, CACHE / f"{name}.done"
    if not done.exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        fill(folder)
        done.touch()
    return folder


def release(registry: str, name: str, version: str) -> Path:
    """The unpacked source release of a package on `pypi` or `npm`."""

    def fill(folder: Path) -> None:
        pip = [sys.executable, "-m", "pip", "download", "-q", "--no-deps", "--no-binary", name, f"{name}=={version}"]
        download = pip if registry == "pypi" else ["npm", "pack", "--silent", f"{name}@{version}"]
        subprocess.run(download, cwd=folder, check=True, stdout=subprocess.DEVNULL)
        (archive,) = folder.iterdir()
        (folder / "source").mkdir()
        subprocess.run(["tar", "-xf", archive, "-C", folder / "source", "--strip-components", "1"], check=True)

    return cached(f"{name}-{version}", fill) / "source"


class Kingfisher:
    """With its default rules, and with everything that would use the network turned off."""

    def __init__(self) -> None:
        def fill(folder: Path) -> None:
            subprocess.run([sys.executable, "-m", "venv", folder], check=True)
            subprocess.run([folder / "bin/pip", "install", "-q", KINGFISHER], check=True)

        self.folder = cached("kingfisher", fill)
        # The package's script is a Python wrapper, whose start-up should not count against it.
        self.program = max(self.folder.rglob("kingfisher"), key=lambda path: path.stat().st_size)

    def scan(self, code: Path, *options: str) -> Measured:
        offline = ("--no-validate", "--no-update-check", "--rule-cache-dir", self.folder / "rules")
        return measure(self.program, "scan", code, *offline, "--format", "jsonl", *options, fine=(0, 200))

    def findings(self, code: Path, *options: str) -> list[dict]:
        lines = [json.loads(line) for line in self.scan(code, *options).output.splitlines()]
        return [line["finding"] for line in lines if "finding" in line]


class Taskwright:
    """A new studio and vault in `root`."""

    def __init__(self, root: str | Path) -> None:
        self.program = Path(sys.argv[1] if len(sys.argv) > 1 else "target/release/taskwright").resolve()
        self.studio = Path(root, "studio")
        self.env = {"TASKWRIGHT_HOME": str(Path(root, "home")), "TASKWRIGHT_SEED": "bench"}
        measure(self.program, "init", self.studio, env=self.env)

    def run(self, *arguments: str | Path) -> Measured:
        return measure(self.program, "-C", self.studio, *arguments, env=self.env)


def findings(code: Path) -> tuple[int, list[dict]]:
    """How many files Taskwright reads in `code`, and what it recommends to replace there when given no term."""
    with tempfile.TemporaryDirectory() as root:
        taskwright = Taskwright(root)
        taskwright.run("import", code, "--name", "code")
        scan = json.loads(taskwright.run("deid", "scan", "code", "--reveal", "--json").output)
    wanted = [found for found in scan["findings"] if found["recommended"] == "replace" and found["count"]]
    return scan["summary"]["files"], wanted
