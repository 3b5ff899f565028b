"""Putting a commit's files into a worktree in which an agent may have left anything."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from rashomon.system.scratch import remove_tree
from rashomon.workspace.checkout import EXECUTABLE, SUBMODULE, SYMLINK, disk_entry
from rashomon.workspace.commits import list_files, read_blobs
from rashomon.workspace.git import Git, GitError
from rashomon.workspace.snapshot import lost_objects
from rashomon.workspace.worktree import Worktree


class Content(NamedTuple):
    mode: str  # as git writes it
    data: bytes  # for a symlink, its target


def place_from_commit(worktree: Worktree, objects: Path, commit: str, paths: Sequence[str]) -> None:
    """Make `paths` as `commit` has them. Nothing is added to the trial's repository."""
    _make_folder(worktree.path, "")
    replace_files(worktree, paths, read_from_commit(commit_reader(worktree, objects), commit, paths))


def commit_reader(worktree: Worktree, objects: Path) -> Git:
    """A git that can read the user's commits, which the trial's own repository lacks."""
    return worktree.observer.with_env(GIT_OBJECT_DIRECTORY=str(objects))


def read_from_commit(git: Git, commit: str, paths: Sequence[str]) -> dict[str, Content]:
    try:
        listed = list_files(git, commit, paths) if paths else {}
        entries = {name: entry for name, entry in listed.items() if entry.mode != SUBMODULE}
        if len(blobs := read_blobs(git, entries)) < len(entries):
            raise GitError(f"files of {commit[:12]} are missing")
    except GitError as error:
        raise lost_objects(error) from error
    return {name: Content(entry.mode, blobs[name]) for name, entry in entries.items()}


def read_from_disk(path: Path) -> Content | None:
    """None for anything but a readable file or a symlink."""
    try:
        if path.is_symlink():
            return Content(SYMLINK, os.fsencode(os.readlink(path)))
        mode = disk_entry(path).mode
        return Content(mode, path.read_bytes()) if path.is_file() else None
    except OSError:
        return None


def replace_files(worktree: Worktree, paths: Sequence[str], files: Mapping[str, Content]) -> None:
    """Delete `paths`, then write `files`, which are at or below them."""
    root = worktree.path
    for name in paths:
        _make_folder(root, name.rpartition("/")[0], only_if_there=True)
        _remove(root / name)
    for name, content in files.items():
        _make_folder(root, name.rpartition("/")[0])
        if content.mode == SYMLINK:
            (root / name).symlink_to(os.fsdecode(content.data))
        else:
            worktree.write(name, content.data, content.mode == EXECUTABLE)


def _make_folder(root: Path, folder: str, only_if_there: bool = False) -> None:
    """Make each step to `folder` a real, writable folder, since a link could lead outside."""
    parts = Path(folder).parts
    for path in (root.joinpath(*parts[:depth]) for depth in range(len(parts) + 1)):
        if path.is_symlink() or not path.is_dir():
            _remove(path)
            if only_if_there:
                return
            path.mkdir()
        path.chmod(path.stat().st_mode | 0o700)


def _remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        path.chmod(0o700)
        remove_tree(path)
    else:
        path.unlink(missing_ok=True)
