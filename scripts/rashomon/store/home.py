"""`.rashomon/` at the repository's root, where runs and drafts live."""

from __future__ import annotations

from pathlib import Path

from rashomon.errors import UserError
from rashomon.files import write_atomic

HOME = ".rashomon"


def rashomon_home(root: Path) -> Path:
    """The folder, created if need be. It ignores itself, so it never shows in `git status`."""
    home = root / HOME
    if home.exists() and not home.is_dir():
        raise UserError(f"{home} is a file, and Rashomon needs that name for its folder. Move the file.")
    if not (home / ".gitignore").exists():
        write_atomic(home / ".gitignore", "*\n")
    return home
