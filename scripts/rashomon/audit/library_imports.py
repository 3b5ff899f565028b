"""The files on disk that an audited instruction file imports."""

from __future__ import annotations

import os
from pathlib import Path

from rashomon.files import read_bytes, real_path
from rashomon.instructions.imports import import_paths

_MOST_HOPS = 4  # Claude Code follows a chain of imports no further


def page_text(page: Path) -> str:
    return read_bytes(page).decode("utf-8-sig", "replace").replace("\r", "")


def imported(root: Path, page: Path, text: str) -> list[Path]:
    """The real paths of the project's files that this text of the page imports, at any depth."""
    found = [real_path(page)]
    texts = {found[0]: text}
    for _ in range(_MOST_HOPS):
        named = (file.parent / path for file, words in texts.items() for path in import_paths(words))
        targets = (path.resolve() for path in named if os.path.isfile(path))
        texts = {new: page_text(new) for new in targets if new.is_relative_to(root) and new not in found}
        found += texts
    return found[1:]
