"""Each pair, folded: its outcome, the judge's reasons, the checks and the two trials."""

from __future__ import annotations

from collections.abc import Sequence

from rashomon.model.check import Check, CheckStatus
from rashomon.model.pair import Outcome, Pair
from rashomon.model.trial import CriterionResult, Judgment, Side
from rashomon.report.html.instruction import check_text
from rashomon.report.html.long_text import log_block, text_block
from rashomon.report.html.marks import badge, pair_badge
from rashomon.report.html.markup import Content, Html, fold, join, table, tag
from rashomon.report.html.trial import trial_column
from rashomon.report.section import section_of
from rashomon.report.sentences.key_difference import judge_reason
from rashomon.report.sentences.rows import remarks
from rashomon.report.sentences.wording import record
from rashomon.store.run import MANIFEST
from rashomon.studies.summary import Summary
from rashomon.terminal_text import one_line

# Characters of one diff: the most, the least, and what all of a page's diffs share.
_MOST, _LEAST, _SHARED = 24_000, 2_000, 1_500_000
_ALL_PRINTED = 3  # pairs
_ON_PAPER = (
    "Paper has the lost pairs and one win, or every pair of a short run. It keeps the end of a failed "
    "check's output, and the start of each answer and of the first four changed files. A screen has more."
)
_CHECK_TONES = {CheckStatus.PASSED: "good", CheckStatus.UNSCORED: "void"}
_MARK_TONES = {CriterionResult.MET: "good", CriterionResult.NOT_MET: "bad"}


def evidence_pairs(summary: Summary) -> Html | None:
    """Grouped by task, and numbered in the order that they were run.

    One starts unfolded: the first loss, which a reviewer should not miss, or else the first win.
    """
    if not summary.pairs:
        return None
    lost, won = ([p for p in summary.pairs if p.outcome is end] for end in (Outcome.LOSS, Outcome.WIN))
    unfolded = [*lost, *won, *summary.pairs][0]
    printed = {p.plan for p in (summary.pairs if len(summary.pairs) <= _ALL_PRINTED else lost + won[:1])}
    groups: dict[str, list[Html]] = {task: [] for task in summary.records}
    for number, pair in enumerate(summary.pairs, 1):
        card = _pair(summary, pair, number, unfolded=pair is unfolded, printed=pair.plan in printed)
        groups[pair.plan.task].append(card)
    return join(
        tag("p.aside.in-print", _ON_PAPER),
        (
            (tag("h3.task", task, " ", tag("span.label", record(summary.records[task]))), cards)
            for task, cards in groups.items()
            if cards
        ),
    )


def search_pairs(summary: Summary) -> Html | None:
    evidence = {pair.plan.id for pair in summary.pairs}
    steps = [pair for pair in summary.all_pairs if pair.plan.id not in evidence]
    if not steps:
        return None
    cards = (_pair(summary, pair, number) for number, pair in enumerate(steps, len(evidence) + 1))
    return join(tag("p.aside", section_of(summary).about_the_search), cards)


def _pair(
    summary: Summary, pair: Pair, number: int, *, unfolded: bool = False, printed: bool = False
) -> Html:
    limit = max(_LEAST, min(_MOST, _SHARED // (2 * len(summary.all_pairs))))
    title, body = _title(summary, pair, number), _body(summary, pair, limit)
    return fold("card.pair.printed" if printed else "card.pair", title, body, open=unfolded)


def _title(summary: Summary, pair: Pair, number: int) -> Html:
    removed = one_line(section_of(summary).taken_out(pair.plan), 500)
    return join(
        tag("span.number", f"Pair {number}"),
        tag("b", pair.plan.task),
        pair_badge(pair),
        tag(
            "span.because",
            tag("span.what", removed) if removed else None,
            one_line(pair.detail, 600) or "not finished",
            (tag("span.remark", one_line(remark, 300)) for remark in remarks(summary, pair)),
        ),
    )


def _body(summary: Summary, pair: Pair, limit: int) -> Html:
    task = summary.manifest.suite.task(pair.plan.task)
    checks = [c for c in task.checks if any(c.id in (*side.results, *side.criteria) for side in pair.sides)]
    return tag(
        "div.inside",
        tag("h3", "Task"),
        text_block(task.prompt, limit // 8, MANIFEST),
        (tag("h3", "Added context"), text_block(task.context, limit // 8, MANIFEST))
        if task.context
        else None,
        (tag("h3", "The judge, in both orders"), tag("div.columns", map(_judgment, pair.judgments)))
        if pair.judgments
        else None,
        _checks(summary, pair, checks, limit) if checks else None,
        tag("div.columns.trials", (trial_column(summary, pair, side, limit) for side in Side)),
        id=pair.plan.id,  # a browser opens a fold for a link to something inside it, and not to the fold
    )


def _judgment(judgment: Judgment) -> Html:
    pick = f"Prefers the {judgment.winner.value}" if judgment.winner else "Prefers neither"
    kind = judgment.classification
    return tag(
        "blockquote",
        tag(
            "p.aside",
            f"With the {judgment.shown_first.value} shown first",
            judgment.model and f" · {judgment.model}",
        ),
        tag("p", tag("b", pick), f" ({kind.value})") if kind else tag("p", tag("b", "No usable answer")),
        tag("p", one_line(judge_reason(judgment), 3000)),
    )


def _checks(summary: Summary, pair: Pair, checks: Sequence[Check], limit: int) -> Html:
    def cell(check: Check, side: Side) -> Content:
        scored = pair.side(side)
        if scored and (mark := scored.criteria.get(check.id)):
            met = badge(_MARK_TONES.get(mark.result, "void"), mark.result.value.replace("-", " "))
            return met, " ", tag("span.aside", mark.evidence)
        if not (scored and (found := scored.results.get(check.id))):
            return tag("span.aside", "not run" if check.objective else "not marked")
        status = badge(_CHECK_TONES.get(found.status, "bad"), found.status.value.replace("-", " "))
        if "\n" not in found.detail.strip():
            return status, " ", tag("span.aside", one_line(found.detail, 400))
        folder = summary.run.name_of(summary.run.side(pair.plan, side).path)
        first, output = found.detail.strip().split("\n", 1)
        block = log_block(output, limit // 4, f"{folder}/checks.json")
        title = status, " ", tag("span.aside", one_line(first)), " ", tag("span.more", "output")
        return fold("output" if found.passed else "output.printed", title, block)

    rows = (
        ((check.id, tag("span.what", check_text(check))), *(cell(check, side) for side in Side))
        for check in checks
    )
    return table("stacks.checks", ("Check", "Baseline", "Candidate"), rows)
