"""Rashomon's own suite format. It is strict, since a key that is ignored is a check that is not made."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckType
from rashomon.model.task import Allow, File, HiddenTests, Suite, Task, Triggers
from rashomon.model.written_checks import as_check, parse_id, refuse_duplicates
from rashomon.suites.fields import Notices, relative_path
from rashomon.suites.mcp_file import read_mcp_servers
from rashomon.suites.schema import validated
from rashomon.verdict.text_checks import pattern_problem

# YAML would make a number of the hash 0123456, and `true` of the reply "yes".
TEXT_KEYS = ("start", "commit", "replies", "cwd", "paths")


def parse_native(document: Any, source: str) -> Suite:
    """`source` is the suite file's path."""
    top = validated(document, source)
    folder = Path(source).resolve().parent
    triggers = top.get("triggers", {})
    suite = Suite(
        triggers=Triggers(tuple(triggers.get("should", ())), tuple(triggers.get("should_not", ()))),
        setup=top.get("setup", ""),
        history=top.get("history", False),
        checks=_checks(top, source),
        guards=tuple(top.get("guards", ())),
        defaults=_with_needs(Task("", ""), top, folder, source),
    )
    tasks = tuple(
        _task(entry, index, suite, folder, source) for index, entry in enumerate(top.get("tasks", ()))
    )
    refuse_duplicates((task.id for task in tasks), f"{source}: tasks")
    notices = Notices()
    for task in tasks:
        if task.hidden_tests and not any(check.run for check in task.checks):
            notices.add(task.id, "nothing runs the hidden tests. Add a command check that does.")
    return replace(suite, tasks=tasks, notices=notices.lines())


def _task(entry: dict[str, Any], index: int, suite: Suite, folder: Path, source: str) -> Task:
    where = f"{source}: tasks[{index}]"
    name = parse_id(entry.get("id", f"task-{index + 1}"), where)
    where = f"{where} ({name})"
    hidden = _hidden_tests(entry["hidden_tests"], where) if "hidden_tests" in entry else None
    task_checks = (
        replace(check, runs_hidden_tests=True) if hidden and check.type is CheckType.COMMAND else check
        for check in _checks(entry, where)
    )
    checks = (*suite.checks, *task_checks)
    refuse_duplicates((check.id for check in checks), f"{where}: its checks and the shared ones")
    task = _with_needs(suite.new_task(name, entry["prompt"]), entry, folder, where)
    if files := _files(entry.get("files", ()), f"{where}: files"):
        task = replace(task, files=files, files_after_setup=True)
    return replace(task, checks=checks, start=entry.get("start", "").strip(), hidden_tests=hidden)


def _files(entries: Sequence[dict[str, Any]], where: str) -> tuple[File, ...]:
    files = tuple(File(_project_path(entry["path"], where), entry["text"]) for entry in entries)
    paths = Counter(Path(file.path.casefold()) for file in files)
    for path, times in paths.items():
        if times > 1 or not path.name or not paths.keys().isdisjoint(path.parents):
            raise UserError(f"{where}: {str(path)[:120]!r} is a folder, or collides with another. Rename it.")
    return files


def _with_needs(task: Task, entry: dict[str, Any], folder: Path, where: str) -> Task:
    """Apply the keys that both the suite and a task may have. `allow` adds, and the others replace."""
    added = {key: tuple(map(str.strip, values)) for key, values in entry.get("allow", {}).items()}
    return replace(
        task,
        replies=tuple(entry.get("replies", task.replies)),
        user=entry.get("user", task.user).strip(),
        allow=task.allow.plus(Allow(**added)),
        mcp_servers=_mcp_servers(entry["mcp"].strip(), folder, where) if "mcp" in entry else task.mcp_servers,
        cwd=_project_path(entry["cwd"], f"{where}: cwd") if "cwd" in entry else task.cwd,
    )


def _mcp_servers(name: str, folder: Path, where: str) -> str:
    try:
        return read_mcp_servers(folder / os.path.expanduser(name)) if name else ""
    except UserError as error:
        raise UserError(f"{where}: mcp: {error}") from error


def _hidden_tests(entry: dict[str, Any], where: str) -> HiddenTests:
    where = f"{where}: hidden_tests: paths"
    paths = dict.fromkeys(_project_path(path, where) for path in entry["paths"])
    if "" in paths:
        raise UserError(f"{where}: the whole project would replace the agent's work. Name the test files.")
    return HiddenTests(entry["commit"].strip(), tuple(paths))


def _project_path(written: str, where: str) -> str:
    """The path from the project's root, which is itself ""."""
    path = relative_path(written)
    if path is None or path.split("/")[0] == "~" or ".git" in path.lower().split("/"):
        raise UserError(
            f"{where}: {written[:120]!r} is not among the project's files. "
            "Give a path from the project's root, without `..` or `.git`."
        )
    return "" if path == "." else path


def _checks(owner: dict[str, Any], where: str) -> tuple[Check, ...]:
    where = f"{where}: checks"
    checks = tuple(as_check(entry, f"{where}[{n}]") for n, entry in enumerate(owner.get("checks", ())))
    refuse_duplicates((check.id for check in checks), where)
    for index, check in enumerate(checks):
        for pattern in check.patterns:
            if problem := pattern_problem(pattern, check.flags):
                raise UserError(f"{where}[{index}] ({check.id}): {problem}. Patterns are Python's.")
    return checks
