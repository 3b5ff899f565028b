"""From paths to the rows of a sweep, and to each machine's share. Nothing here writes or spends."""

from __future__ import annotations

import hashlib
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Callable

from rashomon.errors import UserError
from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.instructions.plugin import plugin_of
from rashomon.instructions.skill import EVALS, SKILL_FILE, absolute, skill_folder
from rashomon.model.task import Suite
from rashomon.subjects.subject import label_of
from rashomon.suites.reader import find_suite
from rashomon.sweep.changes import Changes
from rashomon.sweep.discovery import Found, discover
from rashomon.sweep.record import Kind, Row, Status, Sweep
from rashomon.workspace.git import find_repository

MOST_MACHINES = 256  # the jobs that GitHub Actions allows in a matrix
SuiteOf = Callable[[Path], Suite]  # a folder's own suite, or the one that the options give


def plan_rows(
    root: Path, paths: Sequence[Path], changes: Changes | None, suite_of: SuiteOf
) -> list[tuple[Row, Suite]]:
    """One broken subject gets a row that says so, and does not stop the others."""
    files = list(changes.instruction_files()) if changes else []
    found = [*discover(find_repository(root), paths, may_be_empty=bool(files)), *files]
    if not found:
        raise UserError(f"{paths[0]} is no skill, and no instruction file that changed. Give a folder.")
    lenders = _suites_of_other_versions(found, paths)
    with_skills = {subject.plugin for subject in found}
    planned = []
    for subject in found:
        path = subject.path
        suiteless_plugin = subject.kind is Kind.PLUGIN and not find_suite(path)
        if suiteless_plugin and (path in with_skills or not changes):
            continue
        row, suite = Row(label_of(root, path), subject.kind, typed=_as_typed(path)), Suite()
        try:
            row = changes.compared(subject, row) if changes else row
            if row.status is Status.PLANNED:
                if subject.kind is Kind.SKILL:
                    plugin_of(skill_folder(path))  # each raises what a run would stumble over
                home = root if subject.kind is Kind.FILE else lenders.get(path, path)
                suite = suite_of(home)
                row = _with_suite(row, suite, home / EVALS / "suite.yaml")
        except (UserError, OSError) as error:
            row = replace(row, status=Status.ERROR, note=str(error))
        # A plugin with no skill and no suite is listed only so that a change to it is not passed over.
        if not (suiteless_plugin and row.status is Status.UNCHANGED):
            planned.append((row, suite))
    if not planned:
        raise UserError(f"There is no skill, and no plugin with a suite, in {paths[0]}. Check the path.")
    return planned


def _as_typed(path: Path) -> str:
    typed = os.path.relpath(path)
    return f"./{typed}" if typed.startswith(("-", "~")) else typed


def _with_suite(row: Row, suite: Suite, usual_file: Path) -> Row:
    if not suite.tasks:
        file = "" if usual_file.exists() else _as_typed(usual_file)
        return replace(row, status=Status.NO_SUITE, suite_file=file)
    return replace(row, tasks=len(suite.tasks), task_set=_digest((suite.tasks, suite.setup)))


def digest_of_rows(rows: Sequence[Row]) -> str:
    return _digest([row.key for row in rows])


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()[:12]


def _suites_of_other_versions(found: Sequence[Found], paths: Sequence[Path]) -> dict[Path, Path]:
    """Paths that declare one name are versions of one skill. To be compared they need the same tasks, so all
    take the suite of the first that has one."""
    subjects, versions = {subject.path for subject in found}, dict[str, list[Path]]()
    for path in filter(subjects.__contains__, map(absolute, paths)):
        if (path / SKILL_FILE).is_file():
            name = parse_front_matter((path / SKILL_FILE).read_text("utf-8", "replace")).text("name")
            versions.setdefault(name or path.name, []).append(path)
    in_plugins = {subject.path for subject in found if subject.plugin}
    return {
        path: lender
        for folders in versions.values()
        for lender in [folder for folder in folders if find_suite(folder)][:1]
        for path in folders
        if path not in in_plugins
    }


def shard(sweep: Sweep, number: int, machines: int) -> Sweep:
    """What machine `number` does, from 1. The shares of the cap go by subjects, and never add up to more."""
    rows, cap = sweep.to_run[number - 1 :: machines], sweep.settings.max_cost
    if cap and rows:
        cap = math.floor(1e6 * cap * len(rows) / len(sweep.to_run)) / 1e6
    return replace(sweep, rows=tuple(rows), settings=replace(sweep.settings, max_cost=cap))
