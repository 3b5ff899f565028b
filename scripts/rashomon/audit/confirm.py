"""Testing an audit's proposal against the full set."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rashomon.model.goal import Goal
from rashomon.model.item import Item
from rashomon.model.pair import Pair
from rashomon.model.steps import EVIDENCE, PairPlan
from rashomon.verdict.doubt import FOR_BETTER, FOR_NO_WORSE, FOR_WORSE, on_unmeasured_tasks, without_doubtful
from rashomon.verdict.effect import EffectFound, evidence_sequence, find_effect, tally, task_records
from rashomon.verdict.evidence import THRESHOLD, Effect, evidence_for_better, evidence_for_no_worse
from rashomon.verdict.rule_checks import on_the_work_alone
from rashomon.verdict.schedule import next_pairs

RETEST = "retest"
# A second proposal is a second chance to be lucky, so the two share the 5%: 1/30 + 1/60 = 1/20.
THRESHOLDS = {EVIDENCE: 1.5 * THRESHOLD, RETEST: 3 * THRESHOLD}
_TASK_IS_LOST = 10.0  # such as four losses in a row
_TASK_MAY_BE_LOST = 3.0  # such as two


def in_round(stage: str, number: int) -> str:
    """A round is a proposal with its tests and checks. Another begins if a proposed item has to stay."""
    return stage if number == 1 else f"{stage}{number}"


@dataclass(frozen=True)
class Confirmation:
    """The baseline is the full set, and the candidate lacks `removed`."""

    goal: Goal
    stage: str  # EVIDENCE or RETEST
    round: int
    removed: tuple[Item, ...]
    pairs: Sequence[Pair]

    @cached_property
    def found(self) -> EffectFound:
        """At the usual threshold, which is lower than an audit's."""
        return find_effect(self.goal, self.pairs)

    @cached_property
    def passed(self) -> bool:
        if not (self.found.confirmed and self.found.no_worse) or self.refuted:
            return False
        total = tally(without_doubtful(evidence_sequence(self.pairs), FOR_NO_WORSE))
        enough = evidence_for_no_worse(total, self.goal.margin) >= THRESHOLDS[self.stage]
        return enough and (self.is_better or not on_unmeasured_tasks(self.pairs))

    @property
    def is_better(self) -> bool:
        evidence = evidence_for_better(tally(without_doubtful(on_the_work_alone(self.pairs), FOR_BETTER)))
        return self.found.effect is Effect.BETTER and evidence >= THRESHOLDS[self.stage]

    @cached_property
    def refuted(self) -> bool:
        """The margin is about the suite's average, and must not excuse a task that is plainly lost."""
        pairs = without_doubtful(self.pairs, FOR_WORSE)
        records = task_records(self.goal.tasks, pairs).values()
        return any(evidence_for_better(record.mirrored) >= _TASK_IS_LOST for record in records) or (
            evidence_for_better(tally(pairs).mirrored) >= THRESHOLD
        )

    @property
    def lost_tasks(self) -> list[str]:
        """The worst first."""
        records = task_records(self.goal.tasks, self.pairs)
        signs = {task: evidence_for_better(total.mirrored) for task, total in records.items()}
        mostly = {
            task for task, total in records.items() if 0 < total.pairs <= 2 * (total.losses - total.wins)
        }
        lost = (task for task, sign in signs.items() if task in mostly or sign >= _TASK_MAY_BE_LOST)
        return sorted(lost, key=signs.__getitem__, reverse=True)

    def next_pairs(self) -> list[PairPlan]:
        if self.refuted or self.passed:
            return []
        wave = next_pairs(self.goal, self.pairs)
        if not wave and self.found.no_worse:
            done = len(evidence_sequence(self.pairs))
            end = next(iter(self.goal.looks_after(done)), done)
            wave = [PairPlan(slot, 0, self.goal.task_at(slot)) for slot in range(done, end)]
        removed = tuple(item.span for item in self.removed)
        return [replace(plan, stage=in_round(self.stage, self.round), removed=removed) for plan in wave]
