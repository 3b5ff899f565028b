"""One variant's results, and the arithmetic on them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from rashomon.model.check import Check


def label(name: str, is_property: bool) -> str:
    """No criterion's id holds a colon, so a property's label cannot collide with one."""
    return f"expected: {name}" if is_property else name


class SheetItem(NamedTuple):
    """One check on one output. A tuple, because a large comparison makes a million of them."""

    check: Check
    is_property: bool
    passed: bool | None  # None until a manual item is judged
    reason: str

    @property
    def label(self) -> str:
        return label(self.check.id, self.is_property)


class SheetQuestion(NamedTuple):
    """What a stored result was about. A judgment holds only while all of this is the same."""

    fixture: str
    run: int
    item: str
    judge: str
    output_sha256: str


@dataclass(frozen=True)
class SheetAnswer:
    passed: bool | None  # None where the judge could not tell, and said why
    reason: str


@dataclass(frozen=True)
class SheetCount:
    passed_weight: float
    judged_weight: float
    pending_weight: float
    pending: int

    @classmethod
    def of(cls, items: Iterable[SheetItem]) -> SheetCount:
        weights: dict[bool | None, list[float]] = {True: [], False: [], None: []}
        for item in items:
            weights[item.passed].append(item.check.weight)
        judged = weights[True] + weights[False]
        return cls(math.fsum(weights[True]), math.fsum(judged), math.fsum(weights[None]), len(weights[None]))

    @property
    def score(self) -> float | None:
        return self.passed_weight / self.judged_weight if self.judged_weight else None


class OutputState(Enum):
    WRITTEN = "written"
    EMPTY = "empty"
    MISSING = "missing"


@dataclass(frozen=True)
class Run:
    number: int
    output_file: str
    state: OutputState
    output_sha256: str
    items: tuple[SheetItem, ...]


@dataclass(frozen=True)
class FixtureScore:
    id: str
    runs: tuple[Run, ...]

    @cached_property
    def tally(self) -> SheetCount:
        return SheetCount.of(item for run in self.runs for item in run.items)


@dataclass(frozen=True)
class Sheet:
    variant: str
    fixtures: tuple[FixtureScore, ...]
    set_aside: dict[SheetQuestion, SheetAnswer]  # judgments that no current item asks for

    @cached_property
    def runs(self) -> list[Run]:
        return [run for fixture in self.fixtures for run in fixture.runs]

    @cached_property
    def tally(self) -> SheetCount:
        return SheetCount.of(item for run in self.runs for item in run.items)

    @property
    def has_outputs(self) -> bool:
        return any(run.state is not OutputState.MISSING for run in self.runs)
