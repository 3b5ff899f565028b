"""Scoring a run's finished trials again, with the same checks or new ones."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckStatus, CheckType, Target, scoring_key
from rashomon.model.manifest import Manifest
from rashomon.model.task import Suite, Task
from rashomon.model.trial import Side, criteria_of
from rashomon.runner.loop import StepSource
from rashomon.runner.parallel import side_by_side
from rashomon.runner.session import Session
from rashomon.runner.trial.job import side_job, single_job
from rashomon.runner.trial.rescore import note_unscored, rescore_trial
from rashomon.store.history import now
from rashomon.store.pairs import unscored_checks
from rashomon.store.trial_folder import TrialFolder


def rescored_manifest(manifest: Manifest, suite: Suite | None, rejudge: bool) -> Manifest:
    """The trials stand, so only checks can change: not prompts, files or the set-up that they ran with."""
    tasks = (
        tuple(_with_checks(manifest, task, suite) for task in manifest.suite.tasks)
        if suite
        else manifest.suite.tasks
    )
    if (
        suite
        and not manifest.compares_prompts
        and not suite.checks
        and not any(_same_task(t, suite) for t in tasks)
    ):
        names = ", ".join(task.id for task in tasks)
        raise UserError(f"The suite has none of this run's tasks ({names}). Keep their ids or prompts.")
    stale = manifest.stale_judgments or _criteria(tasks) != _criteria(manifest.suite.tasks)
    return replace(
        manifest,
        suite=replace(manifest.suite, tasks=tasks),
        settings=replace(manifest.settings, judge=manifest.settings.judge or rejudge),
        stale_judgments=stale and manifest.settings.judge and not rejudge,
        judging=manifest.judging + rejudge,
        rescored=(*manifest.rescored, now()),
    )


def rescore(session: Session, study: StepSource) -> None:
    """The session holds the new manifest. It is stored last, so a failure leaves the run as it was."""
    run, manifest = session.run, session.manifest
    jobs = [single_job(session, plan) for plan in run.trial_plans()]
    for plan in run.plans():
        sides = [Side.CANDIDATE] if plan.baseline_from else Side
        jobs += [side_job(session, study, plan, side) for side in sides]
    finished = [(job, trial) for job in jobs if (trial := job.folder.trial()) and not trial.ending.is_fault]
    to_score = ((job, _to_score(job.folder, job.task)) for job, _ in finished)
    work = [partial(rescore_trial, session, job, checks) for job, checks in to_score if checks]
    side_by_side(session, work, manifest.settings.jobs)
    run.keep_earlier(len(manifest.rescored))
    run.write_manifest(manifest)
    for job, trial in finished:
        note_unscored(job.folder, trial, job.task)


def _to_score(folder: TrialFolder, task: Task) -> list[Check]:
    """What is new, what is free to do again, and commands that could not run last time."""
    new, saved = unscored_checks(folder, task.checks), folder.results()
    return [
        check
        for check in task.checks
        if check.objective
        if check in new
        or (not check.needs_worktree and check.target is not Target.TRACE)
        or saved[scoring_key(check)].status in (CheckStatus.NOT_STARTED, CheckStatus.UNSCORED)
    ]


def _same_task(task: Task, suite: Suite) -> Task | None:
    by_prompt = (other for other in suite.tasks if other.prompt.strip() == task.prompt.strip())
    same = sorted(by_prompt, key=lambda other: other.id != task.id)
    if not same and any(other.id == task.id for other in suite.tasks):
        raise UserError(
            f"The prompt of task {task.id!r} has changed, so its trials answer another question. "
            "Restore it, or start a new run."
        )
    return same[0] if same else None


def _with_checks(manifest: Manifest, task: Task, suite: Suite) -> Task:
    if manifest.compares_prompts:
        return replace(task, checks=suite.every_check())
    if match := _same_task(task, suite):
        return replace(task, checks=match.checks)
    # A probe that the run wrote would lose its rules, and have commands run on files that a model chose.
    is_probe = any(check.type is CheckType.RULE for check in task.checks)
    return task if is_probe or not suite.checks else replace(task, checks=suite.checks)


def _criteria(tasks: tuple[Task, ...]) -> list[list[tuple[str, float]]]:
    return [[(c.description, c.weight) for c in criteria_of(task)] for task in tasks]
