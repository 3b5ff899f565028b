"""The overview as one page, in the look of a run's report."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote

from rashomon.report.blocks import Estimate
from rashomon.report.html.blocks import estimate_chart
from rashomon.report.html.marks import badge, sign
from rashomon.report.html.markup import Content, Html, bullets, join, tag
from rashomon.report.html.page import page
from rashomon.report.sentences.facts import brief_money
from rashomon.store.run import REPORT, RunFolder
from rashomon.sweep.overview import Overview, effect, model_name, probe_command, remark, why
from rashomon.sweep.results import Result, RowResults, Standing
from rashomon.terminal_text import one_line
from rashomon.verdict.recommendation import Cause

_TONES = {
    Standing.REJECT: "bad",
    Standing.REVISE: "warn",
    Standing.ERROR: "warn",
    Standing.SHIP: "good",
    Standing.UNCHANGED: "even",
}
_MEANINGS = {
    Standing.REJECT: "The agent did worse with it, or no better.",
    Standing.REVISE: "It has a fault to mend first.",
    Standing.ERROR: "It could not be evaluated.",
    Standing.INCONCLUSIVE: "The pairs do not tell either way.",
    Standing.UNFINISHED: "The sweep stopped before these had a verdict.",
    Standing.NO_SUITE: "There are no tasks to try it on, so nothing is known about it.",
    Standing.SHIP: "It passed.",
}
_CAPTION = (
    "A row stands under its worst verdict, and a verdict opens its report. The dot is the effect seen, from "
    "always loses (left) to always wins (right). The bar is where the true effect likely lies: each end is "
    "wrong at most 1 time in 20."
)


def report_link(run: RunFolder, runs: str) -> str:
    return f"{runs}/{quote(run.path.name)}/{REPORT}"


def render_html(overview: Overview, runs: str) -> str:
    """`runs` leads from the page to the folder of the runs."""
    groups = {standing: list[RowResults]() for standing, _ in overview.tallies()}
    for line in overview.all_rows:
        groups[line.standing].append(line)
    unchanged = groups.pop(Standing.UNCHANGED, [])
    body = join(
        tag("header", tag("p.brand", tag("b", "Rashomon"), " Sweep")),
        tag(
            "main",
            _first_screen(overview),
            tag("p.aside.caption", _CAPTION) if overview.results else None,
            (_group(overview, standing, lines, runs) for standing, lines in groups.items()),
            _unchanged(unchanged) if unchanged else None,
        ),
        tag("footer", overview.footer()),
    )
    return page(f"{overview.headline()} · Rashomon", body, Path(__file__).with_name("page.css"))


def _tone(standing: Standing) -> str:
    return _TONES.get(standing, "void")


def _first_screen(overview: Overview) -> Html:
    counts = (
        tag("a", badge(_tone(standing), f"{standing.word} {count}"), href=f"#{standing.name.lower()}")
        for standing, count in overview.tallies()
    )
    steps = (
        tag("p.next", tag("b", f"Next: {step.purpose}"), " ", tag("code", step.command))
        for step in overview.next_steps()
    )
    verdict = tag(
        "div.verdict",
        tag("h1", sign(_tone(overview.standing)), tag("span", overview.headline())),
        tag("p.lead", overview.lead()) if overview.results else None,
        tag("nav", counts, aria_label="Verdicts"),
        tag("p.stopped", overview.incomplete()) if overview.incomplete() else None,
        steps,
    )
    reading = [overview.method(), *overview.notes()] if overview.method() else overview.notes()
    guide = tag("div.guide", tag("h2", "How to read this"), bullets(reading)) if reading else None
    return tag(f"div.hero.{_tone(overview.standing)}", verdict, guide)


def _group(overview: Overview, standing: Standing, lines: list[RowResults], runs: str) -> Html:
    models = list(map(model_name, overview.sweep.models))
    has_runs = any(line.results for line in lines)
    columns = models if has_runs else ["Cause" if standing is Standing.ERROR else "To give it one"]
    header = tag("tr", (tag("th", name, scope="col") for name in (overview.noun, *columns)))
    rows = (
        tag(
            "tr",
            tag("th", _subject(line), scope="row"),
            [
                tag("td", _cell(line, result, runs), data_label=name)
                for name, result in zip(models, line.results)
            ]
            or tag("td.remark-cell", _remark(overview, line), colspan=len(models) if has_runs else 1),
        )
        for line in lines
    )
    return tag(
        "section",
        tag("h2", f"{standing.word}: {len(lines)} ", tag("span.label", _MEANINGS[standing])),
        tag("div.card.sheet", tag("table.sweep", tag("thead", header), tag("tbody", rows))),
        id=standing.name.lower(),
    )


def _subject(line: RowResults) -> Content:
    folder, slash, name = one_line(line.row.title).rpartition("/")
    return (
        tag("span.aside", folder, slash),
        tag("b", name),
        (" ", tag("span.since", "new")) if line.is_new else None,
        tag("span.what", one_line(line.row.note, 300))
        if line.standing is not Standing.ERROR or line.results
        else None,
    )


def _remark(overview: Overview, line: RowResults) -> Content:
    text = remark(overview.sweep, line.row)
    is_command = line.standing is Standing.NO_SUITE and probe_command(overview.sweep, line.row)
    return tag("code", text) if is_command else one_line(text, 1000)


def _cell(line: RowResults, result: Result, runs: str) -> Content:
    harmless = result.standing is Standing.REJECT and result.cause in (Cause.NO_BENEFIT, Cause.DEARER)
    verdict, chart = badge("even" if harmless else _tone(result.standing), result.standing.word), None
    if result.run:
        name = f"{result.standing.word}: the report on {one_line(line.row.path)}, {model_name(result.model)}"
        verdict = tag("a", verdict, href=report_link(result.run, runs), aria_label=name)
    if (net := result.net) and net.estimate is not None and net.high is not None:
        # As in a report, colour reads as a claim, so it takes a confirmed interval clear of the middle.
        tone = "good" if net.low > 0 else "bad" if net.high < 0 else "even"
        chart = estimate_chart(
            Estimate(net.estimate, net.low, net.high, tone if result.confirmed else "even")
        )
    estimate, interval = effect(result)
    since = tag("span.since", f"was {one_line(result.before)}") if result.before else None
    figures = tag("span", tag("b", estimate), tag("span.aside", f" ({interval})")) if estimate else None
    return (
        tag("span.aside.cost", brief_money(result.spend)) if result.run else None,
        tag("div.said", verdict, " ", tag("span.aside", why(result)), " ", since),
        tag("div.figures", chart, figures) if result.run else None,
    )


def _unchanged(lines: list[RowResults]) -> Html:
    names = (tag("li", one_line(f"{line.row.title} {line.row.note}")) for line in lines)
    summary = tag(
        "summary", f"Unchanged: {len(lines)}. No edit to these can reach the agent, so none was run."
    )
    return tag("section", tag("details.card", summary, tag("ul.inside.plain", names)), id="unchanged")
