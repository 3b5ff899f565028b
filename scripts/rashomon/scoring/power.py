"""The exact chance of each effect for one task, by following every path through the stopping rule."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass

from rashomon.scoring.evidence import Effect, Tally, settle
from rashomon.scoring.schedule import stops_at


@dataclass(frozen=True)
class Power:
    better: float
    worse: float
    same: float
    unknown: float
    expected_pairs: float


def power(win: float, loss: float, max_pairs: int) -> Power:
    rates = {(1, 0, 0): win, (0, 1, 0): 1 - win - loss, (0, 0, 1): loss}
    steps = {step: rate for step, rate in rates.items() if rate > 1e-12}
    ended: dict[Effect, float] = defaultdict(float)
    running = {Tally(): 1.0}
    expected_pairs = 0.0
    while running:
        expected_pairs += sum(running.values())
        reached: dict[Tally, float] = defaultdict(float)
        for total, chance in running.items():
            for step, rate in steps.items():
                reached[total.plus(*step)] += chance * rate
        running = {}
        for total, chance in reached.items():
            if stops_at(total, max_pairs):
                ended[settle(total)] += chance
            elif chance > 1e-20:  # far below what a float's sum can show
                running[total] = chance
    chances = (ended[effect] for effect in (Effect.BETTER, Effect.WORSE, Effect.SAME, Effect.UNKNOWN))
    better, worse, same, unknown = (min(chance, 1.0) for chance in chances)
    return Power(better, worse, same, unknown, expected_pairs)
