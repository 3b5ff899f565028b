"""What Claude Code itself finds wrong with a plugin's manifest."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from rashomon.claude.binary import Claude
from rashomon.model.arm import Plugin
from rashomon.system.process import capture
from rashomon.terminal_text import listed


def manifest_warnings(claude: Claude, plugins: Iterable[Plugin]) -> Iterator[str]:
    for plugin in plugins:
        manifest = Path(plugin.source, ".claude-plugin", "plugin.json")
        if manifest.is_file() and (errors := _errors(claude, manifest)):
            yield (
                f"Claude Code finds errors in the manifest of {plugin.name}: {listed(errors, 3, '; ')}. "
                "It may refuse to install or load the plugin until they are mended."
            )


def _errors(claude: Claude, manifest: Path) -> list[str]:
    printed = capture([claude.binary, "plugin", "validate", "--json", str(manifest)], claude.env)
    try:
        errors = json.loads(printed or "")["manifest"]["errors"]
        return [f"{error['path']}: {error['message'].rstrip('.')}" for error in errors]
    except (ValueError, KeyError, TypeError):
        return []
