"""From a run's pairs to the effect that they show."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache

from rashomon.model.goal import Goal, Question
from rashomon.model.pair import Basis, Outcome, Pair
from rashomon.verdict.costs import (
    CHEAPER_AT_FIRST_LOOK,
    cost_interval,
    cost_ratios,
    evidence_for_cheaper,
    evidence_for_dearer,
)
from rashomon.verdict.doubt import (
    FOR_BETTER,
    FOR_NO_BETTER,
    FOR_NO_WORSE,
    FOR_WORSE,
    on_unmeasured_tasks,
    without_doubtful,
)
from rashomon.verdict.evidence import (
    THRESHOLD,
    Effect,
    Interval,
    Tally,
    at_likeliest_tie_rate,
    evidence_for_better,
    evidence_for_no_worse,
    net_interval,
    settle,
)
from rashomon.verdict.rule_checks import decided_by_rules, on_the_work_alone

FEWEST_VALID = 2
# Each effect is one claim or two, given here by the outcomes that speak for them.
_CLAIMS: dict[Effect, tuple[tuple[Outcome, ...], ...]] = {
    Effect.BETTER: (FOR_BETTER,),
    Effect.WORSE: (FOR_WORSE,),
    Effect.TRADE_OFF: (FOR_BETTER, FOR_WORSE),
    Effect.SAME: (FOR_NO_WORSE, FOR_NO_BETTER),
    Effect.UNKNOWN: (FOR_NO_WORSE,),  # all that can still be claimed then
}


@dataclass(frozen=True)
class EffectFound:
    effect: Effect
    confirmed: bool = False  # the goal's question has an answer with a known error rate
    no_worse: bool = False  # within the margin; in a first look, no pair was lost
    cheaper: bool = False  # and no worse
    dearer: bool = False  # and the same
    doubtful: tuple[Pair, ...] = ()  # if any, the pairs gave an answer that did not stand without these

    def answers(self, question: Question) -> bool:
        enough = self.no_worse if question.accepts_no_worse else self.cheaper
        return enough or self.effect is not Effect.UNKNOWN


def tally(pairs: Iterable[Pair]) -> Tally:
    outcomes = [pair.outcome for pair in pairs]
    return Tally(outcomes.count(Outcome.WIN), outcomes.count(Outcome.TIE), outcomes.count(Outcome.LOSS))


def task_records(tasks: Sequence[str], pairs: Sequence[Pair]) -> dict[str, Tally]:
    by_task: dict[str, list[Pair]] = {task: [] for task in tasks}
    for pair in pairs:
        by_task[pair.plan.task].append(pair)
    return {task: tally(played) if played else Tally() for task, played in by_task.items()}


def evidence_sequence(pairs: Sequence[Pair]) -> list[Pair]:
    """One valid pair for each slot, in the order scheduled, up to the first slot without one."""
    by_slot: dict[int, Pair] = {}
    for pair in pairs:
        if pair.valid and by_slot.setdefault(pair.plan.slot, pair).plan.attempt < pair.plan.attempt:
            by_slot[pair.plan.slot] = pair
    sequence: list[Pair] = []
    while len(sequence) in by_slot:
        sequence.append(by_slot[len(sequence)])
    return sequence


def intervals(goal: Goal, pairs: Sequence[Pair]) -> tuple[Interval, Interval]:
    """For the net win rate and for the cost ratio, as of the last look."""
    sequence = evidence_sequence(pairs)
    seen = sequence[: goal.last_look(len(sequence))]
    return net_interval(tally(seen), goal.margin, tally(p for p in seen if p.doubt)), cost_interval(seen)


def find_effect(goal: Goal, pairs: Sequence[Pair]) -> EffectFound:
    counted = evidence_sequence(pairs) if goal.confirm else pairs
    slots = len(counted)
    if goal.confirm and (goal.last_look(slots) != slots or any(pair.plan.slot >= slots for pair in pairs)):
        return EffectFound(Effect.UNKNOWN)
    found = _shown_by(goal, counted)
    if not all(pair.sound for pair in counted):
        found = _beyond_doubt(goal, counted, found)
    confirmed = goal.confirm and found.answers(goal.question) and not left_out(pairs)
    return replace(found, confirmed=True) if confirmed else found


def rests_on_rules(goal: Goal, pairs: Sequence[Pair], effect: Effect) -> bool:
    """Whether the effect would not show without the pairs that rule checks decided."""
    return bool(decided_by_rules(pairs)) and find_effect(goal, on_the_work_alone(pairs)).effect is not effect


def left_out(pairs: Sequence[Pair]) -> int:
    """Replacing pairs for what the candidate did in them favours it, so such a run confirms nothing."""
    return [pair.basis for pair in pairs].count(Basis.LEFT_OUT)


def _beyond_doubt(goal: Goal, pairs: Sequence[Pair], apparent: EffectFound) -> EffectFound:
    """What the rule of doubt leaves of the effect that all of the pairs show."""
    claims = _CLAIMS[apparent.effect]
    shown = {claim: _shown_by(goal, without_doubtful(pairs, claim)) for claim in {*claims, FOR_NO_WORSE}}
    # The other tasks can show a difference, but not that there is none on a task that was never measured.
    unmeasured = on_unmeasured_tasks(pairs) if FOR_NO_WORSE in claims else []
    stands = not unmeasured and all(shown[claim].effect is apparent.effect for claim in claims)
    effect = apparent.effect if stands else Effect.UNKNOWN
    no_worse = effect is Effect.BETTER or (
        apparent.no_worse and shown[FOR_NO_WORSE].no_worse and not on_unmeasured_tasks(pairs)
    )
    found = EffectFound(
        effect,
        no_worse=no_worse,
        cheaper=no_worse and apparent.cheaper and shown[FOR_NO_WORSE].cheaper,
        dearer=effect is Effect.SAME and apparent.dearer and shown[FOR_NO_BETTER].dearer,
    )
    if found.answers(goal.question) or not apparent.answers(goal.question):
        return found
    for_it = [pair for pair in pairs if pair.doubt and any(pair.outcome in claim for claim in claims)]
    return replace(found, doubtful=tuple(unmeasured or for_it))


def _shown_by(goal: Goal, pairs: Sequence[Pair]) -> EffectFound:
    """Taking every pair at its word."""
    total, work = tally(pairs), tally(on_the_work_alone(pairs))
    if _is_worse(goal, total, work):
        return EffectFound(Effect.WORSE)
    # Following rules cannot make up for work that was worse.
    if work.wins - work.losses < min(0, total.wins - total.losses):
        pairs, total = on_the_work_alone(pairs), work
    effect = settle(total, goal.margin) if goal.confirm else _at_first_look(total)
    if effect is Effect.WORSE:  # by one of the two records, which was not enough
        return EffectFound(Effect.UNKNOWN)
    if traded_tasks(goal.tasks, pairs):
        return EffectFound(Effect.TRADE_OFF)
    if effect is Effect.SAME and not _may_be_same(goal, pairs):
        effect = Effect.UNKNOWN
    within_margin = evidence_for_no_worse(total, goal.margin) >= THRESHOLD
    no_loss = not goal.confirm and total.pairs >= FEWEST_VALID and not total.losses
    cheaper = goal.question.weighs_cost and (
        (within_margin and evidence_for_cheaper(pairs) >= THRESHOLD)
        or (no_loss and all(ratio and ratio <= CHEAPER_AT_FIRST_LOOK + 1e-9 for ratio in cost_ratios(pairs)))
    )
    dearer = effect is Effect.SAME and goal.question.weighs_cost and evidence_for_dearer(pairs) >= THRESHOLD
    return EffectFound(effect, False, effect is Effect.BETTER or within_margin or no_loss, cheaper, dearer)


def _is_worse(goal: Goal, total: Tally, work: Tally) -> bool:
    """The records with and without rule checks are two chances to be unlucky, so they share the gambler's 1.
    Breaking rules is no harm if the work was better for it."""
    if work.wins > work.losses:
        return False
    if not goal.confirm:
        return Effect.WORSE in (_at_first_look(total), _at_first_look(work))
    return evidence_for_better(total.mirrored) + evidence_for_better(work.mirrored) >= 2 * THRESHOLD


def _at_first_look(total: Tally) -> Effect:
    if total.wins >= 2 + 3 * total.losses:
        return Effect.BETTER
    if total.losses >= 2 + 3 * total.wins:
        return Effect.WORSE
    return Effect.SAME if total.ties == total.pairs >= FEWEST_VALID else Effect.UNKNOWN


@cache
def chance_of_a_lucky_first_look(pairs: int) -> float:
    """How often it calls one of two equal arms better, at the tie rate that makes that likeliest."""
    ways = [0] * (pairs + 1)  # by the number of pairs that are no tie
    for decided in range(pairs + 1):
        for wins in range(decided + 1):
            if _at_first_look(Tally(wins, pairs - decided, decided - wins)) is Effect.BETTER:
                ways[decided] += math.comb(pairs, decided) * math.comb(decided, wins)
    return at_likeliest_tie_rate(ways)


def traded_tasks(tasks: Sequence[str], pairs: Sequence[Pair]) -> list[str]:
    """The tasks that are surely harmed while the rest are surely helped."""
    total = tally(pairs)
    if evidence_for_better(Tally(wins=min(total.wins, total.losses))) < THRESHOLD * len(tasks):
        return []
    return [task for task, wealth in evidence_for_trade_off(tasks, pairs).items() if wealth >= THRESHOLD]


def evidence_for_trade_off(tasks: Sequence[str], pairs: Sequence[Pair]) -> dict[str, float]:
    """For each task, the weaker of two bets: that it is harmed, and that the rest are helped. Each task is
    one more chance to be unlucky, so the tasks share the gambler's 1 between them."""
    total = tally(pairs)
    bets = {
        task: (record.mirrored, total.plus(-record.wins, -record.ties, -record.losses))
        for task, record in task_records(tasks, pairs).items()
        if record.losses
    }
    return {task: min(map(evidence_for_better, both)) / len(tasks) for task, both in bets.items()}


def _may_be_same(goal: Goal, pairs: Sequence[Pair]) -> bool:
    """An average near zero can hide a task that always goes one way, and a first look one not tried."""
    records = task_records(goal.tasks, pairs).values()
    if not goal.confirm and not all(record.pairs for record in records):
        return False
    return not any(record.pairs >= 2 and record.pairs in (record.wins, record.losses) for record in records)
