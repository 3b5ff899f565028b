"""The plan of a sweep, as text and as JSON, shown before anything is spent."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from typing import Any

from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest
from rashomon.model.task import Suite, Task
from rashomon.report.data import JSON_FORMAT
from rashomon.report.plan import cost_line
from rashomon.store.history import History
from rashomon.studies.compare import Compare
from rashomon.studies.estimate import estimate
from rashomon.sweep.forms import row_json
from rashomon.sweep.overview import model_name, remark
from rashomon.sweep.plan import shard
from rashomon.sweep.record import Status, Sweep
from rashomon.terminal_text import counted, listed, table


def trial_range(sweep: Sweep) -> tuple[int, int]:
    least = most = 0
    for tasks, rows in Counter(row.tasks for row in sweep.to_run).items():
        settings = sweep.settings_of(replace(sweep.rows[0], tasks=tasks))
        suite = Suite(tuple(Task(str(number), "") for number in range(tasks)))
        one = Compare(Manifest("", "", Arm(""), Arm(""), suite, settings)).trial_range()
        least, most = least + rows * one[0], most + rows * one[1]
    return least * len(sweep.models), most * len(sweep.models)


def render_plan(sweep: Sweep, history: History, account: str | None) -> str:
    settings, counts = sweep.settings, Counter(row.status.value for row in sweep.rows)
    rows = [
        (row.title, row.status.value, counted(row.tasks, "task"), row.note)
        if row.status is Status.PLANNED
        else (row.title, row.status.value, "", remark(sweep, row))
        for row in sweep.rows
        if row.status is not Status.UNCHANGED
    ]
    facts = [("Deleted", listed(sweep.deleted))] if sweep.deleted else []
    if sweep.to_run:
        least, most = trial_range(sweep)
        runs = counted(len(sweep.to_run) * len(sweep.models), "run")
        facts += [
            ("Baseline", f"the version at {sweep.commit}" if sweep.commit else "without the subject"),
            ("Models", ", ".join(map(model_name, sweep.models))),
            ("Judge", (settings.judge_model or "the same model") if settings.judge else "off"),
            ("Trials", f"{least} to {most} in {runs}; {settings.jobs} at a time"),
            ("Cost", cost_line(estimate(least, most, settings.jobs, history), settings.max_cost)),
        ]
        if account:
            facts.append(("Paid by", account))
    heading = "Plan: sweep of " + ", ".join(f"{counts[s.value]} {s.value}" for s in Status if counts[s.value])
    return "\n\n".join(filter(None, [heading, table(rows), table(facts)]))


def plan_json(sweep: Sweep, cost_per_trial: float | None, machines: int) -> dict[str, Any]:
    least, most = trial_range(sweep)
    machines = min(machines, len(sweep.to_run))
    shares = {f"{number}/{machines}": shard(sweep, number, machines) for number in range(1, machines + 1)}
    return {
        "format": JSON_FORMAT,
        "kind": "sweep",
        "dry_run": True,
        "report": None,
        "subjects": [row_json(sweep, row) for row in sweep.rows],
        "deleted": sweep.deleted,
        "models": sweep.models,
        "judge_model": sweep.settings.judge_model,
        "trials": {"least": least, "most": most},
        "estimated_cost_per_trial_usd": cost_per_trial,
        "jobs": [
            {"shard": name, "paths": [row.path for row in share.rows], "max_cost": share.settings.max_cost}
            for name, share in shares.items()
        ],
    }
