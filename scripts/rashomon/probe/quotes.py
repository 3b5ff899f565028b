"""Finding a model's quote in an instruction, and an instruction's words in a model's task."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

SHORTEST_QUOTE = 6  # in characters that count
_COPIED_RUN = 6  # so many words in a row are a quote, and no coincidence
# A model drops or changes these as it copies.
_AS_COPIED = str.maketrans("‘’“”–—", "''\"\"--", "\\`*_")
_LONGEST_JOINING_WORD = 3  # in letters, such as "and" between two quotes
_HEADING = re.compile(r"\A {0,3}(#{1,6}\s.*|.+\n {0,3}(=+|-+) *$)", re.MULTILINE)
_LINE_OF_TEXT = re.compile(r"(?m)^.*[^\W_].*$")
_FENCE = re.compile(r"(?m)^[ \t]*(```|~~~)[`~]*[\w+-]* *$")


@lru_cache(maxsize=1024)  # an audit looks for hundreds of quotes in the same pages, letter by letter
def comparable(text: str) -> str:
    return "".join(text.translate(_AS_COPIED).casefold().split())


def places_of(quote: str, text: str) -> list[tuple[int, int]]:
    """The start and end of each occurrence, whatever its spacing, letter case and Markdown emphasis."""
    wanted = comparable(quote)
    if len(wanted) < SHORTEST_QUOTE or wanted not in comparable(text):
        return []
    kept = [(offset, letter) for offset, written in enumerate(text) for letter in comparable(written)]
    found = re.finditer(re.escape(wanted), "".join(letter for _, letter in kept))
    return [_with_marks(text, kept[match.start()][0], kept[match.end() - 1][0] + 1) for match in found]


def _with_marks(text: str, start: int, end: int) -> tuple[int, int]:
    """Takes in the backticks and stars at both ends."""
    return len(text[:start].rstrip("`*_")), len(text) - len(text[end:].lstrip("`*_"))


def unquoted(section: str, quotes: Iterable[str]) -> list[str]:
    """The pieces of a section's text that are in none of the quotes. Its heading needs no quote."""
    spans = [found.span() for markup in (_HEADING, _FENCE) for found in markup.finditer(section)]
    spans += [span for quote in quotes for span in places_of(quote, section)]
    lines = [found.span() for found in _LINE_OF_TEXT.finditer(section)]
    pieces, done = [], 0
    for start, end in sorted([*spans, (len(section), len(section))]):
        # A line of its own, such as "- Vue 3", joins nothing, however short it is.
        has_a_line = any(done <= first and last <= start for first, last in lines)
        if has_a_line or sum(map(str.isalpha, section[done:start])) > _LONGEST_JOINING_WORD:
            pieces.append(" ".join(section[done:start].split()))
        done = max(done, end)
    return pieces


def repeats(text: str, quote: str) -> bool:
    """Whether `text` holds all of the quote, or a long run of its words."""
    words, said = (re.findall(r"\w+", each.casefold()) for each in (quote, text))
    runs = (words[n : n + _COPIED_RUN] for n in range(max(1, len(words) - _COPIED_RUN + 1)))
    spoken = f" {' '.join(said)} "
    return comparable(quote) in comparable(text) or any(f" {' '.join(run)} " in spoken for run in runs if run)
