"""The one suite model that every reader produces. Nothing past this layer knows a file format."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from rashomon.scoring.checks import Check


@dataclass(frozen=True)
class File:
    """A file to lay into a worktree. Its bytes are held as text so that a run folder can be searched."""

    path: str  # relative, with forward slashes
    text: str
    executable: bool = False

    @staticmethod
    def of(path: str, data: bytes, executable: bool = False) -> File:
        return File(path, data.decode("utf-8", "surrogateescape"), executable)

    @property
    def data(self) -> bytes:
        return self.text.encode("utf-8", "surrogateescape")


@dataclass(frozen=True)
class Task:
    id: str
    prompt: str
    checks: tuple[Check, ...] = ()
    files: tuple[File, ...] = ()  # placed in both arms
    scaffold: str = ""  # a bash script's text, run in the worktree after the suite's set-up
    max_turns: Optional[int] = None
    timeout: Optional[float] = None
    system_prompt: str = ""  # appended to Claude Code's own
    denied_tools: tuple[str, ...] = ()
    env: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Triggers:
    should: tuple[str, ...] = ()
    should_not: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.should or self.should_not)


@dataclass(frozen=True)
class Suite:
    tasks: tuple[Task, ...] = ()
    triggers: Triggers = Triggers()
    setup: str = ""
    history: bool = False
    checks: tuple[Check, ...] = ()  # shared: already part of each task, and given to tasks added later
    sources: tuple[str, ...] = ()  # absolute paths that give answers away, to keep out of the trials
    notices: tuple[str, ...] = ()  # what the files asked for and cannot have

    def task(self, task_id: str) -> Task:
        return next(task for task in self.tasks if task.id == task_id)
