"""A pair as the run folder has it now."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from functools import partial

from rashomon.model.check import Check, scoring_key
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Pair
from rashomon.model.steps import PairPlan
from rashomon.model.trial import ScoredTrial, Side
from rashomon.store.run import RunFolder
from rashomon.store.trial_folder import TrialFolder
from rashomon.verdict.pair_table import decide_pair


def load_pairs(run: RunFolder, manifest: Manifest) -> list[Pair]:
    return [load_pair(run, manifest, plan) for plan in run.plans()]


def load_pair(run: RunFolder, manifest: Manifest, plan: PairPlan) -> Pair:
    checks = manifest.suite.task(plan.task).checks
    baseline, candidate = (scored_trial(run.side(plan, side), checks) for side in Side)
    decide = partial(decide_pair, plan, checks, baseline, candidate, left_out=plan.id in manifest.left_out)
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


def scored_trial(folder: TrialFolder, checks: Sequence[Check]) -> ScoredTrial | None:
    trial = folder.trial()
    if trial is None or trial.ending.is_fault:
        return ScoredTrial(trial) if trial else None
    saved = folder.results()
    wanted = {check.id: scoring_key(check) for check in checks if check.objective}
    if not all(check in saved for check in wanted.values()):
        return None
    return ScoredTrial(trial, {name: saved[check] for name, check in wanted.items()})
