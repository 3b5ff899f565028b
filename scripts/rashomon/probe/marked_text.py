"""The instruction's own text on the page, with each rule marked and its evidence folded below it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from rashomon.model.pair import Pair
from rashomon.model.trial import Side
from rashomon.probe.rules import RuleResult, RuleVerdict, followed, why_uncounted
from rashomon.probe.statements import ADVICE
from rashomon.report.html.marks import badge
from rashomon.report.html.markup import Content, Html, fold, join, table, tag
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line

# A tone and a sign, so that colour is never the only difference.
_LOOKS = {
    RuleVerdict.NEEDED: ("good", "✓"),
    RuleVerdict.IGNORED: ("bad", "✕"),
    RuleVerdict.REDUNDANT: ("warn", "="),
    RuleVerdict.UNCLEAR: ("even", "?"),
    RuleVerdict.UNTESTED: ("void", "·"),
    RuleVerdict.GUARD: ("guard", "!"),
}
_MARKS = {True: ("good", "followed"), False: ("bad", "not followed"), None: ("void", "did not arise")}
_LONGEST_GAP = 12  # lines without a rule, beyond which their middle is folded
_CONTEXT = 3
_GAP_ROOM = 50_000  # characters


def marked_text(summary: Summary, pages: Mapping[str, str], results: Sequence[RuleResult]) -> Html:
    if not results:
        return Html("")
    verdicts = [result.verdict for result in results]
    key = (_badge(kind, f"{verdicts.count(kind)} {kind.value}") for kind in RuleVerdict if kind in verdicts)
    by_file = {name: [result for result in results if result.rule.file == name] for name in pages}
    plain_files = ", ".join(name for name, found in by_file.items() if not found)
    return tag(
        "div.card.marked",
        tag("div.spread", tag("h2", "Each rule, in its place"), tag("p.key", key)),
        tag("p.aside", "Unmarked text was not probed. ", tag("span.hint", "A rule opens its evidence.")),
        (
            (tag("h3", tag("code", name)), _page(summary, pages[name], found))
            for name, found in by_file.items()
            if found
        ),
        tag("p.aside", f"No rule was taken from {one_line(plain_files, 600)}.") if plain_files else None,
    )


def _badge(verdict: RuleVerdict, words: str) -> Html:
    tone, glyph = _LOOKS[verdict]
    return badge(tone, words, glyph)


def _page(summary: Summary, text: str, results: Sequence[RuleResult]) -> Iterator[Content]:
    """The text breaks after each line on which a rule ends."""
    shown = 0
    line_ends = {result: (text + "\n").index("\n", result.rule.end) + 1 for result in results}
    for end in sorted(set(line_ends.values())):
        first = min(result.rule.start for result in results if result.rule.end > shown)
        start = max(shown, text.rfind("\n", 0, first) + 1)
        yield _gap(text[shown:start])
        yield tag("div.lines", _marked(text, start, end - 1, results))
        yield [_evidence(summary, result) for result in results if line_ends[result] == end]
        shown = end
    yield _gap(text[shown:])


def _gap(text: str) -> Content:
    lines = text.splitlines(keepends=True)
    if len(lines) <= _LONGEST_GAP:
        return _plain(lines)
    middle = lines[_CONTEXT:-_CONTEXT]
    folded = fold("gap", f"{counted(len(middle), 'line')}, not probed", _plain(middle))
    return _plain(lines[:_CONTEXT]), folded, _plain(lines[-_CONTEXT:])


def _plain(lines: Sequence[str]) -> Html | None:
    text = "".join(lines)
    return tag("div.lines", text[:_GAP_ROOM], " [cut]" if len(text) > _GAP_ROOM else "") if text else None


def _marked(text: str, start: int, end: int, results: Sequence[RuleResult]) -> Iterator[Content]:
    """Where two rules share words, the shorter rule marks them."""
    edges = {
        edge for result in results for edge in (result.rule.start, result.rule.end) if start < edge < end
    }
    cuts = [start, *sorted(edges), end]
    for left, right in zip(cuts, cuts[1:]):
        covering = (result for result in results if result.rule.start <= left < result.rule.end)
        if result := min(covering, key=lambda result: len(result.rule.quote), default=None):
            # The fold right below is the keyboard's way in, so this link is not a second stop.
            tone, link = _LOOKS[result.verdict][0], f"#{_anchor(result)}"
            yield tag(f"a.rule.{tone}", text[left:right], href=link, title=result.verdict.value, tabindex=-1)
        else:
            yield text[left:right]


def _anchor(result: RuleResult) -> str:
    return f"rule-{result.rule.id.encode().hex()}"  # an id may hold spaces and any script


def _evidence(summary: Summary, result: RuleResult) -> Html:
    rule, verdict = result.rule, result.verdict
    counts = f"Followed: {result.with_it} with the {summary.manifest.noun}, {result.without_it} without. "
    title = (
        _badge(verdict, verdict.value),
        tag(
            "span",
            counts if result.with_it.exercised + result.without_it.exercised else "",
            ADVICE[verdict],
            ".",
        ),
        tag("span.more", "evidence"),
    )
    run = {pair.plan.task for pair in summary.all_pairs}
    tasks = (
        (
            tag("p", tag("b", task.id), " ", tag("span.aside", one_line(task.prompt, 400))),
            tag("p.aside", f"Followed means: {one_line(check.description, 400)}"),
            _trials(summary, result, task.id),
        )
        for task in summary.manifest.suite.tasks
        for check in task.checks
        if check.id == rule.id and task.id in run
    )
    none = (
        "Tempting an agent to do this damage is not worth the answer."
        if rule.guard
        else "No task has run for it."
    )
    where = tag("p.aside", tag("code", rule.id), f", line {rule.line}")
    inside = tag("div.inside", where, join(tasks) or tag("p", none), id=_anchor(result))
    return fold(f"finding.{_LOOKS[verdict][0]}", title, inside)


def _trials(summary: Summary, result: RuleResult, task: str) -> Html:
    def cell(pair: Pair, side: Side) -> Content:
        scored, did = pair.side(side), followed(pair, side, result.rule)
        if why := why_uncounted(pair, side):
            return badge("void", "not counted"), " ", tag("span.aside", one_line(why, 300))
        if not (mark := scored and scored.criteria.get(result.rule.id)):
            return badge("void", "not marked")
        return badge(*_MARKS[did]), " ", tag("span.aside", mark.evidence)

    rows = [
        (
            tag("a", f"Pair {n}", href=f"#{pair.plan.id}"),
            cell(pair, Side.CANDIDATE),
            cell(pair, Side.BASELINE),
        )
        for n, pair in enumerate(summary.all_pairs, 1)
        if pair.plan.task == task
    ]
    return table("stacks.checks", ("Pair", "With it", "Without"), rows)
