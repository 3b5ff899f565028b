"""What a budget of pairs can detect: the real planner and conclusion, run on made-up trials."""

from __future__ import annotations

import math
import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

from rashomon.model.check import Check, CheckType, result
from rashomon.model.goal import DEFAULT_MAX_PAIRS, Goal
from rashomon.model.pair import Pair
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Classification, Ending, Judgment, ScoredTrial, Side, Trial
from rashomon.verdict.effect import find_effect
from rashomon.verdict.evidence import Effect, Tally
from rashomon.verdict.pair_table import decide_pair
from rashomon.verdict.schedule import next_pairs

_MOST_RUNS = 10_000
# Long runs are fewer, so that the answer takes seconds. The unit is one pair read by the planner.
_MOST_WORK = 700_000
_NEGLIGIBLE = 1e-9

_CHECKS = (Check("solved", CheckType.CONTAINS),)
_EVEN = tuple(Judgment(side, None, Classification.VARIANCE) for side in Side)
# Whether the baseline and the candidate solve the task.
_WIN, _TIE, _LOSS, _BOTH_FAIL = (False, True), (True, True), (True, False), (False, False)
_Ending = tuple[Effect, int, float]  # how a run came out, in how many pairs, and its weight


class Rates(NamedTuple):
    """The shares of a task's pairs that the candidate wins and loses, and that both sides fail."""

    win: float
    loss: float
    both_fail: float = 0.0

    @classmethod
    def from_pass_rates(cls, baseline: float, candidate: float) -> Rates:
        return cls(candidate * (1 - baseline), baseline * (1 - candidate), (1 - baseline) * (1 - candidate))


@dataclass(frozen=True)
class Power:
    better: float
    worse: float
    same: float
    trade_off: float
    unknown: float
    expected_pairs: float
    runs: int | None  # how many were simulated; None if the figures are exact


def made_trial(solved: bool, side: Side, **fields: Any) -> ScoredTrial:
    return ScoredTrial(Trial(Ending.COMPLETED, answer=side.value, **fields), {"solved": result(solved, "")})


def made_pair(
    plan: PairPlan, baseline: ScoredTrial, candidate: ScoredTrial, *, rules: Sequence[Check] = ()
) -> Pair:
    """Decided by its one check and then by `rules`, with a judge that never sees a difference."""
    return decide_pair(plan, (*_CHECKS, *rules), baseline, candidate, _EVEN)


def _played(plan: PairPlan, solved: tuple[bool, bool]) -> Pair:
    model = _decided(solved)
    return Pair(plan, model.outcome, model.basis, "", model.baseline, model.candidate, checks=model.checks)


@lru_cache(maxsize=4)
def _decided(solved: tuple[bool, bool]) -> Pair:
    return made_pair(PairPlan(0, 0, ""), *map(made_trial, solved, Side))


def power(tasks: Sequence[Rates], max_pairs: int, margin: float) -> Power:
    rates = {f"task-{number}": task for number, task in enumerate(tasks)}
    goal = Goal(tuple(rates), max_pairs, confirm=True, margin=margin)
    exact = len(tasks) == 1 and not tasks[0].both_fail and max_pairs <= DEFAULT_MAX_PAIRS
    endings = list(_every_ending(goal, tasks[0]) if exact else _sampled_endings(goal, rates))
    whole = math.fsum(weight for _, _, weight in endings)
    shares = (
        math.fsum(weight for found, _, weight in endings if found is effect) / whole for effect in Effect
    )
    better, worse, same, trade_off, unknown = shares
    mean_pairs = math.fsum(pairs * weight for _, pairs, weight in endings) / whole
    return Power(better, worse, same, trade_off, unknown, mean_pairs, None if exact else len(endings))


def _every_ending(goal: Goal, rates: Rates) -> Iterator[_Ending]:
    """With one task only the counts matter, so all runs with the same counts can be followed as one."""
    steps = {(1, 0, 0): rates.win, (0, 1, 0): 1 - rates.win - rates.loss, (0, 0, 1): rates.loss}
    plans = [PairPlan(slot, 0, goal.tasks[0]) for slot in range(goal.pairs)]
    wins, ties, losses = ([_played(plan, solved) for plan in plans] for solved in (_WIN, _TIE, _LOSS))
    running = {(Tally(), 0): 1.0}  # by the counts, and the number of pairs scheduled
    while running:
        reached: dict[tuple[Tally, int], float] = defaultdict(float)
        for (total, scheduled), chance in running.items():
            if scheduled == total.pairs:
                not_lost = total.wins + total.ties
                pairs = wins[: total.wins] + ties[total.wins : not_lost] + losses[not_lost:scheduled]
                if not (wave := next_pairs(goal, pairs)):
                    yield find_effect(goal, pairs).effect, scheduled, chance
                    continue
                scheduled += len(wave)
            for step, rate in steps.items():
                reached[total.plus(*step), scheduled] += chance * rate
        running = {state: chance for state, chance in reached.items() if chance > _NEGLIGIBLE}


def _sampled_endings(goal: Goal, rates: Mapping[str, Rates]) -> Iterator[_Ending]:
    dice, work = random.Random(0), 0
    for seed in range(_MOST_RUNS):
        seeded = replace(goal, seed=seed)
        pairs: list[Pair] = []
        while wave := next_pairs(seeded, pairs):
            for plan in wave:
                win, loss, both_fail = rates[plan.task]
                ends = (win, win + both_fail, 1 - loss, 1)
                pairs.append(
                    _played(plan, dice.choices((_WIN, _BOTH_FAIL, _TIE, _LOSS), cum_weights=ends)[0])
                )
            work += len(pairs) + 20
        yield find_effect(seeded, pairs).effect, len(pairs), 1.0
        if work > _MOST_WORK:
            return
