"""The sequential test: betting e-values on wins, ties and losses. See docs/statistics.md.

A gambler starts with 1 and stakes on each pair, at odds that are fair if the claim is false. By
Ville's inequality the wealth then ever reaches 20 with a chance of at most 5%, however often one looks.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from enum import Enum
from functools import lru_cache, partial
from typing import Callable, NamedTuple

THRESHOLD = 20.0
MOST_PAIRS = 300

# The wealth is split evenly between stakes. The bold one settles a clean sweep in five pairs; the
# other survives losses. A stored run is resumed under the same bets, so changing them voids its bound.
_STAKES = (0.64, 0.98)


class Effect(str, Enum):
    BETTER = "better"
    WORSE = "worse"
    SAME = "same"
    TRADE_OFF = "trade-off"
    UNKNOWN = "unknown"


class Tally(NamedTuple):
    wins: int = 0
    ties: int = 0
    losses: int = 0

    @property
    def pairs(self) -> int:
        return sum(self)

    @property
    def net(self) -> float | None:
        """The net win rate: wins less losses, per pair."""
        return (self.wins - self.losses) / self.pairs if self.pairs else None

    @property
    def mirrored(self) -> Tally:
        return Tally(self.losses, self.ties, self.wins)

    def plus(self, wins: int = 0, ties: int = 0, losses: int = 0) -> Tally:
        return Tally(self.wins + wins, self.ties + ties, self.losses + losses)


class Interval(NamedTuple):
    """Each end is wrong at most 5% of the time, whenever the run stops."""

    low: float
    high: float


@lru_cache(maxsize=65536)
def evidence_for_better(tally: Tally) -> float:
    return _wealth(tally, 0.0, _STAKES)


@lru_cache(maxsize=65536)
def evidence_for_no_worse(tally: Tally, margin: float) -> float:
    return _wealth(tally, -margin, _margin_stakes(margin))


def evidence_for_same(tally: Tally, margin: float) -> float:
    """Both margins must be ruled out, so the weaker of the two bets counts."""
    return min(evidence_for_no_worse(tally, margin), evidence_for_no_worse(tally.mirrored, margin))


def _margin_stakes(margin: float) -> tuple[float, ...]:
    """A narrow margin leaves the gambler a small edge, which only a small stake can use."""
    return min(0.49, 7 / 3 * margin * (1 - margin)), 0.7, 0.91


def _wealth(tally: Tally, rate: float, stakes: Sequence[float]) -> float:
    """After betting against "the net win rate is at most `rate`"."""
    logs = (
        tally.wins * math.log(1 - stake + 2 * stake / (1 + rate))
        + tally.ties * math.log(1 - stake + stake / (1 + rate))
        + tally.losses * math.log(1 - stake)
        for stake in stakes
    )
    return sum(math.exp(min(log, 700)) for log in logs) / len(stakes)  # a float ends near exp(709)


def settle(tally: Tally, margin: float) -> Effect:
    if evidence_for_better(tally) >= THRESHOLD:
        return Effect.BETTER
    if evidence_for_better(tally.mirrored) >= THRESHOLD:
        return Effect.WORSE
    return Effect.SAME if evidence_for_same(tally, margin) >= THRESHOLD else Effect.UNKNOWN


@lru_cache(maxsize=65536)
def can_settle(tally: Tally, max_pairs: int, margin: float) -> bool:
    """Whether any outcomes of the remaining pairs would settle the effect."""
    left = max_pairs - tally.pairs
    ahead = tally if tally.wins >= tally.losses else tally.mirrored
    if evidence_for_better(ahead.plus(wins=left)) >= THRESHOLD:
        return True
    # The best case for `same` is ties, with some losses to even the score.
    evening = range(min(left, ahead.wins - ahead.losses), -1, -1)
    futures = (ahead.plus(0, left - losses, losses) for losses in evening)
    return any(evidence_for_same(future, margin) >= THRESHOLD for future in futures)


def pairs_to_settle(tally: Tally, margin: float, rates: Tally) -> int | None:
    """About how many more pairs it takes if they come out in the proportions of `rates`; None if no run
    could have enough."""
    for more in range(1, MOST_PAIRS - tally.pairs + 1):
        wins, losses = (round(count * more / rates.pairs) for count in (rates.wins, rates.losses))
        if settle(tally.plus(wins, max(0, more - wins - losses), losses), margin) is not Effect.UNKNOWN:
            return more
    return None


def net_interval(tally: Tally, margin: float, doubtful: Tally) -> Interval:
    """The net win rates that are not ruled out. `doubtful` counts those of the pairs that are in doubt."""
    high = 0 - _lowest_net(tally.mirrored, margin, doubtful.mirrored)  # a plain minus could give -0.0
    return Interval(_lowest_net(tally, margin, doubtful), high)


@lru_cache(maxsize=65536)
def _lowest_net(tally: Tally, margin: float, doubtful: Tally) -> float:
    """The bets are those behind the verdict, so that the interval agrees with it. A rate is ruled out only
    if all below it are, which keeps the error at 5% although the stakes change on the way up."""
    below_zero = tally.plus(wins=-doubtful.wins, ties=-doubtful.ties)
    above_zero = tally.plus(wins=-doubtful.wins)  # there a tie counts against the bet, so none is left out
    for counts, stakes, start, stop in (
        (below_zero, _margin_stakes(margin), -1.0, -margin),
        (below_zero, _STAKES, -margin, 0.0),
        (above_zero, _STAKES, 0.0, 1.0),
    ):
        if _wealth(counts, stop, stakes) < THRESHOLD:
            return last_ruled_out(partial(_wealth, counts, stakes=stakes), start, stop)
    return 1.0


def last_ruled_out(wealth_against: Callable[[float], float], start: float, stop: float) -> float:
    """Where a wealth that falls from `start` to `stop` drops below the threshold."""
    for _ in range(20):
        middle = (start + stop) / 2
        start, stop = (middle, stop) if wealth_against(middle) >= THRESHOLD else (start, middle)
    return start


def luck(tally: Tally) -> float:
    """How often two equal arms give at least this many wins and at most this many losses,
    at the tie rate that makes it likeliest."""
    pairs = tally.pairs
    ways = [
        math.comb(pairs, decided)
        * sum(math.comb(decided, losses) for losses in range(min(tally.losses, decided - tally.wins) + 1))
        for decided in range(pairs + 1)
    ]
    return at_likeliest_tie_rate(ways)


def at_likeliest_tie_rate(ways: Sequence[int]) -> float:
    """The chance that two equal arms give one of some records. `ways` counts those records, by their
    number of pairs that are no tie."""
    pairs = len(ways) - 1
    return max(
        sum(count * rate**decided * (1 - 2 * rate) ** (pairs - decided) for decided, count in enumerate(ways))
        for rate in (step / 200 for step in range(101))
    )
