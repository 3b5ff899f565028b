"""Naming the one cause, and its remedy, when nearly all commits fail validation."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from pathlib import Path, PurePosixPath

from rashomon.mining.commits import PastChange
from rashomon.mining.rejections import Reason
from rashomon.mining.validation import Validation
from rashomon.system.commands import NOT_RUNNABLE
from rashomon.terminal_text import counted, one_line


class Problem(str, Enum):
    SETUP = "setup"
    NO_COMMAND = "no-command"
    MISSING_DEPENDENCY = "missing-dependency"
    NOT_IMPORTABLE = "not-importable"
    INSTALLED_COPY = "installed-copy"
    NO_DIFFERENCE = "no-difference"
    OTHER_RUNNER = "other-runner"
    TIME = "time"
    MEMORY = "memory"
    FLAKY = "flaky"
    UNKNOWN = "unknown"


_USE_THIS_FOLDER = (
    "Make the tests use the folder that they run in: put PYTHONPATH=src or the like in front of --test, "
    "or install it with --setup, as in --setup 'pip install -e .'."
)
_CHECK_COMMAND = (
    "that --test runs the tests on the code of the folder that it starts in, and exits with their result."
)
_ADVICE = {
    Problem.SETUP: "the set-up fails. It runs in a fresh copy of each old commit, without your ignored files "
    "and tags. Mend --setup; $RASHOMON_REPO is your checkout.",
    Problem.NO_COMMAND: "the test command cannot start. Check --test, and activate the environment that has "
    "the program or install it with --setup.",
    Problem.MISSING_DEPENDENCY: "a dependency is missing. Install it in the active environment, or with "
    "--setup: a trial has none of your ignored folders, such as node_modules or .venv.",
    Problem.NOT_IMPORTABLE: f"the tests cannot import the project. {_USE_THIS_FOLDER}",
    Problem.INSTALLED_COPY: "the fix makes no difference to the tests, so they probably import an installed "
    f"copy of the project. {_USE_THIS_FOLDER} If they do not, check {_CHECK_COMMAND}",
    Problem.NO_DIFFERENCE: f"the fix makes no difference to the tests. Check {_CHECK_COMMAND}",
    Problem.OTHER_RUNNER: "the command does not run these tests, which seem written for another test runner. "
    "Give --test, and --setup if need be, for the runner that those commits used.",
    Problem.TIME: "the tests run out of time. Run only {tests} in --test, or raise --timeout.",
    Problem.MEMORY: "the tests run out of memory. Run only {tests} in --test, or raise --max-memory.",
    Problem.FLAKY: "the tests pass once and then fail. Turn off random ordering in --test, clear what a run "
    "leaves behind, or try --jobs 1.",
    Problem.UNKNOWN: "the tests fail even with the fix. Read a log: old tests may need other versions of "
    "their dependencies, other options in --test, or a build step in it. Tests that need the network, "
    "Docker, or to write outside the project need --no-sandbox.",
}
_BY_REASON = {
    Reason.SETUP_FAILED: Problem.SETUP,
    Reason.OUT_OF_TIME: Problem.TIME,
    Reason.OUT_OF_MEMORY: Problem.MEMORY,
    Reason.FLAKY: Problem.FLAKY,
}
_WRONG_CODE = (Problem.INSTALLED_COPY, Problem.NO_DIFFERENCE)
_MISSING = re.compile(
    r"(No module named|No package metadata was found for|Cannot find (module|package)|Could not find gem"
    r"|cannot load such file --|no required module provides package|no matching package named)"
    r" ['\"`]?(?P<name>[\w@/-]+).*"
    r"|(error: package \S+ does not exist|Could not resolve dependencies).*"
)
_OTHER_RUNNER = re.compile(
    r"\b(describe|test|it|expect|jest|beforeEach|beforeAll) is not defined|no tests ran|Ran 0 tests"
    r"|No tests? (files |suite )?found|must contain at least one test"
    r"|unrecognized arguments.*|Missing script.*"
)


@dataclass(frozen=True)
class Diagnosis:
    cause: Problem
    message: str


def diagnose(validations: Mapping[PastChange, Validation], root: Path) -> Diagnosis | None:
    """None unless two in three failed, and half of those for one cause."""
    failed = {c: found for c, found in validations.items() if found.reason not in (None, Reason.NO_CHECKOUT)}
    failures = [_cause(change, found, root) for change, found in failed.items()]
    if any(not found.reason for found in validations.values()):
        # A valid task proves that the tests run its code. Tests that pass before a refactoring are no fault.
        failures = [failure for failure in failures if failure[0] not in _WRONG_CODE]
    if not failures or 3 * len(failures) < 2 * len(validations):
        return None
    ((cause, count),) = Counter(cause for cause, _ in failures).most_common(1)
    if 2 * count < len(failures):
        return None
    sign = next(sign for its, sign in failures if its is cause)
    message = f"In {count} of {counted(len(validations), 'commit')} tried, {_ADVICE[cause]}"
    return Diagnosis(cause, f"{message} One says: {one_line(sign, 300)}" if sign else message)


def _cause(change: PastChange, validation: Validation, root: Path) -> tuple[Problem, str]:
    """With the words of the output that show it, if there are any."""
    last = validation.runs[-1]
    if last.code in NOT_RUNNABLE:
        return Problem.NO_COMMAND, last.output
    missing, runner = _MISSING.search(last.output), _OTHER_RUNNER.search(last.output)
    if runner and not missing and validation.reason in (Reason.PASSES_BEFORE, Reason.FAILS_AFTER):
        return Problem.OTHER_RUNNER, runner.group()
    if validation.reason in _BY_REASON:
        sign = last.output.rpartition("\n")[2] if validation.reason is Reason.SETUP_FAILED else ""
        return _BY_REASON[validation.reason], sign
    is_python = any(path.endswith(".py") for path in change.source)
    wrong_code = Problem.INSTALLED_COPY if is_python else Problem.NO_DIFFERENCE
    if validation.reason is Reason.PASSES_BEFORE:
        return wrong_code, ""
    modules = {PurePosixPath(part).stem for path in change.source for part in path.split("/")}
    if missing:
        is_project = is_python and missing["name"] in modules
        return Problem.NOT_IMPORTABLE if is_project else Problem.MISSING_DEPENDENCY, missing.group()
    copies = [f"{root}/{path}" for path in change.source] + [f"-packages/{name}/" for name in modules]
    sign = next((line for line in last.output.splitlines() if any(copy in line for copy in copies)), "")
    return wrong_code if sign else Problem.UNKNOWN, sign
