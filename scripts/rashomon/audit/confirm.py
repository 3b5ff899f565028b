"""Testing an audit's proposal against the full set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rashomon.model.goal import Goal
from rashomon.model.item import Item
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import EVIDENCE, PairPlan
from rashomon.verdict.effect import evidence_sequence, find_effect, measured_tally, tally, task_records
from rashomon.verdict.evidence import THRESHOLD, Effect, evidence_for_better, evidence_for_no_worse
from rashomon.verdict.obstacles import deciding_obstacles
from rashomon.verdict.schedule import next_pairs

RETEST = "retest"
# A second proposal is a second chance to be lucky, so the two share the 5%: 1/30 + 1/60 = 1/20.
THRESHOLDS = {EVIDENCE: 1.5 * THRESHOLD, RETEST: 3 * THRESHOLD}
_TASK_IS_LOST = 10.0  # such as four losses in a row
_TASK_MAY_BE_LOST = 3.0  # such as two


@dataclass(frozen=True)
class Confirmation:
    """The baseline is the full set, and the candidate lacks `removed`."""

    goal: Goal
    stage: str
    removed: tuple[Item, ...]
    pairs: Sequence[Pair]

    @cached_property
    def passed(self) -> bool:
        found = find_effect(self.goal, self.pairs)
        unhindered = [
            pair
            for pair in evidence_sequence(self.pairs)
            if pair.outcome is Outcome.LOSS or not deciding_obstacles(pair, ties_favour_candidate=True)
        ]
        evidence = evidence_for_no_worse(measured_tally(unhindered), self.goal.margin)
        return found.confirmed and found.no_worse and evidence >= THRESHOLDS[self.stage] and not self.refuted

    @property
    def is_better(self) -> bool:
        found = find_effect(self.goal, self.pairs)
        return (
            found.effect is Effect.BETTER and evidence_for_better(tally(self.pairs)) >= THRESHOLDS[self.stage]
        )

    @cached_property
    def refuted(self) -> bool:
        """The margin is about the suite's average, and must not excuse a task that is plainly lost."""
        records = task_records(self.goal.tasks, self.pairs).values()
        return any(evidence_for_better(own.mirrored) >= _TASK_IS_LOST for own in records) or (
            evidence_for_better(tally(self.pairs).mirrored) >= THRESHOLD
        )

    @property
    def lost_tasks(self) -> list[str]:
        """The worst first."""
        records = task_records(self.goal.tasks, self.pairs)
        signs = {task: evidence_for_better(own.mirrored) for task, own in records.items()}
        mostly = {task for task, own in records.items() if 0 < own.pairs <= 2 * (own.losses - own.wins)}
        lost = (task for task, sign in signs.items() if task in mostly or sign >= _TASK_MAY_BE_LOST)
        return sorted(lost, key=signs.__getitem__, reverse=True)

    def next_pairs(self) -> list[PairPlan]:
        if self.refuted or self.passed:
            return []
        wave = next_pairs(self.goal, self.pairs)
        if not wave and find_effect(self.goal, self.pairs).no_worse:  # at the usual, lower threshold
            done = len(evidence_sequence(self.pairs))
            end = next(iter(self.goal.looks_after(done)), done)
            wave = [PairPlan(slot, 0, self.goal.task_at(slot)) for slot in range(done, end)]
        removed = tuple(item.span for item in self.removed)
        return [replace(plan, stage=self.stage, removed=removed) for plan in wave]
