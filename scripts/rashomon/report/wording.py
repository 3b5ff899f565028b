"""Phrases that several studies and forms of report share."""

from __future__ import annotations

from rashomon.scoring.evidence import Tally
from rashomon.scoring.pair import Span
from rashomon.scoring.triggers import TriggerCheck
from rashomon.terminal_text import counted


def record(total: Tally) -> str:
    return ", ".join(map(counted, total, ("win", "tie", "loss"), ("wins", "ties", "losses")))


def trigger_rates(check: TriggerCheck) -> str:
    rates = (("should", check.should), ("should-not", check.should_not))
    return "; ".join(
        f"loaded on {rate.fired} of {rate.valid} {name} runs "
        f"(95% interval {rate.interval[0]:.0%} to {rate.interval[1]:.0%})"
        for name, rate in rates
        if rate.sent
    )


def place(span: Span) -> str:
    one = span.start_line == span.end_line
    return f"{span.file}, " + (
        f"line {span.start_line}" if one else f"lines {span.start_line}-{span.end_line}"
    )
