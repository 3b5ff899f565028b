"""Hooks and MCP servers, as settings, front matter and plugins declare them."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rashomon.errors import UserError
from rashomon.model.arm import Part, PartKind
from rashomon.model.task import File


@dataclass(frozen=True)
class Hook:
    part: Part
    handler: str  # as JSON, so that any change makes it another hook
    action: str  # what it runs, for people


def json_object(file: File) -> dict[str, Any]:
    try:
        document = json.loads(file.data) if file.data.strip() else {}  # as in Claude Code, a key may repeat
    except ValueError as error:
        raise UserError(f"{file.path} is not valid JSON: {error}. Mend it.") from error
    if not isinstance(document, dict):
        raise UserError(f"{file.path} must hold a JSON object. Mend it.")
    return document


def read_hooks(by_event: object) -> Iterator[Hook]:
    """Entries of another shape are skipped, since Claude Code does not run them."""
    for event, groups in by_event.items() if isinstance(by_event, dict) else ():
        for group in _objects(groups):
            for handler in _objects(group.get("hooks")):
                matcher, condition = str(group.get("matcher") or ""), str(handler.get("if") or "")
                quiet = handler.get("type") in ("prompt", "agent", "http", "mcp_tool")
                part = Part(PartKind.HOOK, event, matcher=matcher, condition=condition, unannounced=quiet)
                yield Hook(part, json.dumps(handler, sort_keys=True), action(handler))


def read_servers(document: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """A plugin's file may leave out the `mcpServers` wrapper."""
    servers = document.get("mcpServers", document)
    named = servers.items() if isinstance(servers, dict) else ()
    return {name: server for name, server in named if isinstance(server, dict)}


def action(entry: dict[str, Any]) -> str:
    """The command or address of a hook or server."""
    arguments = entry["args"] if isinstance(entry.get("args"), list) else []
    start = entry.get("command") or entry.get("url") or f"a hook of type {entry.get('type')}"
    return f"{start} {shlex.join(map(str, arguments))}".rstrip()


def _objects(value: object) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []
