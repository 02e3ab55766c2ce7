"""Runs commands under a time limit, and ends whatever they leave running."""

from __future__ import annotations

import os
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

KEPT_BYTES = 256 << 10
PR_SET_CHILD_SUBREAPER = 36


class Output(NamedTuple):
    code: int | None  # None when it ran out of time
    text: str
    seconds: float

    def ending(self) -> str:
        return "ran out of time" if self.code is None else f"exited {self.code}"


class Shell:
    def __init__(self, folder: Path, env: dict[str, str], seconds: int) -> None:
        self.folder, self.env, self.seconds = folder, env, seconds
        self.groups: list[int] = []
        # A process that detaches itself then becomes our child, so it can still be found and ended.
        with suppress(ImportError, OSError, AttributeError):
            import ctypes

            ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def run(self, script: str, seconds: int | None = None, **env: str) -> Output:
        with tempfile.TemporaryFile() as log:
            started = time.monotonic()
            process = subprocess.Popen(
                ["bash", "-c", script.replace("\r\n", "\n")],
                cwd=self.folder,
                env={**self.env, **env},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            self.groups.append(process.pid)
            code = wait(process, seconds or self.seconds)
            elapsed, size = time.monotonic() - started, os.fstat(log.fileno()).st_size
            head = os.pread(log.fileno(), KEPT_BYTES, 0)
            tail = os.pread(log.fileno(), KEPT_BYTES, max(KEPT_BYTES, size - KEPT_BYTES))
        cut = f"\n[{size - 2 * KEPT_BYTES} bytes cut]\n".encode() if size > 2 * KEPT_BYTES else b""
        return Output(code, (head + cut + tail).decode(errors="replace"), elapsed)

    def end_everything(self) -> None:
        while self.groups:
            end_group(self.groups.pop())
        while found := children():
            for child in found:
                with suppress(ProcessLookupError, ChildProcessError):
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)


def wait(process: subprocess.Popen[bytes], seconds: int) -> int | None:
    """Uses an alarm, because Popen's own time-out polls, which would blur a timed command's time."""
    late = []

    def stop(*_: object) -> None:
        late.append(True)
        end_group(process.pid)

    signal.signal(signal.SIGALRM, stop)
    signal.alarm(seconds)
    code = process.wait()
    signal.alarm(0)
    return None if late else code


def end_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)


def children() -> list[int]:
    found = []
    for status in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            if int(status.read_bytes().rsplit(b")", 1)[1].split()[1]) == os.getpid():
                found.append(int(status.parent.name))
    return found
