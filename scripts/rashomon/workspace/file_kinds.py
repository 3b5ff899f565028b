"""Telling tests, their fixtures, source and the rest apart by their paths."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import Enum
from fnmatch import fnmatchcase
from pathlib import PurePosixPath


class FileKind(Enum):
    TEST = "test"  # hidden, and named in the test command
    FIXTURE = "fixture"  # hidden with the tests, but not run
    SOURCE = "source"
    OTHER = "other"  # documents, configuration and data, which an agent is not expected to write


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
_FIXTURE = re.compile(
    r"(^|/)((__)?fixtures(__)?|tests?[_-]?(data|files|fixtures)|goldens?|__snapshots__|__mocks__)/"
    r"|(^|/)(conftest\.py|test_helper\.rb)$|\.(golden|snap|expected|approved\.\w+)$",
    re.I,
)
# Files whose only job is to configure or start a test run. Python imports the last three before any test.
_TEST_CONFIG = re.compile(
    r"(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.(ini|toml)|noxfile\.py|\.coveragerc"
    r"|((jest|vitest|playwright|cypress|karma|ava)[.-]([\w-]+\.)?(conf|config|setup|workspace)|setupTests"
    r"|\.(mocha|tap|nyc|c8)rc)(\.\w+)?|mocha\.opts|jasmine\.json|\.rspec|(spec|rails|test)_helper\.rb"
    r"|phpunit\.xml(\.dist)?|junit-platform\.properties|nextest\.toml|\.cargo/config(\.toml)?|\.npmrc"
    r"|\.mvn/maven\.config|run[_-]?tests\.(sh|py)|(site|user)customize\.py)$"
    r"|^(pytest|unittest)(/__(init|main)__)?\.py$"
)
_NOT_SOURCE = re.compile(
    r"(^|/)(\.|docs?/|changelog\.d/)|^examples?/|(^|/)(changes|changelog|news|authors|license|readme)$", re.I
)
# Only what is known to be code is source. Any other file may be the output that a test expects.
_CODE = re.compile(
    rf"({_JS}|\.(py[ix]?|go|rs|rb|java|kts?|scala|groovy|c|h|[ch]pp|cc|cs|fs|swift|mm?|php|p[lm]|lua|exs?|erl"
    r"|hs|mli?|clj[cs]?|dart|zig|jl|r|(ba|z)?sh|ps1|vue|svelte|s?css|proto))$"
    r"|(^|/)(bin|templates|views|migrations)/|^(scripts/)?[^/.]+$",
    re.I,
)
_DATA_SUFFIXES = {"", ".txt", ".md", ".json", ".yaml", ".yml", ".toml", ".xml", ".html", ".csv"}


def is_test_config(path: str) -> bool:
    return bool(_TEST_CONFIG.search(path))


def matches(path: str, patterns: Sequence[str]) -> bool:
    """A glob with a slash is for the whole path, and any other for the file's name."""
    return any(fnmatchcase(path if "/" in glob else path.rpartition("/")[2], glob) for glob in patterns)


def file_kind(path: str, test_patterns: Sequence[str] = ()) -> FileKind:
    """`test_patterns` are the user's own globs for tests."""
    *folders, name = path.split("/")
    if matches(path, test_patterns):
        return FileKind.TEST
    if _FIXTURE.search(path):
        return FileKind.FIXTURE
    if _TEST_NAME.fullmatch(name) or (_TEST_PLACE.search(path) and not _HELPER.search(path)):
        return FileKind.TEST
    if _TEST_FOLDERS.intersection(map(str.lower, folders)) or re.search(rf"\.test-d{_JS}$", name):
        return FileKind.FIXTURE
    is_source = _CODE.search(path) and not (_NOT_SOURCE.search(path) or is_test_config(path))
    return FileKind.SOURCE if is_source else FileKind.OTHER


def file_kinds(paths: Sequence[str], test_patterns: Sequence[str]) -> dict[str, FileKind]:
    """Those of one change. Inside a package, a folder named test or spec can be source, as django/test is,
    so its files are fixtures only if one of the change's tests is there too."""
    kinds = {path: file_kind(path, test_patterns) for path in paths}
    tests = [path for path, kind in kinds.items() if kind is FileKind.TEST]
    # The user's own pattern for tests, such as *_test.nim, may show a language that is not listed above.
    languages = {PurePosixPath(test).suffix for test in tests if not _CODE.search(test)} - _DATA_SUFFIXES
    for path, kind in kinds.items():
        if (
            kind is FileKind.OTHER
            and PurePosixPath(path).suffix in languages
            and not _NOT_SOURCE.search(path)
        ):
            kinds[path] = FileKind.SOURCE
        inner = _INNER_FOLDER.match(path)
        if kind is FileKind.FIXTURE and inner and not any(test.startswith(inner[0]) for test in tests):
            kinds[path] = file_kind(f"{inner[1]}/{path[inner.end() :]}")
    return kinds
