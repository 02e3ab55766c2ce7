"""Grades a workspace by the rules in plan.json, as Taskwright does. Needs Python 3.8 and nothing else."""
