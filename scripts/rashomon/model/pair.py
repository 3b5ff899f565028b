"""A pair: one task under two arms, and how it came out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from rashomon.model.check import Check, CheckStatus
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Judgment, ScoredTrial, Side


class Outcome(str, Enum):
    WIN = "win"
    TIE = "tie"
    LOSS = "loss"
    INVALID = "invalid"
    UNJUDGED = "unjudged"
    PENDING = "pending"  # scheduled, with work still to do


class Basis(str, Enum):
    """The row of the table that decided."""

    UNFINISHED = "unfinished"
    FAULT = "fault"
    NOT_LOADED = "not-loaded"  # only in pairs stored in format 1
    BOTH_RAN_OUT = "both-ran-out"
    CHECK_BROKEN = "check-broken"
    RAN_OUT = "ran-out"
    CHECKS = "checks"
    IDENTICAL = "identical"
    NO_JUDGE = "no-judge"
    JUDGE = "judge"
    NO_ANSWER = "no-answer"
    EVEN = "even"
    DISPUTED = "disputed"
    SWAYED = "swayed"


@dataclass(frozen=True)
class Pair:
    plan: PairPlan
    outcome: Outcome
    basis: Basis
    detail: str = ""
    baseline: ScoredTrial | None = None
    candidate: ScoredTrial | None = None
    judgments: tuple[Judgment, ...] = ()
    checks: tuple[Check, ...] = ()  # those that were scored on both sides
    flaky: tuple[str, ...] = ()  # ids of checks that gave two results for the same work

    @property
    def valid(self) -> bool:
        return self.outcome in _VALID

    @property
    def doubtful(self) -> bool:
        return self.basis in _DOUBTFUL

    @property
    def winner(self) -> Side | None:
        return {Outcome.WIN: Side.CANDIDATE, Outcome.LOSS: Side.BASELINE}.get(self.outcome)

    @property
    def sides(self) -> list[ScoredTrial]:
        return [side for side in (self.baseline, self.candidate) if side]

    @property
    def awaits_judge(self) -> bool:
        """Still to be asked, or asked without a usable answer."""
        if self.outcome is Outcome.PENDING:
            return self.baseline is not None and self.candidate is not None
        return not all(judgment.usable for judgment in self.judgments)

    def side(self, side: Side) -> ScoredTrial | None:
        return self.baseline if side is Side.BASELINE else self.candidate


_VALID = (Outcome.WIN, Outcome.TIE, Outcome.LOSS)
_DOUBTFUL = (Basis.DISPUTED, Basis.SWAYED)


def scored_checks(checks: Sequence[Check], *sides: ScoredTrial) -> list[Check]:
    """The objective checks that have a result on every side. One that we could not score helps no one."""
    return [
        check
        for check in checks
        if check.objective
        and check.weight > 0
        and all(side.results[check.id].status is not CheckStatus.UNSCORED for side in sides)
    ]
