"""Work outside the project's files: in a linked worktree, on another branch, in a commit or in the stash."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from rashomon.files import real_path
from rashomon.work.agent_history import (
    Refs,
    history_reader,
    starting_commit,
    stash_entries,
    without_random_id,
)
from rashomon.work.changes import apply_patch, diff_head, with_empty_index
from rashomon.work.ignored import list_ignored
from rashomon.workspace.commits import changed_paths
from rashomon.workspace.git import Git, GitError, literal_pattern, private_git
from rashomon.workspace.ignore_rules import ignored_tops
from rashomon.workspace.worktree import Worktree, stage_all

_MOST_TREES = 10


@dataclass(frozen=True)
class Linked:
    path: Path
    head: str


@dataclass(frozen=True)
class OtherTree:
    where: str  # as a phrase, such as "the branch fix"
    start: str
    tree: str
    paths: frozenset[str]  # the files whose change from `start` is only here
    delivered: bool = False  # it may be the work as the agent meant to hand it in
    linked: Linked | None = None


def linked_worktrees(worktree: Worktree, roots: Sequence[Path]) -> list[Linked]:
    """Those below `roots`. The agent can write the list, so it must not lead us anywhere else."""
    found = []
    for pointer in sorted(filter(os.path.isfile, worktree.path.glob(".git/worktrees/*/gitdir"))):
        path = real_path(pointer.parent / os.fsdecode(pointer.read_bytes()).strip()).parent
        inside = any(root in path.parents for root in roots) and path != worktree.path
        if inside and os.path.isfile(path / ".git"):
            head = private_git(path, pointer.parent).resolve("HEAD")
            found += [Linked(path, head)] if head else []
    return found


def exclude_from_project(worktree: Worktree, linked: Sequence[Linked]) -> None:
    """Otherwise a whole copy of the project, with the instruction in it, would count as new files."""
    inside = (one.path.relative_to(worktree.path) for one in linked if worktree.path in one.path.parents)
    lines = (f"/{literal_pattern(path.as_posix())}/\n" for path in inside)
    with (worktree.folder / "observer" / "info" / "exclude").open("ab") as exclude:
        exclude.writelines(map(os.fsencode, lines))


def linked_git(worktree: Worktree, linked: Linked) -> Git:
    git = with_empty_index(history_reader(worktree))
    git = replace(git, folder=linked.path, env={**git.env, "GIT_WORK_TREE": str(linked.path)})
    git("read-tree", linked.head)
    return git


def other_trees(
    worktree: Worktree, linked: Sequence[Linked], before: Refs, after: Refs, project_tree: str
) -> list[OtherTree]:
    """Those that hold a change which the project lacks, and which was never merged."""
    git, found = history_reader(worktree), []
    for where, tip, one in list(_tips_outside_project(worktree, linked, before, after))[:_MOST_TREES]:
        with suppress(GitError):  # its commits are damaged, or share no history with the project
            committed = git.line("rev-parse", f"{tip}^{{tree}}")
            linked_repository = linked_git(worktree, one) if one else None
            tree = stage_all(linked_repository) if linked_repository else committed
            start = starting_commit(git, tip, before)
            merged = git.line("merge-base", tip, after.tips.get(after.current, start)) == tip
            other = _lacking(git, without_random_id(where), start, tree, project_tree)
            unmerged = other.paths and not (merged and tree == committed)
            if unmerged or (
                linked_repository and tip == start and _has_ignored_output(worktree, linked_repository)
            ):
                found.append(replace(other, delivered=True, linked=one))
            if tree != committed:
                found += _changed_since_commit(git, f"the last commit of {other.where}", tip, before, tree)
    with suppress(GitError):
        if (tip := after.tips.get(after.current, "")) and tip not in before.tips.values():
            found += _changed_since_commit(git, "the last commit", tip, before, project_tree)
    for entry in stash_entries(worktree.path, before, after)[:_MOST_TREES]:
        with suppress(GitError):
            found += _stashed(git, entry, project_tree)
    return found


def lay_over_project(worktree: Worktree, other: OtherTree, base_tree: str, project_tree: str) -> bool:
    """Lay a worktree's changes over the project, so that the diff and the checks see them. Not if the
    agent worked in the project too, beyond telling git to ignore the worktree."""
    git = history_reader(worktree)
    changed_in_project = changed_paths(git, base_tree, project_tree)
    if not other.linked or changed_in_project - {".gitignore"}:
        return False
    patch, cut = diff_head(git, "--binary", "-r", "--no-renames", other.start, other.tree)
    with suppress(GitError):
        if not cut:
            source = linked_git(worktree, other.linked)
            stage_all(source)
            ignored = ignored_tops(source)
            apply_patch(worktree, patch, *(f"--exclude={name}" for name in changed_in_project))
            for top in ignored:
                _copy_over(other.linked.path / top, worktree.path / top)
            return True
    return False


def diff_of(worktree: Worktree, other: OtherTree) -> bytes:
    return diff_head(history_reader(worktree), "-r", "--no-renames", other.start, other.tree)[0]


def _tips_outside_project(
    worktree: Worktree, linked: Sequence[Linked], before: Refs, after: Refs
) -> Iterator[tuple[str, str, Linked | None]]:
    for one in linked:
        inside = worktree.path in one.path.parents
        yield f"the worktree {one.path.relative_to(worktree.path) if inside else one.path}", one.head, one
    seen = {*before.tips.values(), after.tips.get(after.current), *(one.head for one in linked)}
    for name, tip in sorted(after.tips.items()):
        if name.startswith("refs/heads/") and tip not in seen:
            yield f"the branch {name.removeprefix('refs/heads/')}", tip, None


def _lacking(git: Git, where: str, start: str, tree: str, files_tree: str) -> OtherTree:
    """The changes from `start` to `tree` that `files_tree` does not have."""
    return OtherTree(
        where, start, tree, frozenset(changed_paths(git, start, tree) & changed_paths(git, files_tree, tree))
    )


def _changed_since_commit(git: Git, where: str, tip: str, before: Refs, files_tree: str) -> list[OtherTree]:
    """A commit can be broken though the files beside it were mended."""
    other = _lacking(
        git,
        f"{where} (these files were changed again, and not committed)",
        starting_commit(git, tip, before),
        tip,
        files_tree,
    )
    return [other] if other.paths else []


def _stashed(git: Git, entry: str, project_tree: str) -> list[OtherTree]:
    found = [_lacking(git, "the stash", f"{entry}^", entry, project_tree)]
    if new_files := git.resolve(f"{entry}^3"):
        empty = git.line("hash-object", "-w", "-t", "tree", "--stdin")
        found.append(_lacking(git, "the stash", empty, new_files, project_tree))
    return [other for other in found if other.paths]


def _has_ignored_output(worktree: Worktree, git: Git) -> bool:
    return any(not os.path.lexists(worktree.path / name) for name in list_ignored(git, ignored_tops(git)))


def _copy_over(source: Path, target: Path) -> None:
    """Dependencies too, since the checks need them. Nothing is read or written through a link."""
    if real_path(target) != target:
        return
    with suppress(OSError):  # a link does not replace a file, nor a file a folder
        target.parent.mkdir(parents=True, exist_ok=True)
        if source.is_symlink():
            target.symlink_to(os.readlink(source))
        elif source.is_dir():
            target.mkdir(exist_ok=True)
            for inner in source.iterdir():
                _copy_over(inner, target / inner.name)
        elif source.is_file() and not target.is_dir():
            target.unlink(missing_ok=True)
            shutil.copy2(source, target)
