"""Seeded runs through the real pair loop, pair table, planner and verdict. Only the trials are made up."""

from __future__ import annotations

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from rashomon.model.check import Check, CheckType
from rashomon.model.done import Done
from rashomon.model.goal import DEFAULT_MAX_PAIRS, Goal
from rashomon.model.pair import Pair
from rashomon.model.steps import PairPlan, RunStep
from rashomon.model.trial import (
    CriterionResult,
    Ending,
    Mark,
    Obstacle,
    ObstacleKind,
    ScoredTrial,
    Side,
    Trial,
)
from rashomon.runner.loop import run_steps
from rashomon.verdict.effect import EffectFound, evidence_sequence, find_effect, intervals
from rashomon.verdict.power import Rates, made_pair, made_trial
from rashomon.verdict.recommendation import Gates, Verdict, recommend
from rashomon.verdict.schedule import next_pairs

COST_SPREAD = 0.32  # the standard deviation of a trial's log cost in public runs of Claude Code
_RULE = Check("rule", CheckType.RULE)

# Makes the baseline's and the candidate's trial of one task.
Task = Callable[[random.Random], tuple[ScoredTrial, ScoredTrial]]


def run_pairs(
    planner: Callable[[Sequence[Pair]], Sequence[RunStep]],
    play: Callable[[Sequence[PairPlan]], Iterable[Pair]],
    earlier: Sequence[Pair] = (),
) -> list[Pair]:
    """The engine's loop, for a planner that asks for nothing but pairs."""

    def play_wave(wave: Sequence[RunStep]) -> Iterable[Pair]:
        return play([step for step in wave if isinstance(step, PairPlan)])

    return list(run_steps(lambda done: planner(done.pairs), play_wave, Done().plus(earlier)).pairs)


def task(rates: Rates, *, cost_ratio: float = 1.0, invalid: float = 0.0) -> Task:
    def play(dice: random.Random) -> tuple[ScoredTrial, ScoredTrial]:
        roll = dice.random()
        both_fail = rates.win <= roll < rates.win + rates.both_fail
        baseline = made_trial(roll >= rates.win and not both_fail, Side.BASELINE, cost_usd=_cost(dice))
        solved = roll < 1 - rates.loss and not both_fail
        candidate = made_trial(solved, Side.CANDIDATE, cost_usd=cost_ratio * _cost(dice))
        return ScoredTrial(Trial(Ending.API)) if dice.random() < invalid else baseline, candidate

    return play


def equal_versions(load_rate: float) -> Task:
    """Two versions of a skill that lifts the pass rate from 10% to 90% when it loads."""

    def trial(dice: random.Random, side: Side) -> ScoredTrial:
        loaded = dice.random() < load_rate
        return made_trial(dice.random() < (0.9 if loaded else 0.1), side, loaded=loaded, cost_usd=_cost(dice))

    return lambda dice: (trial(dice, Side.BASELINE), trial(dice, Side.CANDIDATE))


def blocked_baseline(share: float) -> Task:
    """Equal arms that pass half of the time, but an obstacle fails this share of the baseline's trials."""
    equal = task(Rates.from_pass_rates(0.5, 0.5))
    obstacle = Obstacle(ObstacleKind.BLOCKED_HOST, "a host was blocked", "Allow it.")

    def play(dice: random.Random) -> tuple[ScoredTrial, ScoredTrial]:
        baseline, candidate = equal(dice)
        if dice.random() < share:
            baseline = made_trial(False, Side.BASELINE, cost_usd=_cost(dice), obstacles=(obstacle,))
        return baseline, candidate

    return play


def with_a_rule(rates: Rates, followed: float) -> Task:
    """Each side also follows one rule this often, whatever becomes of its work."""
    work = task(rates)

    def marked(scored: ScoredTrial, dice: random.Random) -> ScoredTrial:
        result = CriterionResult.MET if dice.random() < followed else CriterionResult.NOT_MET
        return replace(scored, criteria={_RULE.id: Mark("", result)})

    def play(dice: random.Random) -> tuple[ScoredTrial, ScoredTrial]:
        baseline, candidate = work(dice)
        return marked(baseline, dice), marked(candidate, dice)

    return play


def _cost(dice: random.Random) -> float:
    return math.exp(dice.gauss(0, COST_SPREAD))


@dataclass(frozen=True)
class Run:
    goal: Goal
    pairs: list[Pair]

    @property
    def found(self) -> EffectFound:
        return find_effect(self.goal, self.pairs)

    @property
    def verdict(self) -> Verdict:
        return recommend(self.goal, self.found, self.pairs, Gates())

    def ever_missed(self, net: float, cost_ratio: float) -> list[bool]:
        """For each end of both intervals, whether it was wrong at any look."""
        sequence = evidence_sequence(self.pairs)
        looks = {self.goal.last_look(slots) for slots in range(len(sequence) + 1)}
        seen = [intervals(self.goal, sequence[:look]) for look in looks]
        wrong = [(a.low > net, a.high < net, b.low > cost_ratio, b.high < cost_ratio) for a, b in seen]
        return [any(end) for end in zip(*wrong)]


def confirming(tasks: int, **changes: object) -> Goal:
    return replace(Goal(tuple(map(str, range(tasks))), DEFAULT_MAX_PAIRS, confirm=True), **changes)  # type: ignore[arg-type]


def play(tasks: Sequence[Task], goal: Goal, dice: random.Random, earlier: Sequence[Pair] = ()) -> Run:
    def pair(plan: PairPlan) -> Pair:
        return made_pair(plan, *tasks[int(plan.task)](dice), rules=[_RULE])

    return Run(goal, run_pairs(partial(next_pairs, goal), partial(map, pair), earlier))


def runs_of(tasks: Sequence[Task], runs: int, **changes: object) -> Iterator[Run]:
    for seed in range(runs):
        yield play(tasks, confirming(len(tasks), seed=seed, **changes), random.Random(seed))


def resumed_runs_of(tasks: Sequence[Task], runs: int) -> Iterator[Run]:
    """A user who lengthens a first look pair by pair while it is behind, and then confirms it."""
    for seed in range(runs):
        dice, goal = random.Random(seed), confirming(len(tasks), seed=seed)
        look = Run(goal, [])
        for pairs in range(3, len(tasks) + 1):
            look = play(tasks, replace(goal, confirm=False, pairs=pairs), dice, look.pairs)
            if look.found.no_worse:
                break
        yield play(tasks, replace(goal, slots_in_rounds=len(look.pairs)), dice, look.pairs)
