"""Before anything is spent: the set-up and the command checks, tried once on an untouched copy."""

from __future__ import annotations

import errno
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rashomon.errors import UserError
from rashomon.files import real_path
from rashomon.model.check import Check
from rashomon.model.task import Task
from rashomon.runner.budget import Paused
from rashomon.runner.session import Session
from rashomon.runner.trial.check_command import run_check
from rashomon.runner.trial.environment import SetupFailed, TrialEnvironment, trial_environment
from rashomon.store.run import PauseCause
from rashomon.system.commands import CommandResult, missing_programs, shell
from rashomon.terminal_text import last_words, listed

# A mined suite has a starting point for each task, and a fault of the set-up shows in the first few.
MOST_COPIES, MOST_COMMANDS, LONGEST_SECONDS = 2, 10, 120.0
_NO_RUNNER = re.compile(r"(?m)python[\d.]*: No module named \S+$")
_INSTALLED = re.compile(r"(^|/)(node_modules|\.?venv|vendor)/")
_SANDBOX_ERRORS = (errno.EROFS, errno.EPERM, errno.EACCES, errno.ECONNREFUSED, errno.ENETUNREACH)
_WAYS_OUT = (
    "List the paths or hosts that it needs under `allow`. If it needs more, such as Docker or a database on "
    "this machine, give it `sandbox: false`: it then runs the agent's code with your rights."
)


class CannotWork(UserError):
    """No trial of this run could be measured, and none has started."""


def preflight(session: Session) -> list[str]:
    """Raises an error for what cannot work. Returns warnings about the rest."""
    manifest = session.manifest
    alike: dict[object, list[Task]] = {}
    for task in manifest.suite.tasks:
        starting_point = (task.start, task.hidden_tests, task.scaffold, task.files, task.cwd)
        alike.setdefault(starting_point, []).append(task)
    warnings: list[str] = []
    for tasks in list(alike.values())[:MOST_COPIES]:
        checks = {(c.run, c.sandbox, task.allow): (task, c) for task in tasks for c in task.checks if c.run}
        if checks or manifest.suite.setup:
            with session.showing("trying the set-up and the checks"):
                warnings += _try(session, tasks[0], list(checks.values())[:MOST_COMMANDS])
    return list(dict.fromkeys(warnings))


def prepare_or_pause(env: TrialEnvironment) -> None:
    """A set-up that fails on an untouched copy would fail in every trial."""
    try:
        env.prepare()
    except SetupFailed as error:
        reason = f"on an untouched copy, {error.logged(env.session.run.path)}"
        raise Paused(PauseCause.REPEATED_FAULT, reason) from error


def _try(session: Session, task: Task, checks: list[tuple[Task, Check]]) -> Iterator[str]:
    with trial_environment(session, session.manifest.baseline, task) as env:
        prepare_or_pause(env)
        if links := list(_links_to_checkout(env)):
            _tests_the_checkout(f"After the set-up, {listed(links)} leads to", "Install instead of linking")
        env.place_hidden_tests()
        for its_task, check in checks:  # tasks that share a copy may differ in what they allow
            yield from _try_check(replace(env, task=its_task), check)


def _try_check(env: TrialEnvironment, check: Check) -> Iterator[str]:
    # Python files its bytecode here under each source's own path, which shows what a check imported.
    compiled = env.tmp / "imported"
    watched = ["env", "-u", "PYTHONDONTWRITEBYTECODE", f"PYTHONPYCACHEPREFIX={compiled}", *shell(check.run)]
    seconds = min(check.timeout or env.session.manifest.settings.timeout, LONGEST_SECONDS)
    done = run_check(env, watched, seconds, check.sandbox)
    if imported := list(_imports_from_checkout(env, compiled)):
        remedy = 'Give --setup "pip install -e .", which leaves your own environment as it is'
        _tests_the_checkout(f"The check '{check.id}' imports {listed(imported)} from", remedy)
    said = last_words(env.session.redact_output(done.output))
    too_long_to_tell = done.timed_out and seconds == LONGEST_SECONDS
    if check.sandbox and env.session.manifest.settings.sandbox and not (done.succeeded or too_long_to_tell):
        # No agent has touched this copy, so it is the user's own code that runs outside the sandbox.
        outside = run_check(env, shell(check.run), seconds, confined=False)
        if outside.succeeded:
            raise CannotWork(
                f"The check '{check.id}' passes on an untouched copy, but not in the sandbox: {said}. "
                + _WAYS_OUT
            )
        if outside.code != done.code or _system_errors(done) - _system_errors(outside):
            yield (
                f"The check '{check.id}' fails in another way in the sandbox than outside it, so it may "
                f"never pass there: {said}. {_WAYS_OUT}"
            )
    if _cannot_start(done) and not env.task.allow.domains:
        raise CannotWork(
            f"The check '{check.id}' cannot start on an untouched copy: {said}. Install what it runs, with "
            "--setup if the project keeps it. If providing that is the task, end the check with `|| exit 1`."
        )
    if done.could_not_start or _NO_RUNNER.search(done.output):
        yield (
            f"The check '{check.id}' does not run on an untouched copy: {said}. "
            "Unless the task is to provide that, stop the run and install it with --setup."
        )
    elif done.timed_out and seconds < LONGEST_SECONDS:
        yield (
            f"The check '{check.id}' does not finish in {seconds:g} s on an untouched copy. "
            "Raise its `timeout`."
        )
    elif done.succeeded and check == next((c for c in env.task.checks if c.runs_hidden_tests), None):
        yield (
            f"The hidden tests of {env.task.id} pass before any work, so they cannot show that it was done."
        )


def _system_errors(done: CommandResult) -> set[int]:
    output = done.output.lower()
    return {
        n for n in _SANDBOX_ERRORS if os.strerror(n).lower() in output or errno.errorcode[n] in done.output
    }


def _cannot_start(done: CommandResult) -> bool:
    """A missing script of the project's may be what the task asks for. A missing program is not."""
    missing = missing_programs(done.output) if done.could_not_start else []
    return any("/" not in name or _INSTALLED.search(name) for name in missing)


def _tests_the_checkout(cause: str, remedy: str) -> None:
    raise CannotWork(f"{cause} your checkout, so trials would test your code and not their own. {remedy}.")


def _imports_from_checkout(env: TrialEnvironment, compiled: Path) -> Iterator[str]:
    """Only files that the trial has too: a check may rightly call a script that is excluded from it."""
    mirror = compiled / env.session.manifest.repository.lstrip("/")
    for path in sorted(mirror.rglob("*.pyc")):
        name = path.with_name(f"{path.name.partition('.')[0]}.py").relative_to(mirror).as_posix()
        if not _INSTALLED.search(name) and (env.worktree.path / name).is_file():
            yield name


def _links_to_checkout(env: TrialEnvironment) -> Iterator[str]:
    """A workspace's own packages are links in node_modules, and linking that folder keeps their targets."""
    project, root = env.worktree.path, Path(env.session.manifest.repository)
    for folder in (f for depth in ("", "*/", "*/*/") for f in project.glob(f"{depth}node_modules")):
        for link in (*folder.glob("[!.]*"), *folder.glob("@*/*")):
            target = real_path(link)
            if target.is_relative_to(root) and "node_modules" not in target.relative_to(root).parts:
                yield link.relative_to(project).as_posix()
