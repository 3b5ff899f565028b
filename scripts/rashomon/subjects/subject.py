"""A subject: what the user named, as two arms."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from rashomon.authoring.skill import absolute
from rashomon.scoring.grade import Review
from rashomon.store.arm import Arm
from rashomon.store.item import Item


@dataclass(frozen=True)
class Subject:
    noun: str  # what reports call it, such as "skill"
    name: str
    baseline: Arm
    candidate: Arm
    source: Path | None = None  # where the candidate was read from
    revision: bool = False  # the baseline has another version of it
    review: Review = Review()
    notices: tuple[str, ...] = ()
    items: tuple[Item, ...] = ()

    def with_baseline_model(self, model: str | None) -> Subject:
        if not model:
            return self
        label = f"{self.baseline.label} on {model}"
        return replace(self, baseline=replace(self.baseline, label=label, model=model))


def excluding(arm: Arm, places: Iterable[Path]) -> Arm:
    return replace(arm, excluded=tuple(dict.fromkeys([*arm.excluded, *map(os.path.abspath, places)])))


def in_project(root: Path, path: Path) -> str | None:
    """The path from the repository's root, as typed if that stays inside, or else through its links."""
    for form in (Path(os.path.abspath(path)), absolute(path), Path(os.path.realpath(path))):
        if form.is_relative_to(root):
            return form.relative_to(root).as_posix()
    return None


def label_of(root: Path, path: Path) -> str:
    return in_project(root, path) or str(path)


def is_none(against: str) -> bool:
    return against.lower() == "none"
