"""The learning half: try each task once, and keep an edit only if it mends the task it was written for."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial

from rashomon.improve.edits import Edit, Refused, all_applied, with_pages, without_replaced
from rashomon.improve.failures import Reading, read_trial
from rashomon.improve.guards import checked, require_sound
from rashomon.improve.mender import AGENT, SCHEMA, Case, edit_in, mender_prompt
from rashomon.model.arm import Arm
from rashomon.model.done import Done
from rashomon.model.manifest import Manifest
from rashomon.model.steps import ModelQuestion, RunStep, TrialPlan
from rashomon.model.task import Task
from rashomon.subjects.pages import Pages, pages_of

TRIES = 2


@dataclass(frozen=True)
class Attempt:
    """One edit that the mender wrote for a failed task, and what became of it."""

    task: Task
    before: Reading
    edit: Edit | None  # None if the mender gave no usable answer
    refused: str = ""
    after: Reading | None = None

    @property
    def kept(self) -> bool:
        return self.after is not None and self.after.mends(self.before)

    @property
    def unmeasured(self) -> bool:
        return self.edit is None or bool(self.after and self.after.unmeasured)

    @property
    def outcome(self) -> str:
        if self.after is None:
            return f"Refused. {self.refused}"
        if self.after.unmeasured:
            return f"Not measured: {self.after.unmeasured}"
        if self.kept:
            return "The task passed."
        return "The task failed again." if self.after.loaded else "The instruction did not load."


@dataclass
class Learning:
    tried: dict[str, Reading] = field(default_factory=dict)  # each task's first trial, by the task's id
    attempts: list[Attempt] = field(default_factory=list)
    next: Sequence[RunStep] = ()

    @property
    def kept(self) -> list[Edit]:
        return [attempt.edit for attempt in self.attempts if attempt.edit and attempt.kept]

    @property
    def trials(self) -> int:
        return len(self.tried) + sum(attempt.after is not None for attempt in self.attempts)


def current_arm(manifest: Manifest) -> Arm:
    """A new skill starts from nothing: its candidate is only front matter, for edits to add to."""
    return manifest.candidate if manifest.revision else manifest.baseline


def learning_tasks(manifest: Manifest) -> list[Task]:
    """Learning has half of the trials, and at least half of those are left for trying edits."""
    tasks = [task for task in manifest.suite.tasks if task.id not in manifest.suite.held_out]
    return tasks[: manifest.settings.max_trials // 4]


def learn(manifest: Manifest, done: Done) -> Learning:
    """Tasks are mended one after the other, so that the mender sees what was kept and can use it again."""
    current, tasks = current_arm(manifest), learning_tasks(manifest)
    key, learning = current.key, Learning()
    firsts = [TrialPlan(f"try-{number:03}", task.id, key) for number, task in enumerate(tasks, 1)]
    for task, plan in zip(tasks, firsts):
        if reading := _reading(done, task, plan):
            learning.tried[task.id] = reading
    if waiting := [plan for plan in firsts if plan.task not in learning.tried]:
        learning.next = [current, *waiting]
    # Later tasks are read too: after a rescore or with a new limit, an earlier one may be waiting again.
    for task, first in zip(tasks, firsts):
        if learning.tried.get(task.id, Reading()).failures:
            steps = _mend(manifest, done, learning, task, first)
            learning.next = learning.next or steps
    return learning


def _mend(manifest: Manifest, done: Done, learning: Learning, task: Task, first: TrialPlan) -> list[RunStep]:
    """Add this task's finished attempts to `learning`, and return the steps that the next one waits for."""
    before, pages = learning.tried[task.id], pages_of(manifest.candidate)
    case = Case(task, first, before, tuple(learning.kept))
    for number in range(1, TRIES + 1):
        name = f"{first.id}-edit-{number}"
        if learning.trials >= manifest.settings.max_trials // 2:
            break
        if not (answer := done.answers.get(name)):
            return [ModelQuestion(name, AGENT, SCHEMA, partial(mender_prompt, manifest, case))]
        attempt = Attempt(task, before, edit_in(answer))
        try:
            if not attempt.edit:
                raise Refused(f"The mender gave no answer: {answer.problem}")
            arm = with_pages(manifest.candidate, checked(pages, attempt.edit, _sources(case)), "one edit")
        except Refused as refusal:
            attempt = replace(attempt, refused=str(refusal))
        else:
            # If a lost answer is written anew, the trial of the old edit must not speak for it.
            plan = TrialPlan(f"{name}-{arm.key[:8]}", task.id, arm.key)
            if not (after := _reading(done, task, plan)):
                return [arm, plan]
            attempt = replace(attempt, after=after)
        learning.attempts.append(attempt)
        if attempt.kept:
            break
        case = replace(
            case, earlier=attempt.edit, outcome=attempt.outcome, retried=attempt.after or Reading()
        )
    return []


def _reading(done: Done, task: Task, plan: TrialPlan) -> Reading | None:
    single = done.trials.get(plan.id)
    return read_trial(task, single.scored) if single and single.scored else None


def _sources(case: Case) -> Iterator[str]:
    """What an edit must not copy."""
    yield from (case.task.prompt, case.task.context, case.task.user, *case.task.replies)
    yield from (file.text for file in case.task.files)
    yield from (failure.output for failure in (*case.failed.failures, *case.retried.failures))


def merge(pages: Pages, kept: Sequence[Edit]) -> list[Edit]:
    """Each lesson once, and only edits that are sound together."""
    merged: list[Edit] = []
    for edit in kept:
        if all(edit.lesson != other.lesson for other in merged):
            with suppress(Refused):
                require_sound(pages, all_applied(pages, with_it := [*without_replaced(merged, edit), edit]))
                merged = with_it
    return merged
