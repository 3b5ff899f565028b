"""The top of the page: the verdict and its size, then each task's record and what limits the claim."""

from __future__ import annotations

from urllib.parse import quote

from rashomon.report.html.blocks import diff_block, text_block
from rashomon.report.html.marks import PASS_TONES, pair_key, pair_link, sign
from rashomon.report.html.markup import Content, Html, bullets, join, prose, table, tag, terms
from rashomon.report.html.sizes import sizes_figure
from rashomon.report.html.tables import study_tables
from rashomon.report.section import Excerpt, section_of
from rashomon.report.sentences.newcomer import how_it_was_tested, how_sure
from rashomon.report.sentences.qualifiers import failed_tasks
from rashomon.report.sentences.rows import caveats, strength
from rashomon.report.sentences.sizes import size_facts
from rashomon.store.run import MANIFEST
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line
from rashomon.verdict.recommendation import Cause, Recommendation

_EXCERPT_LIMIT = 100_000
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
        map(_excerpt, section_of(summary).excerpts()),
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
    tone = section_of(summary).tone() or _TONES.get(summary.verdict.recommendation, "void")
    if tone == "bad" and summary.verdict.cause is not Cause.HARM:  # rejected for want of a benefit
        return "even"
    return "warn" if tone == "good" and failed_tasks(summary) else tone


def _verdict(summary: Summary) -> Html:
    section, tone, state = section_of(summary), _tone(summary), _state(summary)
    said = section.statement()
    badge = tag("span.strength.confirmed" if summary.finding.confirmed else "span.strength", state)
    patches = (file.name for file in summary.run.path.glob("*.patch") if file.name in said.next_step)
    links = [(" ", tag("a.hint", f"Open {name}", href=quote(name))) for name in patches]
    return tag(
        "div.verdict",
        tag(
            "h2.sentence" if section.headline_stands_alone else "h2",
            sign(tone, "i" if tone == "void" and section.success() else ""),  # findings, and no verdict
            tag("span", said.headline),
            (" ", badge) if state else None,
        ),
        tag("p.reason", prose(said.reason)),
        tag("p.next", tag("b", "Next step"), " ", prose(said.next_step), links),
        tag("p.next", tag("b", "How sure"), " ", sure) if (sure := how_sure(summary)) else None,
        tag("p.meaning", meaning) if (meaning := how_it_was_tested(summary)) else None,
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
    untried = one_line(", ".join(task for task in summary.records if task not in links), 300)
    explored = len(summary.all_pairs) > len(summary.pairs)
    absent = "Not drawn for the pairs that count" if explored else "Not tried"
    return tag(
        "div.records",
        tag("h2", "Each task"),
        table("figures", ("Task", "Pairs", "Wins", "Ties", "Losses"), rows),
        pair_key(summary.pairs),
        tag("p.aside", f"{absent}: {untried}") if untried else None,
    )


def _count(count: int) -> Content:
    return str(count) if count else tag("span.aside", "0")


def _excerpt(excerpt: Excerpt) -> Html:
    body = (
        diff_block(excerpt.text, _EXCERPT_LIMIT, MANIFEST)
        if excerpt.style == "diff"
        else text_block(excerpt.text, _EXCERPT_LIMIT, MANIFEST, excerpt.style)
    )
    return tag("div.excerpt", tag("h2", excerpt.caption), body)
