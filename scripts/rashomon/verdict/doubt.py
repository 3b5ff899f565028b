"""The one rule of doubt: a claim must stand without the doubtful pairs that speak for it, and `same` or
"no worse" also needs some sound pair on every task that was tried."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence

from rashomon.model.pair import Doubt, Outcome, Pair

# The outcomes that speak for each claim about the candidate.
FOR_BETTER = (Outcome.WIN,)
FOR_WORSE = (Outcome.LOSS,)
FOR_NO_WORSE = (Outcome.WIN, Outcome.TIE)
FOR_NO_BETTER = (Outcome.LOSS, Outcome.TIE)

TRIES_FOR_A_SOUND_PAIR = 3  # a task that has had this many pairs, all doubtful, is not tried further
_NEARLY_ALL = 0.9


def without_doubtful(pairs: Sequence[Pair], outcomes: Collection[Outcome]) -> list[Pair]:
    return [pair for pair in pairs if not (pair.doubt and pair.outcome in outcomes)]


def on_unmeasured_tasks(pairs: Sequence[Pair], tries: int = 1) -> list[Pair]:
    """The pairs of each task that has `tries` of them or more, and no sound one."""
    measured = {pair.plan.task for pair in pairs if pair.sound}
    tried = Counter(pair.plan.task for pair in pairs if pair.plan.task not in measured)
    return [pair for pair in pairs if tried[pair.plan.task] >= tries]


def will_last(doubtful: Sequence[Pair], pairs: Sequence[Pair]) -> bool:
    """More pairs can outweigh stray doubts, but not those on a task that never has a sound pair."""
    valid = [pair for pair in pairs if pair.valid]
    stuck = {pair.plan.task for pair in on_unmeasured_tasks(valid, TRIES_FOR_A_SOUND_PAIR)}
    # A task that passes now and then also gives wins and losses. With hardly any, both sides will fail again.
    if sum(pair.outcome is Outcome.TIE for pair in valid) >= _NEARLY_ALL * len(valid):
        stuck.update(pair.plan.task for pair in on_unmeasured_tasks(valid) if pair.doubt is Doubt.BOTH_FAILED)
    none_sound = not any(pair.sound for pair in valid)
    return any(none_sound or pair.plan.task in stuck for pair in doubtful)


def commonest_doubt(pairs: Sequence[Pair]) -> Doubt | None:
    counts = Counter(pair.doubt for pair in pairs if pair.doubt)
    return max(Doubt, key=counts.__getitem__) if counts else None
