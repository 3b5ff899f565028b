"""Testing an audit's proposal against the full set, and finding what to put back if it loses a task."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rashomon.scoring.effect import evidence_sequence, find_effect, measured_tally, tally, task_records
from rashomon.scoring.evidence import THRESHOLD, evidence_for_better, evidence_for_no_worse
from rashomon.scoring.goal import Goal, draw
from rashomon.scoring.obstacles import deciding_obstacles
from rashomon.scoring.pair import EVIDENCE, Outcome, Pair, PairPlan
from rashomon.scoring.schedule import next_pairs
from rashomon.store.item import Item

RECHECK, RETEST = "recheck", "retest"
# A second proposal is a second chance to be lucky, so the two share the 5%: 1/30 + 1/60 = 1/20.
THRESHOLDS = {EVIDENCE: 1.5 * THRESHOLD, RETEST: 3 * THRESHOLD}
_TASK_IS_LOST = 10.0  # such as four losses in a row
_TASK_MAY_BE_LOST = 3.0  # such as two
_RECHECK_PAIRS = 6  # on one task; twice as many if putting items back seems to help
_MOST_RECHECKED_TASKS = 3
MOST_RECHECK_PAIRS = 2 * _RECHECK_PAIRS * _MOST_RECHECKED_TASKS
_NEAR_THE_BEST = 0.75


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


@dataclass(frozen=True)
class Recheck:
    """On the tasks that a proposal lost, it meets itself with half of the removed items put back.

    This finds what the search cannot: several items that each give the same help, so that both sides
    nearly always had one, and an item whose help a stronger one drowned out.
    """

    tested: Confirmation
    pairs: Sequence[Pair]

    def next_pairs(self) -> list[PairPlan]:
        first = max((pair.plan.slot for pair in self.pairs), default=-1) + 1
        wanted: list[tuple[str, int]] = []
        for task in self.tested.lost_tasks[:_MOST_RECHECKED_TASKS]:
            own = self._on(task)
            goal = _RECHECK_PAIRS * (1 + (_net(own) >= 2))
            wanted += [(task, number) for number in range(len(own), goal)]
        return [self._plan(slot, *turn) for slot, turn in enumerate(wanted, first)]

    def put_back(self) -> set[Item]:
        needed: set[Item] = set()
        for task in {pair.plan.task for pair in self.pairs}:
            if _net(own := self._on(task)) >= 3:
                gains = {
                    item: _net([pair for pair in own if item.span not in pair.plan.removed])
                    for item in self._suspects(task)
                }
                # If one item stands out, what counts is how much better the pairs with it went than the rest.
                if 4 * max(gains.values()) >= 3 * _net(own):
                    gains = {item: 2 * gain - _net(own) for item, gain in gains.items()}
                best = max(gains.values())
                needed.update(item for item, gain in gains.items() if gain >= _NEAR_THE_BEST * best)
        return needed

    def _on(self, task: str) -> list[Pair]:
        return [pair for pair in self.pairs if pair.valid and pair.plan.task == task]

    def _suspects(self, task: str) -> list[Item]:
        """The removed items that loaded on this task, or else all of them."""
        sides = (pair.baseline for pair in self.tested.pairs if pair.plan.task == task)
        used = {label for side in sides if side for label in side.trial.used}
        return [item for item in self.tested.removed if item.part in used] or list(self.tested.removed)

    def _plan(self, slot: int, task: str, number: int) -> PairPlan:
        """Every second pair puts back the other half, so that all items are tried equally often."""
        turn, half = divmod(number, 2)
        seed = self.tested.goal.seed
        back = {item for item in self._suspects(task) if draw(seed, task, turn, item.name) % 2 == half}
        lacks = tuple(item.span for item in self.tested.removed)
        still_lacks = tuple(item.span for item in self.tested.removed if item not in back)
        return PairPlan(slot, 0, task, RECHECK, still_lacks, None, lacks)


def _net(pairs: Sequence[Pair]) -> int:
    total = tally(pairs)
    return total.wins - total.losses
