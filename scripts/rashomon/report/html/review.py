"""What is known beside the pairs: the grade's findings and the trigger table."""

from __future__ import annotations

from rashomon.model.review import Finding, Severity
from rashomon.report.html.marks import PASS_TONES, badge, sign
from rashomon.report.html.markup import Html, join, table, tag
from rashomon.report.sentences.rows import TRIGGER_HEADER, trigger_rows
from rashomon.store.run import MANIFEST
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line

_MOST_FINDINGS = 200
_TONES = {Severity.ERROR: "bad", Severity.CRITICAL: "bad", Severity.HIGH: "warn", Severity.WARNING: "warn"}


def findings(summary: Summary) -> Html | None:
    found = sorted(summary.manifest.review.findings, key=lambda f: _TONES.get(f.severity) != "bad")
    if not found:
        return None
    rest = len(found) - _MOST_FINDINGS
    return join(
        tag("ul.card.findings", map(_finding, found[:_MOST_FINDINGS])),
        tag("p.cut", f"{rest} more are in the run's {MANIFEST}.") if rest > 0 else None,
    )


def _finding(finding: Finding) -> Html:
    tone = _TONES.get(finding.severity)
    return tag(
        "li",
        badge(tone, finding.severity.value) if tone else badge("even", finding.severity.value, "+"),
        tag(
            "div",
            tag("p", tag("b", one_line(finding.message, 1000))),
            tag("p.aside", f"{finding.rule} · {finding.file}, line {finding.line}"),
            tag("blockquote", one_line(finding.quote, 1000)) if finding.quote else None,
            tag("p", f"Fix: {one_line(finding.fix, 1000)}") if finding.fix else None,
        ),
    )


def triggers(summary: Summary) -> Html | None:
    if not summary.triggers:
        return None
    rows = (
        (
            one_line(row.request, 1000),
            row.expected,
            (sign(PASS_TONES[row.sound]), " ", row.loaded),
            row.instead,
        )
        for row in trigger_rows(summary.triggers)
    )
    return tag("div.card.inside", table("stacks.triggers", TRIGGER_HEADER, rows))
