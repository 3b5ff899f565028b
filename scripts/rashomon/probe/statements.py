"""What a probe found, in sentences."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.model.pair import Basis, Outcome, Pair
from rashomon.model.trial import Side
from rashomon.probe.brief import FEWEST_TASKS
from rashomon.probe.rules import RuleResult, RuleVerdict, why_uncounted
from rashomon.probe.study import ProbeConclusion
from rashomon.report.section import Statement
from rashomon.report.sentences.follow_up import again, evaluation, follow_up, rejudge_command
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, listed, one_line

ADVICE = {
    RuleVerdict.NEEDED: "Keep it, if it is what you want",
    RuleVerdict.IGNORED: "Reword it or drop it",
    RuleVerdict.REDUNDANT: "It can go",
    RuleVerdict.UNCLEAR: "Keep it: too mixed or too seldom seen",
    RuleVerdict.UNTESTED: "Keep it: it never arose",
    RuleVerdict.GUARD: "Keep it: it prevents damage, so is not tested",
}
_UNTRIED = (RuleVerdict.UNTESTED, RuleVerdict.GUARD)
_MOST_OF_A_KIND = 3


def measured(found: ProbeConclusion) -> bool:
    """An instruction of guards alone has been given its whole answer."""
    compared = any(result.with_it.exercised and result.without_it.exercised for result in found.results)
    return compared or {result.verdict for result in found.results} == {RuleVerdict.GUARD}


def statement(summary: Summary, found: ProbeConclusion, pages: Mapping[str, str], suite: Path) -> Statement:
    if not measured(found):
        return _nothing_measured(summary, found)
    verdicts = Counter(result.verdict for result in found.results)
    if not (rules := len(found.results) - verdicts[RuleVerdict.GUARD]):
        step = f"Keep them all. When you have added other rules, run {again(summary.manifest)}."
        return Statement("Every rule found is a guard", "A guard is never put to the test.", step)
    counts = ", ".join(f"{verdicts[kind]} {kind.value}" for kind in RuleVerdict if verdicts[kind])
    reason = (
        f"A first look, from {counted(summary.trials, 'trial')}: {counts}. "
        f"A model picked the least obvious rules, at most {summary.manifest.settings.rules} (--rules), and "
        f"{1 - probed_share(found.results, pages):.0%} of the text was not probed."
    )
    if worse := better_without(summary.all_pairs):
        reason += (
            f" The blind judge preferred the work without the {summary.manifest.noun} on {listed(worse, 12)}."
        )
    return Statement(
        _headline(verdicts, rules), reason, _next_step(summary, suite, RuleVerdict.IGNORED in verdicts)
    )


def _headline(verdicts: Counter[RuleVerdict], rules: int) -> str:
    needed, redundant = verdicts[RuleVerdict.NEEDED], verdicts[RuleVerdict.REDUNDANT]
    habits = [f"follows {redundant} anyway"] if redundant else []
    if ignored := verdicts[RuleVerdict.IGNORED]:
        habits.append(f"ignores {ignored}")
    if not needed and not habits:
        return f"No clear result for {counted(rules, 'rule')}"
    verb = "changes" if 1 in (needed, rules) else "change"
    lead = f"{needed} of {counted(rules, 'rule')} {verb} what the agent does"
    return f"{lead}; it {' and '.join(habits)}" if habits else lead


def _next_step(summary: Summary, suite: Path, any_ignored: bool) -> str:
    manifest, harmed = summary.manifest, better_without(summary.all_pairs)
    first = "Read the lost pairs first: a rule can be well followed and do harm. " if harmed else ""
    forced = ["--force-load"] if manifest.candidate.prefix else []
    whole = evaluation(manifest, "--suite", str(suite), *forced, "--pairs", "all")
    why = " These tasks were not written to make it load, hence --force-load." if forced else ""
    step = f"{first}Test the whole on the saved tasks with {whole}.{why}"
    if any_ignored and len(manifest.suite.tasks) >= FEWEST_TASKS:
        improve = follow_up(manifest, "improve", "--suite", str(suite), *forced)
        step += f" After that, {improve} looks for edits that get the ignored rules followed."
    return step


def _nothing_measured(summary: Summary, found: ProbeConclusion) -> Statement:
    answers = list(summary.done.answers.values())
    step = f"Mend that if you can, and try again with {again(summary.manifest)}."
    if summary.all_pairs and not found.results:
        step = f"Start a new probe with {again(summary.manifest)}."
        reason = "The writer's answer, which lists the rules, is missing or damaged."
    elif summary.all_pairs:
        grades = (side.grade for pair in summary.all_pairs for side in pair.sides)
        if any(grade and grade.failure for grade in grades):
            step = f"Have the same trials graded again with {rejudge_command(summary)}."
        reason = next(uncounted(summary.all_pairs), "No rule arose in the tasks that were written for it.")
    elif refused := found.probes.refused:
        reason = f"No task could be used. The {refused[0].kind} {refused[0].id} was refused. {refused[0].why}"
    elif any(answer.reply for answer in answers):
        reason = "The writer found no rule that a task could put to the test."
    else:
        reason = f"The writer gave no usable answer: {answers[-1].problem if answers else 'it is lost'}."
    return Statement("No rule was put to the test", one_line(reason, 600), step)


def better_without(pairs: Sequence[Pair]) -> list[str]:
    lost = (
        pair for pair in pairs if pair.sound and pair.outcome is Outcome.LOSS and pair.basis is Basis.JUDGE
    )
    return list(dict.fromkeys(pair.plan.task for pair in lost))


def probed_share(results: Sequence[RuleResult], pages: Mapping[str, str]) -> float:
    """Of the characters outside front matter and white space, those in a rule that arose."""
    arose = (result.rule for result in results if result.verdict not in _UNTRIED)
    marked = {(rule.file, offset) for rule in arose for offset in range(rule.start, rule.end)}
    probed = sum(not pages[file][offset].isspace() for file, offset in marked)
    whole = sum(len("".join(parse_front_matter(text).body.split())) for text in pages.values())
    return probed / max(whole, probed, 1)


def uncounted(pairs: Sequence[Pair]) -> Iterator[str]:
    ended = (pair for pair in pairs if pair.outcome is not Outcome.PENDING)
    reasons = Counter(why for pair in ended for side in Side if (why := why_uncounted(pair, side)))
    for why, count in reasons.most_common(_MOST_OF_A_KIND):
        yield f"{counted(count, 'trial')} counted for no rule: {one_line(why, 500)}."
