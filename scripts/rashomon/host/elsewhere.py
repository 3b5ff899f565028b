"""Work outside the project's files: in a linked worktree, or on a branch that is not checked out."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rashomon.host.agent_history import Refs, history_reader, starting_commit, without_random_id
from rashomon.host.changes import apply_patch, diff_head, with_own_index
from rashomon.host.git import Git, GitError, private_git
from rashomon.host.worktree import Worktree, stage_all

_MOST_PLACES = 10


@dataclass(frozen=True)
class Linked:
    path: Path
    head: str


@dataclass(frozen=True)
class OtherTree:
    place: str
    start: str
    tree: str
    is_worktree: bool


def linked_worktrees(worktree: Worktree, roots: Sequence[Path]) -> list[Linked]:
    """Those below `roots`. The agent can write the list, so it must not lead us anywhere else."""
    found = []
    for pointer in sorted(filter(os.path.isfile, worktree.path.glob(".git/worktrees/*/gitdir"))):
        path = Path(os.path.realpath(pointer.parent / os.fsdecode(pointer.read_bytes()).strip())).parent
        inside = any(root in path.parents for root in roots) and path != worktree.path
        if inside and os.path.isfile(path / ".git"):
            head = private_git(path, pointer.parent).resolve("HEAD")
            found += [Linked(path, head)] if head else []
    return found


def exclude_from_project(worktree: Worktree, linked: Sequence[Linked]) -> None:
    """Otherwise a whole copy of the project, with the instruction in it, would count as new files."""
    inside = (one.path.relative_to(worktree.path) for one in linked if worktree.path in one.path.parents)
    lines = ("/" + re.sub(r"([*?\[\\])", r"\\\1", path.as_posix()) + "/\n" for path in inside)
    with (worktree.folder / "observer" / "info" / "exclude").open("ab") as exclude:
        exclude.writelines(map(os.fsencode, lines))


def linked_git(worktree: Worktree, linked: Linked) -> Git:
    git = with_own_index(history_reader(worktree))
    git = replace(git, folder=linked.path, env={**git.env, "GIT_WORK_TREE": str(linked.path)})
    git("read-tree", linked.head)
    return git


def other_trees(
    worktree: Worktree, linked: Sequence[Linked], before: Refs, after: Refs, project_tree: str
) -> list[OtherTree]:
    """Those that hold a change which the project lacks, and which was never merged."""
    git, found = history_reader(worktree), []
    for place, tip, one in list(_places(worktree, linked, before, after))[:_MOST_PLACES]:
        with suppress(GitError):  # its commits are damaged, or share no history with the project
            committed = git.line("rev-parse", f"{tip}^{{tree}}")
            tree = stage_all(linked_git(worktree, one)) if one else committed
            start = starting_commit(git, tip, before)
            merged = git.line("merge-base", tip, after.tips.get(after.current, start)) == tip
            missing = _differing(git, start, tree) & _differing(git, project_tree, tree)
            if missing and not (merged and tree == committed):
                found.append(OtherTree(without_random_id(place), start, tree, one is not None))
    return found


def bring_home(worktree: Worktree, other: OtherTree, base_tree: str, project_tree: str) -> bool:
    """Lay a worktree's changes over the project, so that the diff and the checks see them. Not if the
    agent worked in the project too, beyond telling git to ignore the worktree."""
    git = history_reader(worktree)
    own = _differing(git, base_tree, project_tree)
    if not other.is_worktree or own - {".gitignore"}:
        return False
    patch, cut = diff_head(git, "--binary", "-r", "--no-renames", other.start, other.tree)
    with suppress(GitError):
        if not cut:
            apply_patch(worktree, patch, *(f"--exclude={name}" for name in own))
            return True
    return False


def diff_of(worktree: Worktree, other: OtherTree) -> bytes:
    return diff_head(history_reader(worktree), "-r", "--no-renames", other.start, other.tree)[0]


def _places(
    worktree: Worktree, linked: Sequence[Linked], before: Refs, after: Refs
) -> Iterator[tuple[str, str, Linked | None]]:
    for one in linked:
        inside = worktree.path in one.path.parents
        yield f"the worktree {one.path.relative_to(worktree.path) if inside else one.path}", one.head, one
    seen = {*before.tips.values(), after.tips.get(after.current), *(one.head for one in linked)}
    for name, tip in sorted(after.tips.items()):
        if name.startswith("refs/heads/") and tip not in seen:
            yield f"the branch {name.removeprefix('refs/heads/')}", tip, None


def _differing(git: Git, first: str, second: str) -> set[str]:
    return set(git.records("diff-tree", "--name-only", "-z", "-r", "--no-renames", first, second))
