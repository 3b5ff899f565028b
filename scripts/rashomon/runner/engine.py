"""Working on a run until it is finished or paused. Starting and resuming are the same thing."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from functools import partial

from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Ending, Side
from rashomon.runner.before.preflight import preflight
from rashomon.runner.budget import Paused
from rashomon.runner.loop import PairSource, run_pairs
from rashomon.runner.parallel import side_by_side
from rashomon.runner.readers.judge import judge
from rashomon.runner.session import Session
from rashomon.runner.trial.rescore import rescore_trial
from rashomon.runner.trial.run import run_trial
from rashomon.runner.trial.triggers import run_triggers
from rashomon.store.pairs import load_pair, load_pairs, unscored_checks
from rashomon.store.run import PauseCause
from rashomon.terminal_text import one_line


def advance(session: Session, study: PairSource, *, trials: bool = True) -> None:
    """With `trials` off, only the judge is asked, about the pairs that are there."""
    run, manifest = session.run, session.manifest
    run.write_pause(None)
    try:
        pairs = load_pairs(run, manifest)
        played = [pair for pair in pairs if pair.valid]  # earlier faults may have been mended since
        if trials and not pairs:
            for warning in preflight(session):
                session.warn(warning)
        if trials:
            run_pairs(study.next_pairs, partial(_play, session, study, played), pairs)
            run_triggers(session)
        else:
            _play(session, study, played, [pair.plan for pair in pairs if pair.awaits_judge])
    except Paused as paused:
        run.write_pause(paused.pause)


def _stop_if_hopeless(played: Sequence[Pair]) -> None:
    """More attempts would fail as these did, and each costs money."""
    ways = {(pair.basis, pair.detail.partition(": ")[2] or pair.detail) for pair in played}
    # An outage or a slow spell may pass, so those get more than the five attempts of a first look.
    endings = {side.trial.ending for pair in played for side in pair.sides}
    enough = 6 if any(ending is Ending.API or ending.ran_out for ending in endings) else 3
    if len(played) >= enough and len(ways) == 1 and all(p.outcome is Outcome.INVALID for p in played):
        reason = f"all {len(played)} attempts failed in the same way ({one_line(played[0].detail, 300)})"
        raise Paused(PauseCause.REPEATED_FAULT, reason)


def _play(session: Session, study: PairSource, played: list[Pair], wave: Sequence[PairPlan]) -> list[Pair]:
    for plan in wave:
        session.run.write_plan(plan)
    jobs = session.manifest.settings.jobs
    slots = threading.Semaphore(jobs)
    # Spare pairs keep the slots busy while others wait for the judge. Under a budget they would
    # only leave more pairs half done, and a pair whose sides run together needs two slots.
    at_once = jobs if session.manifest.settings.max_cost else 2 * jobs
    if session.manifest.settings.sides_together:
        at_once = jobs // 2

    def play(plan: PairPlan) -> Pair:
        played.append(pair := _play_pair(session, study, slots, plan))
        _stop_if_hopeless(played[:])
        return pair

    return side_by_side(session, [partial(play, plan) for plan in wave], at_once)


def _play_pair(session: Session, study: PairSource, slots: threading.Semaphore, plan: PairPlan) -> Pair:
    run, manifest = session.run, session.manifest

    def finish(side: Side) -> None:
        folder = run.side(plan, side)
        trial = folder.trial()
        with slots:
            if trial is None:
                run_trial(session, plan, side, study.arm(plan, side))
            elif not trial.ending.is_fault and (
                checks := unscored_checks(folder, manifest.suite.task(plan.task).checks)
            ):
                rescore_trial(session, plan, side, study.arm(plan, side), checks)

    # The side that goes second finds the prompt cache warm, so the sides take turns.
    sides = list(Side)[:: -1 if (plan.slot + plan.attempt) % 2 else 1]
    side_by_side(
        session, [partial(finish, side) for side in sides], 2 if manifest.settings.sides_together else 1
    )
    pair = load_pair(run, manifest, plan)
    if pair.awaits_judge:
        answered = {judgment.shown_first for judgment in pair.judgments if judgment.usable}
        side_by_side(
            session, [partial(judge, session, pair, side) for side in Side if side not in answered], 2
        )
        pair = load_pair(run, manifest, plan)
    session.progress.ended(f"{plan.id} {plan.task}", f"{pair.outcome.value.upper()} ({pair.detail})")
    return pair
