"""What the probe writer is asked about."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from rashomon.instructions.frontmatter import clean_text
from rashomon.model.arm import Part
from rashomon.model.manifest import Manifest
from rashomon.model.task import Task
from rashomon.runner.before.exclusions import excluded_paths
from rashomon.subjects.pages import pages_of

FEWEST_TASKS = 6  # what `improve` needs of the saved suite


@dataclass(frozen=True)
class Brief:
    pages: Mapping[str, str]  # each file's text by its name, through `clean_text`
    parts: tuple[Part, ...] = ()  # what the instruction is to Claude Code; no task may name one
    most_rules: int = 12  # guards do not count
    fewest_tasks: int = FEWEST_TASKS
    most_tasks: int = 12
    defaults: Task = Task("", "")  # what every task is given
    reserved: tuple[str, ...] = ()  # paths in the project at which no task may put a file
    prefix: str = ""  # of every id, where one run has several briefs
    whole: tuple[str, ...] = ()  # pages that are sections, of which every rule is wanted


def brief_of(manifest: Manifest) -> Brief:
    """About the whole candidate."""
    arm = manifest.candidate
    pages = {name: clean_text(text) for name, text in pages_of(arm).items()}
    return Brief(
        pages,
        arm.parts,
        manifest.settings.rules,
        defaults=manifest.suite.defaults,
        reserved=reserved_paths(manifest),
    )


def reserved_paths(manifest: Manifest) -> tuple[str, ...]:
    """The writer's copy of the project lacks these, so they would seem free."""
    root = Path(manifest.repository)
    excluded = (
        path.relative_to(root).as_posix() for path in excluded_paths(manifest) if root in path.parents
    )
    return (*excluded, *(file.path for arm in manifest.arms for file in arm.project_files))
