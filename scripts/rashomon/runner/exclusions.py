"""Taking out of the snapshot whatever would give the instruction or the checks away."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rashomon.authoring.frontmatter import parse_front_matter
from rashomon.authoring.skill import EVALS, SKILL_FILE
from rashomon.host.checkout import Checkout
from rashomon.host.links import confine_links
from rashomon.store.home import HOME
from rashomon.store.manifest import Arm, Kind, Manifest

_ALWAYS_HIDDEN = (HOME, f".claude/{HOME}", ".claude/settings.local.json", "CLAUDE.local.md")


def hide(checkout: Checkout, manifest: Manifest, paths: Sequence[Path]) -> list[str]:
    """Edits the checkout's entries. Returns the symlinks that were dropped for leading outside."""
    root = checkout.root
    places = [*paths, *map(Path, manifest.suite.sources), *(root / name for name in _ALWAYS_HIDDEN)]
    names = skill_names(manifest)
    if manifest.skill:
        places += [root / manifest.skill_path, root / ".claude" / "commands" / f"{manifest.skill}.md"]
        for name in checkout.entries:
            if name.endswith(SKILL_FILE) and _is_copy((root / name).parent, names):
                places += _parts_of_copy(root, Path(name).parent, manifest)
    hidden = {Path(form(place)) for place in places for form in (os.path.abspath, os.path.realpath)}

    def is_hidden(path: Path) -> bool:
        real = Path(os.path.realpath(path))
        return bool(hidden & {path, *path.parents, real, *real.parents}) or _is_copy(path, names)

    inside = [path.relative_to(root).as_posix() for path in hidden if path.is_relative_to(root)]
    prefixes = tuple("" if name == "." else f"{name}/" for name in inside)
    checkout.entries = {
        name: e for name, e in checkout.entries.items() if not f"{name}/".startswith(prefixes)
    }
    return confine_links(checkout, is_hidden)


def _parts_of_copy(root: Path, folder: Path, manifest: Manifest) -> list[Path]:
    """Outside a skills folder, a SKILL.md may sit in a package of the project, which the tasks need."""
    if folder.parent.name == "skills":
        return [root / folder]
    own = (file.path.removeprefix(f"{manifest.skill_path}/") for file in manifest.candidate.files)
    return [root / folder / name for name in (*own, EVALS, "references")]


def skill_names(manifest: Manifest) -> set[str]:
    """A skill answers to its folder's name, and to the one in its front matter."""
    files = (*manifest.baseline.files, *manifest.candidate.files)
    texts = [file.text for file in files if file.path == f"{manifest.skill_path}/{SKILL_FILE}"]
    return {manifest.subject, *map(_declared_name, texts)} - {""} if manifest.skill else set()


def _declared_name(text: str) -> str:
    return parse_front_matter(text.encode("utf-8", "replace").decode()).text("name")


def _is_copy(folder: Path, names: set[str]) -> bool:
    if not names or not os.path.isfile(folder / SKILL_FILE):
        return False
    with (folder / SKILL_FILE).open("rb") as stream:
        return folder.name in names or _declared_name(stream.read(16384).decode("utf-8", "replace")) in names


def take_over_file(checkout: Checkout, manifest: Manifest) -> Manifest:
    """The arms supply the file under test, under every name that links or a copy give it."""
    if manifest.kind is not Kind.FILE:
        return manifest
    real = os.path.realpath(checkout.root / manifest.subject)
    names = {manifest.subject} | {
        name
        for name, entry in checkout.entries.items()
        if (not entry.blob or real.endswith(name)) and os.path.realpath(checkout.root / name) == real
    }
    # With CLAUDE.md gone, Claude Code would read the same text from a copy named AGENTS.md.
    if manifest.subject == "CLAUDE.md" and "AGENTS.md" in checkout.entries:
        twin = checkout.root / "AGENTS.md"
        if twin.is_file() and twin.read_bytes() == manifest.candidate.files[0].data:
            names.add(twin.name)
    for name in names:
        checkout.entries.pop(name, None)

    def everywhere(arm: Arm) -> Arm:
        return replace(
            arm, files=tuple(replace(file, path=name) for file in arm.files for name in sorted(names))
        )

    return replace(manifest, baseline=everywhere(manifest.baseline), candidate=everywhere(manifest.candidate))
