"""Sharing what is left of --max-cost among the calls that run at once."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from rashomon.store.run import Call, Pause, PauseCause


class Paused(Exception):
    """Nothing more can start for now. `resume` goes on."""

    def __init__(self, cause: PauseCause, reason: str) -> None:
        super().__init__(reason)
        self.pause = Pause(cause, reason)


@dataclass(frozen=True)
class Spend:
    known: float
    unknown_calls: int

    @property
    def total(self) -> float | None:
        return None if self.unknown_calls else self.known


def spend(calls: Sequence[Call]) -> Spend:
    known = [call.cost_usd for call in calls if call.cost_usd is not None]
    return Spend(round(sum(known), 6), len(calls) - len(known))


class Budget:
    def __init__(self, cap: float | None, jobs: int, earlier: Sequence[Call]) -> None:
        self._cap, self._jobs = cap, jobs
        self._costs = [call.cost_usd for call in earlier]
        self._reserved: list[float] = []
        self._changed = threading.Condition()

    def record(self, cost: float | None) -> None:
        with self._changed:
            self._costs.append(cost)

    @contextmanager
    def allowance(self) -> Iterator[float | None]:
        """The most that one call may spend. The allowances in use never add up to more than is left."""
        if self._cap is None:
            yield None
            return
        with self._changed:
            while (share := self._share(self._cap)) is None:
                self._changed.wait()
            self._reserved.append(share)
        try:
            yield share
        finally:
            with self._changed:
                self._reserved.remove(share)
                self._changed.notify_all()

    def _share(self, cap: float) -> float | None:
        dearest = max(filter(None, self._costs), default=0.0)
        # A call of unknown cost is taken to be as dear as any.
        left = cap - sum(dearest if cost is None else cost for cost in self._costs) - sum(self._reserved)
        enough = 2 * dearest  # a call that its allowance cuts short is money lost
        if self._reserved and (not dearest or left < enough):
            return None
        if left < 1e-6:
            raise Paused(PauseCause.BUDGET, f"the budget of ${cap:g} is spent")
        share = max(enough, left / self._jobs)
        return share if dearest and left - share >= enough else left
