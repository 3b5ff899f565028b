"""Tasks that start from an earlier commit, or get their tests from one."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PurePosixPath

from rashomon.claude.settings import configured_folder, is_agent_config
from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.instructions.imports import imported_pages
from rashomon.instructions.skill import EVALS, SKILL_FILE
from rashomon.model.arm import PartKind
from rashomon.model.manifest import Manifest
from rashomon.runner.before.exclusions import exclude
from rashomon.workspace.checkout import Checkout, TreeEntry, disk_entry
from rashomon.workspace.commits import below, checkout_at, links_leading_out, read_blobs
from rashomon.workspace.git import Git, user_git


def earlier_checkout(today: Checkout, manifest: Manifest, commit: str) -> tuple[Checkout, list[str]]:
    """The code of `commit` with the agent configuration of `today`, from which the run's exclusions
    have already been taken. Also returns the symlinks that were dropped for leading outside."""
    old, git = checkout_at(today.root, commit), user_git(today.root)
    dropped = links_leading_out(git, old.entries)
    old.entries = {n: e for n, e in old.entries.items() if n not in dropped and not is_agent_config(n)}
    folders = _folders(old.entries)
    exclude(old, manifest, on_disk=False)
    copies = _skill_copies(git, old.entries, manifest)
    kept = {name: entry for name, entry in old.entries.items() if not below(name, copies)}
    # A folder that came later would hint at the future, and Claude Code's own worktrees hold all of it.
    config = {
        name: _standing_alone(today, name)
        for name in today.entries
        if configured_folder(name) in folders and "/.claude/worktrees/" not in f"/{name}"
    }
    entries = {**kept, **{name: entry for name, entry in config.items() if entry}}
    _add_imported_pages(today, entries, [name for name in config if name.endswith(".md")])
    combined = replace(old, entries=entries, object_folders=today.object_folders)
    return combined, [name for name in dropped if not is_agent_config(name)]


def _folders(names: Iterable[str]) -> set[str]:
    direct = {name.rpartition("/")[0] for name in names}
    return {"", *direct, *(str(above) for folder in direct for above in PurePosixPath(folder).parents)}


def _standing_alone(today: Checkout, name: str) -> TreeEntry | None:
    """A link from the configuration into the code becomes a copy, or it would show the old text."""
    entry = today.entries[name]
    if not entry.link_to:
        return entry
    target = (today.root / name).resolve()
    if is_agent_config(target.relative_to(today.root).as_posix()):
        return entry
    return disk_entry(target) if target.is_file() else None


def _add_imported_pages(today: Checkout, entries: dict[str, TreeEntry], pages: list[str]) -> None:
    """Add the pages that today's instructions import and the old tree lacks. One that it has, such as
    a README, stays old: today's may describe the fix."""
    while pages:
        page = pages.pop()
        text = (today.root / page).read_bytes() if (today.root / page).is_file() else b""
        for name in imported_pages(page, text):
            if name in today.entries and name not in entries and (entry := _standing_alone(today, name)):
                entries[name] = entry
                pages.append(name)


def _skill_copies(git: Git, entries: dict[str, TreeEntry], manifest: Manifest) -> list[str]:
    """Where the skills under test, and skill-creator's answers for them, used to be."""
    skills = [(arm, part) for arm in manifest.arms for part in arm.parts if part.kind is PartKind.SKILL]
    names = {name.rpartition(":")[2] for _, part in skills for name in part.names}
    if not names:
        return []
    skill_files = {
        f.path[len(p.path) + 1 :] for arm, p in skills for f in arm.files if below(f.path, [p.path])
    }
    workspaces = {f"{name}-workspace" for name in names}
    copies = [folder for folder in _folders(entries) if folder.rpartition("/")[2] in workspaces]
    found = {name: entry for name, entry in entries.items() if f"/{name}".endswith(f"/{SKILL_FILE}")}
    for name, data in read_blobs(git, found).items():
        folder = PurePosixPath(name).parent
        if names & {folder.name, parse_front_matter(data).text("name")}:
            # Outside a skills folder, a SKILL.md may sit in a package of the project, which the task needs.
            inside = (
                ["."] if folder.parent.name == "skills" else [*skill_files, SKILL_FILE, EVALS, "references"]
            )
            copies += [str(folder / path) for path in inside]
    return copies
