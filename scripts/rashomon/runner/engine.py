"""Working on a run until it is finished or paused. Starting and resuming are the same thing."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Callable

from rashomon.model.arm import Arm
from rashomon.model.done import Done, Result
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import ModelQuestion, PairPlan, RunStep, TrialPlan
from rashomon.model.task import Task
from rashomon.model.trial import Ending
from rashomon.runner.before.preflight import preflight
from rashomon.runner.budget import Paused
from rashomon.runner.loop import StepSource, run_steps
from rashomon.runner.pair import play_pair, play_single
from rashomon.runner.parallel import side_by_side
from rashomon.runner.readers.question import answer_question
from rashomon.runner.session import Session
from rashomon.runner.trial.triggers import observe_trigger
from rashomon.store.done import load_done
from rashomon.store.run import PauseCause
from rashomon.terminal_text import one_line


def advance(session: Session, study: StepSource, *, trials: bool = True) -> None:
    """With `trials` off, only the judge and the grader are asked, about the trials that are there."""
    session.run.write_pause(None)
    try:
        done = load_done(session.run, session.manifest)
        played = [pair for pair in done.pairs if pair.valid]  # earlier faults may have been mended since
        play = partial(_play, session, study, played)
        if not trials:
            waiting = (one.plan for one in done.trials.values() if one.scored is None)
            singles = [plan for plan in waiting if session.run.single(plan).trial()]
            play([*(pair.plan for pair in done.pairs if pair.awaits_judge), *singles])
            return
        if not done.pairs and not done.trials:
            for warning in preflight(session):
                session.warn(warning)
        run_steps(partial(_next_steps, session, study), play, done)
    except Paused as paused:
        session.run.write_pause(paused.pause)


def _next_steps(session: Session, study: StepSource, done: Done) -> Sequence[RunStep]:
    return study.of(session.manifest).next_steps(done)


def _play(session: Session, study: StepSource, played: list[Pair], wave: Sequence[RunStep]) -> list[Result]:
    """The whole wave is stored before any of it starts, so that a later process can finish it."""

    def play(plan: PairPlan) -> Pair:
        played.append(pair := play_pair(session, study, plan))
        _stop_if_hopeless(played[:])
        return pair

    _add_tasks(session, [step for step in wave if isinstance(step, Task)])
    jobs: list[Callable[[], Result]] = []
    for step in wave:
        if isinstance(step, Arm):
            session.run.write_arm(step)
        elif isinstance(step, PairPlan):
            session.run.write_plan(step)
            jobs.append(partial(play, step))
        elif isinstance(step, TrialPlan):
            session.run.write_trial_plan(step)
            jobs.append(partial(play_single, session, step))
        elif isinstance(step, ModelQuestion):
            jobs.append(partial(answer_question, session, step))
        elif not isinstance(step, Task):
            jobs.append(partial(observe_trigger, session, step))
    return side_by_side(session, jobs, _at_once(session, wave))


def _add_tasks(session: Session, tasks: Sequence[Task]) -> None:
    if tasks:
        suite = replace(session.manifest.suite, tasks=(*session.manifest.suite.tasks, *tasks))
        session.run.write_manifest(replace(session.run.manifest(), suite=suite))
        session.manifest = replace(session.manifest, suite=suite)


def _at_once(session: Session, wave: Sequence[RunStep]) -> int:
    settings = session.manifest.settings
    if not any(isinstance(step, PairPlan) for step in wave):
        return settings.jobs
    if settings.sides_together:  # each pair then needs two slots
        return settings.jobs // 2
    # Spare pairs keep the slots busy while others wait for the judge. Under a budget they would
    # only leave more pairs half done.
    return settings.jobs if settings.max_cost else 2 * settings.jobs


def _stop_if_hopeless(played: Sequence[Pair]) -> None:
    """More attempts would fail as these did, and each costs money."""
    ways = {(pair.basis, pair.detail.partition(": ")[2] or pair.detail) for pair in played}
    # An outage or a slow spell may pass, so those get more than the five attempts of a first look.
    endings = {side.trial.ending for pair in played for side in pair.sides}
    enough = 6 if any(ending is Ending.API or ending.ran_out for ending in endings) else 3
    if len(played) >= enough and len(ways) == 1 and all(p.outcome is Outcome.INVALID for p in played):
        reason = f"all {len(played)} attempts failed in the same way ({one_line(played[0].detail, 300)})"
        raise Paused(PauseCause.REPEATED_FAULT, reason)
