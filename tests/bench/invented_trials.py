"""A studio of any size, made by copying the demo's task and giving copies of its trials seeded outcomes."""

import json
import os
import random
import shutil
import subprocess
from pathlib import Path

TASK = "short-invoices"
AGENTS = ["scripted-careful", "scripted-hasty", "scripted-silent"]
ROLES = ["pm", "ops", "developer"]


class Studio:
    def __init__(self, program: str, root: Path) -> None:
        self.program = program
        self.dir = root / "studio"
        self.env = {**os.environ, "TASKWRIGHT_HOME": str(root / "home")}
        self.random = random.Random(7)
        self.tasks = 0
        self.run("demo", str(self.dir))
        self.original = root / "original"
        self.original.mkdir()
        for part in ("tasks", "runs"):
            (self.dir / part / TASK).rename(self.original / part)
        stored = [json.loads(path.read_text()) for path in self.original.glob("runs/trials/*/result.json")]
        self.trial_of = {trial["agent"]: trial for trial in stored}

    def run(self, *arguments: str) -> dict:
        command = [self.program, "-C", str(self.dir), "--json", *arguments]
        done = subprocess.run(command, env=self.env, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr
        return json.loads(done.stdout)

    def add_task(self, trials: int, ease: float | None = None) -> tuple[str, str, list[dict]]:
        """Gives the new task's id, its role and its trials."""
        self.tasks += 1
        task, role = f"task-{self.tasks}", ROLES[self.tasks % len(ROLES)]
        settings = shutil.copytree(self.original / "tasks", self.dir / "tasks" / task) / "task.toml"
        settings.write_text(settings.read_text().replace('role = "pm"', f'role = "{role}"'))
        shutil.copytree(self.original / "runs", self.dir / "runs" / task, ignore=shutil.ignore_patterns("trials"))
        ease = self.random.random() if ease is None else ease
        return task, role, [self.add_trial(task, number, ease) for number in range(trials)]

    def add_trial(self, task: str, number: int, ease: float) -> dict:
        agent = AGENTS[number % len(AGENTS)]
        passes = self.random.random() < ease
        is_outage = number >= 3 * len(AGENTS) and self.random.random() < 0.2
        original = self.trial_of[agent]
        verdicts = self.trial_of[AGENTS[0]]["criteria"]
        trial = {
            **original,
            "dir": f"runs/{task}/trials/{number:04}-{agent}",
            "outcome": "no-verdict" if is_outage else "pass" if passes else "fail",
            "partial_reward": 1.0 if passes else self.random.randrange(4) / 4,
            "turns": self.random.randrange(1, 60),
            "usage": {**original["usage"], "cost_usd": self.random.random() * 10},
            "criteria": [{**verdict, "holds": passes or self.random.random() < 0.3} for verdict in verdicts],
        }
        (self.dir / trial["dir"]).mkdir(parents=True)
        (self.dir / trial["dir"] / "result.json").write_text(json.dumps(trial))
        return trial
