"""How often each side met each criterion, by the grader's marks."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rashomon.model.check import Check
from rashomon.model.pair import Pair
from rashomon.model.trial import CriterionResult, Side, criteria_of
from rashomon.studies.summary import Summary
from rashomon.terminal_text import listed, one_line


@dataclass(frozen=True)
class Count:
    met: int
    exercised: int  # a trial that has no mark is in neither count

    def __str__(self) -> str:
        return f"{self.met} of {self.exercised}" if self.exercised else "not seen"


@dataclass(frozen=True)
class Criterion:
    task: str
    check: Check
    baseline: Count
    candidate: Count


def criteria(summary: Summary) -> list[Criterion]:
    """Over the valid pairs. A task whose trials the grader never read has none."""
    found = []
    for task in summary.manifest.suite.tasks:
        pairs = [pair for pair in summary.pairs if pair.valid and pair.plan.task == task.id]
        if any(side.grade for pair in pairs for side in pair.sides):
            for check in criteria_of(task):
                found.append(Criterion(task.id, check, *(_count(pairs, side, check) for side in Side)))
    return found


def criteria_rows(summary: Summary) -> list[tuple[str, str, str, str]]:
    """A criterion that tasks share has one row."""
    shared: dict[str, list[Criterion]] = {}
    for criterion in criteria(summary):
        shared.setdefault(criterion.check.description, []).append(criterion)
    return [
        (
            one_line(description, 120),
            listed([criterion.task for criterion in group], 3),
            _total([criterion.baseline for criterion in group]),
            _total([criterion.candidate for criterion in group]),
        )
        for description, group in shared.items()
    ]


def _total(counts: Sequence[Count]) -> str:
    return str(Count(sum(count.met for count in counts), sum(count.exercised for count in counts)))


def _count(pairs: Sequence[Pair], side: Side, check: Check) -> Count:
    marks = [scored.criteria.get(check.id) for pair in pairs if (scored := pair.side(side))]
    results = [mark.result for mark in marks if mark]
    return Count(
        results.count(CriterionResult.MET), len(results) - results.count(CriterionResult.NOT_EXERCISED)
    )
