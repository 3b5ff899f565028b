"""A Markdown text as the paragraphs or the sections that can be taken out of it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rashomon.instructions.fences import fenced
from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.model.steps import Span
from rashomon.terminal_text import one_line

_HEADING = re.compile(r" {0,3}(#{1,6})(\s|$)")
_CLOSING_MARKS = re.compile(r"\s#+$")  # with no space, the mark belongs to a word such as C#
_UNDERLINE = re.compile(r" {0,3}(=+|--+)\s*$")
_LIST_ITEM = re.compile(r"\s*([-*+]|\d{1,9}[.)])\s")
_COMMENT = re.compile(r"([ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*<!--")
_ENDS_IN_A_COLON = re.compile(r"[:\uff1a][*_\s]*$")


@dataclass(frozen=True)
class Paragraph:
    span: Span
    heading: bool = False


def lines_of(text: str) -> list[str]:
    """With their ends, and split as git splits them: str.splitlines knows more line breaks."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def prose(lines: Sequence[str]) -> list[str]:
    """The lines, with "" for each one in a code fence or a comment block."""
    inside, in_comment = fenced(lines), False
    for index, line in enumerate(lines):
        if in_comment or (not inside[index] and _COMMENT.match(line)):
            in_comment = "-->" not in line.rpartition("<!--")[2]
            if inside[index] and not in_comment:  # what looked like a fence began in the comment
                inside[index + 1 :] = fenced(lines[index + 1 :])
            inside[index] = True
    return ["" if hidden else line for line, hidden in zip(lines, inside)]


def split(name: str, text: str) -> Iterator[Paragraph]:
    """In order, and with no overlap. A list item includes its children, and a lead-in what it introduces:
    without "Never do these:", the list below it would say the opposite."""
    groups: list[list[_Block]] = []
    for block in _blocks(lines_of(text.removeprefix("\ufeff")), _body_line(name, text)):
        if groups and _belongs_to(groups[-1], block):
            groups[-1].append(block)
        else:
            groups.append([block])
    for group in groups:
        yield Paragraph(Span(name, group[0].start_line, group[-1].end_line), group[0].heading)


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
class _Block:
    """A heading, a paragraph, or a list item as far as its first child."""

    start_line: int
    end_line: int
    heading: bool
    indent: int
    list_kind: str  # "bullets", "numbers", or "" if it is no list item
    leads_in: bool = False


def _blocks(lines: Sequence[str], first: int) -> list[_Block]:
    heading_at = {
        n: heading.line for heading in _headings(lines, first) for n in range(heading.line, heading.text_line)
    }
    body, blocks = lines[first - 1 :], list[_Block]()
    shown = prose(body)
    for number, (line, visible, above) in enumerate(zip(body, shown, ["\n", *shown]), first):
        if visible.isspace():
            continue
        item = _LIST_ITEM.match(line) if visible or above else None  # an item may open a fence or a comment
        if item or above.isspace() or heading_at.get(number) != heading_at.get(number - 1):
            indent = len(line.expandtabs(4)) - len(line.expandtabs(4).lstrip())
            kind = "" if not item else "bullets" if item[1] in "-*+" else "numbers"
            blocks.append(_Block(number, number, number in heading_at, indent, kind))
        blocks[-1] = replace(blocks[-1], end_line=number, leads_in=bool(_ENDS_IN_A_COLON.search(visible)))
    return blocks


def _belongs_to(group: Sequence[_Block], block: _Block) -> bool:
    head = group[0]
    if head.heading or block.heading:
        return False
    if block.indent > head.indent and any(member.list_kind for member in group):
        return True
    if not block.list_kind:
        return group[-1].leads_in
    introduced = (below.list_kind for above, below in zip(group, [*group[1:], block]) if above.leads_in)
    return block.list_kind != head.list_kind and block.list_kind in introduced


@dataclass(frozen=True)
class _Heading:
    title: str
    level: int
    line: int
    text_line: int  # the first below it


def _headings(lines: Sequence[str], first: int) -> Iterator[_Heading]:
    shown, text_line = ["", *prose(lines[first - 1 :]), ""], first
    for number, (above, line, below) in enumerate(zip(shown, shown[1:], shown[2:]), first):
        starts_a_block = line.strip() and (number == text_line or not above.strip())
        if marks := _HEADING.match(line):
            text_line = number + 1
            title = _CLOSING_MARKS.sub("", line[marks.end(1) :].rstrip())
            yield _Heading(one_line(title, 80), len(marks[1]), number, text_line)
        elif starts_a_block and _UNDERLINE.match(below) and not _LIST_ITEM.match(line):
            text_line = number + 2
            yield _Heading(one_line(line, 80), 1 if "=" in below else 2, number, text_line)


def _body_line(name: str, text: str) -> int:
    """In a plain page, dashes at the top may be a ruler. They start front matter only if it has fields."""
    front = parse_front_matter(text)
    return front.body_line if name == "SKILL.md" or front.fields else 1
