"""The report as a pull-request comment. The trials' diffs and answers are left to the page."""

from __future__ import annotations

from rashomon.markdown import fenced, inline, table
from rashomon.report.blocks import Block, Shape
from rashomon.report.contents import Lead, blocks
from rashomon.report.sentences.commands import split_commands
from rashomon.report.sentences.follow_up import LONGEST_STEP
from rashomon.report.sentences.rows import spent
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line

# GitHub takes 65,536 characters. Counting bytes is safe however it counts those, and the margin
# covers the headings of sections that are cut to nothing.
_ROOM = 60_000
_CELL = 400


def render_markdown(summary: Summary) -> str:
    lead = Lead(summary)
    subject = "" if lead.stands_alone else f": {inline(one_line(summary.manifest.subject, 100))}"
    parts = [
        f"## {inline(lead.headline)}{subject}" + (f" ({lead.strength})" if lead.strength else ""),
        _sentence(lead.reason),
        *([f"**How sure:** {_sentence(lead.how_sure)}"] if lead.how_sure else []),
        f"**Next step:** {_sentence(lead.next_step)}",
        *([_sentence(lead.how_it_was_tested)] if lead.how_it_was_tested else []),
    ]
    footer = _sentence(f"Rashomon: {spent(summary)}. Run {summary.run.path.name}.")
    for block in sorted(blocks(summary, brief=False), key=lambda block: bool(block.fold)):
        # Half of what is left, so that no block crowds out the later ones.
        parts.append(_fitted(block, (_ROOM - sum(map(_size, [*parts, footer]))) // 2))
    return "\n\n".join([*parts, f"<sub>{footer}</sub>"]) + "\n"


def _paint(block: Block, count: int) -> str:
    """The block with only its first `count` items."""
    items = block.items[:count]
    if block.shape is Shape.TABLE:
        return table(block.header, ([one_line(cell, _CELL) for cell in row] for row in items))
    if block.shape is Shape.FACTS:
        return "\n".join(f"- **{label}:** {_sentence(text)}" for label, text in items)
    if block.shape is Shape.NOTES:
        return "\n".join(["**Keep in mind**\n", *(f"- {_sentence(note)}" for note in items)])
    title = f"**{inline(one_line(block.title))}**\n\n" if block.title else ""
    return title + fenced(str(items), "diff" if block.shape is Shape.DIFF else "text")


def _fitted(block: Block, room: int) -> str:
    """Items are dropped before they are painted, so that a cut never leaves a fence or a table open."""
    count = min(len(block.items), _ROOM)
    while count and _size(body := _paint(block, count)) > room:
        count = min(count - 1, count * max(room, 0) // _size(body))
    parts = [body] if count else []
    if count < len(block.items):
        parts.append("*Cut to fit a comment. The HTML report has more.*")
    if block.fold:
        parts = [f"<details><summary>{block.fold}</summary>", *parts, "</details>"]
    return "\n\n".join(parts)


def _sentence(text: str) -> str:
    pieces = []
    for part, command in split_commands(one_line(text, LONGEST_STEP)):
        # `inline` trims, and the spaces around a command have to stay.
        pieces.append(f"`{part}`" if command else part.replace(part.strip(), inline(part), 1))
    return "".join(pieces)


def _size(text: str) -> int:
    return len(text.encode())
