"""The report as a pull-request comment. The trials' diffs and answers are left to the page."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Callable

from rashomon.markdown import fenced, inline, table
from rashomon.model.trial import Side
from rashomon.report.arm_diff import changes
from rashomon.report.section import section_of
from rashomon.report.sentences import rows
from rashomon.report.sentences.commands import split_commands
from rashomon.report.sentences.facts import cost_rows
from rashomon.report.sentences.newcomer import how_it_was_tested, how_sure
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line

# GitHub takes 65,536 characters. Counting bytes is safe however it counts those, and the margin
# covers the headings of sections that are cut to nothing.
_ROOM = 60_000
_MOST_FILES = 20
_CELL = 400


@dataclass(frozen=True)
class _Block:
    items: Sequence[Any]
    render: Callable[[Sequence[Any]], str]
    title: str = ""  # with one, the section is folded; it is markup, so never foreign text


def render_markdown(summary: Summary) -> str:
    said, strength = section_of(summary).statement(), rows.strength(summary)
    subject = inline(one_line(summary.manifest.subject, 100))
    blocks = [
        f"## {said.headline}"
        + ("" if section_of(summary).headline_stands_alone else f": {subject}")
        + (f" ({strength})" if strength else ""),
        _sentence(said.reason),
        *([f"**How sure:** {_sentence(sure)}"] if (sure := how_sure(summary)) else []),
        f"**Next step:** {_sentence(said.next_step)}",
        *([_sentence(pair)] if (pair := how_it_was_tested(summary)) else []),
    ]
    footer = _sentence(f"Rashomon: {rows.spent(summary)}. Run {summary.run.path.name}.")
    for section in _blocks(summary):
        if section.items:
            # Half of what is left, so that no section crowds out the later ones.
            blocks.append(_fitted(section, (_ROOM - sum(map(_size, [*blocks, footer]))) // 2))
    return "\n\n".join([*blocks, f"<sub>{footer}</sub>"]) + "\n"


def _blocks(summary: Summary) -> Iterator[_Block]:
    manifest, study = summary.manifest, section_of(summary)
    yield from (_table(own.header, own.rows) for own in study.tables())
    yield from (_code(caption, text) for caption, text in study.excerpts())
    records = [(task, *map(str, own)) for task, own in summary.records.items() if own.pairs]
    yield _table(("Task", "Wins", "Ties", "Losses"), records)
    baseline, candidate = study.arms()
    compared = [("Compared", f"{candidate.label} against {baseline.label}")] if manifest.suite.tasks else []
    yield _Block(
        [*compared, *study.facts()],
        lambda some: "\n".join(f"- **{label}:** {_sentence(text)}" for label, text in some),
    )
    yield _Block(
        rows.caveats(summary),
        lambda lines: "\n".join(["**Keep in mind**\n", *(f"- {_sentence(line)}" for line in lines)]),
    )
    yield _table(rows.PAIR_HEADER, rows.pair_rows(summary), "Pairs")
    yield _table(rows.COST_HEADER, cost_rows(summary) if summary.tally.pairs else [], "Cost")
    found = [
        (finding.severity.value, finding.rule, f"{finding.file}:{finding.line}", finding.message, finding.fix)
        for finding in manifest.review.findings
    ]
    yield _table(("Severity", "Rule", "Where", "Finding", "Fix"), found, "Findings")
    if summary.triggers:
        yield _table(
            rows.TRIGGER_HEADER, [row[:4] for row in rows.trigger_rows(summary.triggers)], "Triggers"
        )
    for side, arm in zip(Side, (baseline, candidate)):
        if arm.prompt:
            yield _code("", arm.prompt, title=f"The {side.value}'s prompt")
    yield _code("", "".join(_instruction_diff(summary)), "diff", "What was tested")


def _instruction_diff(summary: Summary) -> Iterator[str]:
    for index, change in enumerate(changes(summary)):
        diff, why_not = change.diff() if index < _MOST_FILES else ("", "Not shown.")
        yield f"# {one_line(change.name)} ({change.state})\n" + (diff[:_ROOM] or f"# {why_not}\n")


def _table(header: Sequence[str], cells: Sequence[Sequence[str]], title: str = "") -> _Block:
    return _Block(cells, lambda some: table(header, ([one_line(c, _CELL) for c in r] for r in some)), title)


def _code(caption: str, text: str, language: str = "text", title: str = "") -> _Block:
    """Its items are characters. There are more than can fit, or all, so a cut is never silent."""
    lead = f"**{inline(one_line(caption))}**\n\n" if caption else ""
    return _Block(text[:_ROOM], lambda some: lead + fenced(str(some), language), title)


def _fitted(section: _Block, room: int) -> str:
    """Items are dropped before they are rendered, so that a cut never leaves a fence or a table open."""
    count = len(section.items)
    while count and _size(body := section.render(section.items[:count])) > room:
        count = min(count - 1, count * max(room, 0) // _size(body))
    parts = [body] if count else []
    if count < len(section.items):
        parts.append("*Cut to fit a comment. The HTML report has more.*")
    if section.title:
        parts = [f"<details><summary>{section.title}</summary>", *parts, "</details>"]
    return "\n\n".join(parts)


def _sentence(text: str) -> str:
    pieces = []
    for part, command in split_commands(one_line(text, 1000)):
        # `inline` trims, and the spaces around a command have to stay.
        pieces.append(f"`{part}`" if command else part.replace(part.strip(), inline(part), 1))
    return "".join(pieces)


def _size(text: str) -> int:
    return len(text.encode())
