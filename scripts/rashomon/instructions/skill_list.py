"""The list of skills that Claude Code sends with every request, and what it has room for."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from rashomon.instructions.frontmatter import FrontMatter
from rashomon.instructions.plugin import front_matter, plugin_in
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.arm import SKILLS, Arm, PartKind
from rashomon.model.task import File

LARGE_LIST, SMALL_LIST = 30_000, 8_000  # characters, with a context of 1M tokens and of 200k
_BUILT_IN = 6_317  # what Claude Code's own skills take before any other is described
_LONGEST_DESCRIPTION = 1_536
_SMALL_CONTEXT = re.compile(r"claude-3|(haiku|sonnet|opus)-4(?!-[7-9]\b)")


def list_size(model: str | None) -> int:
    return SMALL_LIST if model and _SMALL_CONTEXT.search(model) and "[1m]" not in model else LARGE_LIST


def waits_for_paths(name: str, front: FrontMatter) -> bool:
    """Claude Code ignores `paths:` in a plugin's skill, whose name is PLUGIN:SKILL."""
    return bool(front.fields.get("paths")) and ":" not in name


def offered_pages(root: Path | None, arm: Arm) -> dict[str, FrontMatter]:
    """The skills and commands that share the list in a trial: the arm's, and those of the project."""
    files = {file.path: file for file in arm.files}
    pages = {}
    for path in (*root.glob(f"{SKILLS}/*/{SKILL_FILE}"), *root.glob(".claude/commands/*.md")) if root else ():
        if path.is_file():
            pages[path.parent.name if path.name == SKILL_FILE else path.stem] = File.of("", path.read_bytes())
    parts = list(arm.parts)
    for plugin in arm.plugins:
        named = plugin_in(arm, plugin).named_parts()
        parts += [replace(part, path=f"{plugin.folder}/{part.path}") for part in named]
    for part in parts:
        if part.kind in (PartKind.SKILL, PartKind.COMMAND):
            pages[part.name] = files[
                f"{part.path}/{SKILL_FILE}" if part.kind is PartKind.SKILL else part.path
            ]
    return {name: front_matter(page) for name, page in pages.items()}


def listed_descriptions(offered: Mapping[str, FrontMatter]) -> dict[str, str]:
    """A skill for the user alone is not listed, nor is one that waits for its `paths`."""
    return {
        name: _description(front)
        for name, front in offered.items()
        if not (front.is_on("disable-model-invocation") or waits_for_paths(name, front))
    }


def _description(front: FrontMatter) -> str:
    description = front.text("description") or front.body.strip().partition("\n")[0].lstrip("# ")
    return " - ".join(filter(None, (description, front.text("when_to_use"))))[:_LONGEST_DESCRIPTION]


def without_room(descriptions: Mapping[str, str], size: int) -> set[str]:
    """The skills that are listed by name alone. Every name is listed, and then each description that still
    fits, in the order of the alphabet, with those of plugins last."""
    room = size - _BUILT_IN - sum(line_length(name, "") for name in descriptions)
    bare = set()
    for name in sorted(descriptions, key=lambda name: (":" in name, name)):
        needed = line_length(name, descriptions[name]) - line_length(name, "")
        if needed and needed > room:
            bare.add(name)
        else:
            room -= needed
    return bare


def line_length(name: str, description: str) -> int:
    return len(f"- {name}: {description}\n" if description else f"- {name}\n")
