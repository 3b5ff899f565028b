"""What an instruction file brings in with @."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from rashomon.instructions.passages import lines_of, prose

_CODE_SPAN = re.compile(r"(`+).*?\1")
_IMPORT = re.compile(r"(?<!\S)[*_]*@((?:\\ |[^\s#])+)")


def import_paths(text: str) -> Iterator[str]:
    """As written, so relative to the text's own file. Code and comments import nothing."""
    for line in prose(lines_of(text)):
        for written in _IMPORT.findall(_CODE_SPAN.sub(" ", line)):
            yield written.replace("\\ ", " ").rstrip(".,;:!?)*_")


def imported_pages(page: str, data: bytes) -> list[str]:
    """The Markdown files among them, with paths from where the page's own path starts."""
    names = (name for name in import_paths(data.decode("utf-8-sig", "replace")) if name.endswith(".md"))
    return [posixpath.normpath(posixpath.join(posixpath.dirname(page), name)) for name in names]
