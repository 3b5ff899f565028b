"""What the candidate costs beside the baseline, over the valid pairs."""

from __future__ import annotations

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from rashomon.model.pair import Pair
from rashomon.model.trial import Ending, Side, Trial
from rashomon.verdict.evidence import THRESHOLD, Interval, last_ruled_out

MEASURES = {
    "cost_usd": "Cost",
    "tokens": "Tokens",
    "turns": "Turns",
    "seconds": "Time",
    "diff_lines": "Diff lines",
}
CHEAPER = 0.9  # a confirmed saving is surely beyond this ratio
CHEAPER_AT_FIRST_LOOK = 2 / 3  # and without the test, every pair must be

_STAKES = (0.49, 0.7, 0.91)
# Against each ratio that is tested, a pair counts as at most twice or half of it, so that no one
# runaway trial decides.
_CLIP = math.log(2)
_FARTHEST = math.log(1e6)


@dataclass(frozen=True)
class Comparison:
    """Means over the pairs in which both sides are known, so that each arm has the same tasks."""

    baseline: float | None
    candidate: float | None

    @property
    def ratio(self) -> float | None:
        return self.candidate / self.baseline if self.baseline and self.candidate is not None else None


def _trials(pairs: Sequence[Pair]) -> list[tuple[Trial, Trial]]:
    return [(p.baseline.trial, p.candidate.trial) for p in pairs if p.valid and p.baseline and p.candidate]


def found_cache_warm(pairs: Sequence[Pair]) -> bool:
    """Whether the costs that are compared differ from those that were billed."""
    return any(_was_discounted(first, second) for first, second in _trials(pairs))


def _was_discounted(first: Trial, second: Trial) -> bool:
    uses = (*first.model_use, *second.model_use)
    return bool(first.model_use and second.model_use) and any(u.cold_tokens > u.billed_tokens for u in uses)


def _compared_costs(first: Trial, second: Trial) -> tuple[float | None, float | None]:
    """What each would have cost with an empty prompt cache. A model's price comes from both bills together,
    so equal work costs exactly the same, whatever discount the model gives on its cache."""
    if first.cost_usd is None or second.cost_usd is None or not _was_discounted(first, second):
        return first.cost_usd, second.cost_usd

    def price(model: str) -> float:
        uses = [use for use in (*first.model_use, *second.model_use) if use.model == model]
        return sum(use.cost_usd for use in uses) / (sum(use.billed_tokens for use in uses) or 1)

    def surcharge(trial: Trial) -> float:
        return sum(price(use.model) * use.cold_tokens - use.cost_usd for use in trial.model_use)

    return round(first.cost_usd + surcharge(first), 9), round(second.cost_usd + surcharge(second), 9)


def compare(pairs: Sequence[Pair], measure: str) -> Comparison:
    values = [
        _compared_costs(first, second)
        if measure == "cost_usd"
        else (getattr(first, measure), getattr(second, measure))
        for first, second in _trials(pairs)
    ]
    known = [(first, second) for first, second in values if first is not None and second is not None]
    if not known:
        return Comparison(None, None)
    baseline, candidate = (sum(column) / len(known) for column in zip(*known))
    return Comparison(baseline, candidate)


def cost_ratios(pairs: Sequence[Pair]) -> list[float | None]:
    """The candidate's cost over the baseline's in each valid pair; None where a side reported none."""
    costs = (_compared_costs(*trials) for trials in _trials(pairs))
    return [candidate / baseline if baseline and candidate else None for baseline, candidate in costs]


def typical_ratio(pairs: Sequence[Pair]) -> float | None:
    logs = [math.log(ratio) for ratio in cost_ratios(pairs) if ratio]
    return math.exp(statistics.median(logs)) if logs else None


def headline_ratio(pairs: Sequence[Pair]) -> float:
    """The typical ratio, as the report gives it below. It is 1 unless the whole bill leans the same way."""
    typical, whole = typical_ratio(pairs) or 1.0, compare(pairs, "cost_usd").ratio or 1.0
    return typical if (typical - 1) * (whole - 1) > 0 else 1.0


def evidence_for_cheaper(pairs: Sequence[Pair]) -> float:
    """Zero if the bill as a whole does not show the saving: a typical pair can be cheaper while one costly
    task makes the total dearer."""
    ratio = compare(pairs, "cost_usd").ratio
    if ratio is None or ratio > CHEAPER:
        return 0.0
    return _wealth(_log_ratios(pairs, -1), -math.log(CHEAPER))


def evidence_for_dearer(pairs: Sequence[Pair]) -> float:
    ratio = compare(pairs, "cost_usd").ratio
    return 0.0 if ratio is None or ratio <= 1 else _wealth(_log_ratios(pairs, 1), 0.0)


def cost_interval(pairs: Sequence[Pair]) -> Interval:
    """For the cost ratio of a typical pair. It runs from 0 to infinity until there are pairs enough."""
    return Interval(
        _lowest(_log_ratios(pairs, 1)), 1 / low if (low := _lowest(_log_ratios(pairs, -1))) else math.inf
    )


def _log_ratios(pairs: Sequence[Pair], sign: int) -> list[float]:
    """An unknown cost counts against either claim. It is the long trials that end without reporting one."""
    return [sign * math.log(ratio) if ratio else -math.inf for ratio in cost_ratios(pairs)]


def _wealth(logs: Sequence[float], typical: float) -> float:
    """After betting against "the typical value is at most `typical`"."""
    scores = [max(-1.0, min(1.0, (log - typical) / _CLIP)) for log in logs]
    return sum(math.prod([1 + stake * score for score in scores]) for stake in _STAKES) / len(_STAKES)


def _lowest(logs: Sequence[float]) -> float:
    if _wealth(logs, -_FARTHEST) < THRESHOLD:
        return 0.0
    return math.exp(last_ruled_out(partial(_wealth, logs), -_FARTHEST, _FARTHEST))


def stops(pairs: Sequence[Pair], side: Side) -> int:
    return sum(stopped(pair, side) for pair in pairs if pair.valid)


def stopped(pair: Pair, side: Side) -> bool:
    """The grader saw this side stop to ask, or it changed nothing where the other side did."""
    scored, other = pair.side(side), pair.side(side.other)
    if not (scored and other and scored.trial.ending is Ending.COMPLETED):
        return False
    asked = bool(scored.grade and scored.grade.stopped_to_ask)
    return asked or (not scored.trial.changed_files and other.trial.changed_files > 0)
