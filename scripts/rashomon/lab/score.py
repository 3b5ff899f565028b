"""Scoring a variant's outputs, and carrying earlier judgments over."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass

from rashomon.errors import UserError
from rashomon.files import read_text
from rashomon.lab.inputs import Fixture
from rashomon.lab.scores_file import Stored
from rashomon.lab.sheet import (
    FixtureScore,
    OutputState,
    Run,
    Sheet,
    SheetAnswer,
    SheetItem,
    SheetQuestion,
    label,
)
from rashomon.lab.workspace import Workspace
from rashomon.model.check import Check, CheckStatus
from rashomon.verdict.text_checks import Matcher, score_text

_UNJUDGED = SheetAnswer(None, "")


@dataclass(frozen=True)
class ScoringPlan:
    workspace: Workspace
    rubric: Sequence[Check]
    fixtures: Sequence[Fixture]
    runs: int


def score_variant(plan: ScoringPlan, variant: str, stored: Stored, matcher: Matcher) -> Sheet:
    unclaimed = {**stored.set_aside, **stored.judgments}
    numbers = range(1, plan.runs + 1)
    fixtures = tuple(
        FixtureScore(
            fixture.id, tuple(_score_run(plan, fixture, variant, n, unclaimed, matcher) for n in numbers)
        )
        for fixture in plan.fixtures
    )
    return Sheet(variant, fixtures, set_aside=unclaimed)


def _score_run(
    plan: ScoringPlan,
    fixture: Fixture,
    variant: str,
    number: int,
    unclaimed: dict[SheetQuestion, SheetAnswer],
    matcher: Matcher,
) -> Run:
    """Takes the judgments that still apply out of `unclaimed`."""
    path = plan.workspace.output(fixture.id, variant, number)
    text, state = "", OutputState.MISSING
    if path.exists():
        text = read_text(path)
        state = OutputState.WRITTEN if text.strip() else OutputState.EMPTY
    digest = hashlib.sha256(text.encode()).hexdigest()
    checks = [*plan.rubric, *(expected.check for expected in fixture.properties)]
    results = iter(score_text([check for check in checks if check.objective], text, matcher))
    items = []
    for index, check in enumerate(checks):
        is_property = index >= len(plan.rubric)
        if check.objective:
            result = next(results)
            # Leaving the check out, or failing it, would tilt the total against one variant's outputs.
            if result.status is CheckStatus.UNSCORED:
                raise UserError(f"Criterion {check.id}, on {path}: {result.detail}. No score was written.")
            items.append(SheetItem(check, is_property, result.passed, result.detail))
        else:
            question = SheetQuestion(
                fixture.id, number, label(check.id, is_property), check.description, digest
            )
            judgment = unclaimed.pop(question, _UNJUDGED)
            items.append(SheetItem(check, is_property, judgment.passed, judgment.reason))
    return Run(number, str(path), state, digest, tuple(items))
