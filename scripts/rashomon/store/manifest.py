"""What a run is: its arms, suite and settings, frozen when it starts. Stored as run.json."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from enum import Enum
from typing import Optional

from rashomon.host.snapshot import Snapshot
from rashomon.scoring.grade import Review
from rashomon.scoring.schedule import DEFAULT_MAX_PAIRS, DEFAULT_PAIRS, Goal
from rashomon.scoring.trial import Side
from rashomon.store.task import File, Suite

FORMAT = 1
SKILLS = ".claude/skills"


class Kind(str, Enum):
    SKILL = "skill"
    PROMPT = "prompt"
    FILE = "file"
    BLAME = "blame"
    TRIGGERS = "triggers"


@dataclass(frozen=True)
class Arm:
    label: str
    files: tuple[File, ...] = ()  # laid over the snapshot
    prompt: Optional[str] = None  # sent instead of the task's prompt
    prefix: str = ""  # put before the prompt to invoke a skill by name


@dataclass(frozen=True)
class Settings:
    pairs: int = DEFAULT_PAIRS
    confirm: bool = False
    max_pairs: int = DEFAULT_MAX_PAIRS
    jobs: int = 4
    timeout: float = 600.0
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
    kind: Kind
    subject: str  # the skill's name, the file's path in the project, or "prompt"
    baseline: Arm
    candidate: Arm
    suite: Suite
    settings: Settings = Settings()
    source: str = ""  # where the candidate was read from
    repository: str = ""
    created: str = ""
    snapshot: Snapshot = Snapshot()
    shared_files: tuple[File, ...] = ()  # laid over the snapshot in both arms
    unreadable: tuple[str, ...] = ()  # what the sandbox denies
    readable: tuple[str, ...] = ()  # and the exceptions to that
    review: Review = Review()
    notices: tuple[str, ...] = ()
    earlier_runs: int = 0
    judging: int = 1  # goes up with each --rejudge
    rescored: tuple[str, ...] = ()  # when
    forgiven: tuple[str, ...] = ()  # pairs lost to an outage, whose attempts `resume` gave back
    format: int = FORMAT

    def arm(self, side: Side) -> Arm:
        return self.baseline if side is Side.BASELINE else self.candidate

    @property
    def skill(self) -> str | None:
        return None if self.kind in (Kind.PROMPT, Kind.FILE) else self.subject

    @property
    def skill_path(self) -> str:
        return f"{SKILLS}/{self.subject}"

    @property
    def revision(self) -> bool:
        return self.kind is not Kind.PROMPT and bool(self.baseline.files)

    @property
    def goal(self) -> Goal:
        chosen = self.settings
        pairs = chosen.max_pairs if chosen.confirm else chosen.pairs
        return Goal(
            tuple(task.id for task in self.suite.tasks), pairs, chosen.confirm, chosen.seed, self.forgiven
        )

    @property
    def series(self) -> str:
        """Equal for the runs of one instruction, in any version, on the same tasks."""
        prompts = sorted(task.prompt for task in self.suite.tasks)
        return hashlib.sha256(ascii((self.kind.value, self.subject, prompts)).encode()).hexdigest()[:16]
