"""The pair loop. Every kind of run goes through it, and so do the simulations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Callable, Protocol

from rashomon.model.arm import Arm
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Side


class PairSource(Protocol):
    """All that the runner asks of a study."""

    def next_pairs(self, pairs: Sequence[Pair]) -> list[PairPlan]:
        """The next wave, going by the pairs so far alone. Empty when there is no more to run."""

    def arm(self, plan: PairPlan, side: Side) -> Arm:
        """The arm that the plan names for this side."""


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
