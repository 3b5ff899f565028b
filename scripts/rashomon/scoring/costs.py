"""What the candidate costs beside the baseline, over the valid pairs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rashomon.scoring.pair import Pair
from rashomon.scoring.trial import Ending, Side, Trial

MEASURES = {"cost_usd": "Cost", "tokens": "Tokens", "turns": "Turns", "diff_lines": "Diff lines"}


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


def compare(pairs: Sequence[Pair], measure: str) -> Comparison:
    values = [(getattr(first, measure), getattr(second, measure)) for first, second in _trials(pairs)]
    known = [both for both in values if None not in both]
    if not known:
        return Comparison(None, None)
    baseline, candidate = (sum(column) / len(known) for column in zip(*known))
    return Comparison(baseline, candidate)


def stops(pairs: Sequence[Pair], side: Side) -> int:
    """How often this arm changed nothing, and either asked a question or left work that the other did."""
    both = [trials if side is Side.BASELINE else trials[::-1] for trials in _trials(pairs)]
    return sum(
        own.ending is Ending.COMPLETED
        and not own.changed_files
        and (other.changed_files > 0 or own.answer.rstrip().endswith("?"))
        for own, other in both
    )
