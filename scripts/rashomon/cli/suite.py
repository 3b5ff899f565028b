"""`rashomon suite`: show how a suite is understood, at no cost."""

from __future__ import annotations

import argparse
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from rashomon.cli.output import ExitCode, print_json, show
from rashomon.model.check import Check, CheckType, Target
from rashomon.model.task import Suite, Task
from rashomon.suites.fields import child
from rashomon.suites.reader import read_suite
from rashomon.terminal_text import counted, one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a suite file, an evals folder, or a skill")
    parser.add_argument("--scaffold", action="store_true", help="include scaffold scripts; none is run")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> ExitCode:
    path = args.path.resolve()
    skill = next((folder for folder in (path, *path.parents) if _is_skill(folder, path)), None)
    suite = read_suite(args.path, scaffold=args.scaffold, skill=skill)
    if args.json:
        tasks = [_task_json(task) for task in suite.tasks]
        print_json({"format": 1, **asdict(suite), "tasks": tasks, "defaults": _task_json(suite.defaults)})
    else:
        show("\n".join(_lines(suite)))
    return ExitCode.OK


def _is_skill(folder: Path, suite: Path) -> bool:
    return (folder == suite or suite.is_relative_to(folder / "evals")) and bool(child(folder, "skill.md"))


def _task_json(task: Task) -> dict[str, Any]:
    return {**asdict(task), "files": [file.path for file in task.files], "env": dict(task.env)}


def _lines(suite: Suite) -> Iterator[str]:
    requests = len(suite.triggers.should) + len(suite.triggers.should_not)
    yield f"{counted(len(suite.tasks), 'task')}, {counted(requests, 'trigger request')}"
    if suite.setup:
        yield f"Set-up: {one_line(suite.setup)}"
    if suite.history:
        yield "Trials see the repository's history."
    if shared := list(_need_lines(suite.defaults, Task("", ""))):
        yield "\n".join(["\nFor every task", *shared])
    if suite.checks:
        yield "\nChecks for every task"
        yield from map(_check_line, suite.checks)
    for task in suite.tasks:
        yield f"\n{task.id}: {one_line(task.prompt)}"
        yield from _need_lines(task, suite.defaults)
        yield from (f"  file: {one_line(file.path)}" for file in task.files)
        yield from (_check_line(check) for check in task.checks[len(suite.checks) :])
    for title, lines in (
        ("Should trigger", map(one_line, suite.triggers.should)),
        ("Should not trigger", map(one_line, suite.triggers.should_not)),
        ("Notices", suite.notices),
    ):
        if listed := [f"  {line}" for line in lines]:
            yield "\n".join([f"\n{title}", *listed])


def _need_lines(task: Task, defaults: Task) -> Iterator[str]:
    """What the task is given, where that differs from the defaults."""
    usual = _needs(defaults)
    for name, value in _needs(task).items():
        if value != usual[name]:
            yield "  " + one_line(f"{name}: {value or 'none'}")


def _needs(task: Task) -> dict[str, str]:
    hidden = task.hidden_tests
    return {
        "starts at": task.start,
        "hidden tests": f"{', '.join(hidden.paths)} from {hidden.commit}" if hidden else "",
        "starts in": task.cwd,
        "replies": ", then ".join(f'"{reply}"' for reply in task.replies),
        "played user": task.user,
        **{f"allowed {kind}": ", ".join(values) for kind, values in vars(task.allow).items()},
        "MCP servers": ", ".join(json.loads(task.mcp_servers or "{}")),
    }


def _check_line(check: Check) -> str:
    terms = [check.type.value]
    if check.absent:
        terms.append("absent")
    if check.at_most == check.at_least:
        terms.append(f"exactly {counted(check.at_least, 'time')}")
    elif check.at_most is not None:
        terms.append(f"{check.at_least} to {check.at_most} times")
    elif check.at_least != 1:
        terms.append(f"at least {check.at_least} times")
    if check.type in (CheckType.CONTAINS, CheckType.REGEX):
        terms.append(f"in {check.path if check.target is Target.FILE else 'the ' + check.target.value}")
    if check.runs_hidden_tests:
        terms.append("runs the hidden tests")
    if not check.sandbox:
        terms.append("outside the sandbox")
    if check.weight != 1:
        terms.append(f"weight {check.weight:g}")
    return "  " + one_line(f"{check.id} ({', '.join(terms)}): {check.wanted}")
