"""A Markdown text as the paragraphs or the sections that can be taken out of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rashomon.authoring.fences import fenced
from rashomon.authoring.frontmatter import parse_front_matter
from rashomon.scoring.pair import Span
from rashomon.terminal_text import one_line

_HEADING = re.compile(r" {0,3}(#{1,6})(\s|$)")
_UNDERLINE = re.compile(r" {0,3}(=+|--+)\s*$")
_LIST_ITEM = re.compile(r"\s*([-*+]|\d{1,9}[.)])\s")


@dataclass(frozen=True)
class Paragraph:
    span: Span
    heading: bool = False


def lines_of(text: str) -> list[str]:
    """With their ends, and split as git splits them: str.splitlines knows more line breaks."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def split(name: str, text: str) -> Iterator[Paragraph]:
    lines = lines_of(text.removeprefix("\ufeff"))
    first = _body_line(name, text)
    body = lines[first - 1 :]
    current: Paragraph | None = None
    for number, (line, in_fence) in enumerate(zip(body, fenced(body)), first):
        heading = not in_fence and bool(_HEADING.match(line))
        blank = not in_fence and not line.strip()
        if current and (blank or heading or current.heading or (not in_fence and _LIST_ITEM.match(line))):
            yield current
            current = None
        if current:
            current = replace(current, span=replace(current.span, end_line=number))
        elif not blank:
            current = Paragraph(Span(name, number, number), heading)
    if current:
        yield current


def sections(name: str, text: str) -> list[tuple[str, Span]]:
    """The title and lines of each heading that has text of its own. A heading with subsections keeps its
    line, so that they do not fall under another. A file that is one section is split into paragraphs."""
    lines, first = lines_of(text.removeprefix("\ufeff")), _body_line(name, text)
    headings = [_Heading("(top)", 7, first, first), *_headings(lines, first)]
    end = _Heading("", 0, len(lines) + 1, 0)
    found = []
    for heading, following in zip(headings, [*headings[1:], end]):
        if "".join(lines[heading.text_line - 1 : following.line - 1]).strip():
            start = heading.text_line if following.level > heading.level else heading.line
            found.append((heading.title, Span(name, start, following.line - 1)))
    if len(found) != 1:
        return found
    spans = [paragraph.span for paragraph in split(name, text) if not paragraph.heading]
    if len(spans) == 1:
        return found
    return [(one_line(lines[span.start_line - 1].strip("-*+ \t"), 40), span) for span in spans]


@dataclass(frozen=True)
class _Heading:
    title: str
    level: int
    line: int
    text_line: int  # the first below it


def _headings(lines: Sequence[str], first: int) -> Iterator[_Heading]:
    body = lines[first - 1 :]
    prose = ["", *("" if inside else line for line, inside in zip(body, fenced(body))), ""]
    for number, (above, line, below) in enumerate(zip(prose, prose[1:], prose[2:]), first):
        if marks := _HEADING.match(line):
            yield _Heading(one_line(line.strip().strip("#"), 80), len(marks[1]), number, number + 1)
        elif line.strip() and not above.strip() and _UNDERLINE.match(below) and not _LIST_ITEM.match(line):
            yield _Heading(one_line(line, 80), 1 if "=" in below else 2, number, number + 2)


def _body_line(name: str, text: str) -> int:
    """In a plain page, dashes at the top may be a ruler. They start front matter only if it has fields."""
    front = parse_front_matter(text)
    return front.body_line if name == "SKILL.md" or front.fields else 1
