"""The commits, branches and tags that an agent made, with no hash or date: equal work must read the same."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import takewhile
from pathlib import Path, PurePosixPath

from rashomon.files import real_path
from rashomon.model.outputs import Commit
from rashomon.work.changes import output_head
from rashomon.workspace.git import Git, GitError, private_git
from rashomon.workspace.worktree import Worktree

MOST_COMMITS = 100
_MOST_FILES_A_COMMIT = 50
_LONGEST_MESSAGE = 5_000
_MOST_REFS = 100
_MOST_REPOSITORIES = 10
_STASH = "refs/stash"
_KINDS = {"heads": "Branch", "tags": "Tag", "remotes": "Remote branch"}

History = tuple[tuple[str, ...], tuple[Commit, ...]]  # a line for each ref that changed, and the new commits


@dataclass(frozen=True)
class Refs:
    tips: Mapping[str, str] = field(default_factory=dict)  # by full name, and HEAD if it is detached
    current: str = ""
    tag_messages: Mapping[str, str] = field(default_factory=dict)


def read_refs(folder: Path) -> Refs:
    """Empty if the agent broke its repository."""
    git = private_git(folder, folder / ".git")
    fields = "%(HEAD)%00%(refname)%00%(objectname)%00%(*objectname)%00%(contents:subject)"
    try:
        lines = git.line("for-each-ref", f"--format={fields}").split("\n")
    except GitError:
        return Refs()
    rows = [line.split("\0") for line in lines if line.count("\0") == 4]
    tips = {name: tagged or target for _, name, target, tagged, _ in rows}
    current = next((row[1] for row in rows if row[0] == "*"), "HEAD")
    if current == "HEAD" and (detached := git.resolve("HEAD")):
        tips["HEAD"] = detached
    return Refs(tips, current, {name: subject for _, name, _, tagged, subject in rows if tagged})


def history_reader(worktree: Worktree, inner: str = "") -> Git:
    """Reads the agent's objects without its configuration, which could name programs for git to run.
    `inner` is the folder of a repository inside the project."""
    git_dir = worktree.path / inner / ".git"
    shallow = {"GIT_SHALLOW_FILE": str(git_dir / "shallow")} if inner else {}
    return worktree.observer.with_env(GIT_ALTERNATE_OBJECT_DIRECTORIES=str(git_dir / "objects"), **shallow)


def read_histories(worktree: Worktree, before: Refs, after: Refs, changed: Sequence[str]) -> History:
    """Of the project, and then of each repository inside it that holds one of the `changed` files."""
    lines, commits = _history(history_reader(worktree), before, after, 1)
    for inner in _inner_repositories(worktree.path, changed)[:_MOST_REPOSITORIES]:
        refs = read_refs(worktree.path / inner)
        if refs.tips:
            is_clone = "refs/remotes/origin/HEAD" in refs.tips
            cloned = {
                name: tip
                for name, tip in refs.tips.items()
                if is_clone and not name.startswith("refs/heads/")
            }
            inner_lines, inner_commits = _history(
                history_reader(worktree, inner), Refs(cloned), refs, len(commits) + 1
            )
            lines += tuple(f"In the repository {inner}: {line}" for line in inner_lines)
            commits += tuple(
                replace(c, files=tuple(f"{inner}/{name}" for name in c.files)) for c in inner_commits
            )
    return lines, commits


def stash_entries(folder: Path, before: Refs, after: Refs) -> list[str]:
    """The commits that the agent left in the stash."""
    if after.tips.get(_STASH) in (None, before.tips.get(_STASH)):
        return []
    try:
        entries = private_git(folder, folder / ".git").line("rev-list", "--walk-reflogs", _STASH).split()
    except GitError:
        entries = []
    return list(takewhile(lambda entry: entry != before.tips.get(_STASH), entries or [after.tips[_STASH]]))


def _inner_repositories(project: Path, changed: Sequence[str]) -> list[str]:
    folders = sorted({str(folder) for name in changed for folder in PurePosixPath(name).parents} - {"."})
    found = (folder for folder in folders if os.path.isdir(project / folder / ".git"))
    # A link could lead us to a repository that the agent itself was not allowed to read.
    return [f for f in found if real_path(project / f / ".git") == project / f / ".git"]


def _history(git: Git, before: Refs, after: Refs, first_number: int) -> History:
    if after == before:
        return (), ()
    try:
        moved = [tip for name, tip in after.tips.items() if name != _STASH and before.tips.get(name) != tip]
        commits = dict(_new_commits(git, moved[:_MOST_REFS], before)) if moved else {}
    except GitError:
        after = Refs()
    if not after.tips:
        return ("The repository's history is gone or damaged.",), ()
    positions = {
        tip: f"where {_short(name)} began" for name, tip in sorted(before.tips.items(), reverse=True)
    }
    positions.update({tip: f"at commit {number}" for number, tip in enumerate(commits, first_number)})
    lines = list(_ref_lines(before, after, positions))[:_MOST_REFS]
    if len(commits) == MOST_COMMITS:
        lines.append(f"Only the last {MOST_COMMITS} commits are listed.")
    return tuple(lines), tuple(commits.values())


def starting_commit(git: Git, tip: str, before: Refs) -> str:
    """The commit that was there before the trial, and that `tip` builds on."""
    return git.line("merge-base", tip, *sorted(set(before.tips.values())))


def without_random_id(name: str) -> str:
    """Claude Code names a subagent's worktree and branch at random."""
    return re.sub(r"\bagent-[0-9a-f]{7,}\b", "agent", name)


def _new_commits(git: Git, tips: list[str], before: Refs) -> Iterator[tuple[str, Commit]]:
    options = ("--topo-order", "--reverse", f"--max-count={MOST_COMMITS}", "--ignore-missing")
    shape = ("--name-only", "--no-renames", "--format=%x00%H%x00%B%x00")
    output, _ = output_head(git, "log", *options, *shape, *tips, "--not", *before.tips.values(), "--")
    fields = output.decode("utf-8", "replace").split("\0")[1:]
    for commit, message, names in zip(fields[::3], fields[1::3], fields[2::3]):
        files = list(filter(None, names.split("\n")))
        if len(files) > _MOST_FILES_A_COMMIT:
            files[_MOST_FILES_A_COMMIT:] = [f"{len(files) - _MOST_FILES_A_COMMIT:,} more"]
        message = re.sub(r"\b[0-9a-f]{40,64}\b", "(a hash)", without_random_id(message.strip()))
        yield commit, Commit(message[:_LONGEST_MESSAGE], tuple(files))


def _ref_lines(before: Refs, after: Refs, positions: Mapping[str, str]) -> Iterator[str]:
    if after.current != before.current:
        yield f"Checked out at the end: {'no branch' if after.current == 'HEAD' else _short(after.current)}"
    for name in sorted({*before.tips, *after.tips}):
        old, new = before.tips.get(name), after.tips.get(name)
        title = f"{_KINDS.get(name.partition('/')[2].partition('/')[0], 'Ref')} {_short(name)}"
        if old == new or name == "HEAD":
            continue
        if name == _STASH:
            yield "Changes were left in the stash." if new else "The stash was emptied."
        elif new:
            message = f": {after.tag_messages[name]}" if name in after.tag_messages else ""
            position = positions.get(new, "at an earlier commit")
            yield f"{title} is {'now' if old else 'new,'} {position}{message}"
        else:
            yield f"{title} was deleted"


def _short(name: str) -> str:
    return without_random_id(name.split("/", 2)[-1])
