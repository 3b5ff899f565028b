"""A pair as the run folder has it now."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import partial

from rashomon.model.check import Check, scoring_key
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Basis, Outcome, Pair
from rashomon.model.steps import PairPlan
from rashomon.model.task import Task
from rashomon.model.trial import ScoredTrial, Side, criteria_of
from rashomon.store.run import RunFolder
from rashomon.store.trial_folder import TrialFolder
from rashomon.verdict.pair_table import decide_pair


def load_pairs(run: RunFolder, manifest: Manifest) -> list[Pair]:
    return [load_pair(run, manifest, plan) for plan in run.plans()]


def load_pair(run: RunFolder, manifest: Manifest, plan: PairPlan) -> Pair:
    pair = judged_pair(run, manifest, plan)
    if pair.outcome is not Outcome.INVALID and any(needs_grade(side, manifest) for side in pair.sides):
        return Pair(
            plan, Outcome.PENDING, Basis.UNFINISHED, "", pair.baseline, pair.candidate, pair.judgments
        )
    return pair


def needs_grade(scored: ScoredTrial, manifest: Manifest) -> bool:
    return manifest.settings.judge and scored.trial.gradable and scored.grade is None


def judged_pair(run: RunFolder, manifest: Manifest, plan: PairPlan) -> Pair:
    """Without waiting for the grader."""
    task = manifest.suite.task(plan.task)
    baseline, candidate = (scored_trial(run.side(plan, side), task, manifest.judging) for side in Side)
    decide = partial(
        decide_pair, plan, task.checks, baseline, candidate, left_out=plan.id in manifest.left_out
    )
    unjudged = decide(None)
    if not manifest.settings.judge:
        return unjudged
    saved = (run.judgment(plan, side, manifest.judging) for side in Side)
    judgments = [judgment for judgment in saved if judgment and judgment.about == work_digest(unjudged)]
    return decide(judgments)


def work_digest(pair: Pair) -> str:
    work = [(side.trial.diff_digest, side.trial.answer) for side in (pair.baseline, pair.candidate) if side]
    return hashlib.sha256(ascii(work).encode()).hexdigest()[:16]


def unscored_checks(folder: TrialFolder, checks: Sequence[Check]) -> list[Check]:
    saved = folder.results()
    return [check for check in checks if check.objective and scoring_key(check) not in saved]


def scored_trial(folder: TrialFolder, task: Task, judging: int) -> ScoredTrial | None:
    trial = folder.trial()
    if trial is None or trial.ending.is_fault:
        return ScoredTrial(trial) if trial else None
    saved = folder.results()
    wanted = {check.id: scoring_key(check) for check in task.checks if check.objective}
    if not all(check in saved for check in wanted.values()):
        return None
    grade = folder.grade(judging)
    marks = {mark.criterion: mark for mark in grade.marks} if grade else {}
    criteria = {
        check.id: marks[check.description] for check in criteria_of(task) if check.description in marks
    }
    return ScoredTrial(trial, {name: saved[check] for name, check in wanted.items()}, grade, criteria)
