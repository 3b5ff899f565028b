"""What a reader who has never seen Rashomon needs beside a verdict: what a pair is, and how sure it is."""

from __future__ import annotations

from rashomon.model.check import CheckType
from rashomon.report.section import section_of
from rashomon.report.sentences.wording import claim, margin_in_words
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line
from rashomon.verdict.effect import left_out
from rashomon.verdict.evidence import THRESHOLD, Effect, luck
from rashomon.verdict.recommendation import Cause

_TRIGGER_CHECK = (
    "A trigger check sends the agent requests that should make it load the skill, and others that should not."
)


def how_it_was_tested(summary: Summary) -> str:
    if not summary.all_pairs:
        return _TRIGGER_CHECK if summary.triggers else ""
    baseline, candidate = (one_line(name, 80) for name in section_of(summary).side_names())
    manifest = summary.manifest
    checks = [check for task in manifest.suite.tasks for check in task.checks]
    deciders = ["the task's checks"] if any(check.objective for check in checks) else []
    if manifest.settings.judge:
        deciders.append("a blind AI judge")
        if any(check.type is CheckType.RULE for check in checks):
            deciders.append("which side followed more rules")
    decided_by = ", then ".join(deciders) or "which side finished"
    return (
        f"A pair is two trials of one task: the agent does it with {candidate} (the candidate), and with "
        f"{baseline} (the baseline). The better work wins, going by {decided_by}."
    )


def how_sure(summary: Summary) -> str:
    """Empty for a run with no verdict from pairs."""
    total, finding = summary.tally, summary.finding
    if not (summary.finished and total.pairs):
        return ""
    if replaced := left_out(summary.pairs):
        return (
            f"This run cannot be called confirmed, and its intervals may flatter the candidate: "
            f"it left out {counted(replaced, 'pair')} in which the candidate did not load. "
            "A new run counts every pair."
        )
    if finding.confirmed:
        return (
            f"Confirmed on {'these tasks' if len(summary.records) > 1 else 'this task'}: the candidate is "
            f"{_confirmed_claim(summary)}. A false claim passes this test at most 1 time in {THRESHOLD:g}."
        )
    if summary.verdict.cause is Cause.NOT_MEASURED:
        return "These pairs prove nothing either way, because the set-up got in the agent's way."
    if summary.verdict.cause is Cause.NOT_LOADED:
        return "These pairs confirm nothing about a text that the agent so seldom read."
    if summary.manifest.settings.confirm:
        return "Not confirmed. The run stopped before it could rule out luck."
    if total.wins == total.losses:
        return f"A first look, not proof. A real difference can hide in {counted(total.pairs, 'pair')}."
    behind = total.losses > total.wins
    chance = max(round(100 * luck(total.mirrored if behind else total), 1), 0.1)
    unlikely = " That is seldom, but only --confirm applies the test that confirms." if chance < 5 else ""
    return (
        "A first look, not proof. If the two sides were equally good, luck would make the candidate "
        f"look this {'bad' if behind else 'good'} up to {chance:g}% of the time.{unlikely}"
    )


def _confirmed_claim(summary: Summary) -> str:
    finding = summary.finding
    if finding.effect is Effect.TRADE_OFF:
        return "better on some and worse on others"
    if summary.verdict.cause is Cause.FOLLOWS_RULES:
        return "better at following the rules"
    words = claim(finding)
    words = "as good as the baseline" if words == Effect.SAME.value else words
    within = finding.effect in (Effect.SAME, Effect.UNKNOWN)
    return words + (f", within a margin of {margin_in_words(summary.manifest)}" if within else "")
