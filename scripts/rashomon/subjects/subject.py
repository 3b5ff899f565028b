"""A subject: what the user named, as two arms."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rashomon.errors import UserError
from rashomon.files import real_path
from rashomon.instructions.skill import absolute
from rashomon.model.arm import Arm
from rashomon.model.item import Item
from rashomon.model.review import Review
from rashomon.model.task import File
from rashomon.terminal_text import listed
from rashomon.workspace.commits import below
from rashomon.workspace.ignore_rules import ignored_paths, unpublished_paths

Notices = tuple[str, ...]
_BUILD_FOLDERS = ("dist", "build", "out", "lib", "bin", "target")


@dataclass(frozen=True)
class Subject:
    noun: str  # what reports call it, such as "skill"
    name: str
    baseline: Arm
    candidate: Arm
    source: Path | None = None  # where the candidate was read from
    revision: bool = False  # the baseline has another version of it
    review: Review = Review()
    notices: Notices = ()
    items: tuple[Item, ...] = ()

    def with_baseline_model(self, model: str | None) -> Subject:
        if not model:
            return self
        label = f"{self.baseline.label} on {model}"
        return replace(self, baseline=replace(self.baseline, label=label, model=model))


def excluding(arm: Arm, paths: Iterable[Path]) -> Arm:
    return replace(arm, excluded=tuple(dict.fromkeys([*arm.excluded, *map(os.path.abspath, paths)])))


def without_answers(files: Sequence[File], folder: Path, answers: Sequence[str]) -> tuple[File, ...]:
    """`answers` are the suite's own files, which may lie inside `folder`."""
    inside = [os.path.relpath(answer, folder.resolve()) for answer in answers]
    return tuple(file for file in files if not below(file.path, inside))


def marking_ignored(files: Sequence[File], folder: Path) -> tuple[File, ...]:
    ignored = unpublished_paths(folder)
    return tuple(replace(file, ignored=below(file.path, ignored)) for file in files)


def with_ignored(old: Sequence[File], new: Sequence[File], folder: Path) -> tuple[tuple[File, ...], Notices]:
    """A version from git lacks what git ignores in `folder`, such as a build, and would fail without it."""
    held, ignored = {file.path for file in old}, ignored_paths(folder.resolve()) if folder.is_dir() else []
    lent = [file for file in new if file.path not in held and below(file.path, ignored)]
    names = [name for name in ignored if any(below(file.path, [name]) for file in lent)]
    changed = {file.path for file in {*old} ^ {*new} if not file.path.endswith(".md")} - {
        f.path for f in lent
    }
    if changed and (builds := [name for name in names if Path(name).name in _BUILD_FOLDERS]):
        raise UserError(
            f"{min(changed)} has changed, and git ignores {listed(builds)} in {folder.name}, so both "
            "sides would run today's build. Build the old version in a folder and give it to --against."
        )
    notice = (
        f"Git ignores {listed(names)} in {folder.name}, so the baseline gets today's. If the change is in "
        "what that is built from, build the old version in a folder and give it to --against."
    )
    return tuple(sorted((*old, *lent), key=lambda file: file.path)), (notice,) if lent else ()


def in_project(root: Path, path: Path) -> str | None:
    """The path from the repository's root, as typed if that stays inside, or else through its links."""
    for form in (Path(os.path.abspath(path)), absolute(path), real_path(path)):
        if form.is_relative_to(root):
            return form.relative_to(root).as_posix()
    return None


def label_of(root: Path, path: Path) -> str:
    return in_project(root, path) or str(path)


def is_none(against: str) -> bool:
    return against.lower() == "none"
