"""Checking that a commit's tests fail without its fix and pass with it, where a trial would run them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Optional

from rashomon.files import MEGABYTE
from rashomon.mining.commits import PastChange
from rashomon.mining.options import MiningOptions
from rashomon.mining.rejections import EXPLANATIONS, Reason
from rashomon.model.task import Task
from rashomon.runner.trial.check_command import run_check
from rashomon.runner.trial.environment import SetupFailed, TrialEnvironment
from rashomon.runner.trial.rehearsal import CannotCheckOut, Rehearsal
from rashomon.system.commands import shell
from rashomon.system.memory import memory_limit
from rashomon.system.reaper import MARKER

_LEAVES_TESTS_OUT = "without its placeholder, --test does not run all the tests"


@dataclass(frozen=True)
class CommandRun:
    title: str
    code: int
    output: str
    stopped_for: Optional[Reason] = None  # a limit, or what kept the tests from starting

    @property
    def passed(self) -> bool:
        return not (self.code or self.stopped_for)

    @property
    def ending(self) -> str:
        return EXPLANATIONS[self.stopped_for] if self.stopped_for else f"exit {self.code}"


@dataclass(frozen=True)
class Validation:
    reason: Optional[Reason]  # None for a valid task
    runs: tuple[CommandRun, ...]
    no_second_check: str = ""  # why all the project's tests cannot be a check of this task

    @property
    def log(self) -> str:
        return "\n".join(f"== {run.title}: {run.ending}\n{run.output}" for run in self.runs)


def validate(rehearsal: Rehearsal, change: PastChange, options: MiningOptions) -> Validation:
    """Each side has a fresh worktree, or what the failing run left behind could decide the next."""
    tests, all_tests = options.test.filled(change.tests), options.all_tests_command(change.tests)
    task = Task(change.commit, "", start=change.parent, hidden_tests=change.hidden_tests)
    runs: list[CommandRun] = []

    def run(env: TrialEnvironment, title: str, command: str) -> CommandRun:
        runs.append(_run_once(env, title, command, options))
        return runs[-1]

    def rejected(reason: Reason) -> Validation:
        return Validation(runs[-1].stopped_for or reason, tuple(runs))

    gap = ""
    try:
        with rehearsal.environment(task) as env:
            env.prepare()
            if run(env, "without the fix", tests).passed or runs[-1].stopped_for:
                return rejected(Reason.PASSES_BEFORE)
            # Without its placeholder a command may run nothing. If it runs everything, it fails here.
            if all_tests and options.test_all is None:
                before = run(env, "all tests, without the fix", all_tests)
                gap = _LEAVES_TESTS_OUT if before.passed else before.ending if before.stopped_for else ""
        with rehearsal.environment(task) as env:
            env.prepare()
            # Only source is placed, and after the set-up, because that is all that an agent would add.
            env.place_files(change.commit, change.source)
            if not run(env, "with the fix", tests).passed:
                return rejected(Reason.FAILS_AFTER)
            if not run(env, "with the fix, again", tests).passed:
                return rejected(Reason.FLAKY)
            for title in ("all tests, with the fix", "all tests, with the fix, again"):
                if all_tests and not gap and not (after := run(env, title, all_tests)).passed:
                    gap = EXPLANATIONS[after.stopped_for or Reason.FAILS_AFTER]
    except SetupFailed as error:
        runs.append(CommandRun("set-up", 1, f"{error.output}\n{error}", Reason.SETUP_FAILED))
        return rejected(Reason.SETUP_FAILED)
    except CannotCheckOut as error:
        runs.append(CommandRun("check-out", 1, str(error), Reason.NO_CHECKOUT))
        return rejected(Reason.NO_CHECKOUT)
    return Validation(None, tuple(runs), gap)


def _run_once(env: TrialEnvironment, title: str, command: str, options: MiningOptions) -> CommandRun:
    env.place_hidden_tests()
    marker = env.session.marker(env.worktree.folder)[MARKER]
    with memory_limit(marker, options.megabytes * MEGABYTE) as exceeded:
        done = run_check(env, shell(command), options.seconds)
    env.require_disk_space()
    limit = Reason.OUT_OF_MEMORY if exceeded.is_set() else Reason.OUT_OF_TIME if done.timed_out else None
    return CommandRun(title, done.code, env.session.redact_output(done.output), limit)
