"""Scoring and aggregating: the two steps that rewrite a workspace's results."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rashomon.errors import UserError
from rashomon.files import write_atomic
from rashomon.lab.notices import about_scoring
from rashomon.lab.render import page
from rashomon.lab.score import ScoringPlan, score_variant
from rashomon.lab.scores_file import Stored, read_scores, write_scores
from rashomon.lab.sheet import Sheet
from rashomon.lab.workspace import Workspace
from rashomon.model.check import Check
from rashomon.system.patterns import TimedMatcher


@dataclass(frozen=True)
class Scored:
    sheets: list[Sheet]
    notices: list[str]


def score(plan: ScoringPlan, variants: Sequence[str]) -> Scored:
    _require_outputs(plan, variants)
    with plan.workspace.exclusive():
        paths = map(plan.workspace.scores, variants)
        return _rescore(plan, variants, [read_scores(path) if path.exists() else Stored() for path in paths])


def aggregate(workspace: Workspace, rubric: Sequence[Check], variants: Sequence[str]) -> Scored:
    """Scores again first, so that no verdict rests on a changed output or an edited result."""
    paths = [workspace.scores(variant) for variant in variants]
    for path in paths:
        if not path.exists():
            raise UserError(f"{path} does not exist. Score the outputs first: --fixture without --aggregate.")
    with workspace.exclusive():
        first, second = stored = [read_scores(path) for path in paths]
        run_counts = first.run_counts | second.run_counts
        if not first.fixtures or first.fixtures != second.fixtures or len(run_counts) > 1:
            raise UserError(
                f"{paths[0]} and {paths[1]} do not hold the same fixtures, properties and runs. "
                "Score both variants in one command."
            )
        plan = ScoringPlan(workspace, rubric, list(first.fixtures.values()), run_counts.pop())
        _require_outputs(plan, variants)
        scored = _rescore(plan, variants, stored)
        write_atomic(workspace.comparison, page(*scored.sheets))
        return scored


def _require_outputs(plan: ScoringPlan, variants: Sequence[str]) -> None:
    paths = (
        plan.workspace.output(fixture.id, variant, run)
        for run in range(1, plan.runs + 1)
        for fixture in plan.fixtures
        for variant in variants
    )
    if not any(path.exists() for path in paths):
        expected = plan.workspace.output(plan.fixtures[0].id, variants[0], 1)
        raise UserError(
            f"No outputs found. Expected files such as {expected}. Check --out-dir and --variants."
        )


def _rescore(plan: ScoringPlan, variants: Sequence[str], stored: Sequence[Stored]) -> Scored:
    with TimedMatcher() as matcher:
        sheets = [score_variant(plan, variant, before, matcher) for variant, before in zip(variants, stored)]
    notices = list(about_scoring(plan, sheets, stored))
    for sheet in sheets:
        write_scores(plan.workspace.scores(sheet.variant), sheet)
    return Scored(sheets, notices)
