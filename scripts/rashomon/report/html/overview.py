"""The top of the page: the verdict and its size, then each task's record and what limits the claim."""

from __future__ import annotations

from rashomon.report.html.blocks import diff_block, text_block
from rashomon.report.html.marks import PASS_TONES, pair_key, pair_link, sign
from rashomon.report.html.markup import Content, Html, bullets, join, prose, table, tag, terms
from rashomon.report.html.sizes import sizes_figure
from rashomon.report.html.tables import study_tables
from rashomon.report.section import section_of
from rashomon.report.sentences.newcomer import how_it_was_tested, how_sure
from rashomon.report.sentences.qualifiers import failed_tasks
from rashomon.report.sentences.rows import caveats, strength
from rashomon.report.sentences.sizes import size_facts
from rashomon.store.run import MANIFEST
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line
from rashomon.verdict.recommendation import Recommendation

_TONES = {
    Recommendation.SHIP: "good",
    Recommendation.USE_OPTIMIZED: "good",
    Recommendation.REJECT: "bad",
    Recommendation.REVISE: "warn",
    Recommendation.NEEDS_REFINEMENT: "warn",
    Recommendation.ORIGINAL_SUFFICIENT: "even",
}


def overview(summary: Summary) -> Html:
    charted = size_facts(summary) if summary.tally.pairs else []
    found = [row for row in section_of(summary).facts() if row not in charted]
    limits = [one_line(line, 1000) for line in caveats(summary)]
    return join(
        tag(f"div.hero.{_tone(summary)}", _verdict(summary), sizes_figure(summary)),
        section_of(summary).figure() or study_tables(summary),
        _excerpts(summary),
        tag(
            "div.columns.support",
            _records(summary) if summary.pairs else None,
            tag(
                "div",
                (tag("h2", "Keep in mind"), bullets(limits)) if limits else None,
                (tag("h2", "At a glance"), terms((label, prose(text)) for label, text in found))
                if found
                else None,
            ),
        ),
    )


def _tone(summary: Summary) -> str:
    if summary.triggers and not summary.pairs:
        return PASS_TONES[summary.triggers.passed]
    tone = _TONES.get(summary.verdict.recommendation, "void")
    return "warn" if tone == "good" and failed_tasks(summary) else tone


def _verdict(summary: Summary) -> Html:
    said, state = section_of(summary).statement(), _state(summary)
    badge = tag("span.strength.confirmed" if summary.finding.confirmed else "span.strength", state)
    lines = {"How sure": how_sure(summary), "Next step": said.next_step}
    return tag(
        "div.verdict",
        tag(
            "h2.sentence" if section_of(summary).headline_stands_alone else "h2",
            sign(_tone(summary)),
            tag("span", said.headline),
            (" ", badge) if state else None,
        ),
        tag("p.reason", prose(said.reason)),
        tag("p.meaning", meaning) if (meaning := how_it_was_tested(summary)) else None,
        (tag("p.next", tag("b", label), " ", prose(line)) for label, line in lines.items() if line),
    )


def _state(summary: Summary) -> str | None:
    if not summary.finished:
        return "paused" if summary.pause else "not finished"
    said = strength(summary)
    if summary.finding.confirmed:
        return said
    return "not confirmed" if said and _tone(summary) != "void" else None


def _records(summary: Summary) -> Html:
    links: dict[str, list[Html]] = {}
    for number, pair in enumerate(summary.pairs, 1):
        links.setdefault(pair.plan.task, []).append(pair_link(pair, number))
    rows: list[tuple[Content, ...]] = [
        (task, tag("span.marks", links[task]), *map(_count, tally))
        for task, tally in summary.records.items()
        if task in links
    ]
    if len(rows) > 1:
        rows.append((tag("b", "All"), None, *(tag("b", _count(count)) for count in summary.tally)))
    untried = [task for task in summary.records if task not in links]
    return tag(
        "div.records",
        tag("h2", "Each task"),
        table("figures", ("Task", "Pairs", "Wins", "Ties", "Losses"), rows),
        pair_key(summary.pairs),
        tag("p.aside", f"Not tried: {one_line(', '.join(untried), 300)}") if untried else None,
    )


def _count(count: int) -> Content:
    return str(count) if count else tag("span.aside", "0")


def _excerpts(summary: Summary) -> Html:
    section = section_of(summary)
    shown = []
    for quote in section.excerpts():
        style = "div.excerpt.culprit" if section.success() and not quote.is_diff else "div.excerpt"
        body = (
            diff_block(quote.text, 20_000, MANIFEST)
            if quote.is_diff
            else text_block(quote.text, 20_000, MANIFEST, "code")
        )
        shown.append(tag(style, tag("h2", quote.caption), body))
    return join(shown)
