"""Seeded simulations through the real pair loop, pair table and planners. Only the trials are made up.

`python -m devtools.simulate` prints the figures in docs/statistics.md and docs/blame.md.
"""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from rashomon.runner.loop import run_pairs
from rashomon.scoring.checks import Check, CheckType, result
from rashomon.scoring.effect import find_effect, tally
from rashomon.scoring.pair import Pair, PairPlan, Span, decide_pair
from rashomon.scoring.power import power
from rashomon.scoring.schedule import Goal, next_pairs
from rashomon.scoring.trial import Ending, ScoredTrial, Trial
from rashomon.studies.blame_search import blame_state
from rashomon.studies.paragraphs import split

_CHECKS = (Check("solved", CheckType.CONTAINS),)
_FAULT = ScoredTrial(Trial(Ending.API))


class Rates(NamedTuple):
    win: float
    loss: float
    invalid: float = 0.0


def _trial(solved: bool) -> ScoredTrial:
    return ScoredTrial(Trial(Ending.COMPLETED), {"solved": result(solved, "")})


def simulate_run(tasks: Mapping[str, Rates], goal: Goal, dice: random.Random) -> list[Pair]:
    def play(plan: PairPlan) -> Pair:
        rates, roll = tasks[plan.task], dice.random()
        baseline = _FAULT if dice.random() < rates.invalid else _trial(roll >= 1 - rates.loss)
        return decide_pair(plan, _CHECKS, baseline, _trial(roll < rates.win), None)

    return run_pairs(partial(next_pairs, goal), lambda wave: map(play, wave))


def simulate_confirm(rates: Sequence[Rates], runs: int) -> tuple[Counter[str], float]:
    """How often each effect came out, and the mean number of valid pairs."""
    tasks = {f"task-{number}": own for number, own in enumerate(rates)}
    effects: Counter[str] = Counter()
    pairs = 0
    for seed in range(runs):
        goal = Goal(tuple(tasks), 30, confirm=True, seed=seed)
        played = simulate_run(tasks, goal, random.Random(seed))
        effects[find_effect(goal.tasks, played, confirm=True).effect.value] += 1
        pairs += tally(played).pairs
    return effects, pairs / runs


def simulate_blame(runs: int, planted: bool = True) -> tuple[Counter[str], float]:
    """A skill of 16 sections with two paragraphs each. Returns how often the search named the right
    paragraph, a wrong one or none, and the mean number of trials."""
    text = "".join(f"## Section {n}\n\nFirst of {n}.\n\nSecond of {n}.\n\n" for n in range(16))
    paragraphs = list(split("SKILL.md", text))
    goal = Goal(("task",), 30, confirm=True)
    named: Counter[str] = Counter()
    trials = 0
    for seed in range(runs):
        dice = random.Random(seed)
        culprit = dice.choice([p.span for p in paragraphs if not p.heading]) if planted else None
        play = partial(_play_blame, dice, culprit, {})
        played = run_pairs(lambda pairs: blame_state(paragraphs, goal, pairs).next, play)
        found = blame_state(paragraphs, goal, played).culprit
        named["none" if found is None else "right" if found == culprit else "wrong"] += 1
        trials += sum(1 if pair.plan.baseline_from else 2 for pair in played)
    return named, trials / runs


def _play_blame(
    dice: random.Random, culprit: Span | None, baselines: dict[str, ScoredTrial], wave: Sequence[PairPlan]
) -> list[Pair]:
    def trial(removed: Sequence[Span]) -> ScoredTrial:
        harmed = culprit and not any(s.start_line <= culprit.start_line <= s.end_line for s in removed)
        return _trial(dice.random() >= (0.8 if harmed else 0.1))

    pairs = []
    for plan in wave:
        baselines[plan.id] = baselines[plan.baseline_from] if plan.baseline_from else trial(())
        pairs.append(decide_pair(plan, _CHECKS, baselines[plan.id], trial(plan.removed), None))
    return pairs


def main() -> None:
    runs = 10_000
    print("win / loss: exact | simulated")
    for win, loss in ((0.5, 0.5), (0.25, 0.25), (0.9, 0.03), (0.75, 0.1), (0.6, 0.2), (0.1, 0.75), (0, 0)):
        print(f"{win} / {loss}: {power(win, loss, 30)} | {simulate_confirm([Rates(win, loss)], runs)}")
    worst = max((power(step / 100, step / 100, 30).better, step / 100) for step in range(51))
    print(f"equal arms, the worst chance of `better` and its rate: {worst}")
    for name, rates in {
        "two tasks pull opposite ways": [Rates(0.7, 0.3), Rates(0.3, 0.7)],
        "six tasks pull opposite ways": [Rates(0.7, 0.3), Rates(0.3, 0.7)] * 3,
        "the losing task is invalid half the time": [Rates(0.7, 0.3), Rates(0.3, 0.7, 0.5)],
        "three tasks at 0.75 / 0.10": [Rates(0.75, 0.1)] * 3,
        "eight tasks at 0.75 / 0.10": [Rates(0.75, 0.1)] * 8,
    }.items():
        print(f"{name}: {simulate_confirm(rates, runs)}")
    print(f"blame, one paragraph planted: {simulate_blame(1000)}")
    print(f"blame, nothing planted: {simulate_blame(1000, planted=False)}")


if __name__ == "__main__":
    main()
