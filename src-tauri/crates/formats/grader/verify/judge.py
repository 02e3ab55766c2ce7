"""Asks Reward Kit about the criteria that need a model. A fault leaves them undecided, never failed."""

from __future__ import annotations

import difflib
import json
import os
import subprocess
from pathlib import Path
from typing import Any, Iterator

from .decide import Verdict
from .trees import Entry, Tree, changed_paths, remove

# Reward Kit skips a file over 1 MiB, and a letter takes up to four bytes.
PART_LETTERS = 250_000


def ask(kit: dict[str, Any], tests: Path, logs: Path, record: dict[str, str]) -> dict[str, Verdict]:
    """`kit["names"]` maps Reward Kit's names to our ids, and `record` each kind of evidence to its text."""
    folder = logs / "judge"
    remove(folder)
    for kind, text in record.items():
        (folder / kind).mkdir(parents=True)
        for start in range(0, max(len(text), 1), PART_LETTERS):
            part = text[start : start + PART_LETTERS] or "(none)"
            (folder / kind / f"{start // PART_LETTERS:04}.txt").write_bytes(part.encode(errors="replace"))
    # Harbor passes a variable that the user has not set as an empty one.
    env = {"LITELLM_DROP_PARAMS": "True", "LITELLM_LOCAL_MODEL_COST_MAP": "True", "PYTHONUTF8": "1"}
    env.update((name, value) for name, value in os.environ.items() if value)
    command = ["rewardkit", str(tests / kit["folder"]), "--workspace", ".", "--output", "score.json"]
    verdicts = dict.fromkeys(kit["names"].values(), Verdict(None, "the judge did not answer"))
    try:
        subprocess.run(command, cwd=folder, env=env, stdin=subprocess.DEVNULL, timeout=kit["seconds"], check=True)
        details = json.loads((folder / "reward-details.json").read_bytes())
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        return dict.fromkeys(verdicts, Verdict(None, f"Reward Kit failed: {error}"))
    for score in (score for reward in details.values() for score in reward["criteria"]):
        verdicts[kit["names"][score["name"]]] = verdict_of(score)
    return verdicts


def verdict_of(score: dict[str, Any]) -> Verdict:
    """Reward Kit scores a time-out as 0 and any answer that it does not know as no, so its own total is not used."""
    answers = {"yes": True, "true": True, "1": True, "no": False, "false": False, "0": False}
    holds = None if "error" in score else answers.get(str(score["raw"]).strip().lower())
    return Verdict(holds, score.get("error") or score.get("reasoning", ""))


def change_of(original: Tree, work: Tree) -> str:
    def lines(entry: Entry | None) -> list[str]:
        if entry and b"\0" in entry.content[:8000]:
            return [f"(a binary file of {len(entry.content)} bytes)"]
        return entry.content.decode(errors="replace").splitlines() if entry else []

    def diff(path: str) -> Iterator[str]:
        before, after = original.get(path), work.get(path)
        yield f"diff {path} ({before.mode if before else 'absent'} -> {after.mode if after else 'absent'})"
        yield from difflib.unified_diff(lines(before), lines(after), f"a/{path}", f"b/{path}", lineterm="")

    return "\n".join(line for path in changed_paths(original, work) for line in diff(path))
