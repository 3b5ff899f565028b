"""An audit's proposal as a patch. `git apply` takes it, and `git apply -R` brings everything back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rashomon.instructions.plugin import DEPENDENCIES
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.item import Item, ItemKind
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.studies.paragraphs import without
from rashomon.studies.patches import patch
from rashomon.subjects.skill import as_written

PATCH = "audit.patch"


def audit_patch(manifest: Manifest, removed: Sequence[Item]) -> bytes:
    files, spans = manifest.candidate.named_files, [item.span for item in removed]
    skills = [item for item in removed if item.kind is ItemKind.SKILL]
    links = [link for item in skills for link in item.links]
    before = [*links, *(file for item in skills for file in _files(manifest, item))]
    after = []
    for name, source in {(item.span.file, item.source) for item in removed if item.kind is ItemKind.SECTION}:
        before.append(replace(files[name], path=source))
        after.append(replace(files[name], path=source, text=without(name, files[name].text, spans)))
    sha256 = len(manifest.snapshot.tree) == 64 and manifest.source == manifest.repository
    return patch(before, after, {link.path for link in links}, sha256)


def _files(manifest: Manifest, item: Item) -> Iterator[File]:
    """What the arm read through a link stays, since something else may use it. So do installed
    dependencies, whose links the item does not list, and ignored files, which may hold keys."""
    linked = tuple(f"{link.path}/" for link in item.links)
    for file in manifest.candidate.files:
        inner = file.path.removeprefix(item.folder)
        through_a_link = f"{item.source}{inner}/".startswith(linked)
        ignored = file.ignored and inner != f"/{SKILL_FILE}"  # with its SKILL.md, the skill would not be gone
        stays = through_a_link or ignored or set(inner.split("/")).intersection(DEPENDENCIES)
        if file.path.startswith(f"{item.folder}/") and not stays:
            yield replace(as_written(file), path=item.source + inner)
    yield from item.evals
