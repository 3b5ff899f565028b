"""The lines that Claude Code reads under `--input-format stream-json`."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from typing import Any


def user_message(text: str, attachments: Sequence[Mapping[str, Any]] = ()) -> bytes:
    content = [{"type": "text", "text": text}, *attachments] if attachments else text
    return _line({"type": "user", "message": {"role": "user", "content": content}})


def permit(request_id: str, tool_input: Mapping[str, Any] | None = None) -> bytes:
    """Let a tool call go ahead, with `tool_input` in place of its own if that is given."""
    return _decision(
        request_id, {"behavior": "allow", **({"updatedInput": tool_input} if tool_input else {})}
    )


def refuse(request_id: str, reason: str) -> bytes:
    return _decision(request_id, {"behavior": "deny", "message": reason})


def _decision(request_id: str, decision: Mapping[str, Any]) -> bytes:
    response = {"subtype": "success", "request_id": request_id, "response": decision}
    return _line({"type": "control_response", "response": response})


def _line(event: Mapping[str, Any]) -> bytes:
    return json.dumps(event, ensure_ascii=False).encode("utf-8", "replace") + b"\n"
