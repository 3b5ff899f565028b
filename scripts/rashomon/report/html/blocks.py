"""Long text and diffs, cut to a limit with a note."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from rashomon.report.html.markup import Content, Html, join, tag

_SCROLLS_PAST = 24  # lines
_CHARACTERS_A_LINE = 40  # a limit on characters alone would let a diff of tiny lines swell the page
_LINE_KINDS = {"+": "ins", "-": "del", "@": "span.hunk", "\\": "span.hunk"}
_ONE_NAME = re.compile(r"diff --git a/(.{1,1000}) b/\1")


def text_block(text: str, limit: int, whole: str, kind: str = "words") -> Html:
    """`whole` names the file in the run folder that has all of it."""
    shown = text[:limit]
    return join(_block(kind, shown, shown.strip("\n")), _cut(whole) if len(text) > limit else None)


def diff_block(diff: str, limit: int, whole: str, *, partial: bool = False) -> Html:
    """`partial` says that `diff` is already only the start."""
    lines = diff[:limit].removesuffix("\n").split("\n")
    shown = lines[: limit // _CHARACTERS_A_LINE]
    runs = groupby(_classified(shown), key=lambda line: line[0])
    body = (tag(kind, "".join(f"{line}\n" for _, line in run)) for kind, run in runs)
    cut = partial or len(diff) > limit or len(shown) < len(lines)
    return join(_block("diff", "\n".join(shown), body), _cut(whole) if cut else None)


def _classified(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Only its place tells a file's `+++` header from an added line that starts with `++`."""
    in_header = False
    for line in lines:
        if line.startswith("diff --git "):
            in_header, name = True, _ONE_NAME.fullmatch(line)
            yield "span.file", name[1] if name else line.removeprefix("diff --git ")
        elif line.startswith("@@") or not in_header:
            in_header = False
            yield _LINE_KINDS.get(line[:1], "span"), line
        elif not line.startswith(("index ", "--- ", "+++ ")):
            yield "span.hunk", line


def _block(kind: str, text: str, body: Content) -> Html:
    if text.count("\n") + len(text) // 100 < _SCROLLS_PAST:
        return tag(f"pre.{kind}", body)
    return tag(f"pre.{kind}.long", body, tabindex=0)  # so that the keyboard can scroll it


def _cut(whole: str) -> Html:
    return tag("p.cut", "Cut here. The run folder has more, in ", tag("code", whole), ".")
