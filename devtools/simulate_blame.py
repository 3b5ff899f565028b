"""Seeded simulations of blame's search, for docs/measurements.md. Only the trials are made up."""

from __future__ import annotations

import random
from collections import Counter
from collections.abc import Sequence
from functools import partial

from devtools.made_trials import run_pairs
from rashomon.blame.search import blame_state
from rashomon.instructions.passages import split
from rashomon.model.goal import DEFAULT_MAX_PAIRS, Goal
from rashomon.model.pair import Pair
from rashomon.model.steps import PairPlan, Span
from rashomon.model.trial import ScoredTrial, Side
from rashomon.verdict.power import made_pair, made_trial


def simulate_blame(runs: int, planted: bool = True) -> tuple[Counter[str], float]:
    """A skill of 16 sections with two paragraphs each. Returns how often the search named the right
    paragraph, a wrong one or none, and the mean number of trials."""
    text = "".join(f"## Section {n}\n\nFirst of {n}.\n\nSecond of {n}.\n\n" for n in range(16))
    paragraphs = list(split("SKILL.md", text))
    goal = Goal(("task",), DEFAULT_MAX_PAIRS, confirm=True)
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
    def trial(removed: Sequence[Span], side: Side) -> ScoredTrial:
        harmed = culprit and not any(s.start_line <= culprit.start_line <= s.end_line for s in removed)
        return made_trial(dice.random() >= (0.8 if harmed else 0.1), side)

    pairs = []
    for plan in wave:
        baselines[plan.id] = baselines[plan.baseline_from] if plan.baseline_from else trial((), Side.BASELINE)
        pairs.append(made_pair(plan, baselines[plan.id], trial(plan.removed, Side.CANDIDATE)))
    return pairs


def main() -> None:
    print(f"one paragraph planted: {simulate_blame(1000)}")
    print(f"nothing planted: {simulate_blame(1000, planted=False)}")


if __name__ == "__main__":
    main()
