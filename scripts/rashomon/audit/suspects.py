"""The chance that each item matters, and on which tasks. It steers the audit's search and proposal.

These are guesses from a simple model, with no error rate: at most one item decides each task, and an item
that decides one is likelier to decide another. Unlike the bets in screening.py, the items compete, so one
that was merely on the winning side gets no credit for what another explains better.
"""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass

from rashomon.audit.screening import ItemVerdict, Record, prior_share
from rashomon.verdict.evidence import Tally

# How much likelier a win, a tie and a loss are for the side that has the item, if it helps on that task.
_WIN, _TIE, _LOSS = 5.0, 0.35, 0.2
_PRIOR_ODDS = 0.2  # that an item helps, and that it hurts
_ROUNDS = 6
Suspect = tuple[str, ItemVerdict]  # an item's name, with HELPS or HURTS


@dataclass(frozen=True)
class Chances:
    overall: Mapping[Suspect, float]
    by_task: Mapping[str, Mapping[Suspect, float]]  # that this one decides the task

    def doubt(self, task: str) -> float:
        """How much more pairs on this task could change what is believed of the items."""
        deciding = self.by_task.get(task, {})
        return sum(chance * (1 - self.overall[suspect]) for suspect, chance in deciding.items())


def chances(records: Mapping[str, Record], suite_size: int) -> Chances:
    """Each task in turn revises its view of the suspects, given what the other tasks say of them."""
    share = prior_share(suite_size)
    fits: dict[str, dict[Suspect, float]] = {}
    for name, record in records.items():
        for task, tally in record.tasks.items():
            if record.loads[task]:
                fits.setdefault(task, {})[name, ItemVerdict.HELPS] = share * _fit(tally)
                fits[task][name, ItemVerdict.HURTS] = share * _fit(tally.mirrored)
    odds = {suspect: _PRIOR_ODDS for task_fits in fits.values() for suspect in task_fits}
    # The factor by which each task has moved each suspect's odds.
    factors = {task: dict.fromkeys(task_fits, 1.0) for task, task_fits in fits.items()}
    by_task: dict[str, dict[Suspect, float]] = {}
    for _ in range(_ROUNDS):
        for task, task_fits in fits.items():
            priors = {suspect: odds[suspect] / factor for suspect, factor in factors[task].items()}
            weights = {suspect: task_fits[suspect] * prior / (1 + prior) for suspect, prior in priors.items()}
            total = 1 + sum(weights.values())
            by_task[task] = {suspect: weight / total for suspect, weight in weights.items()}
            for suspect, weight in weights.items():
                rivals = max(total - weight, 1.0, total * 1e-9)  # subtraction cannot resolve less
                factors[task][suspect] = (1 + task_fits[suspect] / rivals) / (1 + share)
                odds[suspect] = min(priors[suspect] * factors[task][suspect], 1e100)
    return Chances({suspect: final / (1 + final) for suspect, final in odds.items()}, by_task)


def _fit(tally: Tally) -> float:
    log = tally.wins * math.log(_WIN) + tally.ties * math.log(_TIE) + tally.losses * math.log(_LOSS)
    return math.exp(min(log, 200))
