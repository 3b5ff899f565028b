"""The overview as text, Markdown and JSON, and the files that hold it."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rashomon.files import write_atomic
from rashomon.markdown import fenced, inline
from rashomon.report.data import JSON_FORMAT, cost_json
from rashomon.report.sentences.facts import brief_money
from rashomon.store.run import REPORT, RESULT
from rashomon.sweep.join import copy_runs
from rashomon.sweep.overview import Overview, effect, model_name, probe_command, remark, why
from rashomon.sweep.page import render_html, report_link
from rashomon.sweep.record import SWEEPS, Row, Status, Sweep, SweepFolder
from rashomon.sweep.results import Result, RowResults, Standing, against
from rashomon.terminal_text import one_line, plain, table

PAGE, MARKDOWN = "overview.html", "overview.md"
_ROOM = 55_000  # bytes for the table, in a GitHub comment of at most 65,536


def render_text(overview: Overview) -> str:
    rows: list[Sequence[str]] = []
    for line in (line for line in overview.rows if line.results):
        rows += zip([_title(line), "", ""], *map(_text_cell, line.results))
    others = [
        (_title(r), r.standing.word, remark(overview.sweep, r.row)) for r in overview.rows if not r.results
    ]
    for line in overview.rows:
        errors = {result.reason for result in line.results if result.standing is Standing.ERROR}
        others += [(_title(line), Standing.ERROR.word, error) for error in sorted(errors)]
    notes = filter(None, [f"{overview.lead()} {overview.method()}".strip(), *overview.notes()])
    blocks = [
        f"{overview.headline()}.",
        table([("Subject", *map(model_name, overview.sweep.models)), *filter(any, rows)]) if rows else "",
        table(others),
        "\n".join(f"- {note}" for note in notes),
        f"{_tallies(overview)} {one_line(overview.incomplete(), 1000)}".strip(),
        "\n".join(f"Next ({step.purpose.lower()}): {step.command}" for step in overview.next_steps()),
        f"{overview.footer()}\nOverview: {overview.folder.path / PAGE}",
    ]
    return plain("\n\n".join(filter(None, blocks)))


def _text_cell(result: Result) -> tuple[str, str, str]:
    return (
        result.standing.word + ("" if result.standing is Standing.ERROR else _cause(result)),
        _figures(result),
        f"run {result.run.path.name}" if result.run else "",
    )


def render_markdown(overview: Overview, runs: str) -> str:
    header = ["Subject", *map(inline, map(model_name, overview.sweep.models))]
    lines, size = ["| " + " | ".join(header) + " |", "|---" * len(header) + "|"], 0
    for line in overview.rows:
        cells = [_markdown_cell(result, runs) for result in line.results]
        cells = cells or [
            f"**{line.standing.word}**: {inline(one_line(remark(overview.sweep, line.row), 400))}"
        ]
        note = f"<br>{inline(one_line(line.row.note))}" if line.results and line.row.note else ""
        text = f"| {inline(_title(line))}{note} | {' | '.join(cells)} |"
        if (size := size + len(text.encode())) > _ROOM:
            lines.append(f"\nAnd {len(overview.rows) + 2 - len(lines)} more rows, in {PAGE}.")
            break
        lines.append(text)
    blocks = [
        f"## {overview.headline()}",
        inline(f"{_tallies(overview)} {overview.incomplete()}"),
        overview.lead(),
        *(f"**Next:** {step.purpose}.\n\n{fenced(step.command, 'sh')}" for step in overview.next_steps()),
        "\n".join(lines) if overview.rows else "",
        "\n".join(f"- {inline(note)}" for note in (overview.method(), *overview.notes()) if note),
        f"<sub>Rashomon. {inline(overview.footer())}</sub>",
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _markdown_cell(result: Result, runs: str) -> str:
    word = f"**{result.standing.word}**"
    linked = f"[{word}]({report_link(result.run, runs)})" if result.run else word
    return "<br>".join(filter(None, [linked + inline(_cause(result)), inline(_figures(result))]))


def _cause(result: Result) -> str:
    cause = f": {why(result)}" if why(result) else ""
    return cause + (f" (was {one_line(result.before)})" if result.before else "")


def _figures(result: Result) -> str:
    estimate, interval = effect(result)
    cost = brief_money(result.spend) if result.run else ""
    return f"{estimate} ({interval}), {cost}" if estimate else cost


def _title(line: RowResults) -> str:
    return one_line(line.row.title) + (" (new)" if line.is_new else "")


def _tallies(overview: Overview) -> str:
    return ", ".join(f"{standing.word}: {count}" for standing, count in overview.tallies()) + "."


def row_json(sweep: Sweep, row: Row) -> dict[str, Any]:
    return {
        "path": row.path,
        "kind": row.kind.value,
        "status": row.status.value,
        "against": against(sweep, row),
        "note": row.note,
        "probe": (probe_command(sweep, row) or None) if row.status is Status.NO_SUITE else None,
    }


def as_json(overview: Overview) -> dict[str, Any]:
    return {
        "format": JSON_FORMAT,
        "kind": "sweep",
        "sweep": str(overview.folder.path),
        "finished": not overview.sweep.stopped,
        "reason": f"{overview.headline()}. {overview.incomplete()}".strip(),
        "next": [step.command for step in overview.next_steps()],
        "notes": overview.notes(),
        "subjects": [_subject_json(overview.sweep, line) for line in overview.all_rows],
        "deleted": overview.sweep.deleted,
        **cost_json(overview.spend),
        "report": str(overview.folder.path / PAGE),
    }


def _subject_json(sweep: Sweep, line: RowResults) -> dict[str, Any]:
    """`run` and `recommendation` are those of the model on which it did worst."""
    subject = row_json(sweep, line.row)
    runs = [result.run for result in (line.worst, *line.results) if result and result.run]
    if line.worst and runs:
        subject.update(run=str(runs[0].path), recommendation=line.worst.recommendation or "inconclusive")
    if line.worst and line.standing is Standing.ERROR:
        subject.update(status=Status.ERROR.value, note=line.worst.reason)
    return {**subject, "models": list(map(_result_json, line.results))}


def _result_json(result: Result) -> dict[str, Any]:
    return {
        "model": result.model,
        "run": str(result.run.path) if result.run else None,
        "report": str(result.run.path / REPORT) if result.run else None,
        "finished": bool(result.cause),
        "recommendation": result.recommendation,
        "cause": result.cause or None,
        "reason": result.reason,
        "confirmed": result.confirmed,
        "net_win_rate": vars(result.net) if result.net else None,
        "cost_usd": result.spend.total,
        "was": result.before or None,
    }


def render_overview(overview: Overview, form: str, file: Path | None = None) -> str:
    """Links lead to the runs from `file`, or else from the current folder."""
    if form in ("text", "json"):
        return render_text(overview) if form == "text" else json.dumps(as_json(overview), indent=2)
    runs = os.path.relpath(
        overview.folder.home.resolve() / "runs", file.parent.resolve() if file else Path.cwd()
    )
    return (render_html if form == "html" else render_markdown)(overview, quote(os.fsencode(runs)))


def publish_overview(folder: SweepFolder, output: Path | None = None) -> Overview:
    """`output` gets a copy that can be moved: the pages, and the sweep and its runs without git objects."""
    overview = Overview(folder)
    for name, form in ((RESULT, "json"), (MARKDOWN, "markdown"), (PAGE, "html")):
        write_atomic(folder.path / name, render_overview(overview, form, folder.path / name))
    if output:
        SweepFolder(output / SWEEPS / folder.path.name).write(overview.sweep)
        copy_runs(folder.runs(overview.sweep), output)
        write_atomic(output / MARKDOWN, render_markdown(overview, "runs"))
        write_atomic(output / PAGE, render_html(overview, "runs"))
    return overview
