"""Facts about the user's repository as a whole: its branches, and where else its history is kept."""

from __future__ import annotations

import os
from pathlib import Path

from rashomon.workspace.git import Git, user_git

_USUAL_DEFAULTS = ("main", "master", "trunk")
_LOCAL, _ORIGIN = "refs/heads/", "refs/remotes/origin/"


def branch_names(git: Git) -> tuple[str, str, str]:
    """The current branch, the default branch, and the latter's ref ("" if it has none)."""
    lines = git.line("for-each-ref", "--format=%(HEAD)%(refname) %(symref)", _LOCAL, _ORIGIN).split("\n")
    refs = {line[1:].partition(" ")[0]: line[1:].partition(" ")[2] for line in lines}
    current = next((line[1:].partition(" ")[0][len(_LOCAL) :] for line in lines if line[:1] == "*"), "")
    names = (refs.get(f"{_ORIGIN}HEAD", "").removeprefix(_ORIGIN), *_USUAL_DEFAULTS, current)
    known = ((name, home + name) for name in names for home in (_ORIGIN, _LOCAL) if home + name in refs)
    default, tip = next(known, ("main", ""))
    return current or default, default, tip


def is_partial(objects: Path) -> bool:
    """Whether this is a blobless or treeless clone, which fetches old files only when it needs them."""
    return any(objects.glob("pack/*.promisor"))


def history_folders(root: Path) -> list[Path]:
    """Where else on this disk the project's commits can be read: its git folder, its other worktrees,
    the stores that it borrows from, and remotes that are folders."""
    git = user_git(root)
    common = (root / git.line("rev-parse", "--git-common-dir")).resolve()
    linked = (file.parent / line for file in common.glob("worktrees/*/gitdir") for line in _lines(file))
    lenders = (common / "objects" / line for line in _lines(common / "objects/info/alternates"))
    settings = (record.partition("\n") for record in git.records("config", "--list", "-z"))
    urls = (url for key, _, url in settings if key.startswith("remote.") and key.endswith(".url"))
    stores = [common, *(path.parent for path in lenders), *(root / u.removeprefix("file://") for u in urls)]
    folders = (path.parent if path.name == ".git" else path for path in (*stores, *linked))
    return [folder for folder in folders if os.path.isdir(folder)]


def _lines(file: Path) -> list[str]:
    return os.fsdecode(file.read_bytes()).splitlines() if file.is_file() else []
