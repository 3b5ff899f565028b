"""A subagent's reply, from its transcript. The copy in the conversation has `<`, `>` and `&` escaped."""

from __future__ import annotations

import glob
import json
import os
from itertools import takewhile
from pathlib import Path
from typing import Any

from rashomon.errors import UserError


def final_reply(agent: str) -> str:
    projects = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "projects"
    transcript = next(projects.glob(f"*/*/subagents/agent-{glob.escape(agent)}.jsonl"), None)
    if not transcript:
        raise UserError(
            f"No subagent {agent!r} has a transcript in {projects}. Check the id. If this conversation keeps "
            "no transcripts, save the reply yourself and leave out --agent."
        )
    with transcript.open("rb") as lines:
        # A line without its end is still being written.
        entries = [json.loads(line) for line in lines if line.endswith(b"\n")]
    turns = [entry for entry in entries if entry["type"] in ("user", "assistant")]
    # In auto mode a subagent replies through a tool, and its closing text goes nowhere.
    if handed := [block for block in _blocks(turns) if block.get("name") == "SubagentHandback"]:
        return str(handed[0]["input"]["message"])
    last = list(takewhile(lambda entry: entry["type"] == "assistant", reversed(turns)))[::-1]
    blocks = _blocks(last)
    text = "".join(block["text"] for block in blocks if block["type"] == "text")
    if last and last[-1].get("isApiErrorMessage"):
        raise UserError(f"Subagent {agent} ended in an API error, so nothing is saved. Run it again. {text}")
    if not last or any(block["type"] == "tool_use" for block in blocks):
        raise UserError(
            f"Subagent {agent} has no reply. Wait for it, or run it again if it was stopped. If it finished "
            "and said nothing, save an empty output and leave out --agent."
        )
    return text


def _blocks(entries: list[dict[str, Any]]) -> list[dict[str, Any]]:
    return [
        block for entry in entries if entry["type"] == "assistant" for block in entry["message"]["content"]
    ]
