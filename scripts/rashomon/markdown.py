"""Keeping text from users and models plain when it goes into a Markdown page."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from rashomon.terminal_text import plain

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_MARKUP = re.compile(
    r"[\\`*\[\]|~$]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word is no emphasis
    r"|:(?=//)|(?<=www)\."  # bare addresses become links
    r"|^[-+=#]|(?<= )#(?=#*$)",  # these open a block, or close a heading
    re.IGNORECASE,
)
_LIST_NUMBER = re.compile(r"^(\d+)([.)])(?= |$)")
# GitHub finds mentions and issue numbers after it has undone escapes, so they need a zero-width space.
_REFERENCE = re.compile(r"@(?=\S)|#(?=\d)")


def inline(text: str) -> str:
    """One line that reads as `text` in a paragraph, heading, list item or table cell."""
    line = _MARKUP.sub(r"\\\g<0>", plain(" ".join(text.split()))).translate(_ENTITIES)
    return _REFERENCE.sub(r"\g<0>&#8203;", _LIST_NUMBER.sub(r"\1\\\2", line))


def fenced(text: str, language: str = "text") -> str:
    """A code block that nothing in `text` can close. Place it at the start of a line."""
    body = plain(text).rstrip("\n")
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", body)), default=0))
    return f"{fence}{language}\n{body}\n{fence}"


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """A table whose cells are plain text: each goes through `inline`."""
    lines = ["| " + " | ".join(map(inline, row)) + " |" for row in (header, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(header), *lines[1:]])
