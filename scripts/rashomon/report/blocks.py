"""What supports the verdict, as one list of blocks. Text and Markdown each have a painter for them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

from rashomon.model.trial import Side
from rashomon.report.arm_diff import changes
from rashomon.report.privacy import Privacy
from rashomon.report.section import section_of
from rashomon.report.sentences import rows
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line

_MOST_DIFFS = 20


class Shape(Enum):
    TABLE = "rows of cells"
    FACTS = "a label and a sentence each"
    NOTES = "sentences"
    QUOTE = "the characters of a text"
    DIFF = "the characters of a diff"


@dataclass(frozen=True)
class Block:
    shape: Shape
    items: Sequence[Any]  # as the shape's value says
    header: Sequence[str] = ()  # of a table
    caption: str = ""  # of a quote
    fold: str = ""  # the title of a detail that may be folded away; never text from a user or a model


def blocks(summary: Summary, brief: bool) -> list[Block]:
    """`brief` is for the terminal, which has just shown the plan, and leaves long texts to the page."""
    found = [*_results(summary, brief), *(() if brief else _what_was_tested(summary))]
    privacy = Privacy(summary.manifest)
    return [replace(block, items=privacy.data(block.items)) for block in found if block.items]


def _results(summary: Summary, brief: bool) -> Iterator[Block]:
    section, triggers = section_of(summary), summary.triggers
    yield from (Block(Shape.TABLE, table.rows, table.header) for table in section.tables())
    for quote in section.excerpts():
        yield Block(Shape.DIFF if quote.style == "diff" else Shape.QUOTE, quote.text, caption=quote.caption)
    facts = section.facts()
    if summary.manifest.suite.tasks and not brief:
        baseline, candidate = section.arms()
        facts = [("Compared", f"{candidate.label} against {baseline.label}"), *facts]
    yield Block(Shape.FACTS, facts)
    yield Block(Shape.TABLE, rows.pair_rows(summary), rows.PAIR_HEADER, fold="Pairs")
    records = [(task, *map(str, tally)) for task, tally in summary.records.items() if tally.pairs]
    if not brief or summary.tally.pairs > len(records) > 1:  # otherwise the pairs say the same
        yield Block(Shape.TABLE, records, ("Task", "Wins", "Ties", "Losses"))
    if summary.tally.pairs:
        yield Block(Shape.TABLE, rows.cost_rows(summary), rows.COST_HEADER, fold="Cost")
    if not brief:
        yield _findings(summary)
    if triggers and not (brief and summary.pairs and triggers.passed):
        width = 60 if brief else 400
        requests = [(one_line(row.request, width), *row[1:4]) for row in rows.trigger_rows(triggers)]
        yield Block(Shape.TABLE, requests, rows.TRIGGER_HEADER, fold="Triggers")
    yield Block(Shape.NOTES, rows.notes(summary) if brief else rows.caveats(summary))


def _findings(summary: Summary) -> Block:
    findings = [
        (found.severity.value, found.rule, f"{found.file}:{found.line}", found.message, found.fix)
        for found in summary.manifest.review.findings
    ]
    return Block(Shape.TABLE, findings, ("Severity", "Rule", "Where", "Finding", "Fix"), fold="Findings")


def _what_was_tested(summary: Summary) -> Iterator[Block]:
    for side, arm in zip(Side, section_of(summary).arms()):
        yield Block(Shape.QUOTE, arm.prompt or "", fold=f"The {side.value}'s prompt")
    diffs = []
    for index, change in enumerate([] if section_of(summary).quotes_the_diff() else changes(summary)):
        diff, why_not = change.diff() if index < _MOST_DIFFS else ("", "Not shown.")
        diffs += [f"# {one_line(change.name)} ({change.state})\n", diff or f"# {why_not}\n"]
    yield Block(Shape.DIFF, "".join(diffs), fold="What was tested")
