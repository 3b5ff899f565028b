"""Which of many items matter, from pairs in which a coin gave each item to one side. See docs/audit.md.

If an item changes nothing, the side that got it wins as often as it loses, whatever the other items
do. So each item has two gamblers, as in the sequential test: one bets on its side, and one against.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from itertools import count

from rashomon.verdict.evidence import THRESHOLD, Interval, Tally

FEWEST_LOADS = 3  # with fewer, an item was not put to the test
# How a gambler splits the money, each share with its stake: on an item that decides a few tasks, on one
# that shares a few with other items, and on one that matters a little on every task.
_ON_A_FEW_TASKS = ((0.65, 0.94), (0.2, 0.5))
_ON_EVERY_TASK = (0.15, 0.3)
_TASKS_PER_ITEM = 2.5  # on about how many tasks an item is expected to matter, if it does at all


class ItemVerdict(str, Enum):
    HELPS = "helps"
    HURTS = "hurts"
    NO_SIGN = "no-sign"
    UNTESTED = "untested"


@dataclass
class Record:
    """One item's wins, ties and losses."""

    tasks: dict[str, Tally] = field(default_factory=dict)  # the pairs that were bet on
    loads: dict[str, int] = field(default_factory=dict)  # by task
    offered: int = 0
    sound_loads: int = 0  # in pairs that are not in doubt

    def add(self, task: str, score: int, loaded: bool, sound: bool = True) -> None:
        """`score` is 1 if the side that had the item won, and -1 if it lost.

        A skill that has never loaded on a task is not bet on there again. Only earlier pairs may decide
        that: an agent in trouble loads more skills, so loading can go with losing and not cause it.
        """
        if self.loads.get(task, 1):
            self.tasks[task] = _after(self.tasks.get(task), score)
        self.loads[task] = self.loads.get(task, 0) + loaded
        self.offered += 1
        self.sound_loads += loaded and sound

    @property
    def loaded(self) -> int:
        return sum(self.loads.values())

    @property
    def total(self) -> Tally:
        return Tally(*map(sum, zip(*self.tasks.values())))

    def evidence(self, verdict: ItemVerdict, suite_size: int) -> float:
        """An e-value against "on no task does it help" (or hurt)."""
        tallies = [tally.mirrored if verdict is ItemVerdict.HURTS else tally for tally in self.tasks.values()]
        share, (money, small_stake) = prior_share(suite_size), _ON_EVERY_TASK
        return money * math.prod(_wealth(tally, small_stake) for tally in tallies) + sum(
            money * math.prod(1 - share + share * _wealth(tally, stake) for tally in tallies)
            for money, stake in _ON_A_FEW_TASKS
        )


@lru_cache(maxsize=65536)
def _after(tally: Tally | None, score: int) -> Tally:
    return (tally or Tally()).plus(score > 0, score == 0, score < 0)


def prior_share(suite_size: int) -> float:
    return _TASKS_PER_ITEM / (_TASKS_PER_ITEM + suite_size - 1)


def _wealth(tally: Tally, stake: float) -> float:
    return (1 + stake) ** tally.wins * (1 - stake) ** tally.losses


def effects(views: Sequence[Mapping[str, Record]], suite_size: int) -> dict[str, ItemVerdict]:
    """The items that help or hurt. Each view has a record for every item, and a claim must stand in all."""
    claims = {
        (name, claim): min(view[name].evidence(claim, suite_size) for view in views)
        for name in views[0]
        for claim in (ItemVerdict.HELPS, ItemVerdict.HURTS)
    }
    ranked = sorted(claims, key=claims.__getitem__, reverse=True)
    return dict(reversed(ranked[: discoveries([claims[claim] for claim in ranked])]))


def discoveries(descending: Sequence[float]) -> int:
    """How many of these e-values stand at a false discovery rate of 5%, however they depend on each other.
    This is the e-BH procedure of Wang and Ramdas."""
    enough = THRESHOLD * len(descending)
    return max((rank for rank, value in enumerate(descending, 1) if rank * value >= enough), default=0)


def wins_for_a_verdict(items: int, suite_size: int) -> int:
    """The unbroken run of wins on one task that gives one item a verdict, if no other has one."""
    evidence = (Record({"": Tally(wins)}).evidence(ItemVerdict.HELPS, suite_size) for wins in count())
    return next(wins for wins, value in enumerate(evidence) if value >= 2 * items * THRESHOLD)


def rough_interval(tally: Tally) -> Interval:
    """About 95% for the net win rate, for display. Half a win and half a loss are added, so that a short
    unbroken record does not look certain."""
    wins, losses, pairs = tally.wins + 0.5, tally.losses + 0.5, tally.pairs + 2
    net = (wins - losses) / pairs
    reach = 1.96 * math.sqrt(((wins + losses) / pairs - net**2) / pairs)
    return Interval(max(-1.0, net - reach), min(1.0, net + reach))
