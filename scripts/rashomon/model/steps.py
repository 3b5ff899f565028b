"""What a study can ask the engine to do."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from rashomon.model.trial import Side

EVIDENCE = "test"  # the stage whose pairs count. A study may explore in earlier stages of its own.


@dataclass(frozen=True)
class Span:
    """Lines of one of an arm's files."""

    file: str
    start_line: int  # from 1
    end_line: int  # included


@dataclass(frozen=True)
class PairPlan:
    """A task and two arms. Each arm is the run's own for that side, less what the plan removes.

    A slot is a place in the schedule. It keeps its task until an attempt at it is valid.
    """

    slot: int
    attempt: int
    task: str
    stage: str = EVIDENCE
    removed: tuple[Span, ...] = ()  # from the candidate
    baseline_from: Optional[str] = None  # the id of an earlier pair whose baseline trial is shared
    baseline_removed: tuple[Span, ...] = ()

    @property
    def id(self) -> str:
        return f"{self.stage}-{self.slot + 1:03}-{self.attempt + 1}"

    @property
    def is_evidence(self) -> bool:
        return self.stage == EVIDENCE

    @property
    def order(self) -> tuple[bool, str, int, int]:
        return self.is_evidence, self.stage, self.slot, self.attempt

    def removed_from(self, side: Side) -> tuple[Span, ...]:
        return self.baseline_removed if side is Side.BASELINE else self.removed
