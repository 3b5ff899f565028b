"""Reading run folders of format 2 into today's types."""

from __future__ import annotations

from typing import Any


def upgraded_manifest(old: dict[str, Any]) -> dict[str, Any]:
    return {**old, "format": 3}
