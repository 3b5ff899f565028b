"""The commits, branches and tags that an agent made, with no hash or date: equal work must read the same."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from rashomon.host.changes import output_head
from rashomon.host.git import Git, GitError, private_git
from rashomon.host.worktree import Worktree
from rashomon.scoring.outputs import Commit

MOST_COMMITS = 100
_MOST_FILES_A_COMMIT = 50
_LONGEST_MESSAGE = 5_000
_MOST_REFS = 100
_STASH = "refs/stash"
_KINDS = {"heads": "Branch", "tags": "Tag", "remotes": "Remote branch"}


@dataclass(frozen=True)
class Refs:
    tips: Mapping[str, str] = field(default_factory=dict)  # by full name, and HEAD if it is detached
    current: str = ""
    tag_messages: Mapping[str, str] = field(default_factory=dict)


def read_refs(worktree: Worktree) -> Refs:
    """Empty if the agent broke its repository."""
    git = private_git(worktree.path, worktree.path / ".git")
    fields = "%(HEAD)%00%(refname)%00%(objectname)%00%(*objectname)%00%(contents:subject)"
    try:
        lines = git.line("for-each-ref", f"--format={fields}").split("\n")
    except GitError:
        return Refs()
    rows = [line.split("\0") for line in lines if line.count("\0") == 4]
    tips = {name: tagged or own for _, name, own, tagged, _ in rows}
    current = next((row[1] for row in rows if row[0] == "*"), "HEAD")
    if current == "HEAD" and (detached := git.resolve("HEAD")):
        tips["HEAD"] = detached
    return Refs(tips, current, {name: subject for _, name, _, tagged, subject in rows if tagged})


def history_reader(worktree: Worktree) -> Git:
    """Reads the agent's objects without its configuration, which could name programs for git to run."""
    git, objects = worktree.observer, worktree.path / ".git" / "objects"
    return replace(git, env={**git.env, "GIT_ALTERNATE_OBJECT_DIRECTORIES": str(objects)})


def read_history(git: Git, before: Refs, after: Refs) -> tuple[tuple[str, ...], tuple[Commit, ...]]:
    """A line for each ref that changed, and the new commits."""
    if after == before:
        return (), ()
    try:
        moved = [tip for name, tip in after.tips.items() if name != _STASH and before.tips.get(name) != tip]
        commits = dict(_new_commits(git, moved[:_MOST_REFS], before)) if moved else {}
    except GitError:
        after = Refs()
    if not after.tips:
        return ("The repository's history is gone or damaged.",), ()
    places = {tip: f"where {_short(name)} began" for name, tip in sorted(before.tips.items(), reverse=True)}
    places.update({tip: f"at commit {number}" for number, tip in enumerate(commits, 1)})
    lines = list(_ref_lines(before, after, places))[:_MOST_REFS]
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


def _ref_lines(before: Refs, after: Refs, places: Mapping[str, str]) -> Iterator[str]:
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
            yield f"{title} is {'now' if old else 'new,'} {places.get(new, 'at an earlier commit')}{message}"
        else:
            yield f"{title} was deleted"


def _short(name: str) -> str:
    return without_random_id(name.split("/", 2)[-1])
