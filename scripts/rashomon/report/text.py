"""The report for a terminal: the verdict first, then what supports it."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from rashomon.report.section import section_of
from rashomon.report.sentences.facts import cost_rows
from rashomon.report.sentences.newcomer import how_sure
from rashomon.report.sentences.rows import (
    COST_HEADER,
    PAIR_HEADER,
    TRIGGER_HEADER,
    notes,
    pair_rows,
    spent,
    strength,
    trigger_rows,
)
from rashomon.report.sentences.wording import record
from rashomon.store.run import REPORT
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line


def render_text(summary: Summary) -> str:
    manifest, section = summary.manifest, section_of(summary)
    said = section.statement()
    badge = f" ({label})" if (label := strength(summary)) else ""
    lead = f"{said.headline.upper()}: {one_line(manifest.subject)}{badge}"
    if section.headline_stands_alone:
        lead = f"{said.headline}."
    blocks = [f"{lead}\n" + table([("Why", said.reason), ("Next", said.next_step)]), how_sure(summary)]
    blocks += [table([own.header, *own.rows]) for own in section.tables()]
    for caption, text in section.excerpts():
        blocks.append(f"{one_line(caption)}\n" + textwrap.indent(text, "  | ", lambda _: True))
    blocks.append(table(section.facts()))
    if summary.triggers and (not summary.pairs or not summary.triggers.passed):
        rows = [(one_line(row.request, 60), *row[1:4]) for row in trigger_rows(summary.triggers)]
        blocks.append(table([TRIGGER_HEADER, *rows]))
    if summary.pairs:
        blocks.append(table([PAIR_HEADER, *pair_rows(summary)]))
    if summary.tally.pairs > sum(bool(own.pairs) for own in summary.records.values()) > 1:
        blocks.append(
            table([("Task", "Record"), *((task, record(own)) for task, own in summary.records.items())])
        )
    if summary.tally.pairs:
        blocks.append(table([COST_HEADER, *cost_rows(summary)]))
    blocks.append("\n".join(f"- {one_line(note, 1000)}" for note in notes(summary)))
    blocks.append(f"Spent: {spent(summary)}\nReport: {summary.run.path / REPORT}")
    return "\n\n".join(filter(None, blocks))


def table(rows: Sequence[Sequence[str]]) -> str:
    """Each cell is one line, so that no text from a model can pose as a line of the report."""
    cells = [[one_line(cell, 1000) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)
