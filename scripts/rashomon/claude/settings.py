"""The files that configure Claude Code: where they are, and how it reads and joins its settings."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import read_bytes

SETTINGS, LOCAL_SETTINGS = ".claude/settings.json", ".claude/settings.local.json"  # in a project
ROOT_PAGES = ("CLAUDE.md", ".claude/CLAUDE.md")  # Claude Code reads AGENTS.md only if it finds neither
_CONFIG_NAMES = ("CLAUDE.md", "AGENTS.md", ".mcp.json", ".claude")


def config_folder() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")


def managed_files() -> list[Path]:
    darwin = sys.platform == "darwin"
    folder = Path("/Library/Application Support/ClaudeCode" if darwin else "/etc/claude-code")
    return [folder / "managed-settings.json", *sorted(folder.glob("managed-settings.d/*.json"))]


def read_settings(path: Path) -> dict[str, Any]:
    data = read_bytes(path) if path.is_file() else b""
    try:
        settings = json.loads(data) if data.strip() else {}  # as Claude Code does, this lets a key repeat
    except ValueError as error:
        raise UserError(f"{path} is not valid JSON: {error}. Mend or remove it.") from error
    if not isinstance(settings, dict) or not isinstance(settings.get("env", {}), dict):
        raise UserError(f'{path} must hold a JSON object, with "env" an object too. Mend or remove it.')
    return settings


def merged_settings(first: Mapping[str, Any], second: Mapping[str, Any]) -> dict[str, Any]:
    """As Claude Code joins settings: lists add up, and otherwise the second wins."""
    merged = {**first, **second}
    for key in first.keys() & second.keys():
        if isinstance(first[key], dict) and isinstance(second[key], dict):
            merged[key] = merged_settings(first[key], second[key])
        elif isinstance(first[key], list) and isinstance(second[key], list):
            merged[key] = [*first[key], *second[key]]
    return merged


def configured_folder(name: str) -> str | None:
    """The folder for which this file configures the agent, if it does. The root is ""."""
    parts = name.split("/")
    return next(("/".join(parts[:n]) for n, part in enumerate(parts) if part in _CONFIG_NAMES), None)


def is_agent_config(name: str) -> bool:
    return configured_folder(name) is not None
