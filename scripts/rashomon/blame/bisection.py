"""Probabilistic bisection for the one paragraph that does harm.

Each step removes a run of paragraphs and asks whether the harm went away. No answer is trusted: each
only shifts the odds, so a wrong step is outweighed by later ones. Removing the culprit may mend
nothing if a paragraph that the task needs goes with it, so the odds are kept for every pair of
culprit and needed paragraph.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

# How often a removal is assumed to win its pair when it does, and when it does not, mend the harm.
_WINS_IF_MENDED = 0.85
_WINS_IF_NOT = 0.15
_NO_CULPRIT = 0.1
_NOTHING_NEEDED = 0.6
SURE = 0.9


class Belief:
    def __init__(self, weights: Sequence[float]) -> None:
        shares = [weight / sum(weights) for weight in weights]
        self._size = len(shares)
        self.no_culprit = _NO_CULPRIT
        # _odds[culprit][needed]; the last column is "no paragraph is needed".
        self._odds = [
            [
                (1 - _NO_CULPRIT) * share * (1 - _NOTHING_NEEDED) * other if needed != culprit else 0.0
                for needed, other in enumerate(shares)
            ]
            + [(1 - _NO_CULPRIT) * share * _NOTHING_NEEDED]
            for culprit, share in enumerate(shares)
        ]
        self._normalise()

    def observe(self, removed: range, won: bool) -> None:
        mended, unmended = _WINS_IF_MENDED, _WINS_IF_NOT
        gain = mended / unmended if won else (1 - mended) / (1 - unmended)
        for culprit in removed:
            row = self._odds[culprit]
            self._odds[culprit] = [odds if n in removed else odds * gain for n, odds in enumerate(row)]
        self._normalise()

    def suspect(self) -> tuple[int, float]:
        chances = [sum(row) for row in self._odds]
        return chances.index(max(chances)), max(chances)

    def next_removal(self) -> range:
        """The run of paragraphs whose chance to mend the harm is nearest one half; the shorter of equals."""
        size = self._size
        # sums[i][j] holds the odds of culprit < i with needed < j.
        sums = [[0.0] * (size + 2)]
        for row in self._odds:
            sums.append([above + left for above, left in zip(sums[-1], accumulate(row, initial=0.0))])

        def distance(start: int, stop: int) -> float:
            low, high = sums[start], sums[stop]
            with_needed = high[stop] - low[stop] - high[start] + low[start]
            return round(abs(high[-1] - low[-1] - with_needed - 0.5), 2)

        runs = ((start, stop) for start in range(size) for stop in range(start + 1, size + 1))
        return range(*min(runs, key=lambda run: (distance(*run), run[1] - run[0])))

    def _normalise(self) -> None:
        total = self.no_culprit + sum(map(sum, self._odds))
        self.no_culprit /= total
        self._odds = [[odds / total for odds in row] for row in self._odds]
