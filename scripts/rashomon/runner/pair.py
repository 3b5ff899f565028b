"""Playing a pair, or a single trial: whatever of it the run folder still lacks."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import Callable

from rashomon.model.done import SingleTrial
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import PairPlan, TrialPlan
from rashomon.model.trial import Side
from rashomon.runner.budget import Paused
from rashomon.runner.loop import StepSource
from rashomon.runner.parallel import side_by_side
from rashomon.runner.readers.grader import could_change_nothing, grade
from rashomon.runner.readers.judge import judge
from rashomon.runner.session import Session
from rashomon.runner.trial.job import TrialJob, side_job, single_job
from rashomon.runner.trial.rescore import note_unscored, rescore_trial
from rashomon.runner.trial.run import run_trial
from rashomon.store.done import load_single
from rashomon.store.pairs import judged_pair, load_pair, needs_grade, unscored_checks
from rashomon.store.run import PauseCause


def play_pair(session: Session, study: StepSource, plan: PairPlan) -> Pair:
    run, manifest = session.run, session.manifest
    # The side that goes second finds the prompt cache warm, so the sides take turns.
    sides = list(Side)[:: -1 if (plan.slot + plan.attempt) % 2 else 1]
    trials = [partial(_finish, session, side_job(session, study, plan, side)) for side in sides]
    side_by_side(session, trials, 2 if manifest.settings.sides_together else 1)
    readings = list(_readings(session, judged_pair(run, manifest, plan)))
    side_by_side(session, readings, len(readings))
    pair = load_pair(run, manifest, plan)
    session.progress.ended(f"{plan.id} {plan.task}", f"{pair.outcome.value.upper()} ({pair.detail})")
    return pair


def _readings(session: Session, pair: Pair) -> Iterator[Callable[[], None]]:
    """What the judge and the grader have yet to do. Neither sees the other's answer, so they work at once."""
    manifest = session.manifest
    if pair.awaits_judge:
        answered = {judgment.shown_first for judgment in pair.judgments if judgment.usable}
        yield from (partial(judge, session, pair, side) for side in Side if side not in answered)
    task = manifest.suite.task(pair.plan.task)
    for side in Side if pair.outcome is not Outcome.INVALID else ():
        scored, folder = pair.side(side), session.run.side(pair.plan, side)
        assert scored
        # A baseline that pairs share may matter in this pair, though it did not in an earlier one.
        if needs_grade(scored, manifest) or (scored.grade and scored.grade.skipped):
            yield partial(grade, session, task, folder, skip=could_change_nothing(pair, side, task))


def play_single(session: Session, plan: TrialPlan) -> SingleTrial:
    """An outage pauses the run, since nothing replaces a single trial. One that fails again on resuming does
    not, or a task that the API always fails would hold up the rest."""
    job, load = single_job(session, plan), partial(load_single, session.run, session.manifest, plan)
    failed_before = load().api_failed
    _finish(session, job, afresh=failed_before)
    if load().api_failed and not failed_before:
        _finish(session, job, afresh=True)
        if load().api_failed:
            raise Paused(PauseCause.REPEATED_FAULT, f"the API failed twice on the task {plan.task}")
    if (single := load()).scored is None or single.grader_failed:
        grade(session, job.task, job.folder, afresh=True)
    return load()


def _finish(session: Session, job: TrialJob, afresh: bool = False) -> None:
    trial = None if afresh else job.folder.trial()
    with session.trial_slots:
        if trial is None:
            run_trial(session, job)
        elif not trial.ending.is_fault and (checks := unscored_checks(job.folder, job.task.checks)):
            rescore_trial(session, job, checks)
            note_unscored(job.folder, trial, job.task)
