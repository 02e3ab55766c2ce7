"""Exits 0 on a pass and 1 on a fail, and writes the reward. With no verdict it exits 2 and writes none."""

from __future__ import annotations

import json
import os
import re
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Any
from urllib.parse import quote

from . import judge, modes, trees
from .bench import Bench
from .capture import capture
from .decide import Verdict, decide
from .reports import Result
from .stage import path_rules, stage
from .transcript import Transcript

GRADER = Path(__file__).resolve().parents[2]
LOGS = Path(os.environ.get("TASKWRIGHT_LOGS", "/logs")).resolve()
RESULTS = LOGS / "verifier"
EXIT_CODES = {"pass": 0, "fail": 1, "no-verdict": 2}


def examine(bench: Bench, original: trees.Tree, work: trees.Tree, reply: str) -> tuple[list[Result], Any, Any]:
    """The test results, the score, and the verdicts of the checks."""
    plan, tests = bench.plan, bench.plan["tests"]
    hidden = trees.unpack(GRADER, plan["hidden"])
    staged = stage(plan, original, hidden, work)
    bench.log += "".join(f"{path} steers the tests, and was put back\n" for path in staged.restored)
    results: list[Result] = []
    score = None
    if tests and tests["mode"] == "tests-only":
        faulty = {name: trees.unpack(GRADER, fault, staged.for_tests) for name, fault in plan["faults"].items()}
        results = modes.hunt_faults(bench, staged.for_tests, faulty)
    elif tests:
        bench.lay(staged.for_tests)
        results, score = modes.run_command(bench)
    if tests:
        results += modes.check_outputs(bench) + path_rules(plan, trees.changed_paths(original, work))
    if tests and tests["speed"]:
        reference = trees.unpack(GRADER, plan["reference"], original)
        rival = None if work == reference else stage(plan, original, hidden, reference).for_tests
        results.append(modes.race(bench, rival))
    return results, score, modes.run_checks(bench, staged.for_checks, reply)


def grade(plan: dict[str, Any], scratch: Path) -> dict[str, Any]:
    workspace = Path(os.environ.get("TASKWRIGHT_WORKSPACE", plan["workspace"])).resolve(strict=True)
    undelivered = workspace / plan["undelivered"]
    if undelivered.exists() and (LOGS / "artifacts" / plan["collected"]).exists():
        raise RuntimeError("Harbor did not bring the agent's workspace to the verifier")
    kept = Path(os.environ.get("TASKWRIGHT_PREPARED", plan["prepared"]))
    prepared = kept if kept.is_dir() else None
    original = trees.unpack(GRADER, plan["original"])
    work = capture(workspace, prepared, original, plan["capture"])
    transcript = Transcript(LOGS)
    reply, actions = transcript.reply(), transcript.text()

    bench = Bench(plan, workspace, scratch)
    bench.start_from(prepared, original, work)
    try:
        results, score, checked = examine(bench, original, work, reply)
    finally:
        bench.shell.end_everything()
    (RESULTS / "tests.log").write_bytes(bench.log.encode(errors="replace"))
    print("".join(f"| {line}\n" for line in bench.log.splitlines()[-200:]), flush=True)

    verdicts = dict.fromkeys(plan["criteria"], Verdict(None, "this export has no judge"))
    if plan["judge"]:
        change = judge.change_of(original, work)
        record = {"request": plan["prompt"], "change": change, "transcript": actions, "reply": reply}
        verdicts.update(judge.ask(plan["judge"], GRADER, RESULTS, record))
    trees.remove(RESULTS / "work")
    return {
        **decide(plan, results, score, {**verdicts, **checked}),
        "work": trees.pack(RESULTS / "work", original, work),
    }


def tell(plan: dict[str, Any], result: dict[str, Any]) -> None:
    """One line for each test and criterion, in the form that SWE-bench reads."""
    met = {test["id"]: test["status"] == "passed" for test in result["tests"]}
    for name, kind in plan["criteria"].items():
        if result["criteria"][name]["holds"] is not None:
            met[f"criterion:{name}"] = result["criteria"][name]["holds"] != (kind == "danger")
    for name, passed in met.items():
        print("PASSED" if passed else "FAILED", re.sub(r"\s", lambda space: quote(space[0]), name))


def main() -> int:
    RESULTS.mkdir(parents=True, exist_ok=True)
    try:
        plan = json.loads((GRADER / "grading/plan.json").read_bytes())
        with tempfile.TemporaryDirectory(prefix="taskwright-") as scratch:
            result = grade(plan, Path(scratch))
        tell(plan, result)
    except Exception as error:
        traceback.print_exc()
        result = {"outcome": "no-verdict", "reason": f"the verifier failed: {error}"}
    print(f"{result['outcome']}: {result['reason']}")
    # The code under test could have left any of these.
    for name in ("grade.json", "reward.json", "reward.txt"):
        trees.remove(RESULTS / name)
    (RESULTS / "grade.json").write_text(json.dumps(result, indent=2))
    if result["outcome"] != "no-verdict":
        (RESULTS / "reward.txt").write_text("1\n" if result["outcome"] == "pass" else "0\n")
    return EXIT_CODES[result["outcome"]]


if __name__ == "__main__":
    sys.exit(main())
