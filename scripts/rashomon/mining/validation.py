"""Checking that a commit's tests fail without its fix and pass with it, where a trial would run them."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Optional

from rashomon.errors import UserError
from rashomon.files import MEGABYTE
from rashomon.mining.commits import PastChange
from rashomon.mining.options import MiningOptions
from rashomon.mining.rejections import EXPLANATIONS, Reason
from rashomon.model.task import HiddenTests, Task
from rashomon.runner.trial.environment import SetupFailed, TrialEnvironment
from rashomon.runner.trial.rehearsal import Rehearsal
from rashomon.system.commands import shell
from rashomon.system.memory import memory_limit
from rashomon.system.reaper import MARKER


@dataclass(frozen=True)
class CommandRun:
    title: str
    code: int
    output: str
    stopped_for: Optional[Reason] = None  # a limit, or what kept the tests from starting

    @property
    def ending(self) -> str:
        return EXPLANATIONS[self.stopped_for] if self.stopped_for else f"exit {self.code}"


@dataclass(frozen=True)
class Validation:
    reason: Optional[Reason]  # None for a valid task
    runs: tuple[CommandRun, ...]

    @property
    def log(self) -> str:
        return "\n".join(f"== {run.title}: {run.ending}\n{run.output}" for run in self.runs)


def validate(rehearsal: Rehearsal, change: PastChange, options: MiningOptions) -> Validation:
    """Each side has a fresh worktree, or what the failing run left behind could decide the next."""
    runs = _run_tests(rehearsal, change, options, (), ["without the fix"])
    if runs[0].stopped_for or runs[0].code == 0:
        return Validation(runs[0].stopped_for or Reason.PASSES_BEFORE, tuple(runs))
    runs += _run_tests(rehearsal, change, options, change.fix, ["with the fix", "with the fix, again"])
    failure = Reason.FAILS_AFTER if len(runs) == 2 else Reason.FLAKY
    return Validation(runs[-1].stopped_for or (failure if runs[-1].code else None), tuple(runs))


def _run_tests(
    rehearsal: Rehearsal,
    change: PastChange,
    options: MiningOptions,
    fix: Sequence[str],
    titles: Sequence[str],
) -> list[CommandRun]:
    """One run for each title, up to the first that fails."""
    task = Task(
        change.commit, "", start=change.parent, hidden_tests=HiddenTests(change.commit, change.hidden)
    )
    runs = []
    with ExitStack() as stack:
        try:
            env = stack.enter_context(rehearsal.environment(task))
        except UserError as error:
            return [CommandRun("check-out", 1, str(error), Reason.NO_CHECKOUT)]
        try:
            env.prepare()
        except SetupFailed as error:
            return [CommandRun("set-up", 1, str(error), Reason.SETUP_FAILED)]
        # The fix follows the set-up, as an agent's would.
        if fix:
            env.place_files(change.commit, fix)
        env.place_hidden_tests()
        for title in titles:
            runs.append(_run_once(env, title, options.test.filled(change.tests), options))
            if runs[-1].code or runs[-1].stopped_for:
                break
        env.require_disk_space()
    return runs


def _run_once(env: TrialEnvironment, title: str, command: str, options: MiningOptions) -> CommandRun:
    marker = env.session.marker(env.worktree.folder)[MARKER]
    with memory_limit(marker, options.megabytes * MEGABYTE) as exceeded:
        done = env.command(shell(command), options.seconds)
    limit = Reason.OUT_OF_MEMORY if exceeded.is_set() else Reason.OUT_OF_TIME if done.timed_out else None
    return CommandRun(title, done.code, env.session.redact(done.output), limit)
