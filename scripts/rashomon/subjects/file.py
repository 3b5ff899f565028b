"""One file that configures the agent, against none or against another version."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rashomon.claude.settings import ROOT_PAGES, SETTINGS
from rashomon.errors import UserError
from rashomon.files import read_bytes, read_text
from rashomon.instructions.imports import imported_pages
from rashomon.instructions.skill import absolute
from rashomon.model.arm import Arm
from rashomon.model.task import File, Task
from rashomon.store.home import HOME
from rashomon.subjects.file_roles import HOOKS, INSTRUCTIONS, only_hooks_differ, role_of
from rashomon.subjects.subject import Subject, excluding, in_project, is_none, label_of
from rashomon.workspace.checkout import Checkout
from rashomon.workspace.commits import files_at
from rashomon.workspace.ignore_rules import is_ignored

_FOUND_BY_NAME = ("CLAUDE.md", "AGENTS.md", ".mcp.json")


def file_subject(
    checkout: Checkout,
    path: Path,
    against: str = "none",
    destination: str | None = None,
    force_load: bool = False,
    prompts: Sequence[str] = (),
) -> Subject:
    """`destination` is where in the project a draft belongs. `prompts` may lead an agent to the file."""
    read_text(path)  # Claude Code would load UTF-16 as noise, and the file would seem useless
    root = checkout.root
    name = _name_in_project(root, path, destination)
    role, new = role_of(checkout, name, prompts), File.of(name, read_bytes(path))
    # Markdown that the user names is the instruction under test. Local settings hold much else besides.
    new = replace(new, ignored=name.endswith(".json") and is_ignored(root, root / name))
    names = _every_name(checkout, new)
    excluded = [root / alias for alias in names]
    if in_project(root, path) != name:  # a draft
        excluded.append(path)

    def arm(label: str, file: File) -> Arm:
        files = tuple(replace(file, path=alias) for alias in names)
        return role.equip(Arm(label, files, blind_paths=names), file, force_load)

    baseline = Arm("no file")
    if (other := Path(os.path.expanduser(against))).is_file() and not is_none(against):
        baseline = arm(against, File.of(name, read_bytes(other)))
        excluded.append(other)
    elif not is_none(against):
        if not (old := _file_at(root, against, name)):
            raise UserError(f"{against} has no file {name}. For a new file use --against none.")
        baseline = arm(f"the version at {against}", old)
        if role is INSTRUCTIONS:
            gone = _imports_since_deleted(root, against, old)
            baseline = replace(baseline, files=(*baseline.files, *gone))
    candidate = excluding(arm(label_of(root, path), new), excluded)
    subject = Subject(role.noun, name, baseline, candidate, absolute(path), revision=not is_none(against))
    if role is HOOKS:
        return only_hooks_differ(subject)
    if not candidate.parts:
        raise UserError(f"Claude Code would not load {name}: {role.needs}.")
    return replace(subject, notices=_notices(checkout, subject, names)) if role is INSTRUCTIONS else subject


def require_start_beside(subject: Subject, tasks: Sequence[Task]) -> None:
    """Local settings need no such care, since they are handed to Claude Code."""
    folder, found, _ = subject.name.rpartition(SETTINGS)
    if found and tasks and all(Path(task.cwd) != Path(folder) for task in tasks):
        remedy = f"Give the suite `cwd: {folder.rstrip('/')}`" if folder else "Leave out the suite's `cwd`"
        raise UserError(
            f"No task would get the hooks of {subject.name}: Claude Code reads that file only in the folder "
            f"where it starts. {remedy}."
        )
    folder, found, _ = subject.name.rpartition("/.claude/agents/")
    if found and tasks and not any(Path(task.cwd).is_relative_to(folder) for task in tasks):
        raise UserError(
            f"No task would be offered {subject.name}: Claude Code looks for subagents only in the folder "
            f"where it starts, and above. Give the suite `cwd: {folder}`."
        )


def _file_at(root: Path, ref: str, name: str) -> File | None:
    return next((replace(file, path=name) for file in files_at(root, ref, name) if not file.path), None)


def _imports_since_deleted(root: Path, ref: str, page: File) -> list[File]:
    """Without these the old version would be a list of dead links, and any revision would beat it."""
    pages = [page]
    for importer in pages:
        for name in imported_pages(importer.path, importer.data):
            inside = not name.startswith(("..", "/", "~"))
            if inside and not (root / name).exists() and all(known.path != name for known in pages):
                pages += filter(None, [_file_at(root, ref, name)])
    return pages[1:]


def _name_in_project(root: Path, path: Path, destination: str | None) -> str:
    inside = in_project(root, path)
    name = in_project(root, Path(destination)) if destination else inside
    if not destination and (not inside or inside.startswith(f"{HOME}/")):
        name = path.name if path.name in _FOUND_BY_NAME else None
    if not name:
        raise UserError(f"Say where in the project {path} belongs, such as --as .claude/rules/{path.name}.")
    return name


def _every_name(checkout: Checkout, file: File) -> tuple[str, ...]:
    """A link such as CLAUDE.md -> AGENTS.md is one file under two names, and the arms supply both."""
    real = os.path.realpath(checkout.root / file.path)
    names = {file.path} | {
        name
        for name, entry in checkout.entries.items()
        if (not entry.blob or real.endswith(name)) and os.path.realpath(checkout.root / name) == real
    }
    # With one of CLAUDE.md and AGENTS.md gone, Claude Code would read the same text from a copy in the other.
    twins = {"AGENTS.md": ROOT_PAGES, **dict.fromkeys(ROOT_PAGES, ("AGENTS.md",))}.get(file.path, ())
    for name in twins:
        twin = checkout.root / name
        if name in checkout.entries and twin.is_file() and twin.read_bytes() == file.data:
            names.add(name)
    return tuple(sorted(names))


def _notices(checkout: Checkout, subject: Subject, names: Sequence[str]) -> tuple[str, ...]:
    others = {*ROOT_PAGES, "AGENTS.md"}.intersection(checkout.entries).difference(names)
    if subject.name in ROOT_PAGES and others == {"AGENTS.md"} and not subject.revision:
        return (
            "With no CLAUDE.md, the baseline reads AGENTS.md instead, so that is what it is compared with.",
        )
    if subject.name == "AGENTS.md" and others and set(names).isdisjoint(ROOT_PAGES):
        pages = (imported_pages(name, read_bytes(checkout.root / name)) for name in others)
        if not any("AGENTS.md" in imported for imported in pages):
            return (
                "Claude Code reads AGENTS.md only where there is no CLAUDE.md. "
                "Import it there with @AGENTS.md.",
            )
    return ()
