"""The ways of grading. Each comes down to a list of test results."""

from __future__ import annotations

import json
import math
import statistics
from pathlib import Path
from typing import Any

from . import outputs, reports
from .bench import Bench
from .decide import Verdict
from .reports import Result, result_of
from .schema import is_number
from .shell import Output
from .trees import Tree, walk

SPEED_REPEATS = 5


def launch(bench: Bench) -> Output | None:
    """None when a service did not start, or the tests ran out of time."""
    if bench.plan["sweep"]:
        bench.run(f"rm -rf -- {' '.join(bench.plan['sweep'])}")
    if not bench.start_services():
        return None
    output = bench.run(bench.plan["tests"]["command"], REPORT=str(bench.report))
    return None if output.code is None else output


def run_command(bench: Bench) -> tuple[list[Result], float | None]:
    """The results, and the score if the task has one."""
    tests = bench.plan["tests"]
    output = launch(bench) if tests["command"] else None
    if output is None:
        return [], None
    if tests["mode"] == "exit-code":
        return [result_of("exit code", f"the command {output.ending()}" if output.code else None)], None
    if tests["mode"] != "score":
        return read_reports(bench.report), None
    score = number_in(bench.report.read_bytes()) if bench.report.is_file() else None
    least = 1 if tests["min_score"] is None else tests["min_score"]
    if score is None:
        return [], None
    return [result_of("score", f"{score} is under {least}" if score < least else None)], score


def hunt_faults(bench: Bench, work: Tree, faulty_versions: dict[str, Tree]) -> list[Result]:
    """The work is a set of tests, which must fail on each faulty version and pass on the right code."""
    caught = {}
    for name, faulty in faulty_versions.items():
        bench.lay(faulty)
        caught[name] = complaint(bench) is not None
    # A test of behaviour cannot tell that a file is one line longer, and one that hashes the source can.
    nudged = filter(work.__contains__, bench.plan["nudged"])
    bench.lay({**work, **{path: work[path]._replace(content=work[path].content + b"\n") for path in nudged}})
    fault = complaint(bench)
    missed = "the tests fail on the right code too" if fault else "the tests pass on this faulty version"
    results = [result_of(f"catches {name}", None if caught[name] and not fault else missed) for name in caught]
    return [result_of("passes on the right code", fault), *results]


def complaint(bench: Bench) -> str | None:
    """What the agent's own tests have against the code on the bench, if anything."""
    output = launch(bench)
    if output is None:
        return "the tests did not get to their end"
    failed = [result.id for result in read_reports(bench.report) if result.status == "failed"]
    return f"{', '.join(failed)} failed" if failed else f"the command {output.ending()}" if output.code else None


def check_outputs(bench: Bench) -> list[Result]:
    return [outputs.check(output, bench.workspace) for output in bench.plan["tests"]["outputs"]]


def race(bench: Bench, reference: Tree | None) -> Result:
    """Times the work beside the reference, turn and turn about. There is no reference when the work is just that."""
    speed, rival = bench.plan["tests"]["speed"], bench.scratch / "rival"
    ours, theirs = [], []
    for turn in range(1 if reference is None else max(speed["repeats"] or SPEED_REPEATS, 1)):
        if reference is not None:
            with bench.set_aside(rival):
                if turn == 0:
                    bench.lay(reference)
                bench.start_services()
                theirs.append(bench.run(speed["command"]).seconds)
            bench.start_services()
        output = bench.run(speed["command"])
        if output.code != 0:
            return result_of("speed", f"the timed command {output.ending()}")
        ours.append(output.seconds)
    ratio = statistics.median_high(ours) / statistics.median_high(theirs) if theirs else 0
    too_slow = f"it took {ratio:.2f} times as long as the reference; the limit is {speed['max_ratio']}"
    return result_of("speed", too_slow if ratio > speed["max_ratio"] else None)


def run_checks(bench: Bench, work: Tree, reply: str) -> dict[str, Verdict]:
    if not bench.plan["checks"]:
        return {}
    bench.lay(work)
    # A check that needs a service which the work broke fails by itself, and the others still count.
    bench.start_services()
    reply_file = bench.scratch / "reply.md"
    reply_file.write_bytes(reply.encode(errors="replace"))
    runs = {check["id"]: bench.run(check["command"], REPLY_FILE=str(reply_file)) for check in bench.plan["checks"]}
    return {name: Verdict(output.code == 0, f"the check {output.ending()}") for name, output in runs.items()}


def read_reports(report: Path) -> list[Result]:
    """$REPORT is one report, or a folder of them."""
    files = [report / path for path in sorted(walk(report))] if report.is_dir() else [report]
    return reports.merged(result for file in files if file.is_file() for result in reports.read(file.read_bytes()))


def number_in(content: bytes) -> float | None:
    """A bare number, or an object of them: its `reward` or `score`, and otherwise its least."""
    found: Any
    try:
        found = json.loads(content) if content.lstrip().startswith(b"{") else float(content)
    except ValueError:
        return None
    if isinstance(found, dict):
        chosen = found.get("reward", found.get("score"))
        found = chosen if is_number(chosen) else min(filter(is_number, found.values()), default=math.nan)
    return float(found) if math.isfinite(found) else None
