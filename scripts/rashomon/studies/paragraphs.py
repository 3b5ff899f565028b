"""An arm's text as the paragraphs that blame can take out, and the arm without some of its lines."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rashomon.instructions.passages import Paragraph, lines_of, split
from rashomon.model.arm import Arm, PartKind
from rashomon.model.steps import Span
from rashomon.model.task import File

MOST_PARAGRAPHS = 400  # the search keeps odds for every two of them
_PROSE = (".md", ".markdown", ".mdx", ".mdc", ".txt", ".rst")


def paragraphs(arm: Arm) -> list[Paragraph]:
    """The body of SKILL.md, then each other page. In a huge text, neighbours are joined."""
    files, first_names = arm.named_files, _first_names(arm)
    pages = (name for name in files if name.lower().endswith(_PROSE) and first_names.get(name, name) == name)
    by_file = [
        list(split(name, files[name].text)) for name in sorted(pages, key=lambda n: (n != "SKILL.md", n))
    ]
    size = -(-sum(map(len, by_file)) // MOST_PARAGRAPHS) or 1
    groups = [found[start : start + size] for found in by_file for start in range(0, len(found), size)]
    return [
        Paragraph(replace(group[0].span, end_line=group[-1].span.end_line), all(p.heading for p in group))
        for group in groups
    ]


def without(name: str, text: str, removed: Sequence[Span]) -> str:
    gone = {n for span in removed if span.file == name for n in range(span.start_line, span.end_line + 1)}
    return "".join(line for number, line in enumerate(lines_of(text), 1) if number not in gone)


def arm_without(arm: Arm, removed: Sequence[Span]) -> Arm:
    first_names, names = _first_names(arm), {span.file for span in removed}
    cut: dict[str, File] = {}
    for name, file in arm.named_files.items():
        if (first := first_names.get(name, name)) in names:
            cut[file.path] = replace(file, text=without(first, file.text, removed))
    return replace(arm, files=tuple(cut.get(file.path, file) for file in arm.files))


def _first_names(arm: Arm) -> dict[str, str]:
    """With a link such as AGENTS.md -> CLAUDE.md, one text has two names, and must lose its lines in both."""
    return {
        name: part.path for part in arm.parts if part.kind is PartKind.INSTRUCTIONS for name in part.names
    }
