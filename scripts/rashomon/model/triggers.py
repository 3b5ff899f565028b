"""Whether a skill loads on the requests that it should, and stays out of the others."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Optional

from rashomon.model.task import Triggers
from rashomon.model.trial import Unlisted

REPEATS = 3
_Z = 1.959964  # 95%


@dataclass(frozen=True)
class TriggerRun:
    """One request, sent once to see whether the skill loads."""

    id: str
    request: str
    should: bool


def trigger_runs(triggers: Triggers) -> list[TriggerRun]:
    return [
        TriggerRun(f"{'should' if should else 'should-not'}-{number:03}-{repeat}", request, should)
        for should, group in ((True, triggers.should), (False, triggers.should_not))
        for number, request in enumerate(group, 1)
        for repeat in range(1, REPEATS + 1)
    ]


@dataclass(frozen=True)
class Observation:
    request: str
    should: bool
    fired: Optional[bool]  # None when the run failed, which says nothing about the skill
    other_skills: tuple[str, ...] = ()
    detail: str = ""
    unlisted: Optional[Unlisted] = None


@dataclass(frozen=True)
class Rate:
    fired: int
    valid: int
    sent: int

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's score interval, which stays sensible at 0 of n and n of n."""
        if not self.valid:
            return 0.0, 1.0
        centre = self.fired + _Z**2 / 2
        spread = _Z * math.sqrt(self.fired * (self.valid - self.fired) / self.valid + _Z**2 / 4)
        scale = self.valid + _Z**2
        return max(0.0, (centre - spread) / scale), min(1.0, (centre + spread) / scale)

    @property
    def observed(self) -> bool:
        return 2 * self.valid >= self.sent


def rate(observations: Sequence[Observation]) -> Rate:
    fired = [observation.fired for observation in observations]
    return Rate(fired.count(True), len(fired) - fired.count(None), len(fired))


@dataclass(frozen=True)
class TriggerCheck:
    observations: tuple[Observation, ...]

    @property
    def should(self) -> Rate:
        return rate([observation for observation in self.observations if observation.should])

    @property
    def should_not(self) -> Rate:
        return rate([observation for observation in self.observations if not observation.should])

    @property
    def passed(self) -> bool | None:
        """None when most runs of either kind failed: no observations, so neither a pass nor a fail."""
        should, should_not = self.should, self.should_not
        if should.observed and 3 * should.fired < 2 * should.valid:
            return False
        if should_not.observed and 3 * should_not.fired > should_not.valid:
            return False
        return True if should.observed and should_not.observed else None

    @property
    def by_request(self) -> dict[tuple[str, bool], TriggerCheck]:
        grouped: dict[tuple[str, bool], list[Observation]] = {}
        for observation in self.observations:
            grouped.setdefault((observation.request, observation.should), []).append(observation)
        return {key: TriggerCheck(tuple(group)) for key, group in grouped.items()}

    @property
    def loaded_instead(self) -> Counter[str]:
        missed = [seen for seen in self.observations if seen.should and seen.fired is False]
        return Counter(name for observation in missed for name in observation.other_skills)
