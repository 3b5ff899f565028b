"""How large the effect and the difference in cost are, and what it would take to be sure."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted
from rashomon.verdict.costs import typical_ratio
from rashomon.verdict.effect import intervals, tally
from rashomon.verdict.evidence import Effect, Tally, pairs_to_settle, settle
from rashomon.verdict.recommendation import Cause

_CLEAR_EFFECT = Tally(wins=15, ties=3, losses=2)


@dataclass(frozen=True)
class Size:
    """Each end is wrong at most 5% of the time. `high` is None while nothing bounds it."""

    estimate: float | None
    low: float
    high: float | None


@dataclass(frozen=True)
class Outlook:
    """What would settle an inconclusive run."""

    leans: str  # "better", "worse" or "neither"
    trials: int
    cost_usd: float | None
    at_these_rates: bool  # otherwise no run could settle those, and this is for a clear effect


def sizes(summary: Summary) -> tuple[Size, Size]:
    """The net win rate, and the cost ratio of a typical pair."""
    net, cost = intervals(replace(summary.study.goal, tasks=summary.conclusion.tasks), summary.pairs)
    highest_cost = None if math.isinf(cost.high) else cost.high
    return Size(summary.tally.net, *net), Size(typical_ratio(summary.pairs), cost.low, highest_cost)


def size_facts(summary: Summary) -> list[tuple[str, str]]:
    net, cost = sizes(summary)
    gain = f"{signed(net.estimate or 0)} (wins less losses, per pair); likely {net_range(net)}"
    if cost.estimate is None:
        return [("Net win rate", gain), ("Cost ratio", "unknown: no pair has a cost for both sides")]
    bounds = f"likely {ends}" if (ends := cost_range(cost)) else "too few pairs to give a range"
    return [("Net win rate", gain), ("Cost ratio", f"×{cost.estimate:.2f} in a typical pair; {bounds}")]


def signed(rate: float) -> str:
    return f"{rate:+.0%}" if rate else "0%"


def net_range(net: Size) -> str:
    """The ends are rounded outwards, so that they claim no more than was shown."""
    low = math.floor(round(100 * net.low, 6))
    high = 100 if net.high is None else math.ceil(round(100 * net.high, 6))
    return f"from {signed(low / 100)} to {signed(high / 100)}"


def cost_range(cost: Size) -> str:
    """Empty while neither end has a bound."""
    low = f"×{math.floor(100 * cost.low) / 100:.2f}"
    if cost.high is None:
        return f"{low} or more" if cost.low else ""
    high = f"×{math.ceil(100 * cost.high) / 100:.2f}"
    return f"from {low} to {high}" if cost.low else f"{high} or less"


def cost_change(ratio: float) -> str:
    if not (change := round(100 * (ratio - 1))):
        return "the same"
    return f"{change}% more" if change > 0 else f"{-change}% less"


def outlook(summary: Summary) -> Outlook | None:
    """None unless more pairs are what the run lacks."""
    total, goal = tally(pair for pair in summary.pairs if pair.sound), summary.study.goal
    lacks_pairs = summary.verdict.cause in (Cause.UNSETTLED, Cause.EITHER_VERSION) and total.pairs
    if not lacks_pairs:
        return None
    leans = "neither" if total.wins == total.losses else "better" if total.wins > total.losses else "worse"
    if settle(total, goal.margin) is not Effect.UNKNOWN:
        return None if goal.confirm else Outlook(leans, 0, None, True)  # a long first look
    at_these_rates = pairs_to_settle(total, goal.margin, total)
    clear = _CLEAR_EFFECT.mirrored if leans == "worse" else _CLEAR_EFFECT
    if not (more := at_these_rates or pairs_to_settle(total, goal.margin, clear)):
        return None
    more += -more % goal.batch
    cost = summary.spend.known / summary.tally.pairs * more
    return Outlook(leans, 2 * more, cost or None, bool(at_these_rates))


def outlook_sentence(ahead: Outlook) -> str:
    price = f" (about ${ahead.cost_usd:.2f})" if ahead.cost_usd else ""
    more = f"about {counted(ahead.trials, 'more trial')}{price} would settle it"
    leans = "It leans neither way." if ahead.leans == "neither" else f"It leans towards {ahead.leans}."
    if not ahead.trials:
        return f"{leans} The sequential test may settle it on these pairs, with few trials more or none."
    if ahead.at_these_rates:
        return f"{leans} At these rates, {more}."
    return f"{leans} If one side truly wins three pairs in four, {more}; a smaller gap may never settle."
