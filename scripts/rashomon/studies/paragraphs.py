"""A skill's text as the paragraphs that blame can take out, and the skill without some of them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from rashomon.authoring.fences import fenced
from rashomon.authoring.frontmatter import parse_front_matter
from rashomon.scoring.pair import Span
from rashomon.store.arm import Arm

MOST_PARAGRAPHS = 400  # the search keeps odds for every two of them
_PROSE = (".md", ".markdown", ".txt")
_HEADING = re.compile(r" {0,3}#{1,6}(\s|$)")
_LIST_ITEM = re.compile(r"\s*([-*+]|\d{1,9}[.)])\s")


@dataclass(frozen=True)
class Paragraph:
    span: Span
    heading: bool = False


def lines_of(text: str) -> list[str]:
    """With their ends, and split as git splits them: str.splitlines knows more line breaks."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def paragraphs(arm: Arm) -> list[Paragraph]:
    """The body of SKILL.md, then each reference file. In a huge skill, neighbours are joined."""
    files = arm.named_files
    names = sorted(
        (name for name in files if name.lower().endswith(_PROSE)), key=lambda n: (n != "SKILL.md", n)
    )
    by_file = [list(split(name, files[name].text)) for name in names]
    size = -(-sum(map(len, by_file)) // MOST_PARAGRAPHS) or 1
    groups = [found[start : start + size] for found in by_file for start in range(0, len(found), size)]
    return [
        Paragraph(replace(group[0].span, end_line=group[-1].span.end_line), all(p.heading for p in group))
        for group in groups
    ]


def split(name: str, text: str) -> Iterator[Paragraph]:
    lines = lines_of(text.removeprefix("\ufeff"))
    first = parse_front_matter(text).body_line if name == "SKILL.md" else 1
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


def without(name: str, text: str, removed: Sequence[Span]) -> str:
    gone = {n for span in removed if span.file == name for n in range(span.start_line, span.end_line + 1)}
    return "".join(line for number, line in enumerate(lines_of(text), 1) if number not in gone)


def arm_without(arm: Arm, removed: Sequence[Span]) -> Arm:
    cut = {file.path: without(name, file.text, removed) for name, file in arm.named_files.items() if removed}
    return replace(arm, files=tuple(replace(file, text=cut.get(file.path, file.text)) for file in arm.files))
