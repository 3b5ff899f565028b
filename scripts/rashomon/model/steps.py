"""What a study can ask the engine to do."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, Optional, Union

from rashomon.model.arm import Arm
from rashomon.model.task import Task
from rashomon.model.trial import Side
from rashomon.model.triggers import TriggerRun

EVIDENCE = "test"  # the stage whose pairs count. A study may explore in earlier stages of its own.


@dataclass(frozen=True)
class Span:
    """Lines of one of an arm's files."""

    file: str
    start_line: int  # from 1
    end_line: int  # included


@dataclass(frozen=True)
class PairPlan:
    """A task and two arms. Each arm is the run's own for that side, less what the plan removes,
    unless the plan names a stored one.

    A slot is a place in the schedule. It keeps its task until an attempt at it is valid.
    """

    slot: int
    attempt: int
    task: str
    stage: str = EVIDENCE
    removed: tuple[Span, ...] = ()  # from the candidate
    baseline_from: Optional[str] = None  # the id of an earlier pair whose baseline trial is shared
    baseline_removed: tuple[Span, ...] = ()
    baseline_arm: str = ""  # the `Arm.key` of an arm that the study added
    candidate_arm: str = ""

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

    def arm_key(self, side: Side) -> str:
        return self.baseline_arm if side is Side.BASELINE else self.candidate_arm


@dataclass(frozen=True)
class TrialPlan:
    """One trial outside any pair. A study learns from it, and it is never evidence."""

    id: str  # its folder's name
    task: str
    arm: str  # the `Arm.key` of an arm that the study added


@dataclass(frozen=True)
class ModelQuestion:
    """A call on the judge's model. It has no tools, unless it has `look_up`."""

    id: str  # its answer's file name
    agent: str  # its system prompt is the body of agents/<agent>.md
    schema: Mapping[str, Any]
    prompt: Callable[[Path], str]  # of the run folder, since it may quote the work that is stored there
    # With this, the model may read a copy of the project that has neither arm. It is then called with the
    # reply and that copy, and what it returns is stored as `Answer.found`.
    look_up: Optional[Callable[[dict[str, Any], Path], tuple[str, ...]]] = None


@dataclass(frozen=True)
class Answer:
    id: str
    reply: Optional[dict[str, Any]] = None  # None if the model gave no usable one
    problem: str = ""  # and why
    found: tuple[str, ...] = ()


# An arm or a task in a wave is added to the run, before the rest of the wave starts.
RunStep = Union[PairPlan, TrialPlan, ModelQuestion, TriggerRun, Arm, Task]
