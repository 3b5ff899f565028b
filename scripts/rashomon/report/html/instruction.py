"""What was tested: the two instructions, and the tasks that they were given."""

from __future__ import annotations

from collections.abc import Iterator

from rashomon.model.check import Check, CheckType
from rashomon.model.task import Task
from rashomon.model.trial import Side
from rashomon.report.arm_diff import MOST_DIFFS, FileChange, unquoted_changes
from rashomon.report.html.long_text import diff_block, text_block
from rashomon.report.html.markup import Content, Html, fold, join, tag, terms
from rashomon.report.section import section_of
from rashomon.store.run import MANIFEST
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line

_MOST_TASKS = 100
_DIFF_LIMIT = 100_000


def instruction(summary: Summary) -> Html:
    manifest, found = summary.manifest, unquoted_changes(summary)
    sides = (
        tag(
            "div",
            tag("h3", tag(f"span.arm.{side.value}", side.value), " ", tag("span.label", arm.label)),
            tag("p.aside", "Each task starts with ", tag("code", arm.prefix)) if arm.prefix else None,
            text_block(arm.prompt, len(arm.prompt), MANIFEST) if arm.prompt else None,
        )
        for side, arm in zip(Side, section_of(summary).arms())
    )
    unfolded = 0 if section_of(summary).styles else 3  # a figure has shown the text already
    others = ", ".join(f"{change.name} ({change.state})" for change in found[MOST_DIFFS:])
    return join(
        tag("div.columns.arms", sides) if manifest.suite.tasks else None,
        (_change(change, unfolded=index < unfolded) for index, change in enumerate(found[:MOST_DIFFS])),
        tag("p.cut", f"Not shown: {one_line(others, 5000)}") if others else None,
        _tasks(summary) if manifest.suite.tasks else None,
    )


def check_text(check: Check) -> str:
    kind = "for the judge" if check.type is CheckType.MANUAL else check.type.value
    if check.absent:
        kind += ", absent"
    weight = f", weight {check.weight:g}" if check.objective and check.weight != 1 else ""
    return one_line(f"{kind}{weight}: {check.wanted or ', '.join(match.tool for match in check.tools)}", 400)


def _change(change: FileChange, unfolded: bool) -> Html:
    diff, why_not = change.diff()
    body = diff_block(diff, _DIFF_LIMIT, MANIFEST) if diff else tag("p.inside.aside", why_not)
    title = tag("code", change.name), " ", tag("span.aside", change.state)
    return fold("card.change", title, body, open=unfolded and not change.is_same_text)


def _tasks(summary: Summary) -> Html:
    tasks = summary.manifest.suite.tasks
    rows = terms((task.id, _task(task)) for task in tasks[:_MOST_TASKS])
    rest = len(tasks) - _MOST_TASKS
    more = tag("p.cut", f"{rest} more are in the run's {MANIFEST}.") if rest > 0 else None
    return fold(
        "card.suite.printed", f"The suite: {counted(len(tasks), 'task')}", tag("div.inside", rows, more)
    )


def _task(task: Task) -> Iterator[Content]:
    yield text_block(task.prompt, 2000, MANIFEST)
    yield tag("ul.notes", (tag("li", c.id, " ", tag("span.aside", check_text(c))) for c in task.checks))
