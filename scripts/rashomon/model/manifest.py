"""What a run is: its arms, suite and settings, frozen when it starts. Stored as run.json."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import Optional

from rashomon.model.arm import Arm
from rashomon.model.goal import DEFAULT_MARGIN, DEFAULT_MAX_PAIRS, DEFAULT_PAIRS, Goal, Question
from rashomon.model.invocation import Invocation
from rashomon.model.item import Item
from rashomon.model.review import Review
from rashomon.model.snapshot import Snapshot
from rashomon.model.task import File, Suite
from rashomon.model.trial import Side

FORMAT = 3


@dataclass(frozen=True)
class Settings:
    pairs: int = DEFAULT_PAIRS
    confirm: bool = False
    max_pairs: int = DEFAULT_MAX_PAIRS
    max_trials: int = 200  # of a study that learns or probes
    rules: int = 12  # the most that are probed
    suite_out: str = ""  # where the user wants the written suite
    jobs: int = 4
    timeout: float = 600.0
    run_on: bool = True  # a trial that is still working at `timeout` may take three times as long
    sides_together: bool = False  # a pair's two trials run at once, not in turn
    margin: float = DEFAULT_MARGIN  # `same` rules out a net win rate beyond this
    no_worse_passes: bool = False  # a revision need not be a gain, as in a pull request's gate
    max_cost: Optional[float] = None
    model: Optional[str] = None
    judge_model: Optional[str] = None
    judge: bool = True
    sandbox: bool = True
    keep: bool = False
    seed: int = 0
    claude: Optional[str] = None


@dataclass(frozen=True)
class Manifest:
    kind: str  # only a label: the command that started the run
    subject: str  # a skill's or plugin's name, a file's path in the project, or "prompt"
    baseline: Arm
    candidate: Arm
    suite: Suite
    settings: Settings = Settings()
    study: str = "compare"
    noun: str = "skill"  # what reports call the subject
    revision: bool = False  # the baseline has another version of it
    source: str = ""  # where the candidate was read from
    repository: str = ""
    empty: bool = False  # trials start in an empty project, and `repository` need not be one
    created: str = ""
    snapshot: Snapshot = Snapshot()
    past_snapshots: tuple[Snapshot, ...] = ()  # one for each commit that tasks start from
    shared_files: tuple[File, ...] = ()  # laid over the snapshot in both arms
    unreadable: tuple[str, ...] = ()  # what trials must not read
    readable: tuple[str, ...] = ()  # and the exceptions to that
    review: Review = Review()
    notices: tuple[str, ...] = ()
    earlier_runs: int = 0
    lost_to_none: str = ""  # for a revision, an earlier run in which the subject did worse than none of it
    judging: int = 1  # goes up with each --rejudge
    stale_judgments: bool = False  # the manual criteria changed after the judge answered
    rescored: tuple[str, ...] = ()  # when
    forgiven: tuple[str, ...] = ()  # pairs lost to an outage, whose attempts `resume` gave back
    left_out: tuple[str, ...] = ()  # pairs that were replaced because the candidate did not load
    closed: bool = False  # no pair is added until the user asks for more
    slots_in_rounds: int = 0  # how many were scheduled in rounds before confirming went on in batches
    items: tuple[Item, ...] = ()  # the candidate's pieces that a study may keep or remove
    invocation: Optional[Invocation] = None  # None if no known command line would repeat the run
    format: int = FORMAT

    def arm(self, side: Side) -> Arm:
        return self.baseline if side is Side.BASELINE else self.candidate

    def snapshot_at(self, start: str) -> Snapshot:
        return next(found for found in (self.snapshot, *self.past_snapshots) if found.start == start)

    @property
    def arms(self) -> tuple[Arm, Arm]:
        return self.baseline, self.candidate

    @property
    def compares_prompts(self) -> bool:
        """The arms bring the request themselves, so there is one task."""
        return self.candidate.prompt is not None

    @property
    def goal(self) -> Goal:
        chosen = self.settings
        pairs = chosen.max_pairs if chosen.confirm else chosen.pairs
        question = Question.WORTH_ADDING
        if self.revision:
            question = Question.SAFE_TO_MERGE if chosen.no_worse_passes else Question.WORTH_SWITCHING
        return Goal(
            tuple(task.id for task in self.suite.tasks),
            pairs,
            chosen.confirm,
            chosen.seed,
            self.forgiven,
            chosen.margin,
            question,
            self.slots_in_rounds,
        )

    @property
    def series(self) -> str:
        """Equal for the runs of one instruction, in any version, on the same tasks."""
        prompts = sorted(task.prompt for task in self.suite.tasks)
        return hashlib.sha256(ascii((self.kind, self.subject, prompts)).encode()).hexdigest()[:16]
