"""Past runs, one row each, and what they cost together."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rashomon.report.data import JSON_FORMAT, cost_json
from rashomon.report.section import section_of
from rashomon.report.sentences.facts import brief_money, models, money
from rashomon.report.sentences.rows import strength
from rashomon.report.sentences.sizes import signed
from rashomon.runner.budget import Spend
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line, table


def render_run_list(summaries: Sequence[Summary], spent: Spend) -> str:
    header = ("Run", "Kind", "Subject", "Model", "Verdict", "Net wins", "Pairs", "Cost", "Compared")
    rows = [
        (
            summary.run.path.name,
            summary.manifest.kind,
            one_line(summary.manifest.subject, 40),
            ", ".join(_models(summary)) or "-",
            _verdict(summary) + (f" ({label})" if (label := strength(summary)) else ""),
            "-" if (net := summary.tally.net) is None else signed(net),
            str(summary.tally.pairs),
            brief_money(summary.spend),
            _compared(summary),
        )
        for summary in summaries
    ]
    return f"{table([header, *rows])}\n\n{counted(len(rows), 'run')}. Total spent: {money(spent)}"


def run_list_json(summaries: Sequence[Summary], spent: Spend) -> dict[str, Any]:
    runs = [
        {
            "run": str(summary.run.path),
            "created": summary.manifest.created,
            "kind": summary.manifest.kind,
            "subject": summary.manifest.subject,
            "models": _models(summary),
            "finished": summary.finished,
            "verdict": _verdict(summary),
            "recommendation": section_of(summary).json().get("recommendation"),
            "candidate": section_of(summary).arms()[1].label,
            "baseline": section_of(summary).arms()[0].label,
            "net_win_rate": summary.tally.net,
            "pairs": summary.tally.pairs,
            **cost_json(summary.spend),
        }
        for summary in summaries
    ]
    return {"format": JSON_FORMAT, "runs": runs, **cost_json(spent)}


def _compared(summary: Summary) -> str:
    if not summary.manifest.suite.tasks:  # a trigger check compares nothing
        return "-"
    baseline, candidate = section_of(summary).arms()
    return f"{one_line(candidate.label, 80)} against {one_line(baseline.label, 80)}"


def _models(summary: Summary) -> list[str]:
    """Those that ran, or else the one that was asked for."""
    return models(summary) or list(filter(None, [summary.manifest.settings.model]))


def _verdict(summary: Summary) -> str:
    if summary.finished:
        return section_of(summary).statement().headline
    return "Running" if summary.run.in_use() else "Paused" if summary.pause else "Not finished"
