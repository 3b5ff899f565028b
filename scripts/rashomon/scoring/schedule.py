"""Which pairs to run next. The answer depends on outcomes alone, never on which trial finished first."""

from __future__ import annotations

import hashlib
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from rashomon.scoring.effect import confirmed_effect, evidence_sequence, tally
from rashomon.scoring.evidence import Effect, Tally, can_settle, settle
from rashomon.scoring.pair import Pair, PairPlan

DEFAULT_PAIRS = 3
DEFAULT_MAX_PAIRS = 30
# A task that fails this often will not recover, and should not use up a long run's spare attempts.
MOST_ATTEMPTS_AT_A_SLOT = 8


@dataclass(frozen=True)
class Goal:
    tasks: tuple[str, ...]
    pairs: int = DEFAULT_PAIRS  # with `confirm`, the most pairs
    confirm: bool = False
    seed: int = 0
    forgiven: tuple[str, ...] = ()  # ids of pairs that use up no attempt

    @property
    def most_pairs(self) -> int:
        return self.pairs - self.pairs % len(self.tasks) if self.confirm else self.pairs

    @property
    def spare_attempts(self) -> int:
        return self.pairs * 2 // 3

    def task_at(self, slot: int) -> str:
        """Tasks come in shuffled rounds. A hash shuffles alike in every version of Python."""
        turn, place = divmod(slot, len(self.tasks))
        return sorted(
            self.tasks, key=lambda t: hashlib.sha256(ascii((self.seed, turn, t)).encode()).digest()
        )[place]


def next_pairs(goal: Goal, pairs: Sequence[Pair]) -> list[PairPlan]:
    """The next wave, all of which is needed whatever its outcomes. Empty when the run is over."""
    attempts: dict[int, set[int]] = {}
    for pair in pairs:
        attempts.setdefault(pair.plan.slot, set()).add(pair.plan.attempt)
    filled = {pair.plan.slot for pair in pairs if pair.valid}
    used = Counter(pair.plan.slot for pair in pairs if pair.plan.id not in goal.forgiven)
    spare = goal.spare_attempts - (sum(used.values()) - len(used))
    retries = [
        slot for slot in sorted(attempts) if slot not in filled and used[slot] < MOST_ATTEMPTS_AT_A_SLOT
    ]
    slots = _slots_to_confirm(goal, pairs) if goal.confirm else goal.pairs
    fresh = [slot for slot in range(slots) if slot not in attempts]
    return [
        PairPlan(
            slot, next(n for n in itertools.count() if n not in attempts.get(slot, ())), goal.task_at(slot)
        )
        for slot in sorted(retries[: max(spare, 0)] + fresh)
    ]


def stops_at(total: Tally, most_pairs: int) -> bool:
    """Whether a confirming run ends here: settled, or past its first look with no way left to settle."""
    if settle(total) is not Effect.UNKNOWN or total.pairs >= most_pairs:
        return True
    return total.pairs >= DEFAULT_PAIRS and not can_settle(total, most_pairs)


def _slots_to_confirm(goal: Goal, pairs: Sequence[Pair]) -> int:
    scheduled = max((pair.plan.slot + 1 for pair in pairs), default=0)
    total = tally(evidence_sequence(pairs))
    if total.pairs < scheduled or confirmed_effect(goal.tasks, pairs) is not Effect.UNKNOWN:
        return scheduled
    # Where the counts settle it but a guard on the tasks does not agree, the run goes on.
    if settle(total) is Effect.UNKNOWN and stops_at(total, goal.most_pairs):
        return scheduled
    return _next_look(total, len(goal.tasks), goal.most_pairs)


@lru_cache(maxsize=4096)
def _next_look(total: Tally, round_size: int, most_pairs: int) -> int:
    """The first end of a round at which the run could stop. No pair before it can be wasted."""
    for look in range(total.pairs - total.pairs % round_size + round_size, most_pairs, round_size):
        more = look - total.pairs
        futures = (
            total.plus(wins, more - wins - losses, losses)
            for wins in range(more, -1, -1)
            for losses in range(more - wins + 1)
        )
        if any(stops_at(future, most_pairs) for future in futures):
            return look
    return most_pairs
