"""Reading run folders of format 2 into today's types."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import Any


def upgraded_manifest(old: dict[str, Any], run: Path) -> dict[str, Any]:
    """A run that was confirming and had ended stays ended, although today's rules may have gone on."""
    confirming = old.get("settings", {}).get("confirm", False)
    return {
        **old,
        "format": 3,
        "left_out": [pair for pair in old.get("format_1_pairs", []) if _was_left_out(run / "pairs" / pair)],
        "closed": old.get("ended_in_format_1")
        or (confirming and _field(run / "result.json", "finished") is True),
    }


def _was_left_out(pair: Path) -> bool:
    """Format 1 replaced a pair whose candidate did not load, unless a fault had made it invalid already."""
    endings = {_field(pair / side / "trial.json", "ending") for side in ("baseline", "candidate")}
    without_fault = endings <= {"completed", "out-of-time", "out-of-turns", "out-of-context"}
    return without_fault and _field(pair / "candidate/trial.json", "loaded") is False


def _field(record: Path, name: str) -> Any:
    with suppress(OSError, ValueError, KeyError, TypeError):
        return json.loads(record.read_bytes())[name]
    return None


def upgraded_trial(old: dict[str, Any]) -> dict[str, Any]:
    """Format 2 kept every refusal among the obstacles, and marked those that did not count."""
    return {**old, "obstacles": [found for found in old.get("obstacles", ()) if not found.get("overcome")]}
