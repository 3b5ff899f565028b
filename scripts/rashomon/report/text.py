"""The report for a terminal: the verdict first, then what supports it."""

from __future__ import annotations

import textwrap

from rashomon.report.blocks import Block, Shape, blocks
from rashomon.report.privacy import Privacy
from rashomon.report.section import section_of
from rashomon.report.sentences.follow_up import LONGEST_STEP
from rashomon.report.sentences.newcomer import how_sure
from rashomon.report.sentences.rows import spent, strength
from rashomon.store.run import REPORT
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line, table


def render_text(summary: Summary) -> str:
    section = section_of(summary)
    said = section.statement()
    badge = f" ({label})" if (label := strength(summary)) else ""
    lead = f"{said.headline.upper()}: {one_line(summary.manifest.subject)}{badge}"
    if section.headline_stands_alone:
        lead = f"{said.headline}."
    reason, step = Privacy(summary.manifest).data([said.reason, said.next_step])
    parts = [
        f"{lead}\nWhy   {one_line(reason, 1000)}\nNext  {one_line(step, LONGEST_STEP)}",
        how_sure(summary),
        *map(_paint, blocks(summary, brief=True)),
        f"Spent: {spent(summary)}\nReport: {summary.run.path / REPORT}",
    ]
    return "\n\n".join(filter(None, parts))


def _paint(block: Block) -> str:
    if block.shape is Shape.TABLE:
        return table([block.header, *block.items])
    if block.shape is Shape.FACTS:
        return table(block.items)
    if block.shape is Shape.NOTES:
        return "\n".join(f"- {one_line(note, 1000)}" for note in block.items)
    return f"{one_line(block.caption)}\n" + textwrap.indent(str(block.items), "  | ", lambda _: True)
