"""Taskwright's `command` harness as a Harbor agent: a shell command whose standard output is its reply."""

import shlex
from typing import Any

from harbor.agents.base import BaseAgent  # type: ignore[import-not-found, unused-ignore]

PROMPT_FILE = "/tmp/taskwright-prompt.md"


class Command(BaseAgent):  # type: ignore[misc, unused-ignore]
    def __init__(self, *arguments: Any, command: str, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.command = command

    @staticmethod
    def name() -> str:
        return "command"

    def version(self) -> str:
        return "1"

    async def setup(self, environment: Any) -> None:
        """There is nothing to install."""

    async def run(self, instruction: str, environment: Any, context: Any) -> None:
        script = (
            f"printf %s {shlex.quote(instruction)} >{PROMPT_FILE} && "
            f"bash -c {shlex.quote(self.command)} </dev/null >/logs/agent/reply.md 2>/logs/agent/errors.log"
        )
        result = await environment.exec(command=script, env={**self._extra_env, "PROMPT_FILE": PROMPT_FILE})
        if result.return_code in (126, 127):
            raise RuntimeError(f"the command exited {result.return_code}, so it never started")
