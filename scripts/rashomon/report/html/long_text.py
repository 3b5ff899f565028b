"""Long text and diffs, cut to a limit with a note."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from rashomon.report.html.markup import Content, Html, join, tag
from rashomon.verdict.diffs import FileDiff, fitted

_SCROLLS_PAST = 24  # lines
_CHARACTERS_A_LINE = 40  # a limit on characters alone would let a diff of tiny lines swell the page
_CONTEXT = "<span>", "</span>"
_FILE = '<span class="file">', "</span>"
_HUNK = '<span class="hunk">', "</span>"
_BY_FIRST_CHARACTER = {
    "+": ("<ins>", "</ins>"),
    "-": ("<del>", "</del>"),
    "@": _HUNK,
    "\\": _HUNK,
    "[": _HUNK,
}
_ONE_NAME = re.compile(r"diff --git a/(.{1,1000}) b/\1")


def text_block(text: str, limit: int, whole: str, kind: str = "words") -> Html:
    """`whole` names the file in the run folder that has all of it."""
    shown = text[:limit]
    return join(_block(kind, shown, shown.strip("\n")), _cut(whole) if len(text) > limit else None)


def log_block(text: str, limit: int, whole: str) -> Html:
    """Keeps the end, where a test runner says what failed."""
    shown = text[-limit:]
    note = tag("p.cut", "The start is cut. The run folder has more, in ", tag("code", whole), ".")
    return join(note if len(text) > limit else None, _block("log", shown, shown.strip("\n")))


def changes_block(parts: Sequence[FileDiff], limit: int, whole: str) -> Html:
    """Every file gets a share of the room."""
    shown = fitted(parts, limit)
    if (lines := shown.count("\n")) > limit // _CHARACTERS_A_LINE:
        shown = fitted(parts, len(shown) * (limit // _CHARACTERS_A_LINE) // lines)
    return _diff(shown.removesuffix("\n"), whole if "\n[cut: " in shown else "")


def diff_block(diff: str, limit: int, whole: str) -> Html:
    lines = diff[:limit].removesuffix("\n").split("\n")
    shown = "\n".join(lines[: limit // _CHARACTERS_A_LINE])
    return _diff(shown, whole if len(shown) < len(diff.removesuffix("\n")) else "")


def _diff(shown: str, rest_in: str) -> Html:
    # Escaped in one go, since a call of `tag` for each line would be most of the page's time.
    runs = groupby(_classified(join(shown).split("\n")), key=itemgetter(0))
    body = "".join(start + "\n".join(map(itemgetter(1), run)) + f"\n{end}" for (start, end), run in runs)
    files = (tag("span", Html(file)) for file in re.split(f"(?={_FILE[0]})", body) if file)
    return join(_block("diff", shown, files), _cut(rest_in) if rest_in else None)


def _classified(lines: list[str]) -> Iterator[tuple[tuple[str, str], str]]:
    """Only its place tells a `+++` header from an added line that starts with `++`."""
    in_header = False
    for line in lines:
        if line.startswith("diff --git "):
            in_header, name = True, _ONE_NAME.fullmatch(line)
            yield _FILE, name[1] if name else line.removeprefix("diff --git ")
        elif not in_header or line.startswith("@@"):
            in_header = False
            yield _BY_FIRST_CHARACTER.get(line[:1], _CONTEXT), line
        elif not line.startswith(("index ", "--- ", "+++ ")):
            yield _HUNK, line


def _block(kind: str, text: str, body: Content) -> Html:
    if text.count("\n") + len(text) // 100 < _SCROLLS_PAST:
        return tag(f"pre.{kind}", body)
    return tag(f"pre.{kind}.long", body, tabindex=0)  # so that the keyboard can scroll it


def _cut(whole: str) -> Html:
    return tag("p.cut", "Cut here. The run folder has more, in ", tag("code", whole), ".")
