"""Finding what to put back when an audit's proposal loses a task.

This finds what the search cannot: several items that each give the same help, so that both sides nearly
always had one, and an item whose help a stronger one drowned out. On the lost task, the proposal meets
itself with the removed items put back, and then with half of those, for as long as one half is enough.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import count

from rashomon.audit.confirm import RETEST, Confirmation, in_round
from rashomon.audit.search import Search
from rashomon.model.goal import draw
from rashomon.model.item import Item
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import PairPlan

RECHECK, LAST_CHECK = "recheck", "last-check"  # after the first test, and after the second
_MOST_TASKS = 3
_MOST_HUNTS = 3  # a task may need more than one item
_PAIRS_TO_SEE_THE_LOSS = 3
_HALVINGS = 4  # each tries both halves twice
MOST_RECHECK_PAIRS = (2 * _MOST_TASKS + _MOST_HUNTS) * _PAIRS_TO_SEE_THE_LOSS + _MOST_HUNTS * _HALVINGS * 4


class _NotPlayed(Exception):
    """The walk has come to pairs that are still to be run."""


class Recheck:
    """Walks through the pairs so far. It ends with the next `wave`, or with none and with what it `found`."""

    def __init__(self, search: Search, tested: Confirmation, pairs: Sequence[Pair]) -> None:
        self._search, self._tested, self._unread = search, tested, pairs
        self._new_slots = count(max((pair.plan.slot for pair in pairs), default=-1) + 1)
        self._stage = in_round(LAST_CHECK if tested.stage == RETEST else RECHECK, tested.round)
        self.wave: list[PairPlan] = []
        self.found: list[tuple[str, list[Item]]] = []  # a lost task, and items that are enough to mend it
        with suppress(_NotPlayed):
            self._walk()

    @property
    def put_back(self) -> frozenset[Item]:
        return frozenset(item for _, items in self.found for item in items)

    def _walk(self) -> None:
        for task in [*self._tested.lost_tasks, *self._lost_among_the_untried()][:_MOST_TASKS]:
            while len(self.found) < _MOST_HUNTS and (suspects := self._suspects(task) or self._removed()):
                if sum(self._gains([(task, suspects)] * _PAIRS_TO_SEE_THE_LOSS)) < 2:
                    break
                if self._tested.stage == RETEST:  # there is no third proposal to narrow them down for
                    self.found.append((task, suspects))
                    return
                self.found.append((task, self._narrowed(task, suspects)))

    def _lost_among_the_untried(self) -> list[str]:
        """The test draws its tasks at random, and can pass without the one task that needs a removed item."""
        if not self._tested.passed:
            return []
        tried = {pair.plan.task for pair in self._tested.pairs if pair.valid}
        untried = [
            task
            for task in self._tested.goal.tasks
            if task not in tried and (task not in self._search.tasks or self._suspects(task))
        ]
        gains = self._gains([(task, self._removed()) for task in untried])
        return [task for task, gain in zip(untried, gains) if gain > 0]

    def _removed(self) -> list[Item]:
        return [item for item in self._tested.removed if item not in self.put_back]

    def _suspects(self, task: str) -> list[Item]:
        """The removed items that have loaded on this task."""
        pairs = (pair for pair in (*self._search.pairs, *self._tested.pairs) if pair.plan.task == task)
        used = {label for pair in pairs for side in pair.sides for label in side.trial.used}
        return [item for item in self._removed() if item.part in used]

    def _narrowed(self, task: str, enough: list[Item]) -> list[Item]:
        for turn in range(_HALVINGS):
            if len(enough) > 1:
                order = {item: draw(self._tested.goal.seed, turn, item.name) for item in enough}
                mixed = sorted(enough, key=order.__getitem__)
                halves = mixed[::2], mixed[1::2]
                gains = self._gains([(task, half) for half in halves * 2])
                enough = next((half for n, half in enumerate(halves) if sum(gains[n::2]) == 2), enough)
        return enough

    def _gains(self, tries: Sequence[tuple[str, Sequence[Item]]]) -> list[int]:
        """For each task and set of items, 1 if putting those back won the pair, and -1 if it lost."""
        lacks, gains = self._removed(), []
        for task, back in tries:
            still_lacks = tuple(item.span for item in lacks if item not in back)
            wanted = PairPlan(0, 0, task, self._stage, still_lacks, None, tuple(item.span for item in lacks))
            attempts = self._take_slot(wanted)
            if valid := next((pair for pair in attempts if pair.valid), None):
                gains.append((valid.outcome is Outcome.WIN) - (valid.outcome is Outcome.LOSS))
            elif attempts:
                last = max((pair.plan for pair in attempts), key=lambda plan: plan.attempt)
                self.wave.append(replace(last, attempt=last.attempt + 1))
            else:
                self.wave.append(replace(wanted, slot=next(self._new_slots)))
        if self.wave:
            raise _NotPlayed
        return gains

    def _take_slot(self, wanted: PairPlan) -> list[Pair]:
        """The attempts at the first unread slot with this task and these arms. A slot's number would not do:
        a test that is resumed may lose other tasks, and the walk then takes another path."""
        alike = (p.plan.slot for p in self._unread if replace(p.plan, slot=0, attempt=0) == wanted)
        slot = min(alike, default=None)
        attempts = [pair for pair in self._unread if pair.plan.slot == slot]
        self._unread = [pair for pair in self._unread if pair.plan.slot != slot]
        return attempts
