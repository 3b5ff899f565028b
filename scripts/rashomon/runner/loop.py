"""The pair loop. Every kind of run goes through it, and so do the simulations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Callable

from rashomon.scoring.pair import Outcome, Pair, PairPlan

Planner = Callable[[Sequence[Pair]], list[PairPlan]]
Player = Callable[[Sequence[PairPlan]], Iterable[Pair]]


def run_pairs(planner: Planner, play: Player, earlier: Sequence[Pair] = ()) -> list[Pair]:
    """Finish what an earlier process left, then play wave after wave until the planner has none."""
    pairs = {pair.plan.order: pair for pair in earlier}
    wave = [pair.plan for pair in earlier if pair.outcome is Outcome.PENDING or pair.awaits_judge]
    while True:
        pairs.update((pair.plan.order, pair) for pair in play(wave))
        in_order = [pairs[order] for order in sorted(pairs)]
        if not (wave := planner(in_order)):
            return in_order
