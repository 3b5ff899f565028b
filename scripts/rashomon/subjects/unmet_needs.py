"""What the subject plainly needs and its trials will not have, each with its remedy."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.instructions.needs import needs_of
from rashomon.instructions.skill_list import (
    SMALL_LIST,
    list_size,
    listed_descriptions,
    offered_pages,
    waits_for_paths,
    without_room,
)
from rashomon.model.arm import Part, PartKind
from rashomon.model.manifest import Manifest
from rashomon.model.trial import Obstacle
from rashomon.runner.obstacles.handicaps import handicaps
from rashomon.runner.trial.usage import tool_prefix
from rashomon.terminal_text import listed

_SHELL_BUILTINS = ("cd", "if", "for", "command", "type", "source", "export", "set")


def unmet_needs(manifest: Manifest) -> list[str]:
    """Parts with the same want share one line."""
    wanting: dict[str, list[str]] = {}
    for part, text in manifest.candidate.part_texts.items():
        for want in _wants(manifest, part, text):
            wanting.setdefault(want, []).append(part.name)
    lines = [f"{listed(names)}: {want}" for want, names in wanting.items()]
    return [*lines, *_handicaps(manifest), *_room_in_the_list(manifest)]


def _handicaps(manifest: Manifest) -> Iterator[str]:
    affected: dict[Obstacle, dict[str, None]] = {}
    for task in manifest.suite.tasks:
        for arm in manifest.arms:
            for obstacle in handicaps(manifest, arm, task):
                affected.setdefault(obstacle, {})[task.id] = None
    for obstacle, tasks in affected.items():
        yield f"{listed(list(tasks))} may end as not measured: {obstacle.name}. {obstacle.remedy}"


def _room_in_the_list(manifest: Manifest) -> Iterator[str]:
    arm = manifest.candidate
    tested = {part.name for part in arm.parts if part.kind is PartKind.SKILL}
    if not tested or arm.prefix or manifest.items:  # an audit shows this for each of its items
        return
    described = listed_descriptions(offered_pages(None if manifest.empty else Path(manifest.repository), arm))
    for size, where in (
        (list_size(manifest.settings.model), "The skill list has"),
        (SMALL_LIST, "On a model with a context of 200k tokens, the skill list has"),
    ):
        if bare := sorted(tested & without_room(described, size)):
            yield (
                f"{where} no room for the description of {listed(bare)}, so the agent sees only the name. "
                "Remove or shorten other skills, or raise `skillListingBudgetFraction`."
            )
            return


def _wants(manifest: Manifest, part: Part, text: str) -> Iterator[str]:
    arm, tasks, needs = manifest.candidate, manifest.suite.tasks, needs_of(text)
    if part.kind is PartKind.SKILL and waits_for_paths(part.name, parse_front_matter(text)):
        yield (
            f"has `paths:`, so Claude Code offers it only once the agent touches {needs.loads_for}. "
            "Choose tasks that do, or test its text alone with `rashomon skill --force-load`."
        )
    if needs.plugin_root and not arm.plugins:
        yield "uses ${CLAUDE_PLUGIN_ROOT}, but is in no plugin. Evaluate it where it lies in its plugin."
    if missing := [n for n in needs.inline_programs if n not in _SHELL_BUILTINS and not shutil.which(n)]:
        yield (
            f"runs {listed(missing)} as it loads, which is not on PATH. Install it, "
            "or the text will not load."
        )
    if not tasks:
        return
    configured = (
        json.loads(text or "{}") for text in {arm.mcp_servers, *(task.mcp_servers for task in tasks)}
    )
    offered = {tool_prefix(name) for servers in configured for name in servers}
    if missing := [name for name in needs.servers if tool_prefix(name) not in offered]:
        yield (
            f"names tools of the MCP server {listed(missing)}, which trials lack. Give the suite `mcp: FILE`."
        )
    allowed = {rule.partition("(")[0] for task in tasks for rule in task.allow.tools}
    has_network = any(task.allow.domains for task in tasks)
    if missing := [
        tool for tool in needs.web_tools if tool not in allowed | ({"WebFetch"} if has_network else set())
    ]:
        yield (
            f"uses {listed(missing)}, which needs permission. Give the suite `allow: "
            f"{{tools: [{missing[0]}]}}`."
        )
    if needs.online_commands and manifest.settings.sandbox and not has_network:
        yield (
            f"runs {listed(needs.online_commands)}, and the sandbox has no network. If the tasks need that, "
            "give the suite `allow: {domains: [...]}`, or install beforehand with `setup:`."
        )
    if needs.history_commands and not manifest.suite.history:
        yield (
            f"runs {listed(needs.history_commands)}, and a trial has one commit. "
            "If the tasks need more, give the suite `history: true`."
        )
    if needs.written_paths and not any(task.allow.paths for task in tasks):
        yield (
            f"writes {listed(needs.written_paths)}, which trials may not. "
            "If the tasks need that, give the suite `allow: {paths: [...]}`."
        )
    if needs.asks and not any(task.replies or task.user for task in tasks):
        yield (
            "may ask the user, and no task can answer. If it should ask, "
            "give the suite `user:` or `replies:`."
        )
