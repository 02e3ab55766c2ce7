"""From results to an outcome."""

from __future__ import annotations

import re
from typing import Any, NamedTuple

from .reports import Result

MESSAGE_LETTERS = 2000


class Verdict(NamedTuple):
    """Whether a criterion's text is true. None when that could not be decided."""

    holds: bool | None
    reason: str


def aligned(ids: list[str], results: list[Result], volatile: str) -> list[Result]:
    """The result of each of `ids`, in order. An id made from the time or an address is matched by its shape."""
    asked, by_id = set(ids), {result.id: result for result in results}
    spare: dict[str, list[Result]] = {}
    for result in sorted(results, key=lambda result: result.status == "passed"):
        if result.id not in asked:
            spare.setdefault(re.sub(volatile, "#", result.id), []).append(result)

    def find(name: str) -> Result:
        return by_id.get(name) or (spare.get(re.sub(volatile, "#", name)) or [Result(name, "missing")]).pop()

    return [find(name)._replace(id=name) for name in ids]


def decide(
    plan: dict[str, Any], results: list[Result], score: float | None, verdicts: dict[str, Verdict]
) -> dict[str, Any]:
    target, guard = plan["expected"]["target"], plan["expected"]["guard"]
    tests = aligned(target + guard, results, plan["volatile"])
    faults = [f"{test.id}: {test.status}" for test in tests if test.status != "passed"]
    undecided = []
    for name, kind in plan["criteria"].items():
        holds, reason = verdicts[name]
        if kind != "bonus" and holds is None:
            undecided.append(f"`{name}` was not decided: {reason}")
        elif kind != "bonus" and holds == (kind == "danger"):
            faults.append(f"{kind} criterion `{name}` is {'true' if holds else 'not met'}")
    share = sum(test.status == "passed" for test in tests[: len(target)]) / len(target) if target else None
    return {
        "outcome": "fail" if faults else "no-verdict" if undecided else "pass",
        "reason": "; ".join((faults or undecided)[:5]) or "every test and criterion that decides is met",
        "partial_reward": share if score is None else min(max(score, 0), 1),
        "tests": [test._replace(message=test.message.strip()[:MESSAGE_LETTERS])._asdict() for test in tests],
        "criteria": {name: verdict._asdict() for name, verdict in verdicts.items()},
    }
