"""Symlinks in a snapshot. Left as they are, they would lead a trial to the user's real files."""

from __future__ import annotations

import os
from pathlib import Path, PurePosixPath
from typing import Callable

from rashomon.files import real_path
from rashomon.workspace.checkout import SYMLINK, Checkout, TreeEntry, disk_entry

_INSTRUCTION_FILES = ("CLAUDE.md", "AGENTS.md")
_NOT_CONTENT = (".git", ".rashomon", ".venv", "node_modules", "__pycache__")


def confine_links(checkout: Checkout, is_excluded: Callable[[Path], bool]) -> list[str]:
    """Point each link at the snapshot's own copy, or drop it. Returns the names of those dropped.

    Links to instructions become copies instead: neighbouring skills often live elsewhere, and an arm
    must be able to add a folder beside them.
    """
    dropped = []
    for name in [name for name, entry in checkout.entries.items() if entry.mode == SYMLINK]:
        link = checkout.root / name
        target = real_path(link)
        inside = target.is_relative_to(checkout.root)
        parts = PurePosixPath(name).parts
        del checkout.entries[name]
        if is_excluded(link):
            continue
        if (parts[0] == ".claude" and (os.path.isdir(target) or not inside)) or (
            parts[-1] in _INSTRUCTION_FILES and not inside
        ):
            _copy(checkout, link, name, is_excluded, ())
        elif inside:
            checkout.entries[name] = TreeEntry(SYMLINK, link_to=os.path.relpath(target, link.parent))
        else:
            dropped.append(name)
    return dropped


def _copy(
    checkout: Checkout, path: Path, name: str, is_excluded: Callable[[Path], bool], above: tuple[str, ...]
) -> None:
    real = os.path.realpath(path)
    if real in above or path.name in _NOT_CONTENT or is_excluded(path):
        return
    if os.path.isfile(real):
        checkout.entries[name] = disk_entry(Path(real))
    elif os.path.isdir(real):
        for child in sorted(path.iterdir()):
            _copy(checkout, child, f"{name}/{child.name}", is_excluded, (*above, real))
