"""Which lines of a Markdown text belong to a code fence."""

from __future__ import annotations

import re
from collections.abc import Sequence

# A fence may open behind any nesting of quote marks and list markers.
_OPENING = re.compile(r"((?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*)(`{3,}(?=[^`]*$)|~{3,})")
_MARGIN = " \t>"


def fenced(lines: Sequence[str]) -> list[bool]:
    """For each line, whether it is in a fence. The opening and closing lines count as inside.

    Lines may keep their line ends. A fence that is never closed runs to the end of the text, or of
    its block quote.
    """
    inside = []
    marker, margin = "", ""
    for line in lines:
        if marker and ">" in margin and not line.lstrip().startswith(">"):
            marker = ""
        if marker:
            inside.append(True)
            if _closes(line, marker, margin):
                marker = ""
        else:
            opening = _OPENING.match(line)
            inside.append(bool(opening))
            if opening:
                margin, marker = opening.groups()
    return inside


def _closes(line: str, marker: str, opening_margin: str) -> bool:
    rest = line.lstrip(_MARGIN)
    if not rest.startswith(marker) or rest.rstrip().strip(marker[0]):
        return False
    # A marker that is quoted, or indented well past the opening one, is part of the example.
    margin = line[: len(line) - len(rest)]
    deeper = len(margin.expandtabs(4)) - len(opening_margin.expandtabs(4))
    return deeper < 4 and margin.count(">") == opening_margin.count(">")
