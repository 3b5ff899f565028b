"""Which files of a skill or plugin its author keeps out of Git, and so would not publish."""

from __future__ import annotations

import tempfile
from pathlib import Path

from rashomon.workspace.checkout import ignored_paths
from rashomon.workspace.git import GitError, find_repository, user_git


def unpublished_paths(folder: Path) -> list[str]:
    """What Git ignores in `folder`, with a wholly ignored folder as one name."""
    folder = folder.resolve()
    root = find_repository(folder)
    if root and not is_ignored(root, folder):
        return ignored_paths(folder)
    # A personal skill is in no repository, and a draft is ignored as a whole. Their files are held against
    # the same patterns, as if the folder were a repository itself.
    inherited = [f"--exclude-from={root}/.gitignore"] if root and (root / ".gitignore").is_file() else []
    with tempfile.TemporaryDirectory() as scratch:
        user_git(Path(scratch))("init", "-q", "--template=")
        git = user_git(folder).with_env(GIT_DIR=f"{scratch}/.git", GIT_WORK_TREE=str(folder))
        names = git.records("ls-files", "-oi", "--exclude-standard", *inherited, "--directory", "-z")
    return [name.rstrip("/") for name in names]


def is_ignored(root: Path, path: Path) -> bool:
    try:
        # check-ignore takes no other paths than literal ones, and refuses the setting that says so.
        return bool(user_git(root).with_env(GIT_LITERAL_PATHSPECS="0")("check-ignore", "--", str(path)))
    except GitError:  # its way to say no
        return False
