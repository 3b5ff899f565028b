"""Playing a pair, or a single trial: whatever of it the run folder still lacks."""

from __future__ import annotations

from functools import partial

from rashomon.model.done import SingleTrial
from rashomon.model.pair import Pair
from rashomon.model.steps import PairPlan, TrialPlan
from rashomon.model.trial import Side
from rashomon.runner.loop import StepSource
from rashomon.runner.parallel import side_by_side
from rashomon.runner.readers.judge import judge
from rashomon.runner.session import Session
from rashomon.runner.trial.job import TrialJob, side_job, single_job
from rashomon.runner.trial.rescore import rescore_trial
from rashomon.runner.trial.run import run_trial
from rashomon.store.done import load_single
from rashomon.store.pairs import load_pair, unscored_checks


def play_pair(session: Session, study: StepSource, plan: PairPlan) -> Pair:
    run, manifest = session.run, session.manifest
    # The side that goes second finds the prompt cache warm, so the sides take turns.
    sides = list(Side)[:: -1 if (plan.slot + plan.attempt) % 2 else 1]
    trials = [partial(_finish, session, side_job(session, study, plan, side)) for side in sides]
    side_by_side(session, trials, 2 if manifest.settings.sides_together else 1)
    pair = load_pair(run, manifest, plan)
    if pair.awaits_judge:
        answered = {judgment.shown_first for judgment in pair.judgments if judgment.usable}
        side_by_side(
            session, [partial(judge, session, pair, side) for side in Side if side not in answered], 2
        )
        pair = load_pair(run, manifest, plan)
    session.progress.ended(f"{plan.id} {plan.task}", f"{pair.outcome.value.upper()} ({pair.detail})")
    return pair


def play_single(session: Session, plan: TrialPlan) -> SingleTrial:
    _finish(session, single_job(session, plan))
    return load_single(session.run, session.manifest, plan)


def _finish(session: Session, job: TrialJob) -> None:
    trial = job.folder.trial()
    with session.trial_slots:
        if trial is None:
            run_trial(session, job)
        elif not trial.ending.is_fault and (checks := unscored_checks(job.folder, job.task.checks)):
            rescore_trial(session, job, checks)
