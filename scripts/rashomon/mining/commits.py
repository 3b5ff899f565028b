"""Finding the commits that could be tasks: small changes to both source and tests."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from rashomon.errors import UserError
from rashomon.mining.options import MiningOptions
from rashomon.mining.rejections import Reason, Rejection
from rashomon.model.task import HiddenTests
from rashomon.workspace.commits import below, list_files
from rashomon.workspace.file_kinds import FileKind, file_kinds, matches
from rashomon.workspace.git import Git
from rashomon.workspace.repository import is_partial

MOST_SOURCE_FILES = 6
MOST_SOURCE_LINES = 250
MOST_HIDDEN_FILES = 30

_VERSION = r"v?\d+\.\d+[\w.+-]*"
_RELEASE = re.compile(
    r"(chore|build)\(release\)|(\w+(\(.*?\))?: )?("
    rf"(prepare|cut|tag|start|publish)?\W*(for |the |a |new )*(release|version|bump)"
    rf"\W*(version |to )*{_VERSION}"
    rf"|(prepare (for )?)?{_VERSION}( release)?\W*(#\d+\))?$"
    r"|(prepare (for |the )?)?release\W*(#\d+\))?$|bump (the )?version)",
    re.I,
)
_RELEASE_BRANCH = r"(stable|release[\w./-]*|v?\d+(\.\d+)*\.x|v?\d+\.\d+)"
_LASTING_BRANCH = rf"(main|master|trunk|develop|dev|next|{_RELEASE_BRANCH})"
_SYNC = re.compile(
    r"(merge|sync) ((pull request #\d+ )?from |((remote-tracking )?branch|tag) )?"
    rf"['\"`]?((origin|upstream)/|(?<=from )[\w.-]+/)?{_LASTING_BRANCH}['\"`]?"
    r"(\W*$| (into|to|with|of|branch) | \()",
    re.I,
)
_PULL_REQUEST = re.compile(r"^(Merge pull request #|See merge request )", re.M)
# What git and forges add to a message says nothing about the job.
_BOILERPLATE = re.compile(
    r"^(Merge (pull request #\d+|(remote-tracking )?branch) .*|[\w-]+-[Bb]y: .*|Change-Id: .*|-{3,})$", re.M
)


@dataclass(frozen=True)
class PastChange:
    """A commit, seen from its first parent."""

    commit: str
    parent: str
    message: str
    tests: tuple[str, ...]  # those to run
    hidden: tuple[str, ...]  # the tests and their fixtures, deleted ones too
    source: tuple[str, ...]
    # Older tests that only --test-files identifies. A trial finds those with usual names by itself.
    custom_tests: tuple[str, ...] = ()

    @property
    def subject(self) -> str:
        return self.message.partition("\n")[0]

    @property
    def hidden_tests(self) -> HiddenTests:
        return HiddenTests(self.commit, tuple(dict.fromkeys((*self.hidden, *self.custom_tests))))

    def rejected(self, reason: Reason, log: str = "") -> Rejection:
        return Rejection(self.commit, self.subject, reason, log)


@dataclass(frozen=True)
class _ChangedFile:
    path: str
    lines: int
    deleted: bool


def find_changes(
    git: Git, options: MiningOptions, redact: Callable[[str], str]
) -> Iterator[PastChange | Rejection]:
    """One for each commit, newest first."""
    if not git.resolve("HEAD"):
        raise UserError("This repository has no commit yet, so there is no history to mine.")
    _require_whole_commits(git, options.commits + 1)
    for ids, message in _log(git, "--first-parent", f"--max-count={options.commits}", "HEAD"):
        commit, *parents = ids
        subject = redact(message).partition("\n")[0]
        if not parents:
            yield Rejection(commit, subject, Reason.NO_PARENT)
        elif _is_sync(message):
            yield Rejection(commit, subject, Reason.BRANCH_SYNC)
        else:
            files = _changed_files(git, parents[0], commit)
            merged = _log(git, "--no-merges", "--reverse", f"{parents[0]}..{commit}") if parents[1:] else []
            messages = [message, *(text for _, text in merged)]
            change = _change(git, commit, parents[0], redact(_joined(messages)), files, options.test_patterns)
            reason = _unfit(change, files, options)
            yield Rejection(commit, change.subject or subject, reason) if reason else change


def is_shallow(git: Git) -> bool:
    return git.path("shallow").exists()


def _is_sync(message: str) -> bool:
    """Contributors often send a pull request from their fork's main branch, and that is no sync."""
    subject = message.partition("\n")[0]
    contributed = _PULL_REQUEST.search(message) and not re.search(rf"[/']{_RELEASE_BRANCH}('|$)", subject)
    return bool(_SYNC.match(subject)) and not contributed


