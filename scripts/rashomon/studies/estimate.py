"""What a number of trials may cost, before any has run."""

from __future__ import annotations

import math
from dataclasses import dataclass

from rashomon.store.history import History
from rashomon.terminal_text import counted

# A trial in two public records, one of short jobs and one of long ones. docs/run-folder.md names them.
_USD = (0.50, 2.80)
_SECONDS = (200, 740)
_JUDGE_SHARE = 0.1


@dataclass(frozen=True)
class Estimate:
    cost_usd: tuple[float, float]
    minutes: tuple[int, int] | None  # earlier runs tell only their cost
    basis: str

    def __str__(self) -> str:
        low, high = self.cost_usd
        if self.minutes is None:
            return f"about ${low:.2f} to ${high:.2f}, going by {self.basis}"
        time = f"{self.minutes[0]} to {self.minutes[1]} minutes"
        return f"roughly ${low:.0f} to ${high:.0f} and {time}, going by {self.basis}"


def estimate(least: int, most: int, jobs: int, history: History) -> Estimate:
    """For `least` to `most` trials, `jobs` at a time, with the judge's share."""
    if (each := history.cost_per_trial) is not None:
        return Estimate((least * each, most * each), None, counted(history.costed_runs, "earlier run"))
    low, high = (round(n * usd * (1 + _JUDGE_SHARE), 2) for n, usd in zip((least, most), _USD))
    soon, late = (round(math.ceil(n / jobs) * seconds / 60) for n, seconds in zip((least, most), _SECONDS))
    basis = (
        f"public records of other tasks (${_USD[0]:.2f} to ${_USD[1]:.2f} and {_SECONDS[0]} to "
        f"{_SECONDS[1]} s a trial), since no run here has a cost yet"
    )
    return Estimate((low, high), (soon, late), basis)
