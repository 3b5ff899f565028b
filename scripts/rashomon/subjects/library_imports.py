"""The files that an instruction file brings in with @."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from rashomon.authoring.passages import lines_of, prose
from rashomon.files import read_bytes

_MOST_HOPS = 4  # Claude Code follows a chain of imports no further
_CODE_SPAN = re.compile(r"(`+).*?\1")
_IMPORT = re.compile(r"(?<!\S)[*_]*@((?:\\ |[^\s#])+)")


def page_text(page: Path) -> str:
    return read_bytes(page).decode("utf-8-sig", "replace").replace("\r", "")


def imported(root: Path, page: Path, text: str) -> list[Path]:
    """The real paths of the project's files that this text of the page imports, at any depth."""
    found = [Path(os.path.realpath(page))]
    texts = {found[0]: text}
    for _ in range(_MOST_HOPS):
        targets = (target for own, words in texts.items() for target in _targets(own, words))
        texts = {new: page_text(new) for new in targets if new.is_relative_to(root) and new not in found}
        found += texts
    return found[1:]


def _targets(page: Path, text: str) -> Iterator[Path]:
    for line in prose(lines_of(text)):
        for written in _IMPORT.findall(_CODE_SPAN.sub(" ", line)):
            target = page.parent / written.replace("\\ ", " ").rstrip(".,;:!?)*_")
            if os.path.isfile(target):
                yield target.resolve()