def _require_whole_commits(git: Git, count: int) -> None:
    """Git would otherwise download what is missing into the user's repository, one commit at a time."""
    listing = ("rev-list", "--objects", "--missing=print", "--first-parent", f"--max-count={count}", "HEAD")
    if is_partial(git.path("objects")) and b"\n?" in git(*listing, "--"):
        raise UserError(
            "This partial clone lacks the files of earlier commits. Mine in a full clone, or fetch them "
            f"with `git log -p -m --first-parent -n {count} > /dev/null`."
        )


def _log(git: Git, *selection: str) -> list[tuple[list[str], str]]:
    """Each commit's id and parents, and its message. The user's settings for `git log` do not apply."""
    output = git("rev-list", "--parents", "--encoding=UTF-8", "--format=%B%x00", *selection, "--")
    records = (
        record.lstrip().partition("\n") for record in output.decode("utf-8", "replace").split("\0")[:-1]
    )
    return [(ids.split()[1:], message.replace("\r\n", "\n").strip()) for ids, _, message in records]


def _joined(messages: Sequence[str]) -> str:
    """A merge's own message is often a bare title, so those of the commits that it brings follow it."""
    paragraphs = re.split(r"\n\s*\n", _BOILERPLATE.sub("", "\n\n".join(messages)))
    return "\n\n".join(dict.fromkeys(text.strip("\n") for text in paragraphs if text.strip()))


def _changed_files(git: Git, parent: str, commit: str) -> list[_ChangedFile]:
    compare = ("diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules")
    deleted = set(git.records(*compare, "--name-only", "--diff-filter=D", parent, commit))
    rows = (record.split("\t", 2) for record in git.records(*compare, "--numstat", parent, commit))
    # A binary file has "-" for its counts.
    return [
        _ChangedFile(path, sum(int(n) for n in counts if n != "-"), path in deleted) for *counts, path in rows
    ]


def _change(
    git: Git, commit: str, parent: str, message: str, files: Sequence[_ChangedFile], patterns: Sequence[str]
) -> PastChange:
    kinds = file_kinds([file.path for file in files], patterns)
    project = list_files(git, commit) if patterns and FileKind.TEST in kinds.values() else {}

    def paths(*wanted: FileKind) -> tuple[str, ...]:
        return tuple(path for path, kind in kinds.items() if kind in wanted)

    return PastChange(
        commit,
        parent,
        message,
        tests=tuple(file.path for file in files if kinds[file.path] is FileKind.TEST and not file.deleted),
        hidden=paths(FileKind.TEST, FileKind.FIXTURE),
        source=paths(FileKind.SOURCE),
        custom_tests=tuple(path for path in project if matches(path, patterns)),
    )


def _unfit(change: PastChange, files: Sequence[_ChangedFile], options: MiningOptions) -> Reason | None:
    if _RELEASE.match(change.subject):
        return Reason.RELEASE
    if not change.tests:
        return Reason.NO_TESTS
    if not change.source:
        return Reason.NO_SOURCE
    if options.folder and not any(below(path, [options.folder]) for path in change.source):
        return Reason.OUTSIDE_PATH
    if (
        len(change.source) > MOST_SOURCE_FILES
        or len(change.hidden) > MOST_HIDDEN_FILES
        or sum(file.lines for file in files if file.path in change.source) > MOST_SOURCE_LINES
    ):
        return Reason.TOO_LARGE
    # A suite reads a backslash as a slash and trims spaces, and is UTF-8 text.
    storable = all(
        path.isprintable() and path == path.strip() and "\\" not in path for path in change.hidden_tests.paths
    )
    return None if storable and options.test.can_take(change.tests) else Reason.FILE_NAME
