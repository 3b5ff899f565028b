"""A trial that a plan asks for: which task, under which arm, and where it is stored."""

from __future__ import annotations

from dataclasses import dataclass

from rashomon.model.arm import Arm
from rashomon.model.steps import PairPlan, TrialPlan
from rashomon.model.task import Task
from rashomon.model.trial import Side
from rashomon.runner.loop import StepSource
from rashomon.runner.session import Session
from rashomon.store.trial_folder import TrialFolder


@dataclass(frozen=True)
class TrialJob:
    label: str  # for the progress display
    task: Task
    arm: Arm
    folder: TrialFolder


def side_job(session: Session, study: StepSource, plan: PairPlan, side: Side) -> TrialJob:
    key = plan.arm_key(side)
    arm = session.run.arm(key) if key else study.arm(plan, side)
    task = session.manifest.suite.task(plan.task)
    return TrialJob(f"{plan.id} {task.id}: {side.value}", task, arm, session.run.side(plan, side))


def single_job(session: Session, plan: TrialPlan) -> TrialJob:
    task = session.manifest.suite.task(plan.task)
    return TrialJob(f"{plan.id} {task.id}", task, session.run.arm(plan.arm), session.run.single(plan))
