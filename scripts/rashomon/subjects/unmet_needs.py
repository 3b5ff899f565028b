"""What the subject plainly needs and its trials will not have, each with its remedy."""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator

from rashomon.instructions.needs import Needs, needs_of
from rashomon.model.arm import Part, PartKind
from rashomon.model.manifest import Manifest
from rashomon.runner.trial.usage import tool_prefix
from rashomon.terminal_text import listed

_SHELL_BUILTINS = ("cd", "if", "for", "command", "type", "source", "export", "set")


def unmet_needs(manifest: Manifest) -> list[str]:
    """Parts with the same want share one line."""
    wanting: dict[str, list[str]] = {}
    for part, text in manifest.candidate.part_texts.items():
        for want in _wants(manifest, part, needs_of(text)):
            wanting.setdefault(want, []).append(part.name)
    return [f"{listed(names)}: {want}" for want, names in wanting.items()]


def _wants(manifest: Manifest, part: Part, needs: Needs) -> Iterator[str]:
    arm, tasks = manifest.candidate, manifest.suite.tasks
    if needs.loads_for and part.kind is PartKind.SKILL:
        yield (
            f"has `paths:`, so Claude Code offers it only once the agent touches {needs.loads_for}. "
            "Choose tasks that do, or test its text alone with --force-load."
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
