"""Which pairs to run next. The answer depends on outcomes alone, never on which trial finished first."""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from rashomon.model.goal import DEFAULT_PAIRS, Goal, Question
from rashomon.model.pair import Pair
from rashomon.model.steps import PairPlan
from rashomon.verdict.costs import evidence_for_cheaper, evidence_for_dearer
from rashomon.verdict.doubt import FOR_BETTER, FOR_WORSE, will_last, without_doubtful
from rashomon.verdict.effect import (
    EffectFound,
    evidence_for_trade_off,
    evidence_sequence,
    find_effect,
    tally,
    task_records,
)
from rashomon.verdict.evidence import (
    THRESHOLD,
    Effect,
    Tally,
    can_settle,
    evidence_for_better,
    evidence_for_no_worse,
)
from rashomon.verdict.recommendation import load_count

# A task that fails this often will not recover, and should not use up a long run's spare attempts.
MOST_ATTEMPTS_AT_A_SLOT = 8
# With this many pairs for each task, random batches nearly always reach every task.
_PAIRS_TO_COVER_A_TASK = 4
# An instruction that has never loaded is given a pair for each task, within these limits.
_FEWEST_PAIRS_TO_LOAD, _MOST_PAIRS_TO_LOAD = 6, 12


def next_pairs(goal: Goal, pairs: Sequence[Pair]) -> list[PairPlan]:
    """The next wave. Empty when the run is over."""
    attempts: dict[int, set[int]] = {}
    for pair in pairs:
        attempts.setdefault(pair.plan.slot, set()).add(pair.plan.attempt)
    slots = _slots_to_confirm(goal, pairs, max(attempts, default=-1) + 1) if goal.confirm else goal.pairs
    fresh = [slot for slot in range(slots) if slot not in attempts]
    unfilled = set(attempts) - {pair.plan.slot for pair in pairs if pair.valid}
    return [
        PairPlan(
            slot, next(n for n in itertools.count() if n not in attempts.get(slot, ())), goal.task_at(slot)
        )
        for slot in sorted((_retries(goal, pairs, unfilled) if unfilled else []) + fresh)
    ]


def _retries(goal: Goal, pairs: Sequence[Pair], unfilled: set[int]) -> list[int]:
    used = Counter(pair.plan.slot for pair in pairs if pair.plan.id not in goal.forgiven)
    spare = goal.spare_attempts - (sum(used.values()) - len(used))
    return [slot for slot in sorted(unfilled) if used[slot] < MOST_ATTEMPTS_AT_A_SLOT][: max(spare, 0)]


def _slots_to_confirm(goal: Goal, pairs: Sequence[Pair], scheduled: int) -> int:
    sequence = evidence_sequence(pairs)
    if len(sequence) < scheduled or not (looks := goal.looks_after(scheduled)):
        return scheduled
    if goal.last_look(scheduled) != scheduled:
        return looks[0]
    must_load = goal.question.weighs_cost or goal.question is Question.SAFE_TO_MERGE
    if must_load and _never_loads(goal, sequence):
        return scheduled
    found, total = find_effect(goal, sequence), tally(sequence)
    if found.answers(goal.question):
        return looks[0] if _same_is_premature(goal, sequence, found) else scheduled
    if found.doubtful:
        # The sound pairs may still show a difference, whatever stays in doubt.
        ahead = (
            tally(without_doubtful(sequence, FOR_BETTER)),
            tally(without_doubtful(sequence, FOR_WORSE)).mirrored,
        )
        hopeful = _on_course(max(map(evidence_for_better, ahead)), scheduled, goal)
        return looks[0] if hopeful or not will_last(found.doubtful, sequence) else scheduled
    one_sided = goal.question.accepts_no_worse or (
        goal.question.weighs_cost and _on_course(evidence_for_cheaper(sequence), scheduled, goal)
    )
    if scheduled and _out_of_reach(total, goal.most_pairs, goal.margin, one_sided):
        trade_off = max(evidence_for_trade_off(goal.tasks, sequence).values(), default=0)
        return looks[0] if _on_course(trade_off, scheduled, goal) else scheduled
    # No pair before the first look that could end the run is wasted, so all of those can start at once.
    ends = (n for n in looks if _could_end(total, n, goal.most_pairs, goal.margin, one_sided))
    return next(ends, goal.most_pairs)


def _never_loads(goal: Goal, pairs: Sequence[Pair]) -> bool:
    loaded, trials = load_count(pairs)
    return not loaded and trials >= min(max(len(goal.tasks), _FEWEST_PAIRS_TO_LOAD), _MOST_PAIRS_TO_LOAD)


def _same_is_premature(goal: Goal, pairs: Sequence[Pair], found: EffectFound) -> bool:
    """Whether a little more could change what `same` leads to: a task that has hardly been tried, or a
    difference in cost that is about to show."""
    if found.effect is not Effect.SAME or found.cheaper or not goal.question.weighs_cost:
        return False
    records = task_records(goal.tasks, pairs).values()
    if _PAIRS_TO_COVER_A_TASK * len(records) <= goal.pairs and any(
        r.pairs < 2 and not r.ties for r in records
    ):
        return True
    dearer_matters = goal.question is Question.WORTH_SWITCHING and not found.dearer
    wealth = max(evidence_for_cheaper(pairs), evidence_for_dearer(pairs) if dearer_matters else 0)
    return _on_course(wealth, len(pairs), goal)


def _on_course(wealth: float, pairs: int, goal: Goal) -> bool:
    """Whether a bet that goes on growing as it has would reach the threshold within the limit."""
    return wealth > 1 and bool(wealth >= THRESHOLD ** (pairs / goal.most_pairs))


def _out_of_reach(total: Tally, most_pairs: int, margin: float, one_sided: bool) -> bool:
    """Past its first look, a run ends when no outcomes of the remaining pairs could settle anything."""
    if total.pairs < DEFAULT_PAIRS or can_settle(total, most_pairs, margin):
        return False
    best = total.plus(wins=most_pairs - total.pairs)
    return not one_sided or evidence_for_no_worse(best, margin) < THRESHOLD


@lru_cache(maxsize=65536)
def _could_end(total: Tally, look: int, most_pairs: int, margin: float, one_sided: bool) -> bool:
    more = look - total.pairs
    if one_sided and evidence_for_no_worse(total.plus(wins=more), margin) >= THRESHOLD:
        return True
    futures = (
        total.plus(wins, more - wins - losses, losses)
        for wins in range(more + 1)
        for losses in range(more - wins + 1)
    )
    return can_settle(total, look, margin) or any(
        _out_of_reach(future, most_pairs, margin, one_sided) for future in futures
    )
