"""The file of MCP servers that a suite names with `mcp`."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.instructions.documents import TEXT, read_document, validate

_SERVER = {
    "type": "object",
    "properties": {
        "command": TEXT,
        "url": TEXT,
        "args": {"type": "array", "items": {"type": "string"}},
        **dict.fromkeys(("env", "headers"), {"type": "object", "additionalProperties": {"type": "string"}}),
    },
}
_SERVER_KEYS = ("type", *_SERVER["properties"])


def read_mcp_servers(path: Path) -> str:
    """The servers as a JSON object. A trial starts in another folder, so paths are made absolute."""
    document = read_document(path)
    validate(document, {"type": "object"}, str(path))
    servers = next((v for key, v in document.items() if str(key).lower() == "mcpservers"), document)
    validate(servers, {"type": "object", "additionalProperties": {"type": "object"}}, str(path))
    if not servers:
        raise UserError(f"{path} names no MCP server. Add one under mcpServers.")
    return json.dumps(
        {str(name): _server(name, written, path) for name, written in servers.items()}, default=str
    )


def _server(name: str, written: dict[Any, Any], path: Path) -> dict[str, Any]:
    server = {str(k).lower() if str(k).lower() in _SERVER_KEYS else str(k): v for k, v in written.items()}
    validate({name: server}, {"additionalProperties": _SERVER}, str(path))
    if "command" not in server and "url" not in server:
        raise UserError(f'{path}: the server {name!r} needs a "command" or a "url".')
    if "command" in server:
        server["command"] = _located(server["command"], path.parent)
    if "args" in server:
        server["args"] = [_located(word, path.parent) for word in server["args"]]
    return server


def _located(word: str, folder: Path) -> str:
    is_path = word.startswith(("./", "../")) or os.path.isfile(folder / word)
    # Links are not followed: a virtual environment's `python` works only under its own name.
    return os.path.abspath(folder / word) if is_path else word
