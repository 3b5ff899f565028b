"""Keeping text from users and models plain when it reaches a terminal."""

from __future__ import annotations

import re
from collections.abc import Sequence

# Control characters drive a terminal, and the bidirectional marks reorder what a reader sees.
_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def plain(text: str) -> str:
    """The text with every control character but tab and newline spelled out."""
    return _ACTIVE.sub(lambda found: ascii(found.group())[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, width: int = 200) -> str:
    line = plain(" ".join(text[: width * 8].split()))
    return line if len(line) <= width else line[: width - 1] + "…"


def last_words(text: str, width: int = 300) -> str:
    """The end of a command's output, on one line and from the start of a word."""
    line = plain(" ".join(text[-width * 8 :].split()))
    return line if len(line) <= width else "…" + line[1 - width :].split(" ", 1)[-1]


def both_ends(text: str, limit: int) -> str:
    half = limit // 2
    return text if len(text) <= limit else f"{text[:half]}\n[cut]\n{text[len(text) - half :]}"


def capitalised(text: str) -> str:
    """`str.capitalize` would make "The mcp server" of "the MCP server"."""
    return text[:1].upper() + text[1:]


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def listed(names: Sequence[str], most: int = 5, between: str = ", ") -> str:
    return between.join(names[:most]) + (f" and {len(names) - most} more" if len(names) > most else "")


def table(rows: Sequence[Sequence[str]]) -> str:
    """Each cell is one line, so that no text from a model can pose as a line of a report."""
    cells = [[one_line(cell, 1000) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
