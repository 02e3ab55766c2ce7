"""Taskwright's `command` harness as a Harbor agent: a shell command whose standard output is its reply."""

import json
import shlex
from typing import Any

from harbor.agents.base import BaseAgent  # type: ignore[import-not-found, unused-ignore]
from harbor.agents.capabilities import AgentCapabilities  # type: ignore[import-not-found, unused-ignore]

FILES = {"PROMPT_FILE": "/tmp/taskwright-prompt.md", "MCP_CONFIG": "/tmp/taskwright-mcp.json"}


class Command(BaseAgent):  # type: ignore[misc, unused-ignore]
    capabilities = AgentCapabilities(mcp_servers=True)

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
        contents = {"PROMPT_FILE": instruction}
        if self.mcp_servers:
            servers = {server.name: {"command": server.command, "args": server.args} for server in self.mcp_servers}
            contents["MCP_CONFIG"] = json.dumps({"mcpServers": servers})
        steps = [f"printf %s {shlex.quote(text)} >{FILES[name]}" for name, text in contents.items()]
        steps.append(f"bash -c {shlex.quote(self.command)} </dev/null >/logs/agent/reply.md 2>/logs/agent/errors.log")
        env = {**self._extra_env, **{name: FILES[name] for name in contents}}
        result = await environment.exec(command=" && ".join(steps), env=env)
        if result.return_code in (126, 127):
            raise RuntimeError(f"the command exited {result.return_code}, so it never started")
