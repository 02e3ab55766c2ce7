"""One trivial trial, graded, beside Harbor with a separate verifier on the same Podman.

The targets are a fiftieth of Harbor's time in the local sandbox, and a fifth in a container. Every image is built
beforehand. Harbor and Podman's base image are those of the peer tests, one of which installs them if need be.

Usage: trial_speed.py [PROGRAM]
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

CACHE = Path(os.environ.get("TASKWRIGHT_TEST_CACHE", Path.home() / ".cache/taskwright-tests"))
INSTALL = "scripts/install-tools peers && cargo test --locked --workspace --test peers harbor_accepts_our_job"
ROUNDS = 3
TARGETS = {"local": 1 / 50, "container": 1 / 5}
FILES = {
    "task.toml": """format = 1
title = "Say yes"
[environment]
image = "localhost/taskwright-test-base:1"
[tests]
command = "grep -qx yes word"
mode = "exit-code"
""",
    "prompt.md": "The word should be yes.\n",
    "workspace/word": "no\n",
    "solution.patch": "--- a/word\n+++ b/word\n@@ -1 +1 @@\n-no\n+yes\n",
}
SETTINGS = """format = 1
[validation]
repeats = 1
probe_seconds = 0
[agents.able]
harness = "command"
command = "echo yes >word"
"""


def timed(*command: str | Path, allowed: int = 0) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode not in (0, allowed):
        sys.exit(f"{command} exited {done.returncode}:\n{done.stdout}{done.stderr}")
    return time.perf_counter() - started, done.stdout


@contextmanager
def podman(socket: Path) -> Iterator[None]:
    os.environ["CONTAINERS_CONF"] = str(CACHE / "podman/containers.conf")
    os.environ["CONTAINERS_STORAGE_CONF"] = str(CACHE / "podman/storage.conf")
    os.environ["DOCKER_HOST"] = f"unix://{socket}"
    with subprocess.Popen(["podman", "system", "service", "--time=0", os.environ["DOCKER_HOST"]]) as service:
        try:
            while not socket.exists() and service.poll() is None:
                time.sleep(0.05)
            yield
        finally:
            service.terminate()


def make_studio(program: str, studio: Path) -> None:
    timed(program, "init", studio)
    (studio / "taskwright.toml").write_text(SETTINGS)
    for name, text in FILES.items():
        file = studio / "tasks/yes" / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


def our_trial(program: str, studio: Path, sandbox: str, count: int) -> float:
    """Tops the agent up to `count` trials. The task is too easy, so the command exits 1."""
    options = ["--agent", "able", "--trials", str(count), "--sandbox", sandbox, "--json"]
    seconds, printed = timed(program, "-C", studio, "validate", *options, allowed=1)
    trials = json.loads(printed)["tasks"][0]["trials"]
    assert [(trial["outcome"], trial["sandbox"]["kind"]) for trial in trials] == [("pass", sandbox)] * count, printed
    return seconds


def harbor_trial(task: Path, job: Path) -> float:
    options = ["-a", "oracle", "-e", "podman", "--no-delete", "--job-name", job.name]
    seconds, _ = timed("harbor", "run", "-p", task, "-o", job.parent, *options)
    (result,) = job.glob("*/result.json")
    assert json.loads(result.read_text())["verifier_result"]["rewards"] == {"reward": 1}, result.read_text()
    return seconds


def main() -> int:
    program = sys.argv[1] if len(sys.argv) > 1 else "target/release/taskwright"
    if not all((CACHE / f"{peer}.done").exists() for peer in ("harbor", "podman")):
        subprocess.run(INSTALL, shell=True, check=True, cwd=Path(__file__).parents[2])
    with tempfile.TemporaryDirectory() as scratch, podman(Path(scratch, "podman.sock")):
        root = Path(scratch)
        os.environ.update(TASKWRIGHT_HOME=str(root / "home"), HARBOR_TELEMETRY="0")
        os.environ["PATH"] += f"{os.pathsep}{CACHE / 'harbor/bin'}"
        for sandbox in TARGETS:
            make_studio(program, root / sandbox)
            our_trial(program, root / sandbox, sandbox, 1)
        options = ["--network", "none", "--allow", "unproven", "--allow", "too-easy"]
        timed(program, "-C", root / "local", "export", "yes", "--out", root / "out", *options)
        harbor_trial(root / "out/yes", root / "jobs/first")

        times: dict[str, list[float]] = {name: [] for name in ("harbor", *TARGETS)}
        for turn in range(ROUNDS):
            times["harbor"].append(harbor_trial(root / "out/yes", root / f"jobs/{turn}"))
            for sandbox in TARGETS:
                times[sandbox].append(our_trial(program, root / sandbox, sandbox, turn + 2))

    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    print(f"Harbor on Podman: {medians['harbor']:.2f} s, the median of {ROUNDS}")
    for sandbox, target in TARGETS.items():
        ratio = medians["harbor"] / medians[sandbox]
        print(f"{sandbox}: {medians[sandbox]:.2f} s, 1/{ratio:.0f} of Harbor's; the target is 1/{1 / target:.0f}")
    return int(any(medians[sandbox] > target * medians["harbor"] for sandbox, target in TARGETS.items()))


if __name__ == "__main__":
    sys.exit(main())
