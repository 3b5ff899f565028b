"""The list of skills that Claude Code sends with every request, and what it has room for."""

from __future__ import annotations

import re
from collections.abc import Mapping

from rashomon.instructions.frontmatter import FrontMatter

LARGE_LIST, SMALL_LIST = 30_000, 8_000  # characters, with a context of 1M tokens and of 200k
_BUILT_IN = 6_317  # what Claude Code's own skills take before any other is described
_LONGEST_DESCRIPTION = 1_536
_SMALL_CONTEXT = re.compile(r"claude-3|(haiku|sonnet|opus)-4(?!-[7-9]\b)")


def list_size(model: str | None) -> int:
    return SMALL_LIST if model and _SMALL_CONTEXT.search(model) and "[1m]" not in model else LARGE_LIST


def listed_description(front: FrontMatter) -> str | None:
    """None for a skill that is not listed: one for the user alone, or one that waits for its `paths`."""
    if front.is_on("disable-model-invocation") or front.fields.get("paths"):
        return None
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
