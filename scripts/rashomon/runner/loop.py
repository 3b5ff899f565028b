"""The loop of steps. Every kind of run goes through it, and so do the simulations."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Callable, Protocol

from rashomon.model.arm import Arm
from rashomon.model.done import Done, Result
from rashomon.model.manifest import Manifest
from rashomon.model.steps import PairPlan, RunStep
from rashomon.model.trial import Side


class StepSource(Protocol):
    """All that the runner asks of a study."""

    def next_steps(self, done: Done) -> Sequence[RunStep]:
        """The next wave, going by what is done alone. Empty when there is no more to do."""

    def arm(self, plan: PairPlan, side: Side) -> Arm:
        """The run's arm for this side, less what the plan removes."""

    def of(self, manifest: Manifest) -> StepSource:
        """The same study of a run that has gained tasks."""


Planner = Callable[[Done], Sequence[RunStep]]
Player = Callable[[Sequence[RunStep]], Iterable[Result]]


def run_steps(planner: Planner, play: Player, done: Done) -> Done:
    """Finish what an earlier process left, then play wave after wave until the planner has none."""
    done = done.plus(play(done.left_over))
    while wave := planner(done):
        done = done.plus(play(wave))
    return done
