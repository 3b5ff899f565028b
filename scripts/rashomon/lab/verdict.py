"""What two variants' totals show."""

from __future__ import annotations

from rashomon.lab.sheet import OutputState, Sheet
from rashomon.terminal_text import counted

CLOSE = 0.10
# In binary, 0.8 - 0.7 is a little over 0.1.
_DIGITS = 9


def gap(first: float | None, second: float | None) -> float | None:
    """How far the second variant is ahead. Roles follow the order given, never the names."""
    return None if first is None or second is None else round(second - first, _DIGITS) + 0.0


def verdict_line(first: Sheet, second: Sheet) -> str:
    tallies = (first.tally, second.tally)
    mark = ""
    if pending := sum(tally.pending for tally in tallies):
        waiting = sum(tally.pending_weight for tally in tallies)
        whole = waiting + sum(tally.judged_weight for tally in tallies)
        share = 100 * waiting / whole if whole else 0
        mark = f" (provisional: {counted(pending, 'manual item')} pending, {share:.3g}% of the weight)"
    lost = [
        f"{counted(count, 'missing or empty output')} of {sheet.variant}"
        for sheet in (first, second)
        if sheet.has_outputs and (count := sum(run.state is not OutputState.WRITTEN for run in sheet.runs))
    ]
    caveat = f" Every objective check failed on {' and '.join(lost)}." if lost else ""
    return f"Verdict{mark}: {_finding(first, second)}{caveat}"


def _finding(first: Sheet, second: Sheet) -> str:
    for sheet in (first, second):
        if not sheet.has_outputs:
            return f"none, because {sheet.variant} has no outputs. Expected {sheet.runs[0].output_file}."
    ahead = gap(first.tally.score, second.tally.score)
    if ahead is None:
        return "none, because a variant has no judged weight."
    close = abs(ahead) <= CLOSE
    if close and len(first.fixtures[0].runs) == 1:
        return f"too close to call. The totals are within {CLOSE:.2f} on one run per fixture; add runs."
    if not ahead:
        return "a tie. The totals are equal."
    leader = (second if ahead > 0 else first).variant
    if close:
        return f"{leader} leads by {abs(ahead):.3g}, a gap narrow enough to be chance."
    return f"{leader} wins by {abs(ahead):.3g}."
