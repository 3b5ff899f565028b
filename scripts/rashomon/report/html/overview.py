"""The top of the page: the verdict and its size, then each task's record and what limits the claim."""

from __future__ import annotations

from urllib.parse import quote

from rashomon.report.contents import Lead
from rashomon.report.html.blocks import paint
from rashomon.report.html.marks import PASS_TONES, pair_key, pair_link, sign
from rashomon.report.html.markup import Content, Html, bullets, join, prose, table, tag, terms
from rashomon.report.html.sizes import sizes_figure
from rashomon.report.section import section_of
from rashomon.report.sentences.qualifiers import failed_tasks
from rashomon.report.sentences.rows import caveats
from rashomon.report.sentences.sizes import size_facts
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line
from rashomon.verdict.recommendation import Cause, Recommendation

_TONES = {
    Recommendation.SHIP: "good",
    Recommendation.USE_OPTIMIZED: "good",
    Recommendation.REJECT: "bad",
    Recommendation.REVISE: "warn",
    Recommendation.NEEDS_REFINEMENT: "warn",
    Recommendation.ORIGINAL_SUFFICIENT: "even",
}


def overview(summary: Summary, lead: Lead) -> Html:
    charted = size_facts(summary) if summary.tally.pairs else []
    found = [row for row in section_of(summary).facts() if row not in charted]
    limits = [one_line(line, 1000) for line in caveats(summary)]
    return join(
        tag(f"div.hero.{_tone(summary)}", _verdict(summary, lead), sizes_figure(summary)),
        section_of(summary).figure() or map(paint, section_of(summary).blocks()),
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


def _verdict(summary: Summary, lead: Lead) -> Html:
    section, tone, state = section_of(summary), _tone(summary), _state(summary, lead)
    badge = tag("span.strength.confirmed" if summary.finding.confirmed else "span.strength", state)
    patches = (file.name for file in summary.run.path.glob("*.patch") if file.name in lead.next_step)
    links = [(" ", tag("a.hint", f"Open {name}", href=quote(name))) for name in patches]
    return tag(
        "div.verdict",
        tag(
            "h2.sentence" if lead.stands_alone else "h2",
            sign(tone, "i" if tone == "void" and section.success() else ""),  # findings, and no verdict
            tag("span", lead.headline),
            (" ", badge) if state else None,
        ),
        tag("p.reason", prose(lead.reason)),
        tag("p.next", tag("b", "Next step"), " ", prose(lead.next_step), links),
        tag("p.next", tag("b", "How sure"), " ", lead.how_sure) if lead.how_sure else None,
        tag("p.meaning", lead.how_it_was_tested) if lead.how_it_was_tested else None,
    )


def _state(summary: Summary, lead: Lead) -> str | None:
    if not summary.finished:
        return "paused" if summary.pause else "not finished"
    if summary.finding.confirmed:
        return lead.strength
    return "not confirmed" if lead.strength and _tone(summary) != "void" else None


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
