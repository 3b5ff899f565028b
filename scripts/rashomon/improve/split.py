"""Which tasks teach, and which are held out to confirm."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from rashomon.errors import UserError
from rashomon.model.manifest import Manifest
from rashomon.model.task import Suite, Task
from rashomon.probe.brief import FEWEST_TASKS
from rashomon.store.home import HOME
from rashomon.store.run import MANIFEST, RunFolder
from rashomon.subjects.subject import Subject
from rashomon.terminal_text import counted
from rashomon.workspace.git import GitError, user_git


def held_out(tasks: Sequence[Task], earlier: Sequence[Manifest], root: Path) -> tuple[str, ...]:
    """The ids of half of the tasks. Neither the seed nor a task's name moves it to the other half, and one
    that has taught in an earlier run is never held out, since the instruction may now hold its answer."""
    taught = {fingerprint(t) for run in earlier for t in run.suite.tasks if t.id not in run.suite.held_out}
    was_held = {fingerprint(t) for run in earlier for t in run.suite.tasks} - taught
    distinct = {fingerprint(task): task for task in tasks}
    if len(distinct) < FEWEST_TASKS:
        raise UserError(
            f"Improving needs {FEWEST_TASKS} different tasks or more, half of them to hold out, and there "
            f"are {len(distinct)}. `rashomon probe PATH` and `rashomon mine` each write a suite."
        )
    # A later task starts from code that holds the earlier ones' fixes, so the older tasks teach.
    order = sorted(distinct, key=lambda t: (t not in taught, _age(distinct[t], root), t in was_held, t))
    held = order[max(len(order) // 2, len(taught & distinct.keys())) :]
    if len(held) < FEWEST_TASKS // 2:
        raise UserError(
            f"Earlier runs learnt from all but {len(held)} of these tasks, so too few are left to confirm "
            "on. Add new tasks to the suite."
        )
    return tuple(task.id for task in tasks if fingerprint(task) in held)


def fingerprint(task: Task) -> str:
    files = [(file.path, file.text.split()) for file in task.files]
    return hashlib.sha256(ascii((task.prompt.split(), task.start, files)).encode()).hexdigest()


def _age(task: Task, root: Path) -> float:
    """How many commits lead to the task's start. A date could put a commit before its parent."""
    with suppress(GitError):  # the plan explains a start that is no commit
        if task.start and not task.start.startswith("-"):
            return int(user_git(root).line("rev-list", "--count", task.start, "--"))
    return math.inf


def earlier_runs(root: Path, subject: Subject) -> Iterator[Manifest]:
    """The runs that have set out to improve this subject, also through a link to it."""
    for path in sorted((root / HOME / "runs").glob("*/trials")):
        with suppress(UserError, OSError):
            if (path.parent / MANIFEST).exists():
                manifest = RunFolder(path.parent).manifest()
                linked = subject.source and Path(manifest.source).resolve() == subject.source.resolve()
                if manifest.suite.held_out and (manifest.subject == subject.name or linked):
                    yield manifest


def used_before(suite: Suite, earlier: Sequence[Manifest]) -> list[str]:
    held = {fingerprint(task) for task in suite.tasks if task.id in suite.held_out}
    if runs := sum(not held.isdisjoint(map(fingerprint, run.suite.tasks)) for run in earlier):
        return [
            f"These tasks have been used before, by {counted(runs, 'earlier run')} of improve, and the split "
            "is kept. Each further run is one more chance for luck to confirm a proposal."
        ]
    return []
