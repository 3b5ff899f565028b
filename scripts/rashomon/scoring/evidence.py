"""The sequential test: betting e-values on wins, ties and losses. See docs/statistics.md.

A gambler starts with 1 and stakes on each pair, at odds that are fair if the claim is false. By
Ville's inequality the wealth then ever reaches 20 with a chance of at most 5%, however often one looks.
"""

from __future__ import annotations

import math
from enum import Enum
from functools import lru_cache
from typing import NamedTuple

THRESHOLD = 20.0
MARGIN = 0.3  # `same` rules out a net win rate beyond this, either way
MOST_PAIRS = 300

# Equal stakes on two guesses at the share of decided pairs that the better side wins. The bold one
# settles a clean sweep in five pairs; the other survives losses.
_WIN_SHARES = (0.82, 0.99)
# Stakes against the margin. Each is below 1 / (1 - MARGIN), so that one pair cannot ruin the gambler.
_MARGIN_STAKES = (0.7, 1.0, 1.3)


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
    def mirrored(self) -> Tally:
        return Tally(self.losses, self.ties, self.wins)

    def plus(self, wins: int = 0, ties: int = 0, losses: int = 0) -> Tally:
        return Tally(self.wins + wins, self.ties + ties, self.losses + losses)


def evidence_for_better(tally: Tally) -> float:
    wealth = [(2 * share) ** tally.wins * (2 - 2 * share) ** tally.losses for share in _WIN_SHARES]
    return sum(wealth) / len(wealth)


def evidence_for_same(tally: Tally) -> float:
    """Both margins must be ruled out, so the weaker of the two bets counts."""
    return min(_evidence_below_margin(tally), _evidence_below_margin(tally.mirrored))


def _evidence_below_margin(tally: Tally) -> float:
    wealth = [
        (1 + stake * (MARGIN - 1)) ** tally.wins
        * (1 + stake * MARGIN) ** tally.ties
        * (1 + stake * (MARGIN + 1)) ** tally.losses
        for stake in _MARGIN_STAKES
    ]
    return sum(wealth) / len(wealth)


@lru_cache(maxsize=65536)
def settle(tally: Tally) -> Effect:
    if evidence_for_better(tally) >= THRESHOLD:
        return Effect.BETTER
    if evidence_for_better(tally.mirrored) >= THRESHOLD:
        return Effect.WORSE
    return Effect.SAME if evidence_for_same(tally) >= THRESHOLD else Effect.UNKNOWN


def can_settle(tally: Tally, max_pairs: int) -> bool:
    """Whether any outcomes of the remaining pairs would settle the effect."""
    left = max_pairs - tally.pairs
    ahead = tally if tally.wins >= tally.losses else tally.mirrored
    if evidence_for_better(ahead.plus(wins=left)) >= THRESHOLD:
        return True
    # The best case for `same` is ties, with some losses to even the score.
    evening = range(min(left, ahead.wins - ahead.losses), -1, -1)
    return any(evidence_for_same(ahead.plus(0, left - losses, losses)) >= THRESHOLD for losses in evening)


def pairs_to_settle(tally: Tally) -> int | None:
    """About how many more pairs it takes if the rates so far hold; None if no run could have enough."""
    for total in range(tally.pairs + 1, MOST_PAIRS + 1) if tally.pairs else ():
        wins, losses = (round(count * total / tally.pairs) for count in (tally.wins, tally.losses))
        if settle(Tally(wins, max(0, total - wins - losses), losses)) is not Effect.UNKNOWN:
            return total - tally.pairs
    return None


def luck(tally: Tally) -> float:
    """How often two equal arms give at least this many wins and at most this many losses,
    at the tie rate that makes it likeliest."""
    pairs = tally.pairs
    ways = [
        math.comb(pairs, decided)
        * sum(math.comb(decided, losses) for losses in range(min(tally.losses, decided - tally.wins) + 1))
        for decided in range(pairs + 1)
    ]
    return max(
        sum(count * rate**decided * (1 - 2 * rate) ** (pairs - decided) for decided, count in enumerate(ways))
        for rate in (step / 200 for step in range(101))
    )
