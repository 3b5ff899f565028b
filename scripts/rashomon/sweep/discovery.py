"""Finding the skills and plugins under some paths."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from rashomon.authoring.lint import TEST_FOLDERS
from rashomon.errors import UserError
from rashomon.instructions.plugin import DEPENDENCIES, MANIFEST, plugin_of
from rashomon.instructions.skill import LITTER, SKILL_FILE, absolute, skill_file_name
from rashomon.sweep.record import Kind
from rashomon.workspace.ignore_rules import ignored_paths


@dataclass(frozen=True)
class Found:
    path: Path
    kind: Kind
    plugin: Path | None = None  # the one that offers this skill


def discover(repository: Path | None, paths: Sequence[Path], may_be_empty: bool) -> list[Found]:
    """What git ignores is searched only if a path names it. What several links lead to is listed once."""
    ignored = {repository / name for name in ignored_paths(repository)} if repository else set()
    found: dict[tuple[Path, Kind], Found] = {}
    for path in paths:
        top = absolute(path.parent if path.name.lower() == SKILL_FILE.lower() and path.is_file() else path)
        if not top.exists():
            raise UserError(f"{path} does not exist. Give a skill, a plugin, or a folder of them.")
        if not top.is_dir():
            continue  # an instruction file is a subject only if it changed
        if not (below := list(_below(top, ignored))) and not may_be_empty:
            raise UserError(f"There is no {SKILL_FILE} and no plugin in or below {top}. Check the path.")
        for subject in below:
            found.setdefault((subject.path.resolve(), subject.kind), subject)
    return sorted(found.values(), key=lambda subject: (subject.path, subject.kind.value))


def is_test_data(folder: Path) -> bool:
    """Suites and tests hold skills as input, and skill-creator keeps old copies in its workspace."""
    if folder.name.endswith("-workspace"):  # such as google-workspace, which is none
        return any(folder.glob("iteration-*")) or (folder / "skill-snapshot").is_dir()
    is_a_skill = folder.parent.name == "skills" and (folder / SKILL_FILE).exists()
    return folder.name.lower() in TEST_FOLDERS and not is_a_skill and not (folder / MANIFEST).is_file()


def _below(top: Path, ignored: set[Path]) -> Iterator[Found]:
    # Links wait until the end, so that a skill is listed under its real path where it has one.
    folders, links, seen = [top], list[Path](), set(top.resolve().parents)
    while folders or links:
        folder = folders.pop() if folders else links.pop(0)
        if (real := folder.resolve()) in seen:
            continue
        seen.add(real)
        if is_plugin := (folder / MANIFEST).is_file():
            yield Found(folder, Kind.PLUGIN)
        if skill_file_name(folder):
            plugin = _plugin_of(folder)
            yield Found(folder, Kind.SKILL, plugin)
            if plugin and plugin.is_relative_to(top):  # it may have no manifest
                yield Found(plugin, Kind.PLUGIN)
            if folder != top and not is_plugin:
                continue
        for child in sorted(folder.iterdir()):
            skipped = child.name in LITTER or child.name in DEPENDENCIES or child in ignored
            if not skipped and child.is_dir() and not is_test_data(child):
                (links if child.is_symlink() else folders).append(child)


def _plugin_of(skill: Path) -> Path | None:
    try:
        return plugin_of(skill)
    except UserError:  # a broken file is reported in the skill's own row, if the skill is to be evaluated
        return next((folder for folder in skill.parents if (folder / MANIFEST).is_file()), None)
