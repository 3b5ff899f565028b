"""The report for a terminal: the verdict first, then what supports it."""

from __future__ import annotations

import textwrap

from rashomon.report.blocks import Block, Shape
from rashomon.report.contents import Lead, blocks
from rashomon.report.sentences.follow_up import LONGEST_STEP
from rashomon.report.sentences.rows import spent
from rashomon.store.run import REPORT
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line, table


def render_text(summary: Summary) -> str:
    lead = Lead(summary)
    badge = f" ({lead.strength})" if lead.strength else ""
    with_subject = f"{lead.headline.upper()}: {one_line(summary.manifest.subject)}{badge}"
    title = f"{lead.headline}." if lead.stands_alone else with_subject
    parts = [
        f"{title}\nWhy   {one_line(lead.reason, 1000)}\nNext  {one_line(lead.next_step, LONGEST_STEP)}",
        lead.how_sure,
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
    return f"{one_line(block.title)}\n" + textwrap.indent(str(block.items), "  | ", lambda _: True)
