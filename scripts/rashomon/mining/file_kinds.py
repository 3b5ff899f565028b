"""Telling tests, their fixtures, source and the rest apart by their paths."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from fnmatch import fnmatchcase


class FileKind(Enum):
    TEST = "test"  # hidden, and named in the test command
    FIXTURE = "fixture"  # hidden with the tests, but not run
    SOURCE = "source"
    OTHER = "other"  # documents and configuration: part of the fix, but no task by themselves


_JS = r"\.[cm]?[jt]sx?"
_TEST_NAME = re.compile(
    rf"test_.+\.(py|rb)|.+_test\.(py|go|rs|rb)|tests\.(py|rs)|.+_spec\.rb"
    rf"|.+(\.spec|[._-]test){_JS}|test(-.+)?{_JS}|.+(Test|Tests|IT)\.java"
)
# In these places, the folder is what makes a file a test.
_TEST_PLACE = re.compile(
    rf"(^|/)(((__tests__|test)/.+|tests/[^/]+|spec/.+[sS]pec){_JS}"
    r"|tests/[^/]+(/main)?(?<!/mod)\.rs|test/(.+/)?Test[^/]*\.java)$"
)
_HELPER = re.compile(r"tests?_*/(test[_-]?)?(helpers?|utils?|setup|common|support)[./]", re.I)
_TEST_FOLDERS = {"test", "tests", "__tests__", "spec", "specs"}
_INNER_FOLDER = re.compile(r"(.+?)/(test|specs?)/", re.I)
_FIXTURE_FOLDERS = {"fixtures", "__fixtures__", "testdata", "__snapshots__", "__mocks__"}
_FIXTURE_NAMES = {"conftest.py", "test_helper.rb"}
_OTHER = re.compile(
    r"(^|/)(\.|docs?/|changelog\.d/)|^examples?/|\.(md|rst|txt|adoc|toml|cfg|ini|lock)$"
    r"|(^|/)(changes|changelog|news|authors|license|readme"
    r"|package(-lock)?\.json|pnpm-lock\.yaml|go\.(mod|sum))$",
    re.I,
)


def file_kind(path: str, test_patterns: Sequence[str] = ()) -> FileKind:
    """`test_patterns` are the user's own globs for tests, each for a file's name or its whole path."""
    *folders, name = path.split("/")
    if any(fnmatchcase(path if "/" in pattern else name, pattern) for pattern in test_patterns):
        return FileKind.TEST
    parents = {folder.lower() for folder in folders}
    if parents & _FIXTURE_FOLDERS or name in _FIXTURE_NAMES:
        return FileKind.FIXTURE
    if _TEST_NAME.fullmatch(name) or (_TEST_PLACE.search(path) and not _HELPER.search(path)):
        return FileKind.TEST
    if parents & _TEST_FOLDERS or re.search(rf"\.test-d{_JS}$", name):
        return FileKind.FIXTURE
    return FileKind.OTHER if _OTHER.search(path) else FileKind.SOURCE


def file_kinds(paths: Sequence[str], test_patterns: Sequence[str]) -> dict[str, FileKind]:
    """Those of one change. Inside a package, a folder named test or spec can be source, as django/test is,
    so its files are fixtures only if one of the change's tests is there too."""
    kinds = {path: file_kind(path, test_patterns) for path in paths}
    tests = [path for path, kind in kinds.items() if kind is FileKind.TEST]
    for path, kind in kinds.items():
        inner = _INNER_FOLDER.match(path)
        if kind is FileKind.FIXTURE and inner and not any(test.startswith(inner[0]) for test in tests):
            kinds[path] = file_kind(f"{inner[1]}/{path[inner.end() :]}")
    return kinds
