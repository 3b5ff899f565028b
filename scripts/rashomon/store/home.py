"""`.rashomon/` at the project's root, where runs and drafts live."""

from __future__ import annotations

import os
from contextlib import AbstractContextManager
from pathlib import Path

from rashomon.errors import UserError
from rashomon.files import write_atomic
from rashomon.system.lock import locked
from rashomon.workspace.git import find_repository

HOME = ".rashomon"
LOCK_WAIT_SECONDS = 30


def project_root(start: Path) -> Path:
    """The repository's root. Outside one, the nearest folder that has runs, or else `start`."""
    with_runs = (folder for folder in (start, *start.parents) if os.path.isdir(folder / HOME / "runs"))
    return find_repository(start) or next(with_runs, start)


def rashomon_home(root: Path) -> Path:
    """The folder, created if need be. It ignores itself, so it never shows in `git status`."""
    home = root / HOME
    if home.exists() and not home.is_dir():
        raise UserError(f"{home} is a file, and Rashomon needs that name for its folder. Move the file.")
    if not (home / ".gitignore").exists():
        write_atomic(home / ".gitignore", "*\n")
    return home


def home_lock(root: Path, name: str) -> AbstractContextManager[None]:
    """Let one process at a time change the thing of this name."""
    lock = rashomon_home(root) / f"{name}.lock"
    message = f"Another Rashomon process holds {lock}. Try again when it has finished."
    return locked(lock, LOCK_WAIT_SECONDS, if_busy=message)
