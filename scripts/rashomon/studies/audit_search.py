"""The audit's search: a coin gives each item to one side of each pair, so every pair informs on all."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rashomon.scoring.evidence import Tally
from rashomon.scoring.goal import Goal, draw
from rashomon.scoring.obstacles import deciding_obstacles
from rashomon.scoring.pair import Outcome, Pair, PairPlan
from rashomon.scoring.screening import (
    FEWEST_LOADS,
    HINT,
    ItemVerdict,
    Observation,
    Record,
    task_wealth,
    verdicts,
)
from rashomon.scoring.trial import Side
from rashomon.store.item import Item

SEARCH = "search"
DEFAULT_SEARCH_PAIRS = 90
_WAVE = 4
_PAIRS_ON_EACH_TASK = 3
_FEWEST_PAIRS = 8
_MOST_PAIRS_TO_SEE_A_LOAD = 8  # on one task
_TIE = 0.7  # what a tie leaves of the odds that an item decides a task
_OPEN = 0.4  # a task is tried again while some item's odds of deciding it are this share of what they were
SCORES = {Outcome.WIN: 1, Outcome.TIE: 0, Outcome.LOSS: -1}


@dataclass(frozen=True)
class Search:
    items: Sequence[Item]
    goal: Goal  # its `pairs` is the most for the search
    pairs: Sequence[Pair]

    @cached_property
    def sound(self) -> list[Pair]:
        """Where an obstacle may have decided a pair, it says nothing about the items."""
        return [p for p in self.pairs if p.valid and not deciding_obstacles(p, ties_favour_candidate=True)]

    @cached_property
    def records(self) -> dict[str, Record]:
        varied = [(item, Record()) for item in self.items if not item.kept]
        for pair in self.sound:
            lacks, baseline_lacks = set(pair.plan.removed), set(pair.plan.baseline_removed)
            used = [side.trial.used for side in pair.sides]
            for item, record in varied:
                if sign := (item.span in baseline_lacks) - (item.span in lacks):
                    loaded = item.part in used[sign > 0]
                    record.add(Observation(pair.plan.task, sign * SCORES[pair.outcome], loaded))
        return {item.name: record for item, record in varied}

    @cached_property
    def verdicts(self) -> dict[str, ItemVerdict]:
        found = verdicts(self.records, len(self.goal.tasks))
        return {item.name: found.get(item.name, ItemVerdict.UNTESTED) for item in self.items}

    def hints_at_help(self, item: Item) -> bool:
        return self.records[item.name].evidence(ItemVerdict.HELPS, len(self.goal.tasks)) >= HINT

    def proposal(self) -> tuple[Item, ...]:
        """The items to remove."""
        return tuple(
            item
            for item in self.items
            if self.verdicts[item.name] is ItemVerdict.HURTS
            or (self.verdicts[item.name] is ItemVerdict.NO_SIGN and not self.hints_at_help(item))
        )

    def next_pairs(self) -> list[PairPlan]:
        first = max((pair.plan.slot for pair in self.pairs), default=-1) + 1
        left = self.goal.pairs - sum(pair.valid for pair in self.pairs)
        tasks = self._next_tasks()[: max(left, 0)] if self._open else []
        return [self._plan(slot, task) for slot, task in enumerate(tasks, first)]

    def fewest_pairs(self) -> int:
        return min(self.goal.pairs, max(_FEWEST_PAIRS, _PAIRS_ON_EACH_TASK * len(self.goal.tasks)))

    @cached_property
    def _open(self) -> list[Item]:
        """An item with a verdict is no longer varied, since it would drown out what the others do."""
        settled = (ItemVerdict.HELPS, ItemVerdict.HURTS)
        return [item for item in self.items if not item.kept and self.verdicts[item.name] not in settled]

    def _next_tasks(self) -> list[str]:
        """Rounds of all tasks, and then the tasks that may still tell something."""
        played, rounds = len(self.pairs), replace(self.goal, confirm=False)
        if (missing := self.fewest_pairs() - sum(pair.valid for pair in self.pairs)) > 0:
            # Few at a time at first, so that a broken set-up is not paid for on every task.
            return [rounds.task_at(slot) for slot in range(played, played + min(missing, 2 * _WAVE))]
        tried = Counter(pair.plan.task for pair in self.pairs)
        tasks = [self._task_to_try(self.records[item.name], tried) for item in self._open]
        wanted = sorted(filter(None, tasks), reverse=True)
        return (list(dict.fromkeys(task for _, task in wanted)) * 2)[:_WAVE]

    def _task_to_try(self, record: Record, tried: Counter[str]) -> tuple[float, str] | None:
        """Where this item is likeliest to matter, and how likely; None if there is no such task left."""
        loading = [task for task, loads in record.loads.items() if loads]
        odds = [(_odds(record.tasks[task]), task) for task in loading]
        if odds and max(odds)[0] >= _OPEN:
            return max(odds)
        rare = [task for task in loading if tried[task] < _MOST_PAIRS_TO_SEE_A_LOAD]
        return (_OPEN, rare[0]) if rare and record.loaded < FEWEST_LOADS else None

    def _plan(self, slot: int, task: str) -> PairPlan:
        harmful = [item.span for item in self.items if self.verdicts[item.name] is ItemVerdict.HURTS]
        lacks = {side: list(harmful) for side in Side}
        for item in self._open:
            lacks[list(Side)[draw(self.goal.seed, SEARCH, slot, item.name) % 2]].append(item.span)
        return PairPlan(
            slot, 0, task, SEARCH, tuple(lacks[Side.CANDIDATE]), None, tuple(lacks[Side.BASELINE])
        )


def _odds(own: Tally) -> float:
    return max(task_wealth(own), task_wealth(own.mirrored)) * _TIE**own.ties
