"""The workspace in which commands run. Each run starts from a fresh copy, with nothing left running."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Iterator

from . import trees
from .shell import Output, Shell


class Bench:
    def __init__(self, plan: dict[str, Any], workspace: Path, scratch: Path) -> None:
        self.plan, self.workspace, self.scratch = plan, workspace, scratch
        self.report = scratch / "report.xml"
        self.log = ""
        self.base: tuple[Path, trees.Tree] = (scratch / "base", {})
        # The work under test must not see the judge's key.
        withheld = plan["judge"]["variables"] if plan["judge"] else []
        env = {name: value for name, value in os.environ.items() if name not in withheld}
        self.shell = Shell(workspace, {**plan["env"], **env}, plan["timeout_seconds"])

    def start_from(self, prepared: Path | None, original: trees.Tree, work: trees.Tree) -> None:
        """Fresh copies come from what set-up made or, outside the image, from the workspace as it was handed in."""
        if prepared:
            self.base = (prepared, original)
        else:
            copy(self.workspace, self.scratch / "base")
            self.base = (self.scratch / "base", work)

    def lay(self, tree: trees.Tree) -> None:
        self.shell.end_everything()
        for stale in [*self.workspace.iterdir(), self.report]:
            trees.remove(stale)
        folder, held = self.base
        copy(folder, self.workspace)
        trees.write(self.workspace, held, tree)

    @contextmanager
    def set_aside(self, other: Path) -> Iterator[None]:
        """Swaps the workspace for `other`, since builds and installed packages remember their paths."""
        self.shell.end_everything()
        move(self.workspace, self.scratch / "aside")
        move(other, self.workspace)
        yield
        self.shell.end_everything()
        move(self.workspace, other)
        move(self.scratch / "aside", self.workspace)

    def run(self, script: str, **env: str) -> Output:
        output = self.shell.run(script, None, **env)
        self.log += output.text
        return output

    def start_services(self) -> bool:
        services = self.plan["services"]
        if not services:
            return True
        # The program takes a service that has a log for one that is running.
        trees.remove(Path(services["logs"]))
        program = services["program"].replace("cd /workspace ||", f"cd {shlex.quote(str(self.workspace))} ||", 1)
        output = self.shell.run(program, services["seconds"])
        self.log += output.text
        return output.code == 0


def copy(source: Path, target: Path) -> None:
    subprocess.run(["cp", "-a", f"{source}/.", str(target)], check=True)


def move(source: Path, target: Path) -> None:
    target.mkdir(exist_ok=True)
    for item in source.iterdir() if source.is_dir() else []:
        shutil.move(str(item), target / item.name)
