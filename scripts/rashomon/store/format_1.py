"""Reading run folders of format 1 into today's types."""

from __future__ import annotations


def pause_cause(reason: str) -> str:
    """Format 1 stored only the sentence, which was one of three."""
    return "budget" if "budget" in reason else "rate-limit" if "rate limit" in reason else "billing"
