"""What the agent said and did, from the ATIF trajectory that Harbor keeps."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Iterator


class Transcript:
    def __init__(self, logs: Path) -> None:
        self.folders = [logs / "artifacts", logs / "agent"]
        try:
            self.steps: list[dict[str, Any]] = json.loads(self.read("trajectory.json"))["steps"]
        except (ValueError, KeyError, TypeError):
            self.steps = []

    def read(self, name: str) -> str:
        files = (folder / name for folder in self.folders)
        return next((file.read_bytes().decode(errors="replace") for file in files if file.is_file()), "")

    def reply(self) -> str:
        """The agent's last words. The reference solution has no trajectory, and leaves its answer in a file."""
        said = [words(step.get("message")) for step in self.steps if step.get("source") == "agent"]
        return next(filter(str.strip, reversed(said)), "") if self.steps else self.read("reply.md")

    def text(self) -> str:
        """Names neither the harness nor the model."""
        return "\n".join(line for step in self.steps for line in lines_of(step))


def lines_of(step: dict[str, Any]) -> Iterator[str]:
    if step.get("source") == "system":
        return
    yield f"[{step.get('source')}] {words(step.get('message'))}"
    for call in step.get("tool_calls") or []:
        yield f"[call] {call.get('function_name')} {json.dumps(call.get('arguments'), ensure_ascii=False)}"
    for result in (step.get("observation") or {}).get("results") or []:
        yield f"[result] {words(result.get('content'))}"


def words(content: Any) -> str:
    return "\n".join(part.get("text") or "" for part in content) if isinstance(content, list) else content or ""
