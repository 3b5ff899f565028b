"""What is known of one trial, and of one answer from the grader or the judge."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import Optional

from rashomon.model.check import Check, CheckResult
from rashomon.model.task import Task


class Side(str, Enum):
    BASELINE = "baseline"
    CANDIDATE = "candidate"

    @property
    def other(self) -> Side:
        return Side.CANDIDATE if self is Side.BASELINE else Side.BASELINE


class Ending(str, Enum):
    COMPLETED = "completed"
    OUT_OF_TIME = "out-of-time"
    OUT_OF_TURNS = "out-of-turns"
    OUT_OF_CONTEXT = "out-of-context"
    OUT_OF_OUTPUT = "out-of-output-tokens"
    REFUSED = "refused"  # the model's safeguards stopped it
    # The rest are faults: nothing that the instruction answers for.
    API = "api"
    SETUP = "set-up"
    OTHER_MODEL = "other-model"
    WRONG_COPY = "wrong-copy"
    CRASH = "crash"

    @property
    def ran_out(self) -> bool:
        """It was stopped before it had finished, by its own doing."""
        limits = (Ending.OUT_OF_TIME, Ending.OUT_OF_TURNS, Ending.OUT_OF_CONTEXT, Ending.OUT_OF_OUTPUT)
        return self in limits or self is Ending.REFUSED

    @property
    def how_it_stopped(self) -> str:
        """For one that ran out. It completes "The candidate ..."."""
        return "ended in a refusal" if self is Ending.REFUSED else f"ran {self.value.replace('-', ' ')}"

    @property
    def is_fault(self) -> bool:
        return self is not Ending.COMPLETED and not self.ran_out


class Unlisted(str, Enum):
    """Why the agent was not shown a skill's description. Its users would meet the same."""

    PATHS = "paths"
    NO_ROOM = "no-room"


class Speaker(str, Enum):
    AGENT = "agent"
    USER = "user"


@dataclass(frozen=True)
class Message:
    speaker: Speaker
    text: str
    closing: bool = False  # the agent's last words in a turn


@dataclass(frozen=True)
class Step:
    tool: str
    input: str  # the call's input as compact JSON, with non-ASCII text unescaped
    failed: bool = False
    output: str = ""  # both ends of it


class ObstacleKind(str, Enum):
    DENIED_TOOL = "denied-tool"
    MISSING_TOOL = "missing-tool"
    BLOCKED_HOST = "blocked-host"
    BLOCKED_PATH = "blocked-path"
    SANDBOXED = "sandboxed"
    MISSING_HISTORY = "missing-history"
    UNANSWERED = "unanswered"
    FAILED_LOAD = "failed-load"
    UNREADABLE_OUTPUT = "unreadable-output"
    UNCHECKED_WORK = "unchecked-work"  # it lay where the checks do not look
    BROKEN_BY_REMOVAL = "broken-by-removal"


@dataclass(frozen=True)
class Obstacle:
    """Something in Rashomon's own set-up that got in a trial's way."""

    kind: ObstacleKind
    name: str  # what it was, as a phrase: "the tool mcp__db__query was denied"
    remedy: str  # a sentence that names the key or flag that lifts it
    quote: str = field(default="", compare=False)  # the words of the trial in which the grader saw it


@dataclass(frozen=True)
class ModelUse:
    """The tokens that a trial used of one model. Each counts by its price, with an input token as 1."""

    model: str
    cost_usd: float
    billed_tokens: float
    cold_tokens: float  # had it found nothing of other trials' in the prompt cache


@dataclass(frozen=True)
class Trial:
    """None always means "not known", or for `loaded`, that the arm had nothing to load."""

    ending: Ending
    detail: str = ""
    answer: str = ""
    loaded: Optional[bool] = None
    loaded_at: Optional[int] = None  # the index of the step that loaded the skill
    model: str = ""
    models_used: tuple[str, ...] = ()  # with those that a skill or subagent chose
    claude_version: str = ""
    turns: Optional[int] = None
    tokens: Optional[int] = None
    cost_usd: Optional[float] = None  # as billed
    model_use: tuple[ModelUse, ...] = ()
    seconds: float = 0.0
    denied_tools: tuple[str, ...] = ()
    changed_files: int = 0
    diff_lines: int = 0
    diff_bytes: int = 0
    outputs_bytes: int = 0  # the size of outputs.json; 0 if there is none
    diff_digest: str = ""  # of all that a reviewer would see
    diff_cut: bool = False
    created: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    own_model: bool = False  # its arm names a model, so the other side may rightly have another
    unlisted: Optional[Unlisted] = None
    used: tuple[str, ...] = ()  # the labels of the arm's parts that were used
    messages: tuple[Message, ...] = ()  # all that was said after the prompt
    obstacles: tuple[Obstacle, ...] = ()  # those that count whatever the grader says
    refusals: tuple[Obstacle, ...] = ()  # those that count only where the grader has not said which mattered
    gradable: bool = False  # its steps were stored with their output


def criteria_of(task: Task) -> list[Check]:
    """The checks that the grader marks."""
    return [check for check in task.checks if not check.objective]


class CriterionResult(str, Enum):
    MET = "met"
    NOT_MET = "not-met"
    NOT_EXERCISED = "not-exercised"


@dataclass(frozen=True)
class Mark:
    criterion: str  # its description, so that the mark survives a new id and not a new wording
    result: CriterionResult
    evidence: str = ""


@dataclass(frozen=True)
class Grade:
    obstacles: tuple[Obstacle, ...] = ()
    marks: tuple[Mark, ...] = ()
    stopped_to_ask: bool = False  # whether or not the question was needed
    failure: str = ""  # why the answer cannot be trusted to have found every obstacle
    skipped: bool = False  # the grader was not asked, since its answer could change nothing

    @property
    def usable(self) -> bool:
        return not (self.failure or self.skipped)


@dataclass(frozen=True)
class ScoredTrial:
    trial: Trial
    results: Mapping[str, CheckResult] = field(default_factory=dict)  # by check id
    grade: Grade | None = None
    criteria: Mapping[str, Mark] = field(default_factory=dict)  # by check id; one that is missing is unknown

    @property
    def obstacles(self) -> tuple[Obstacle, ...]:
        """What kept the agent from work that the task needed, or kept that work from the judge."""
        graded = self.grade.obstacles if self.grade else ()
        unread = () if self.grade and self.grade.usable else self.trial.refusals
        return tuple(dict.fromkeys((*self.trial.obstacles, *graded, *unread)))


class Classification(str, Enum):
    STRUCTURAL = "structural"
    CONTEXT_ADDITION = "context-addition"
    EXPRESSIVE = "expressive"
    VARIANCE = "variance"


@dataclass(frozen=True)
class Judgment:
    """With no classification, the judge gave no usable answer and `reason` says what happened."""

    shown_first: Side
    winner: Optional[Side] = None
    classification: Optional[Classification] = None
    reason: str = ""
    facts_to_verify: tuple[str, ...] = ()
    about: str = ""  # a digest of the two trials, so that it cannot outlive a trial that is redone
    model: str = ""
    could_know_side: bool = False  # of the two results that it read, only one named the instruction

    @property
    def usable(self) -> bool:
        return self.classification is not None
