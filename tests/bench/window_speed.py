"""The window on 1,000 tasks, 50,000 findings and a 20 MB transcript, beside an empty Tauri app.

python3 tests/bench/window_speed.py [PATH_TO_TASKWRIGHT]
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

from webdriver import Session, desktop, window

TASKS, FINDINGS, TRANSCRIPT_BYTES = 1_000, 50_000, 20_000_000
STARTS = 5

# From each key's own time stamp to the end of the frame that follows it.
TIME_KEYS = """
window.answers = [];
addEventListener('keydown', ({timeStamp}) =>
    requestAnimationFrame(() => setTimeout(() => answers.push(performance.now() - timeStamp))), true);
"""
EMPTY_PAINTED = """
return new Promise((done) => new PerformanceObserver((list) =>
    done(performance.timeOrigin + list.getEntries()[0].startTime)).observe({type: 'paint', buffered: true}));
"""
ROWS_PAINTED = """
return new Promise(function look(done) {
    requestAnimationFrame(() => document.querySelector('.task-row') ? setTimeout(() => done(Date.now())) : look(done));
});
"""


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def fill(root: Path, taskwright: Path, variables: Mapping[str, str]) -> None:
    def run(*arguments: str) -> None:
        command = [str(taskwright), "-C", str(root / "studio"), *arguments]
        done = subprocess.run(command, env={**os.environ, **variables}, capture_output=True, text=True, check=False)
        if done.returncode > 1:
            raise SystemExit(done.stderr)

    (root / "studio").mkdir()
    run("init")
    agent = '[agents.idle]\nharness = "command"\ncommand = "true"\n'
    write(root / "studio/taskwright.toml", f"format = 1\n[validation]\ntrials = 1\n{agent}")
    for number in range(TASKS):
        task = root / f"studio/tasks/task-{number:04}"
        tests = '[tests]\nmode = "exit-code"\ncommand = "grep -qx 2 total"\n'
        write(task / "task.toml", f'format = 1\ntitle = "Mend total {number:04}"\n[tags]\nrole = "ops"\n{tests}')
        write(task / "prompt.md", f"Order {number} should come to 2.\n")
        write(task / "workspace/total", "1\n")
        write(task / "solution.patch", "--- a/total\n+++ b/total\n@@ -1 +1 @@\n-1\n+2\n")

    for part in range(FINDINGS // 500):
        rows = (f"{part},buyer{part}x{row}@tessaract-mail.net\n" for row in range(500))
        write(root / f"customers/part-{part}.csv", "".join(rows))
    run("import", str(root / "customers"), "--name", "customers")
    run("deid", "scan", "customers")

    run("validate", "task-0000")
    output = "one line of a long build log\n" * 70
    events = (
        json.dumps({"kind": "tool-result", "id": str(step), "output": f"Step {step}\n{output}", "is_error": False})
        for step in range(TRANSCRIPT_BYTES // len(output))
    )
    [trial] = (root / "studio/runs/task-0000/trials").iterdir()
    last = json.dumps({"kind": "message", "text": "That was the last step."})
    write(trial / "transcript.jsonl", "\n".join([*events, last, ""]))


def start_milliseconds(server: Session, root: Path, command: list[str], painted: str) -> float:
    """From the start of the process to the time that `painted` gives."""
    started, wrapper = root / "started", root / "start"
    write(wrapper, f"#!/bin/sh\ndate +%s%3N > {shlex.quote(str(started))}\nexec {shlex.join(command)}\n")
    wrapper.chmod(0o755)
    with window(server, str(wrapper)) as page:
        page.until("document.querySelector('p, #root')")
        return float(page.script(painted)) - int(started.read_text())


def answer_milliseconds(page: Session, keys: str) -> str:
    page.script("answers.length = 0")
    for key in keys:
        page.type(key)
        time.sleep(0.12)
    times = page.script("return answers")
    return f"median {statistics.median(times):.0f} ms, 95th percentile {statistics.quantiles(times, n=20)[-1]:.0f} ms"


def megabytes_under(pid: int) -> float:
    """The proportional set size of every descendant of `pid`."""
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [int(child) for listed in lists for child in listed.read_text().split()]
    lines = [line for child in children for line in Path(f"/proc/{child}/smaps_rollup").read_text().splitlines()]
    own = sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) * 1024 / 1e6
    return own + sum(map(megabytes_under, children))


def use(page: Session, driver: int) -> None:
    memory = []

    def reached_end(name: str, rows: str) -> None:
        drawn = page.script(f"return document.querySelectorAll('{rows}').length")
        print(f"Rows drawn at the end of the {name}: {drawn}")
        memory.append(megabytes_under(driver))

    def go_to(name: str) -> None:
        page.press("ctrl+k")
        page.until("document.activeElement.matches('.dialog input')")
        page.type(name)
        page.until(f"document.querySelector('.palette [data-focused]')?.textContent.startsWith('{name}')")
        page.press("enter")

    page.until("document.activeElement.ariaLabel === 'Tasks'")
    page.script(TIME_KEYS)
    page.press("end")
    page.sees(f"Mend total {TASKS - 1:04}")
    reached_end("library", ".task-row")

    go_to("Mend total 0000")
    page.until("document.activeElement.ariaLabel === 'Prompt'")
    print("Typing:", answer_milliseconds(page, "the total of every order is wrong since last week " * 2))

    page.press("ctrl+4")
    page.until("document.querySelector('.pick > button')")
    page.script("document.querySelector('.pick > button').click()")
    page.sees("Step 0")
    page.until(
        "document.querySelector('.transcript').scrollTo(0, 1e9) ?? document.body.innerText.includes('the last step')"
    )
    reached_end("transcript", ".event")

    go_to("customers")
    page.sees("no history")
    page.press("ctrl+2")
    page.until("document.activeElement.ariaLabel?.startsWith('Findings')")
    print("Queue decisions:", answer_milliseconds(page, "rrk" * 20))
    page.sees("60 of ")
    page.press("end")
    page.until(f"document.querySelector('.queue [aria-selected=true]:has(.mono)')?.ariaPosInSet >= {FINDINGS}")
    reached_end("queue", ".queue .list-row")
    print(f"Memory of all its processes, at most: {max(memory):.0f} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("taskwright", type=Path, nargs="?", default=Path("target/release/taskwright"))
    build = parser.parse_args().taskwright.resolve().parent
    if not (build / "examples/empty-window").exists():
        example = ["--package", "taskwright", "--features", "empty-window", "--example", "empty-window"]
        subprocess.run(["cargo", "build", "--locked", "--release", *example, "--target-dir", build.parent], check=True)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        variables = {name: str(root / name) for name in ("TASKWRIGHT_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME")}
        fill(root, build / "taskwright", variables)
        studio = [str(build / "taskwright-studio"), str(root / "studio")]
        with desktop(variables) as (server, driver):
            apps = [([str(build / "examples/empty-window")], EMPTY_PAINTED), (studio, ROWS_PAINTED)]
            first, *later = [[start_milliseconds(server, root, *app) for app in apps] for _ in range(STARTS + 1)]
            empty, ours = map(statistics.median, zip(*later, strict=True))
            print(f"First useful paint: {ours:.0f} ms, {ours / empty:.2f} times the empty app's {empty:.0f} ms")
            print(f"The very first start, with no cache: {first[1]:.0f} ms")
            with window(server, *studio) as page:
                use(page, driver)


if __name__ == "__main__":
    main()
