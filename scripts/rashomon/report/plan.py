"""The plan: what a run will do and may cost, shown before anything is spent."""

from __future__ import annotations

from typing import Any

from rashomon.report.text import table
from rashomon.runner.start import Plan
from rashomon.runner.triggers import requests
from rashomon.scoring.schedule import next_pairs
from rashomon.store.manifest import FORMAT, Arm, Kind, Manifest
from rashomon.studies.blame import MOST_INVALID, MOST_STEPS, most_reproductions
from rashomon.terminal_text import counted, one_line

_LISTED_TASKS = 12


def trial_range(manifest: Manifest) -> tuple[int, int]:
    goal = manifest.goal
    if not goal.tasks:
        return 0, 0
    if manifest.kind is Kind.BLAME:
        hunting = 2 * most_reproductions(len(goal.tasks)) + MOST_STEPS + MOST_INVALID
        return 2 * len(goal.tasks), hunting + 2 * (goal.pairs + goal.spare_attempts)
    return 2 * len(next_pairs(goal, [])), 2 * (goal.most_pairs + goal.spare_attempts)


def warnings(plan: Plan) -> list[str]:
    rights = (
        ["Without a sandbox, trials run shell commands with your rights."] if plan.no_sandbox_because else []
    )
    return [*plan.manifest.notices, *rights]


def render_plan(plan: Plan) -> str:
    manifest, settings = plan.manifest, plan.manifest.settings
    tasks = manifest.suite.tasks
    rows = []
    if manifest.kind not in (Kind.BLAME, Kind.TRIGGERS):
        rows += [("Baseline", _arm(manifest.baseline)), ("Candidate", _arm(manifest.candidate))]
    for index, task in enumerate(tasks[:_LISTED_TASKS]):
        checks = counted(len(task.checks), "check")
        rows.append(("" if index else "Tasks", f"{task.id}: {one_line(task.prompt, 70)} ({checks})"))
    if len(tasks) > _LISTED_TASKS:
        rows.append(("", f"and {len(tasks) - _LISTED_TASKS} more"))
    if tasks:
        judge = f"{settings.judge_model or 'the same model'}, twice for each pair that differs"
        rows += [("Trials", _trials(manifest)), ("Judge", judge if settings.judge else "off")]
        rows.append(("Set-up", manifest.suite.setup or "none"))
    if runs := len(requests(manifest.suite.triggers)):
        rows.append(("Triggers", f"{runs} short runs, three for each request"))
    reach = "no MCP servers" if plan.no_sandbox_because else "no MCP servers or network"
    rows += [
        ("Model", settings.model or "Claude Code's default"),
        ("Sandbox", f"off ({plan.no_sandbox_because})" if plan.no_sandbox_because else "on"),
        ("Isolation", f"trials have {reach}; an instruction that needs them will not find them"),
        ("Cost", _cost(plan)),
    ]
    lines = [f"Plan: {manifest.kind.value} {one_line(manifest.subject)}", table(rows)]
    return "\n".join([*lines, *(f"Warning: {one_line(warning, 1000)}" for warning in warnings(plan))])


def plan_json(plan: Plan) -> dict[str, Any]:
    manifest = plan.manifest
    least, most = trial_range(manifest)
    return {
        "format": FORMAT,
        "kind": manifest.kind.value,
        "dry_run": True,
        "baseline": manifest.baseline.label,
        "candidate": manifest.candidate.label,
        "tasks": [task.id for task in manifest.suite.tasks],
        "trials": {"least": least, "most": most},
        "trigger_runs": len(requests(manifest.suite.triggers)),
        "model": manifest.settings.model,
        "sandbox": manifest.settings.sandbox,
        "estimated_cost_per_trial_usd": plan.history.cost_per_trial,
        "warnings": warnings(plan),
    }


def _arm(arm: Arm) -> str:
    details = [counted(len(arm.files), "file")] * bool(arm.files) + ["invoked by name"] * bool(arm.prefix)
    return f"{arm.label} ({', '.join(details)})" if details else arm.label


def _trials(manifest: Manifest) -> str:
    goal, settings = manifest.goal, manifest.settings
    least, most = trial_range(manifest)
    aim = (
        f"until settled, within {goal.most_pairs} pairs"
        if goal.confirm
        else f"for {counted(goal.pairs, 'valid pair')}"
    )
    if manifest.kind is Kind.BLAME:
        aim = "to reproduce the harm, search by removal and confirm the suspect"
    return f"{least} to {most}, {aim}; {settings.jobs} at a time, {settings.timeout:g} s each at most"


def _cost(plan: Plan) -> str:
    cap, each = plan.manifest.settings.max_cost, plan.history.cost_per_trial
    least, most = trial_range(plan.manifest)
    estimate = "no estimate, since no earlier run here has a cost"
    if each is not None and most:
        runs = counted(plan.history.costed_runs, "earlier run")
        estimate = f"about ${least * each:.2f} to ${most * each:.2f}, going by {runs}"
    elif each is not None:
        estimate = "no estimate for trigger runs"
    return f"{estimate}; " + (f"capped at ${cap:g}" if cap else "no cap (--max-cost)")
