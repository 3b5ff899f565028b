"""What can be known of a library's items without a trial."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rashomon.audit.library_paths import LibraryPaths
from rashomon.authoring.lint import lint_skill
from rashomon.errors import UserError
from rashomon.files import real_path
from rashomon.instructions.passages import lines_of
from rashomon.instructions.plugin import DEPENDENCIES
from rashomon.instructions.skill import LITTER, SKILL_FILE, absolute
from rashomon.instructions.skill_list import (
    SMALL_LIST,
    line_length,
    list_size,
    listed_descriptions,
    offered_pages,
    without_room,
)
from rashomon.model.arm import Arm, Part
from rashomon.model.item import Item, ItemKind
from rashomon.model.review import Severity
from rashomon.model.steps import Span
from rashomon.model.task import File
from rashomon.studies.patches import patch_root
from rashomon.terminal_text import counted
from rashomon.workspace.commits import below
from rashomon.workspace.ignore_rules import unpublished_paths


def patch_home(root: Path, paths: LibraryPaths) -> Path:
    """The one folder from which a patch reaches every item. Git patches no file through a link, and inside
    a repository it reads a patch's paths from the top."""
    sources = [*map(absolute, paths.skills), *map(real_path, paths.files)]
    if all(source.is_relative_to(root) for source in sources):
        return root
    common = Path(os.path.commonpath([source.parent for source in sources]))
    return patch_root(common)


def skill_item(arm: Arm, part: Part, folder: Path, home: Path) -> Item:
    page = next(file for file in arm.files if file.path == f"{part.path}/{SKILL_FILE}")
    folder, held = absolute(folder), {file.path for file in arm.files}
    inside = {path: path.relative_to(folder).as_posix() for path in _entries(folder)}
    unheld = [path for path, name in inside.items() if path.is_symlink() or f"{part.path}/{name}" not in held]
    ignored = set(unpublished_paths(folder) if unheld else ()) - {SKILL_FILE}
    entries = [(p, p.relative_to(home).as_posix()) for p in unheld if not below(inside[p], ignored)]
    errors = (finding for finding in lint_skill(folder) if finding.severity is Severity.ERROR)
    return Item(
        part.name,
        ItemKind.SKILL,
        Span(page.path, 1, len(lines_of(page.text))),
        part.label,
        size=len(page.text.replace("\r", "").lstrip("\ufeff")),
        lint_errors=tuple(finding.message for finding in errors),
        source=folder.relative_to(home).as_posix(),
        links=tuple(File(name, os.readlink(path)) for path, name in entries if path.is_symlink()),
        evals=tuple(
            File.of(name, path.read_bytes(), os.access(path, os.X_OK))
            for path, name in entries
            if not path.is_symlink()
        ),
    )


def _entries(path: Path) -> Iterator[Path]:
    """The files and links that the patch deletes with this."""
    if path.is_symlink() or path.is_file():
        yield path
    elif path.is_dir():
        for child in sorted(path.iterdir()):
            if child.name not in LITTER and child.name not in DEPENDENCIES:
                yield from _entries(child)


def without_shared_skills(items: Sequence[Item], home: Path) -> tuple[list[Item], list[str]]:
    """Leaves out, with a notice, each skill whose folder holds another item or what that one links to. In
    a trial the other item has its own copy, so no pair would show what the patch takes from it."""
    skills = {home / item.source: item.name for item in items if item.kind is ItemKind.SKILL}
    needed_by = {}
    for item in items:
        for path in (item.source, *(link.path for link in item.links)):
            real = real_path(home / path)
            holders = (skills[folder] for folder in (real, *real.parents) if folder in skills)
            needed_by.update({name: item.name for name in holders if name != item.name})
    notices = [
        f"Left out: {name} must stay, since {user} uses its files." for name, user in needed_by.items()
    ]
    return [item for item in items if item.name not in needed_by], notices


def keeping(items: Sequence[Item], wanted: Sequence[str]) -> list[Item]:
    """An item answers to its name, and to either half of one such as CLAUDE.md#Testing or kit:review."""
    kept: set[str] = set()
    for name in wanted:
        named = {item.name for item in items if name.strip().casefold() in _short_names(item)}
        if not named:
            near = difflib.get_close_matches(name, [item.name for item in items], 1)
            hint = f"Did you mean {near[0]!r}?" if near else "--dry-run lists the names."
            raise UserError(f"--keep-item: no item is named {name!r}. {hint}")
        kept |= named
    return [replace(item, kept=item.name in kept) for item in items]


def _short_names(item: Item) -> set[str]:
    first, _, rest = item.name.casefold().partition("#" if item.kind is ItemKind.SECTION else ":")
    return {item.name.casefold(), first, rest} - {""}


def in_skill_list(
    root: Path, arm: Arm, items: Sequence[Item], model: str | None
) -> tuple[list[Item], list[str]]:
    """The items with their share of the list, and a notice if a smaller model would have less room."""
    described = listed_descriptions(offered_pages(root, arm))
    bare = without_room(described, list_size(model))
    measured = [
        replace(
            item,
            always_sent=line_length(item.name, "" if item.name in bare else described[item.name]),
            no_room=item.name in bare,
        )
        if item.name in described
        else item
        for item in items
    ]
    tighter = without_room(described, SMALL_LIST).intersection(item.name for item in items) - bare
    notice = (
        f"On a model with a context of 200k tokens, the skill list would have no room for "
        f"{counted(len(tighter), 'more description' if bare else 'description')}. "
        "--dry-run with that --model names them."
    )
    return measured, [notice] if tighter else []
