"""Sweeps written directly, with no binary and no model."""

import random

from made_runs import make_run, skill_arm
from rashomon.cli.registry import summarise
from rashomon.model.manifest import Settings
from rashomon.report.result import publish
from rashomon.store.history import new_run
from rashomon.store.home import rashomon_home
from rashomon.sweep.forms import publish_overview
from rashomon.sweep.record import Cell, Kind, Row, Status, Sweep, new_sweep


def make_sweep(root, table, models=("old-model", "new-model"), commit="", same_tasks=False, **fields):
    """`table` has for each path a status, or for each model its pairs' outcomes as `make_run` takes them."""
    rows = []
    for path, outcomes in table.items():
        if isinstance(outcomes, Status):
            note = f"{path}/evals/suite.yaml: tasks[0] has no prompt." if outcomes is Status.ERROR else ""
            rows.append(Row(path, Kind.SKILL, outcomes, path, note))
            continue
        cells = tuple(Cell(model, _run(root, letters, commit)) for model, letters in zip(models, outcomes))
        was, tasks = path if commit else "", "same" if same_tasks else path
        rows.append(Row(path, Kind.SKILL, Status.EVALUATED, path, was=was, task_set=tasks, cells=cells))
    fields = {"settings": Settings(judge_model=models[0]), "stopped": "", **fields}
    return publish_overview(
        new_sweep(rashomon_home(root), Sweep(tuple(rows), models=models, commit=commit, **fields))
    )


def _run(root, letters, commit):
    settings = Settings(pairs=len(letters), no_worse_passes=bool(commit))
    old = {"baseline": skill_arm(f"the version at {commit}", {"SKILL.md": "Old."})} if commit else {}
    run = make_run(new_run(root).path, letters, settings=settings, **old)
    return publish(summarise(run)).run.path.name


def marketplace(rows, seed=0):
    chance = random.Random(seed)
    topics = ("tides", "berths", "customs-clearance", "pilotage", "weather-routing", "dangerous-goods")
    kinds = ("WWW", "WWT", "TTT", "WTL", "LLT", "WTT")
    table = {}
    for number in range(rows):
        path = f"plugins/{topics[number % 6]}/skills/{topics[number // 6 % 6]}-review-{number}"
        table[path] = tuple(chance.choices(kinds, (12, 8, 1, 1, 1, 1), k=2))
        if number % 20 == 7:
            table[path] = Status.ERROR if number == 7 else Status.NO_SUITE
    return table
