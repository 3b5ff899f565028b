"""The comparison, for the terminal and as comparison.md."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from rashomon import terminal_text
from rashomon.lab.sheet import FixtureScore, Sheet, SheetItem
from rashomon.lab.verdict import gap, verdict_line
from rashomon.markdown import inline, table
from rashomon.terminal_text import counted

_RESULTS = {True: "pass", False: "fail", None: "pending"}


def total_line(sheet: Sheet) -> str:
    return f"{sheet.variant}: total {_score(sheet.tally.score)}, pending_manual {sheet.tally.pending}"


def summary(first: Sheet, second: Sheet) -> str:
    scores = terminal_text.table(_fixture_rows(first, second))
    return "\n".join([total_line(first), total_line(second), "", scores, "", verdict_line(first, second)])


def page(first: Sheet, second: Sheet) -> str:
    names = [first.variant, second.variant]
    header, *rows = _fixture_rows(first, second)
    size = f"{counted(len(first.fixtures), 'fixture')}, {counted(len(first.fixtures[0].runs), 'run')} each"
    blocks = [
        f"# {inline(first.variant)} against {inline(second.variant)}",
        inline(verdict_line(first, second)),
        f"{size}. A score is passed weight over judged weight.",
        table(header, rows),
        "## By criterion",
        table(["Criterion", "Weight", *names], _criterion_rows(first, second)),
    ]
    for pair in zip(first.fixtures, second.fixtures):
        blocks += [f"## Fixture {inline(pair[0].id)}", table(["Check", "Weight", *names], _check_rows(pair))]
    return "\n\n".join(blocks) + "\n"


def _score(score: float | None) -> str:
    return "n/a" if score is None else f"{score:.3f}"


def _fixture_rows(first: Sheet, second: Sheet) -> list[list[str]]:
    scores = [(a.id, a.tally.score, b.tally.score) for a, b in zip(first.fixtures, second.fixtures)]
    rows = [["Fixture", first.variant, second.variant, f"{second.variant} minus {first.variant}"]]
    for name, a, b in [*scores, ("(total)", first.tally.score, second.tally.score)]:
        ahead = gap(a, b)
        rows.append([name, _score(a), _score(b), "n/a" if ahead is None else f"{ahead:+.3f}"])
    return rows


def _criterion_rows(*sheets: Sheet) -> Iterator[list[str]]:
    for index, item in enumerate(sheets[0].runs[0].items):
        if not item.is_property:
            counts = [Counter(run.items[index].passed for run in sheet.runs) for sheet in sheets]
            cells = [
                ", ".join(f"{n[key]} {word}" for key, word in _RESULTS.items() if n[key]) for n in counts
            ]
            yield [item.label, f"{item.check.weight:g}", *cells]


def _check_rows(pair: Sequence[FixtureScore]) -> Iterator[list[str]]:
    for index, item in enumerate(pair[0].runs[0].items):
        cells = ["; ".join(_result(run.items[index]) for run in fixture.runs) for fixture in pair]
        yield [item.label, f"{item.check.weight:g}", *cells]


def _result(item: SheetItem) -> str:
    obvious = item.passed and item.check.objective
    return _RESULTS[item.passed] + (f" ({item.reason})" if item.reason and not obvious else "")
