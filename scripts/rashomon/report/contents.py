"""What a report says, whatever its form: the lead, and the list of blocks that support it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from rashomon.model.trial import Side
from rashomon.report.arm_diff import MOST_DIFFS, unquoted_changes
from rashomon.report.blocks import Block, Shape
from rashomon.report.section import section_of
from rashomon.report.sentences import newcomer, rows
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line


class Lead:
    """What every form opens with. A part that the run lacks is empty."""

    def __init__(self, summary: Summary) -> None:
        section = section_of(summary)
        said = section.statement()
        self.headline = section.privacy.text(said.headline)
        self.strength = rows.strength(summary)
        self.stands_alone = section.headline_stands_alone
        self.reason = section.privacy.text(said.reason)
        self.next_step = section.privacy.text(said.next_step)
        self.how_sure = newcomer.how_sure(summary)
        self.how_it_was_tested = newcomer.how_it_was_tested(summary)


def blocks(summary: Summary, brief: bool) -> list[Block]:
    """`brief` is for the terminal, which has just shown the plan, and leaves long texts to the page."""
    found = [*_results(summary, brief), *(() if brief else _what_was_tested(summary))]
    hide = section_of(summary).privacy.data
    return [
        replace(block, items=hide(block.items), title=hide(block.title)) for block in found if block.items
    ]


def _results(summary: Summary, brief: bool) -> Iterator[Block]:
    section, triggers = section_of(summary), summary.triggers
    yield from section.blocks()
    facts = section.facts()
    if summary.manifest.suite.tasks and not brief:
        baseline, candidate = section.arms()
        facts = [("Compared", f"{candidate.label} against {baseline.label}"), *facts]
    yield Block(Shape.FACTS, facts)
    yield Block(Shape.TABLE, rows.pair_rows(summary), header=rows.PAIR_HEADER, fold="Pairs")
    records = [(task, *map(str, tally)) for task, tally in summary.records.items() if tally.pairs]
    if not brief or summary.tally.pairs > len(records) > 1:  # otherwise the pairs say the same
        yield Block(Shape.TABLE, records, header=("Task", "Wins", "Ties", "Losses"))
    if summary.tally.pairs:
        yield Block(Shape.TABLE, rows.cost_rows(summary), header=rows.COST_HEADER, fold="Cost")
    if not brief:
        yield _findings(summary)
    if triggers and not (brief and summary.pairs and triggers.passed):
        width = 60 if brief else 400
        requests = [(one_line(row.request, width), *row[1:4]) for row in rows.trigger_rows(triggers)]
        yield Block(Shape.TABLE, requests, header=rows.TRIGGER_HEADER, fold="Triggers")
    yield Block(Shape.NOTES, rows.notes(summary) if brief else rows.caveats(summary))


def _findings(summary: Summary) -> Block:
    findings = [
        (found.severity.value, found.rule, f"{found.file}:{found.line}", found.message, found.fix)
        for found in summary.manifest.review.findings
    ]
    header = ("Severity", "Rule", "Where", "Finding", "Fix")
    return Block(Shape.TABLE, findings, header=header, fold="Findings")


def _what_was_tested(summary: Summary) -> Iterator[Block]:
    for side, arm in zip(Side, section_of(summary).arms()):
        yield Block(Shape.CODE, arm.prompt or "", fold=f"The {side.value}'s prompt")
    diffs = []
    for index, change in enumerate(unquoted_changes(summary)):
        diff, why_not = change.diff() if index < MOST_DIFFS else ("", "Not shown.")
        diffs += [f"# {one_line(change.name)} ({change.state})\n", diff or f"# {why_not}\n"]
    yield Block(Shape.DIFF, "".join(diffs), fold="What was tested")
