"""From a run's pairs to the effect that they show."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from rashomon.model.goal import Goal, Question
from rashomon.model.pair import Basis, Outcome, Pair
from rashomon.model.trial import Obstacle
from rashomon.verdict.check_health import empty_ties, mostly_empty
from rashomon.verdict.costs import (
    CHEAPER_AT_FIRST_LOOK,
    cost_interval,
    cost_ratios,
    evidence_for_cheaper,
    evidence_for_dearer,
)
from rashomon.verdict.evidence import (
    THRESHOLD,
    Effect,
    Interval,
    Tally,
    evidence_for_better,
    evidence_for_no_worse,
    net_interval,
    settle,
)
from rashomon.verdict.obstacles import blocked_pairs, deciding_obstacles, has_obstacles

FEWEST_VALID = 2
_SUPPORT: dict[Effect, tuple[Outcome, ...]] = {
    Effect.BETTER: (Outcome.WIN,),
    Effect.WORSE: (Outcome.LOSS,),
    Effect.TRADE_OFF: (Outcome.WIN, Outcome.LOSS),
}


@dataclass(frozen=True)
class EffectFound:
    effect: Effect
    confirmed: bool = False  # the goal's question has an answer with a known error rate
    no_worse: bool = False  # within the margin; in a first look, no pair was lost
    cheaper: bool = False  # and no worse
    dearer: bool = False  # and the same
    obstacles: tuple[Obstacle, ...] = ()  # if any, a result was set aside because it could rest on them
    mostly_hindered: bool = False  # they stood in half of the pairs behind that result, or blocked a task

    def answers(self, question: Question) -> bool:
        enough = self.no_worse if question is Question.NO_WORSE else self.cheaper
        return enough or self.effect is not Effect.UNKNOWN


def tally(pairs: Iterable[Pair]) -> Tally:
    outcomes = [pair.outcome for pair in pairs]
    return Tally(outcomes.count(Outcome.WIN), outcomes.count(Outcome.TIE), outcomes.count(Outcome.LOSS))


def measured_tally(pairs: Sequence[Pair]) -> Tally:
    """Without the ties that measured nothing."""
    return tally(pairs).plus(ties=-len(empty_ties(pairs)))


def task_records(tasks: Sequence[str], pairs: Sequence[Pair]) -> dict[str, Tally]:
    by_task: dict[str, list[Pair]] = {task: [] for task in tasks}
    for pair in pairs:
        by_task[pair.plan.task].append(pair)
    return {task: tally(own) if own else Tally() for task, own in by_task.items()}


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
    return net_interval(tally(seen), goal.margin, len(empty_ties(seen))), cost_interval(seen)


def find_effect(goal: Goal, pairs: Sequence[Pair]) -> EffectFound:
    counted = evidence_sequence(pairs) if goal.confirm else [pair for pair in pairs if pair.valid]
    slots = len(counted)
    if goal.confirm and (goal.last_look(slots) != slots or any(pair.plan.slot >= slots for pair in pairs)):
        return EffectFound(Effect.UNKNOWN)
    found = _shown_by(goal, counted)
    if found.effect is Effect.SAME and not _may_be_same(goal, counted):
        found = replace(found, effect=Effect.UNKNOWN, dearer=False)
    if (
        found.answers(goal.question)
        and has_obstacles(counted)
        and (aside := _set_aside(goal, counted, found))
    ):
        return aside
    confirmed = goal.confirm and found.answers(goal.question) and not left_out_unloaded(pairs)
    return replace(found, confirmed=True) if confirmed else found


def left_out_unloaded(pairs: Sequence[Pair]) -> int:
    """Format 1 retried a pair whose candidate did not load, which favours the candidate."""
    return [pair.basis for pair in pairs].count(Basis.NOT_LOADED)


def _set_aside(goal: Goal, pairs: Sequence[Pair], found: EffectFound) -> EffectFound | None:
    """What is left of a result that could rest on obstacles; None if it stands without the pairs that speak
    for it and met one."""
    tie_ships = found.cheaper or goal.question in (Question.WORTH_SWITCHING, Question.NO_WORSE)
    speak_for_it = _SUPPORT.get(found.effect, tuple(Outcome))
    met = {
        pair.plan.id: deciding_obstacles(pair, ties_favour_candidate=tie_ships)
        for pair in pairs
        if pair.outcome in speak_for_it
    }
    without = _shown_by(goal, [pair for pair in pairs if not met.get(pair.plan.id)])
    if goal.question is Question.NO_WORSE and found.no_worse:
        stands = without.no_worse
    elif found.cheaper and found.effect is not Effect.BETTER:
        stands = without.cheaper
    else:
        stands = without.effect is found.effect
    # The other tasks can show a difference, but not that there is none on the task that was blocked.
    blocked = found.effect not in _SUPPORT and bool(
        blocked_pairs(pairs, fewest=2 if goal.confirm else 1, ties_favour_candidate=tie_ships)
    )
    if stands and not blocked:
        return None
    mostly = blocked or 2 * sum(map(bool, met.values())) >= len(met)
    return EffectFound(Effect.UNKNOWN, obstacles=tuple(chain(*met.values())), mostly_hindered=mostly)


def _shown_by(goal: Goal, pairs: Sequence[Pair]) -> EffectFound:
    total = measured_tally(pairs)
    effect = settle(total, goal.margin) if goal.confirm else _at_first_look(total)
    if effect is not Effect.WORSE and traded_tasks(goal.tasks, pairs):
        return EffectFound(Effect.TRADE_OFF)
    trusted = effect is not Effect.WORSE and not mostly_doubtful(pairs) and not mostly_empty(pairs)
    within_margin = trusted and evidence_for_no_worse(total, goal.margin) >= THRESHOLD
    no_loss = trusted and not goal.confirm and total.pairs >= FEWEST_VALID and not total.losses
    cheaper = goal.question.weighs_cost and (
        (within_margin and evidence_for_cheaper(pairs) >= THRESHOLD)
        or (no_loss and all(ratio and ratio <= CHEAPER_AT_FIRST_LOOK + 1e-9 for ratio in cost_ratios(pairs)))
    )
    dearer = effect is Effect.SAME and goal.question.weighs_cost and evidence_for_dearer(pairs) >= THRESHOLD
    return EffectFound(effect, False, effect is Effect.BETTER or within_margin or no_loss, cheaper, dearer)


def _at_first_look(total: Tally) -> Effect:
    if total.wins >= 2 + 3 * total.losses:
        return Effect.BETTER
    if total.losses >= 2 + 3 * total.wins:
        return Effect.WORSE
    return Effect.SAME if total.ties == total.pairs >= FEWEST_VALID else Effect.UNKNOWN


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
        task: (own.mirrored, total.plus(-own.wins, -own.ties, -own.losses))
        for task, own in task_records(tasks, pairs).items()
        if own.losses
    }
    return {task: min(map(evidence_for_better, both)) / len(tasks) for task, both in bets.items()}


def mostly_doubtful(pairs: Sequence[Pair]) -> bool:
    doubtful = sum(pair.doubtful for pair in pairs)
    return doubtful > 0 and 2 * doubtful >= tally(pairs).ties


def _may_be_same(goal: Goal, pairs: Sequence[Pair]) -> bool:
    """An average near zero can hide a task that always goes one way, and a first look one not tried."""
    records = task_records(goal.tasks, pairs).values()
    if not goal.confirm and not all(record.pairs for record in records):
        return False
    one_sided = any(record.pairs >= 2 and record.pairs in (record.wins, record.losses) for record in records)
    return not one_sided and not mostly_doubtful(pairs) and not mostly_empty(pairs)
