"""A pair: one task under two arms, and how it came out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from rashomon.model.check import Check, CheckStatus, CheckType
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Judgment, Obstacle, ObstacleKind, ScoredTrial, Side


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
    LEFT_OUT = "not-loaded"  # the manifest lists the pair in `left_out`
    BOTH_RAN_OUT = "both-ran-out"
    CHECK_BROKEN = "check-broken"
    RAN_OUT = "ran-out"
    CHECKS = "checks"
    IDENTICAL = "identical"
    NO_JUDGE = "no-judge"
    JUDGE = "judge"
    RULES = "rules"
    NO_ANSWER = "no-answer"
    EVEN = "even"
    DISPUTED = "disputed"
    SWAYED = "swayed"


class Doubt(str, Enum):
    """Why a valid pair's outcome may say nothing about the instruction. verdict/doubt.py has the rule."""

    OBSTACLE = "obstacle"  # Rashomon's own set-up may have decided it
    BOTH_FAILED = "both-failed"  # a tie in which each side failed a main check
    DISPUTED = "disputed"  # the judge went against the checks or the clock
    SWAYED = "swayed"  # the judge's pick changed with the order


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

    @cached_property
    def doubt(self) -> Doubt | None:
        if self.obstacles:
            return Doubt.OBSTACLE
        if self.outcome is not Outcome.TIE:
            return None
        if all(map(self._failed_the_task, self.sides)) and self.basis is not Basis.DISPUTED:
            return Doubt.BOTH_FAILED
        return {Basis.DISPUTED: Doubt.DISPUTED, Basis.SWAYED: Doubt.SWAYED}.get(self.basis)

    @property
    def sound(self) -> bool:
        return self.valid and not self.doubt

    @property
    def obstacles(self) -> list[Obstacle]:
        """Those without which the pair might have ended otherwise."""
        return [
            obstacle
            for side, scored in zip(Side, self.sides if self.valid else ())
            for obstacle in scored.obstacles
            if self._may_have_decided(obstacle, side)
        ]

    def _failed_the_task(self, side: ScoredTrial) -> bool:
        """The main checks say whether the job was done: every command, and those of the greatest weight."""
        heaviest = max((check.weight for check in self.checks), default=0)
        main = (check for check in self.checks if check.weight == heaviest or check.type is CheckType.COMMAND)
        return not all(side.results[check.id].passed for check in main)

    def _may_have_decided(self, obstacle: Obstacle, side: Side) -> bool:
        if obstacle.kind is ObstacleKind.UNREADABLE_OUTPUT:  # it hinders the judge, and neither agent
            return self.basis not in (Basis.CHECKS, Basis.RAN_OUT, Basis.IDENTICAL)
        return side is not self.winner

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


def scored_checks(checks: Sequence[Check], *sides: ScoredTrial) -> list[Check]:
    """The objective checks that have a result on every side. One that we could not score helps no one."""
    return [
        check
        for check in checks
        if check.objective
        and check.weight > 0
        and all(side.results[check.id].status is not CheckStatus.UNSCORED for side in sides)
    ]
