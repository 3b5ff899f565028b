"""What the pairs show about the checks and the judge themselves."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from rashomon.model.pair import Basis, Outcome, Pair

_TEST_FILE = re.compile(
    r"(^|/)(tests?|__tests__|specs?)/|(^|/)(test_[^/]*|tests?\.\w+)$|[._](test|spec)\.\w+$|[a-z](Tests?|Spec)\.\w+$"
)


class FailingCheck(NamedTuple):
    task: str
    check: str
    output: str


class Agreement(NamedTuple):
    """The judge's pick, over the pairs whose checks differed."""

    agreed: int
    disagreed: int
    undecided: int  # it saw no winner, or its two answers differed


def always_failing(pairs: Sequence[Pair]) -> list[FailingCheck]:
    """The checks that failed in every trial of their task, in both arms."""
    results = [
        (pair.plan.task, check.id, side.results[check.id])
        for pair in pairs
        for check in pair.checks
        for side in reversed(pair.sides)
    ]
    passed = {(task, check) for task, check, result in results if result.passed}
    outputs = {(task, check): result.detail for task, check, result in results}
    return [FailingCheck(*key, output) for key, output in outputs.items() if key not in passed]


def both_passed(pair: Pair) -> bool:
    return bool(pair.checks) and all(side.results[c.id].passed for side in pair.sides for c in pair.checks)


def flaky_checks(pairs: Sequence[Pair]) -> list[str]:
    return sorted({check for pair in pairs for check in pair.flaky})


def deleted_tests(pairs: Sequence[Pair]) -> list[str]:
    """Test files that the candidate deleted and the baseline kept, in pairs that it did not lose."""
    return sorted(
        {
            path
            for pair in pairs
            if pair.outcome in (Outcome.WIN, Outcome.TIE) and pair.baseline and pair.candidate
            for path in pair.candidate.trial.deleted
            if path not in pair.baseline.trial.deleted and _TEST_FILE.search(path)
        }
    )


def judge_agreement(pairs: Sequence[Pair]) -> Agreement:
    picks = []
    for pair in pairs:
        in_time = not any(side.trial.ending.ran_out for side in pair.sides)
        if (
            pair.basis in (Basis.CHECKS, Basis.DISPUTED)
            and in_time
            and pair.judgments
            and not pair.awaits_judge
        ):
            winners = {judgment.winner for judgment in pair.judgments}
            picks.append(None if len(winners) > 1 or None in winners else winners == {pair.winner})
    return Agreement(picks.count(True), picks.count(False), picks.count(None))
