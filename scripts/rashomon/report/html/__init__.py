"""The report as one self-contained page, with no script."""

from __future__ import annotations

from rashomon.report.contents import Lead
from rashomon.report.html.costs import cost_figure
from rashomon.report.html.evidence import evidence_figure
from rashomon.report.html.instruction import instruction
from rashomon.report.html.markup import Html, join, tag, terms, with_text_changed
from rashomon.report.html.overview import overview
from rashomon.report.html.page import page
from rashomon.report.html.pairs import evidence_pairs, search_pairs
from rashomon.report.html.review import findings, triggers
from rashomon.report.section import section_of
from rashomon.report.sentences.facts import judge_models
from rashomon.report.sentences.rows import spent
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line


def render_html(summary: Summary) -> str:
    section, lead = section_of(summary), Lead(summary)
    title = f"{lead.headline}: {one_line(summary.manifest.subject)} · Rashomon"
    return page(title, with_text_changed(_body(summary, lead), section.privacy.text), *section.styles)


def _body(summary: Summary, lead: Lead) -> Html:
    first_screen = overview(summary, lead)  # before reading steps can add to the damaged files that it lists
    figures = join(evidence_figure(summary), cost_figure(summary))
    parts = {
        "tested": ("What was tested", instruction(summary)),
        "findings": ("Findings", findings(summary)),
        "triggers": ("Triggers", triggers(summary)),
        "pairs": ("Pairs", evidence_pairs(summary)),
        "evidence": ("Evidence and cost", tag("div.columns", figures) if figures else None),
        "search": (section_of(summary).search_title, search_pairs(summary)),
    }
    shown = {name: part for name, part in parts.items() if part[1]}
    links = (tag("a", title, href=f"#{name}") for name, (title, _) in shown.items())
    sections = (tag("section", tag("h2", title), body, id=name) for name, (title, body) in shown.items())
    return join(
        tag("header", _heading(summary), tag("nav", links, aria_label="Sections")),
        tag("main", first_screen, sections),
        tag("footer", _provenance(summary)),
    )


def _heading(summary: Summary) -> Html:
    manifest, section = summary.manifest, section_of(summary)
    return tag(
        "div",
        tag("p.brand", tag("b", "Rashomon"), f" {section.title}"),
        tag(
            "h1",
            "The optimized prompt" if manifest.compares_prompts else manifest.subject,
            tag("span.label", f" {section.compared()}") if section.compared() else None,
        ),
    )


def _provenance(summary: Summary) -> Html:
    manifest, settings = summary.manifest, summary.manifest.settings
    sides = (side for pair in summary.all_pairs for side in pair.sides)
    unnamed = "not recorded" if any(pair.judgments for pair in summary.all_pairs) else "not asked"
    judge = (", ".join(judge_models(summary)) or unnamed) if settings.judge else "none"
    rows = {
        "Spent": spent(summary),
        "Judge": judge if summary.all_pairs else "",
        "Claude Code": ", ".join(sorted({side.trial.claude_version for side in sides} - {""})),
        "Sandbox": "on" if settings.sandbox else "off",
        "Started": manifest.created,
        "Run": f"{summary.run.path.name}, seed {settings.seed}",
    }
    return terms(row for row in rows.items() if row[1])
