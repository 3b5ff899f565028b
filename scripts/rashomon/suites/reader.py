"""Finding a suite, telling its format, and reading it into the one model."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.instructions.documents import read_document
from rashomon.model.task import Suite, Triggers
from rashomon.suites.fields import Ids, Notices, child, refuse_too_many
from rashomon.suites.foreign.plugin_eval import CASE_FILES, find_cases, read_cases
from rashomon.suites.foreign.skill_creator import LIST_KEYS, entries_of, is_trigger_set, parse_evals
from rashomon.suites.joined import with_tasks_of
from rashomon.suites.native import TEXT_KEYS, parse_native
from rashomon.suites.schema import known_keys

_NATIVE_FILES = ("suite.yaml", "suite.yml", "suite.json")
MOST_CHECKS = 50_000  # a shared check counts once for each task, as it does in the run folder


def find_suite(skill: Path) -> Path | None:
    """The skill's `evals` folder, if that holds a suite in any format."""
    folder = child(skill, "evals")
    if folder is None or not folder.is_dir():
        return None
    has_suite = child(folder, *_NATIVE_FILES) or any(_creator_files(folder)) or any(find_cases(folder))
    return folder if has_suite else None


def read_suite(path: Path, *, scaffold: bool = False, skill: Path | None = None) -> Suite:
    """Read a suite file, a folder of suites, or the suite of a skill's or plugin's folder."""
    files, cases = _locate(path)
    suite = _read_together(files, cases, path, scaffold, skill)
    if path.is_dir() and files and files[0].name.lower() in _NATIVE_FILES and not suite.tasks:
        # Other tools' formats have no place for a user or a set-up, so those stand in a file beside them.
        files, cases = list(_creator_files(files[0].parent)), list(find_cases(files[0].parent))
        suite = with_tasks_of(suite, _read_together(files, cases, path, scaffold, skill))
    refuse_too_many(len(suite.tasks), str(path))
    if sum(len(task.checks) for task in suite.tasks) > MOST_CHECKS:
        raise UserError(f"{path}: over the limit of {MOST_CHECKS:,} checks in all tasks. Split the suite.")
    if replace(suite, sources=(), notices=()) == Suite():
        raise UserError(
            " ".join([f"{path} holds no task, check or trigger request. Add one.", *suite.notices])
        )
    return suite


def _read_together(
    files: Sequence[Path], cases: list[Path], path: Path, scaffold: bool, skill: Path | None
) -> Suite:
    refuse_too_many(len(cases), str(path))
    ids, notices = Ids(), Notices()
    parts = [_read_file(file, skill, ids, notices) for file in files]
    parts.append(read_cases(cases, scaffold, skill, ids, notices))
    sources = [*map(str, files), *parts[-1].sources]
    # A link and what it points to both give the answers away.
    spellings = (form(source) for source in sources for form in (os.path.abspath, os.path.realpath))
    return replace(
        parts[0],  # only a native suite has set-up and shared checks, and it is read alone
        tasks=tuple(task for part in parts for task in part.tasks),
        triggers=_join_triggers([part.triggers for part in parts], path),
        sources=tuple(dict.fromkeys(spellings)),
        notices=(*parts[0].notices, *notices.lines()),
    )


def _locate(path: Path) -> tuple[list[Path], list[Path]]:
    """The suite files and the case folders that the path stands for."""
    if not path.is_dir():
        return ([], [path.parent]) if path.name.lower() in CASE_FILES and path.exists() else ([path], [])
    for folder in filter(None, (path, child(path, "evals"))):
        if native := child(folder, *_NATIVE_FILES):
            return [native], []
    folder = child(path, "evals") or path
    files, cases = list(_creator_files(folder)), list(find_cases(folder))
    if not (files or cases):
        raise UserError(
            f"No suite in {folder}. Looked for {', '.join(_NATIVE_FILES)}, evals.json, a trigger set, "
            f"and folders with {' or '.join(CASE_FILES)}."
        )
    return files, cases


def _creator_files(folder: Path) -> Iterator[Path]:
    """Trigger sets go by many names, and lie among JSON files that are only the tasks' inputs."""
    for path in sorted(folder.glob("[!.]*")):
        name = path.name.lower()
        if name.endswith(".json") and path.is_file():
            try:
                wanted = name == "evals.json" or is_trigger_set(read_document(path))
            except UserError:
                wanted = "trigger" in name or "eval" in name  # reading it will say what is wrong
            if wanted:
                yield path


def _read_file(path: Path, skill: Path | None, ids: Ids, notices: Notices) -> Suite:
    document = read_document(path, TEXT_KEYS)
    if _is_native(document, path):
        return parse_native(document, str(path))
    if entries_of(document) is None:
        raise UserError(
            f"{path} is not a suite. Looked for tasks, triggers or checks (Rashomon's format), "
            f"and for a list, bare or under {' or '.join(LIST_KEYS)} (skill-creator's)."
        )
    return parse_evals(document, path, skill, ids, notices)


def _is_native(document: Any, path: Path) -> bool:
    """By its name where that says, so that a mistake gets the message of the format that was meant."""
    name = path.name.lower()
    if name in ("suite.yaml", "suite.yml"):
        return True
    if not isinstance(document, dict) or entries_of(document) is not None:
        return False
    keys = {str(key).strip().lower() for key in document} - {"$schema"}
    return name in _NATIVE_FILES or not keys.isdisjoint(known_keys())


def _join_triggers(parts: Sequence[Triggers], path: Path) -> Triggers:
    should = dict.fromkeys(request for part in parts for request in part.should)
    should_not = dict.fromkeys(request for part in parts for request in part.should_not)
    refuse_too_many(len(should) + len(should_not), f"{path}: triggers")
    for request in should:
        if request in should_not:
            raise UserError(f"{path}: {request[:80]!r} both should and should not trigger. Keep one.")
    return Triggers(tuple(should), tuple(should_not))
