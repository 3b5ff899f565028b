"""The report for a terminal: the verdict first, then what supports it."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from rashomon.experiment.patch import span_text
from rashomon.experiment.summary import Summary
from rashomon.plain import counted, one_line
from rashomon.report.facts import cost_rows, facts, models, money, notes, pair_remarks
from rashomon.report.verdict import place, record, statement
from rashomon.scoring.triggers import TriggerCheck
from rashomon.store.manifest import Kind
from rashomon.store.run import REPORT


def render_text(summary: Summary) -> str:
    manifest, said = summary.manifest, statement(summary)
    strength = f" ({summary.strength})" if summary.tally.pairs and summary.finished else ""
    blocks = [
        f"{said.headline.upper()}: {one_line(manifest.subject)}{strength}\n"
        + table([("Why", said.reason), ("Next", said.next_step)])
    ]
    if summary.hunt and (culprit := summary.hunt.culprit):
        blocks.append(
            f"{place(culprit)}\n" + textwrap.indent(span_text(manifest, culprit), "  | ", lambda _: True)
        )
    blocks.append(table(facts(summary)))
    if summary.triggers and (manifest.kind is Kind.TRIGGERS or not summary.triggers.passed):
        blocks.append(_triggers(summary.triggers))
    if summary.pairs:
        blocks.append(_pairs(summary))
    if summary.tally.pairs > sum(bool(own.pairs) for own in summary.records.values()) > 1:
        blocks.append(
            table([("Task", "Record"), *((task, record(own)) for task, own in summary.records.items())])
        )
    if summary.tally.pairs:
        blocks.append(table([("Per trial", "Baseline", "Candidate", "Ratio"), *cost_rows(summary)]))
    blocks.append("\n".join(f"- {one_line(note, 1000)}" for note in notes(summary)))
    work = f"{counted(summary.trials, 'trial')} on {', '.join(models(summary))}, " if models(summary) else ""
    blocks.append(f"Spent: {work}cost {money(summary.spend)}\nReport: {summary.run.path / REPORT}")
    return "\n\n".join(filter(None, blocks))


def table(rows: Sequence[Sequence[str]]) -> str:
    """Each cell is one line, so that no text from a model can pose as a line of the report."""
    cells = [[one_line(cell, 1000) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


def _pairs(summary: Summary) -> str:
    rows = [
        (
            str(number),
            pair.plan.task,
            pair.outcome.value,
            "; ".join([one_line(pair.detail), *pair_remarks(pair)]),
        )
        for number, pair in enumerate(summary.pairs, 1)
    ]
    return table([("Pair", "Task", "Outcome", "Because"), *rows])


def _triggers(check: TriggerCheck) -> str:
    rows = [("Expected", "Loaded", "Request", "Loaded instead")]
    for (request, should), own in check.by_request.items():
        rate = own.should if should else own.should_not
        expected = "should" if should else "should not"
        rows.append(
            (expected, f"{rate.fired} of {rate.valid}", one_line(request, 60), ", ".join(own.loaded_instead))
        )
    return table(rows)
