"""What Git ignores: in the user's checkout, in a trial, and in the folder of a skill or plugin."""

from __future__ import annotations

import tempfile
from pathlib import Path

from rashomon.workspace.git import Git, GitError, find_repository, user_git


def ignored_entries(git: Git, *options: str) -> list[str]:
    """A wholly ignored folder is one name, which ends in a slash."""
    return git.records(
        "ls-files", "--others", "--ignored", "--exclude-standard", *options, "--directory", "-z"
    )


def ignored_tops(git: Git) -> list[str]:
    """The outermost files and folders that hold only what is ignored. A folder ends in a slash."""
    tops: list[str] = []
    for name in ignored_entries(git):
        if not (tops and tops[-1].endswith("/") and name.startswith(tops[-1])):
            tops.append(name)
    return tops


def ignored_paths(folder: Path) -> list[str]:
    """The entries in a folder of the user's, without their slashes."""
    return [name.rstrip("/") for name in ignored_entries(user_git(folder))]


def unpublished_paths(folder: Path) -> list[str]:
    """The files and folders of a skill or plugin that its author keeps out of Git."""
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
        names = ignored_entries(git, *inherited)
    return [name.rstrip("/") for name in names]


def is_ignored(root: Path, path: Path) -> bool:
    try:
        # check-ignore takes no other paths than literal ones, and refuses the setting that says so.
        return bool(user_git(root).with_env(GIT_LITERAL_PATHSPECS="0")("check-ignore", "--", str(path)))
    except GitError:  # its way to say no
        return False
