"""Making a worktree ready for hidden tests, so that only the agent's source decides whether they pass."""

from __future__ import annotations

import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from posixpath import dirname

from rashomon.model.task import Task
from rashomon.workspace.commits import below, changed_paths
from rashomon.workspace.file_kinds import FileKind, file_kind, is_test_config
from rashomon.workspace.ignore_rules import ignored_entries
from rashomon.workspace.placement import (
    Content,
    commit_reader,
    place_from_commit,
    read_from_commit,
    read_from_disk,
    replace_files,
)
from rashomon.workspace.worktree import Worktree

# These hold test settings among others, which a fix may have good reason to change.
_MIXED_CONFIG = re.compile(
    r"(^|/)(pyproject\.toml|setup\.cfg|Cargo\.toml|package\.json|vite\.config\.\w+|pom\.xml"
    r"|build\.gradle(\.kts)?|(GNUm|[Mm])akefile|Rakefile|[Jj]ustfile)$"
)
_PACKAGE_KEYS = ("scripts", "config", "jest", "mocha", "ava", "tap", "nyc", "c8")
_SECTION_START = re.compile(r"^(?=[ \t]*\[.*\][ \t]*(?:#.*)?$)", re.M)
_RULE_START = re.compile(r"^(?=\S)", re.M)


def tests_and_settings(worktree: Worktree) -> dict[str, Content]:
    """The tests, fixtures and test settings that the worktree holds now."""
    git = worktree.observer
    names = git.records("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    tests = [name for name in names if file_kind(name) in (FileKind.TEST, FileKind.FIXTURE)]
    # A runner obeys an ignored conftest.py too. Ignored folders hold dependencies and builds, and stay.
    names += ignored_entries(git)
    found = {name: read_from_disk(worktree.path / name) for name in (*tests, *filter(_has_settings, names))}
    return {name: content for name, content in found.items() if content}


def place_hidden_tests(
    worktree: Worktree,
    objects: Path,
    task: Task,
    after_setup: Mapping[str, Content],
    withdrawn: Sequence[str],
    all_tests: bool,
) -> None:
    """`after_setup` is what `tests_and_settings` found before the agent began. `withdrawn` are the
    instruction's own folders, which must not come back."""
    if not (hidden := task.hidden_tests):
        return
    place_from_commit(worktree, objects, hidden.commit, hidden.paths)
    git, start = commit_reader(worktree, objects), task.start or worktree.snapshot.tree
    changed = changed_paths(git, start, hidden.commit)
    # Where the commit changed nothing, the set-up's own edits to a file hold.
    wanted = {name: content for name, content in after_setup.items() if name not in changed}
    wanted |= read_from_commit(git, hidden.commit, sorted(filter(_has_settings, changed)))
    # What the commit changed and the task does not hide is its fix, even in a folder such as django/test.
    fix = {name for name in changed if not below(name, hidden.paths)}
    fix_folders = set(map(dirname, fix))
    present = tests_and_settings(worktree)

    def must_be_replaced(name: str) -> bool:
        if present.get(name) == wanted.get(name) or below(name, (*hidden.paths, *withdrawn)):
            return False
        if _MIXED_CONFIG.search(name):
            return _test_settings(name, present.get(name)) != _test_settings(name, wanted.get(name))
        may_be_source = name in fix or (dirname(name) in fix_folders and file_kind(name) is FileKind.FIXTURE)
        asked_for = name not in wanted and any(name in check.run for check in task.checks)
        return is_test_config(name) or (all_tests and not may_be_source and not asked_for)

    names = sorted(filter(must_be_replaced, {*present, *wanted}))
    replace_files(worktree, names, {name: wanted[name] for name in names if name in wanted})


def _has_settings(name: str) -> bool:
    return is_test_config(name) or bool(_MIXED_CONFIG.search(name))


def _test_settings(name: str, content: Content | None) -> object:
    """The parts of a mixed file that may steer a test run. Taking too much only costs the agent its edit."""
    text = content.data.decode("utf-8-sig", "replace").replace("\r\n", "\n") if content else ""
    if name.endswith(".json"):
        try:
            package = dict(json.loads(text or "{}"))
        except (ValueError, TypeError):
            return text
        return [package.get(key) for key in _PACKAGE_KEYS]
    parts = (_RULE_START if name.endswith("file") else _SECTION_START).split(text)
    return [part.strip() for part in parts if re.search("test|coverage|check:|surefire", part, re.I)]
