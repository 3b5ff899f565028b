"""Putting a commit's files into a worktree in which an agent may have left anything."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from rashomon.system.scratch import remove_tree
from rashomon.workspace.checkout import SUBMODULE, SYMLINK
from rashomon.workspace.commits import list_files, read_blobs
from rashomon.workspace.git import GitError
from rashomon.workspace.snapshot import lost_objects
from rashomon.workspace.worktree import Worktree


def place_from_commit(worktree: Worktree, objects: Path, commit: str, paths: Sequence[str]) -> None:
    """Make `paths` as `commit` has them. Nothing is added to the trial's repository."""
    git, root = worktree.observer.with_env(GIT_OBJECT_DIRECTORY=str(objects)), worktree.path
    _make_folder(root, "")
    try:
        listed = list_files(git, commit, paths) if paths else {}
        entries = {name: entry for name, entry in listed.items() if entry.mode != SUBMODULE}
        if len(contents := read_blobs(git, entries)) < len(entries):
            raise GitError(f"files of {commit[:12]} are missing")
    except GitError as error:
        raise lost_objects(error) from error
    for name in paths:
        _make_folder(root, name.rpartition("/")[0], only_if_there=True)
        _remove(root / name)
    for name, entry in entries.items():
        _make_folder(root, name.rpartition("/")[0])
        if entry.mode == SYMLINK:
            (root / name).symlink_to(os.fsdecode(contents[name]))
        else:
            worktree.write(name, contents[name], entry.mode == "100755")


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
