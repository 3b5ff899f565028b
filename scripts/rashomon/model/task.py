"""A task and a suite, as every suite reader produces them and as a run stores them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Optional

from rashomon.model.check import Check


@dataclass(frozen=True)
class File:
    """A file to lay into a worktree. Its bytes are held as text so that a run folder can be searched."""

    path: str  # relative, with forward slashes
    text: str
    executable: bool = False
    ignored: bool = field(default=False, compare=False)  # by Git where it was read, so reports only name it

    @staticmethod
    def of(path: str, data: bytes, executable: bool = False) -> File:
        return File(path, data.decode("utf-8", "surrogateescape"), executable)

    @property
    def data(self) -> bytes:
        return self.text.encode("utf-8", "surrogateescape")


@dataclass(frozen=True)
class Allow:
    """What a trial may do beyond working in its own project."""

    domains: tuple[str, ...] = ()
    paths: tuple[str, ...] = ()  # writable; as written, so `~/...`, absolute, or relative to the project
    tools: tuple[str, ...] = ()  # Claude Code permission rules, such as WebFetch or mcp__db

    def plus(self, other: Allow) -> Allow:
        joined = (self.domains + other.domains, self.paths + other.paths, self.tools + other.tools)
        return Allow(*(tuple(dict.fromkeys(values)) for values in joined))


@dataclass(frozen=True)
class HiddenTests:
    """Files that arrive only once the agent has finished, as a commit of the user's has them."""

    commit: str
    paths: tuple[str, ...]


@dataclass(frozen=True)
class Task:
    """All that one job needs. It is the same for both arms."""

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
    start: str = ""  # the commit that it starts from; "" is the checkout as the run found it
    hidden_tests: Optional[HiddenTests] = None
    installed_releases: tuple[str, ...] = ()  # copies of the project on this machine, which may hold the fix
    cwd: str = ""  # where the agent starts, from the project's root
    replies: tuple[str, ...] = ()  # sent in order, one after each of the agent's turns
    user: str = ""  # what the user knows and wants, for a model to play them
    context: str = ""  # facts that the user supplied beyond the prompt. Only the judge is told them
    allow: Allow = Allow()
    mcp_servers: str = ""  # a JSON object, from each server's name to its configuration
    files_after_setup: bool = False  # so that the set-up, which is not confined, cannot run one of them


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
    defaults: Task = Task("", "")  # the suite-wide replies, user, allow, MCP servers and cwd, likewise
    sources: tuple[str, ...] = ()  # absolute paths that give answers away, to keep out of the trials
    notices: tuple[str, ...] = ()  # what the files asked for and cannot have
    held_out: tuple[str, ...] = ()  # the ids of the tasks that a study must not learn from
    guards: tuple[str, ...] = ()  # quotes of rules against damage. An audit keeps the items that hold one

    def new_task(self, task_id: str, prompt: str) -> Task:
        return replace(self.defaults, id=task_id, prompt=prompt, checks=self.checks)

    def sets_up(self, task: Task) -> bool:
        """Whether any command of the user's runs in a trial of this task before the agent starts."""
        return bool(self.setup or task.scaffold)

    def every_check(self) -> tuple[Check, ...]:
        """The shared checks and those of every task, for a prompt, which is not one of the tasks."""
        checks = {check.id: check for check in self.checks}
        for task in self.tasks:
            for check in task.checks:
                if check not in checks.values():
                    name = f"{task.id}.{check.id}" if check.id in checks else check.id
                    checks[name] = replace(check, id=name)
        return tuple(checks.values())

    def task(self, task_id: str) -> Task:
        return next(task for task in self.tasks if task.id == task_id)
