"""The plan: what a run will do and may cost, shown before anything is spent."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest
from rashomon.model.task import Task
from rashomon.model.triggers import trigger_runs
from rashomon.report.data import JSON_FORMAT
from rashomon.report.section import Section
from rashomon.studies.estimate import Estimate, estimate
from rashomon.studies.plan import Plan
from rashomon.studies.study import Study
from rashomon.terminal_text import counted, listed, one_line, table

_LISTED_TASKS = 12


def warnings(plan: Plan) -> list[str]:
    rights = ["Without a sandbox, trials and checks run with your rights."] if plan.no_sandbox_because else []
    return [*plan.manifest.notices, *rights]


def render_plan(plan: Plan, section: type[Section], account: str | None) -> str:
    manifest, settings = plan.manifest, plan.manifest.settings
    tasks, study = manifest.suite.tasks, section.study_type(manifest)
    rows = []
    if manifest.study == "compare":
        rows += [("Baseline", _arm(manifest.baseline)), ("Candidate", _arm(manifest.candidate))]
    for index, task in enumerate(tasks[:_LISTED_TASKS]):
        checks = counted(len(task.checks), "check")
        rows.append(("" if index else "Tasks", f"{task.id}: {one_line(task.prompt, 70)} ({checks})"))
    if len(tasks) > _LISTED_TASKS:
        rows.append(("", f"and {len(tasks) - _LISTED_TASKS} more"))
    if study.trial_range()[1]:
        judge = f"{settings.judge_model or 'the same model'}, twice a pair; it also grades each trial"
        rows += [("Trials", _trials(study)), ("Judge", judge if settings.judge else "off")]
        rows.append(("Set-up", manifest.suite.setup or "none"))
        rows += _provisions(manifest)
    if runs := len(trigger_runs(manifest.suite.triggers)):
        rows.append(("Triggers", f"{runs} short runs, three for each request"))
    network = "" if plan.no_sandbox_because else " or network hosts"
    rows += [
        ("Model", settings.model or "Claude Code's default"),
        ("Sandbox", f"off ({plan.no_sandbox_because})" if plan.no_sandbox_because else "on"),
        ("Isolation", f"trials have no MCP servers{network} but those that this plan names"),
        *(("" if index else "Outside the sandbox", line) for index, line in enumerate(plan.outside_sandbox)),
        ("Cost", _cost(plan, study)),
        ("Paid by", account or "nobody yet: Claude Code is not logged in"),
    ]
    subject = "two prompts" if manifest.compares_prompts else f"{manifest.kind} {one_line(manifest.subject)}"
    lines = [
        f"Plan: {subject}",
        table(rows),
        *section.plan_lines(manifest),
    ]
    return "\n".join([*lines, *(f"Warning: {one_line(warning, 1000)}" for warning in warnings(plan))])


def plan_json(plan: Plan, section: type[Section], account: str | None) -> dict[str, Any]:
    manifest = plan.manifest
    study = section.study_type(manifest)
    least, most = study.trial_range()
    return {
        "format": JSON_FORMAT,
        "kind": manifest.kind,
        "dry_run": True,
        "baseline": manifest.baseline.label,
        "candidate": manifest.candidate.label,
        "tasks": [task.id for task in manifest.suite.tasks],
        "trials": {"least": least, "most": most},
        "trigger_runs": len(trigger_runs(manifest.suite.triggers)),
        "model": manifest.settings.model,
        "sandbox": manifest.settings.sandbox,
        "estimated_cost_per_trial_usd": plan.history.cost_per_trial,
        "estimate": asdict(_estimate(plan, study)) if most else None,
        "paid_by": account,
        "provisions": [f"{label}: {text}" for label, text in _provisions(manifest)],
        "outside_sandbox": plan.outside_sandbox,
        "warnings": warnings(plan),
        **section.plan_json(manifest),
    }


def _provisions(manifest: Manifest) -> Iterator[tuple[str, str]]:
    """What the tasks give both arms. A line names its tasks unless it holds for all."""
    tasks = manifest.suite.tasks
    holders: dict[tuple[str, str], list[str]] = {}
    for task in tasks:
        for row in _given(task, "an empty project" if manifest.empty else "the project's root"):
            holders.setdefault(row, []).append(task.id)
    for (label, text), ids in sorted(holders.items())[: 2 * _LISTED_TASKS]:
        yield label, text if len(ids) == len(tasks) else f"{text} (for {listed(ids)})"


def _given(task: Task, project: str) -> Iterator[tuple[str, str]]:
    when = ", at an earlier commit" if task.start else ""
    tests = "; hidden tests follow" if task.hidden_tests else ""
    yield "Start", f"in {task.cwd or project}{when}{tests}"
    answers = [counted(len(task.replies), "fixed reply", "fixed replies")] if task.replies else []
    if task.user:
        answers.append("a model plays the user")
    yield "Dialogue", ", then ".join(answers) or "none: the agent has one turn"
    allowed = {"hosts": task.allow.domains, "writing to": task.allow.paths, "tools": task.allow.tools}
    yield from (("Allowed", f"{kind} {', '.join(names)}") for kind, names in allowed.items() if names)


def _arm(arm: Arm) -> str:
    details = [counted(len(arm.files), "file")] if arm.files else []
    if arm.prefix:
        details.append("invoked by name")
    return f"{arm.label} ({', '.join(details)})" if details else arm.label


def _trials(study: Study) -> str:
    settings = study.manifest.settings
    least, most = study.trial_range()
    longer = f", or {3 * settings.timeout:g} s while still working" if settings.run_on else " at most"
    return f"{least} to {most}, {study.aim()}; {settings.jobs} at a time, {settings.timeout:g} s each{longer}"


def _estimate(plan: Plan, study: Study) -> Estimate:
    least, most = (trials + calls for trials, calls in zip(study.trial_range(), study.writer_calls()))
    return estimate(least, most, plan.manifest.settings.jobs, plan.history)


def _cost(plan: Plan, study: Study) -> str:
    likely = _estimate(plan, study) if study.trial_range()[1] else "no estimate for trigger runs"
    return cost_line(likely, plan.manifest.settings.max_cost)


def cost_line(likely: Estimate | str, cap: float | None) -> str:
    if not cap:
        return f"{likely}; no cap (--max-cost)"
    may_pause = isinstance(likely, Estimate) and likely.cost_usd[1] > cap
    return f"{likely}; capped at ${cap:g}" + (", where it pauses until you resume it" if may_pause else "")
