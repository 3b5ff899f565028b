"""The recommendation, its cause and the next step, in the words that every form of report uses."""

from __future__ import annotations

import shlex
from collections import Counter
from dataclasses import dataclass

from rashomon.scoring.costs import compare
from rashomon.scoring.effect import evidence_sequence, tally
from rashomon.scoring.evidence import MOST_PAIRS, Effect, Tally, pairs_to_settle, settle
from rashomon.scoring.pair import Basis, Span, scored_checks
from rashomon.scoring.recommendation import Cause, blocking_pairs, load_count
from rashomon.scoring.triggers import TriggerCheck
from rashomon.store.manifest import Kind
from rashomon.store.run import PauseCause
from rashomon.studies.blame import Hunt, Status
from rashomon.studies.patch import PATCH, patch_place
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line

CONFIRM = "`rashomon resume latest --confirm`"
_NOTABLE_COST = 0.05


@dataclass(frozen=True)
class Statement:
    headline: str  # such as "Ship" or "Use optimized"
    reason: str
    next_step: str


def statement(summary: Summary) -> Statement:
    recommendation = summary.verdict.recommendation.value.replace("-", " ").capitalize()
    if not summary.finished:
        return Statement(recommendation, *_unfinished(summary))
    if summary.hunt:
        return _blame(summary, summary.hunt)
    if summary.manifest.kind is Kind.TRIGGERS and summary.triggers:
        return _triggers(summary.triggers)
    return Statement(recommendation, *(_decided(summary) or _undecided(summary)))


def record(total: Tally) -> str:
    return ", ".join(map(counted, total, ("win", "tie", "loss"), ("wins", "ties", "losses")))


def trigger_rates(check: TriggerCheck) -> str:
    rates = (("should", check.should), ("should-not", check.should_not))
    return "; ".join(
        f"loaded on {rate.fired} of {rate.valid} {name} runs "
        f"(95% interval {rate.interval[0]:.0%} to {rate.interval[1]:.0%})"
        for name, rate in rates
        if rate.sent
    )


def place(span: Span) -> str:
    one = span.start_line == span.end_line
    return f"{span.file}, " + (
        f"line {span.start_line}" if one else f"lines {span.start_line}-{span.end_line}"
    )


def _subject(summary: Summary) -> str:
    if summary.manifest.kind is Kind.PROMPT:
        return "the optimized prompt"
    return "the revision" if summary.manifest.revision else f"the {summary.manifest.kind.value}"


def _unfinished(summary: Summary) -> tuple[str, str]:
    why = f"is paused: {summary.pause.reason}" if summary.pause else "is not finished"
    more = (
        " --max-cost USD` with a higher total"
        if summary.pause and summary.pause.cause is PauseCause.BUDGET
        else "`"
    )
    return (
        f"The run {why}. There is no verdict yet; {counted(summary.trials, 'finished trial')} saved.",
        f"Continue with `rashomon resume latest{more}.",
    )


def _decided(summary: Summary) -> tuple[str, str] | None:
    cause, total, manifest = summary.verdict.cause, summary.tally, summary.manifest
    subject, against = _subject(summary), manifest.baseline.label
    confirmed = summary.finding.confirmed
    if cause is Cause.HARM:
        if manifest.kind is Kind.SKILL:
            folder = shlex.quote(manifest.candidate.label)
            find = f"Find the lines that hurt: `rashomon blame {folder} --run latest`."
        else:
            find = "Read the lost pairs in the report, and undo what caused them."
        return f"Harm: {subject} lost {total.losses} of {total.pairs} pairs against {against}.", find
    if cause is Cause.GRADE:
        return "The review gave grade C: revise first.", "Mend the findings, then evaluate again."
    if cause is Cause.NOT_LOADED:
        loaded, sound = load_count(summary.pairs)
        how = f"loaded in only {loaded} of {sound} trials" if loaded else f"never loaded in {sound} trials"
        fix = "Make its description say when to use it, or test the body alone with --force-load."
        if manifest.kind is Kind.FILE:
            fix = "Put it where Claude Code reads it, or choose tasks that touch its paths."
        return f"{subject.capitalize()} {how}, so its text was not put to the test.", fix
    if cause is Cause.TRIGGERS and summary.triggers:
        said = _triggers(summary.triggers)
        return said.reason, said.next_step
    if cause is Cause.TRADE_OFF:
        won = ", ".join(task for task, own in summary.records.items() if own.wins >= 2 and not own.losses)
        lost = ", ".join(task for task, own in summary.records.items() if own.losses >= 2 and not own.wins)
        return f"A trade-off: {subject} wins on {won} and loses on {lost}.", f"Mend or narrow it for {lost}."
    if cause is Cause.BENEFIT:
        act = "Use it" if manifest.kind is Kind.PROMPT else "Ship it"
        step = f"{act}." if confirmed else f"{act}, or be sure first with {CONFIRM}."
        return f"{subject.capitalize()} won {total.wins} of {total.pairs} pairs against {against}.", step
    if cause is Cause.EITHER_VERSION:
        step = "Keep the version that you prefer." if confirmed else f"Rule out harm with {CONFIRM}."
        return f"{_no_better(summary)}: the two versions did equally well ({record(total)}).", step
    if cause is Cause.NO_BENEFIT:
        did = "did not help" if manifest.kind is Kind.PROMPT else "loaded and did not help"
        reason = f"{_no_better(summary)}: {subject} {did} ({record(total)})."
        if _all_checks_pass(summary):
            easy = "Both arms pass every check, so the tasks may be too easy."
            return f"{reason} {easy}", "Try tasks that the baseline fails; if there are none, do without it."
        return reason, "Keep the original." if manifest.kind is Kind.PROMPT else "Do without it."
    return None


def _undecided(summary: Summary) -> tuple[str, str]:
    cause, total = summary.verdict.cause, summary.tally
    valid = f"{total.pairs} of {counted(len(summary.pairs), 'attempt')} gave a valid pair"
    details = Counter(pair.detail for pair in blocking_pairs(summary.pairs))
    commonest = f" ({one_line(details.most_common(1)[0][0], 300)})" if details else ""
    if cause is Cause.API_FAILED:
        again = "`rashomon resume latest` goes on" if summary.manifest.settings.confirm else "Run it again"
        return f"The API failed: {valid}{commonest}.", f"{again} when the API answers."
    if cause is Cause.JUDGE_FAILED:
        return f"The judge failed: {valid}{commonest}.", "`rashomon resume latest` asks it again."
    if cause is Cause.TOO_FEW_VALID:
        step = (
            "Mend the cause and run it again."
            if details
            else "Add pairs: `rashomon resume latest --pairs 3`."
        )
        return f"Too few valid pairs: {valid}{commonest}.", step
    if cause is Cause.DOUBTFUL_TIES:
        swayed, disputed = (sum(p.basis is b for p in summary.pairs) for b in (Basis.SWAYED, Basis.DISPUTED))
        return (
            f"The ties say little: {swayed} swayed, where the judge went by position, and {disputed} "
            f"disputed, where it contradicted the checks ({record(total)}).",
            "Read those pairs, then sharpen the checks or try another --judge-model.",
        )
    untried = sum(not own.pairs for own in summary.records.values())
    gap = f", and {counted(untried, 'task')} not tried" if untried else ""
    reason = f"The pairs do not settle it: {record(total)}{gap}."
    if not summary.manifest.settings.confirm:
        return reason, f"Add pairs until they do with {CONFIRM}."
    more = pairs_to_settle(tally(evidence_sequence(summary.pairs)))
    # The counts may be enough already, and a task's record what stands in the way.
    by_counts = settle(total)
    if more is None or by_counts is Effect.SAME:
        return reason, "More pairs are unlikely to settle it. Read each task's record, and sharpen the tasks."
    limit = max(total.pairs + more, summary.manifest.goal.most_pairs + 1)
    limit += -limit % len(summary.records)
    more = limit - total.pairs if by_counts is not Effect.UNKNOWN else more
    limit = min(limit, MOST_PAIRS)
    return (
        f"{reason} At these rates it would take about {counted(more, 'more pair')}.",
        f"Go on with `rashomon resume latest --max-pairs {limit}`, or accept that any effect is small.",
    )


def _no_better(summary: Summary) -> str:
    ratio = compare(summary.pairs, "cost_usd").ratio
    if ratio is None or abs(ratio - 1) < _NOTABLE_COST:
        return "No better"
    return (
        f"No better, and {ratio - 1:.0%} dearer" if ratio > 1 else f"No better, but {1 - ratio:.0%} cheaper"
    )


def _all_checks_pass(summary: Summary) -> bool:
    passes = [
        side.results[check.id].passed
        for pair in summary.pairs
        if pair.valid and pair.baseline and pair.candidate
        for side in (pair.baseline, pair.candidate)
        for check in scored_checks(summary.manifest.suite.task(pair.plan.task).checks, side)
    ]
    return bool(passes) and all(passes)


def _triggers(check: TriggerCheck) -> Statement:
    if check.passed is None:
        why = next(seen.detail for seen in check.observations if seen.fired is None)
        reason = f"Too few runs could be observed ({one_line(why)})."
        return Statement("Inconclusive", reason, "`rashomon resume latest` repeats the failed runs.")
    if check.passed:
        return Statement("Passed", f"The skill {trigger_rates(check)}.", "Keep the description.")
    reason = f"The trigger check failed: the skill {trigger_rates(check)}."
    return Statement("Failed", reason, "Rewrite the description, then check it on new requests.")


def _blame(summary: Summary, hunt: Hunt) -> Statement:
    if hunt.culprit:
        folder, _ = patch_place(summary.manifest, hunt.culprit)
        patch = shlex.quote(str(summary.run.path / PATCH))
        return Statement(
            "Culprit found",
            f"Without {place(hunt.culprit)}, the skill won {summary.tally.wins} of {summary.tally.pairs} "
            f"fresh pairs on the task {hunt.task}.",
            f"Rewrite those lines, or remove them with `git apply {patch}` in {folder}. "
            "Then evaluate the skill on all its tasks.",
        )
    several = "Look for rules that say the same thing twice, and evaluate a version without them."
    if hunt.status is Status.NOT_REPRODUCED:
        reason = (
            "The harm did not reproduce: the skill did not repeatedly do worse than with its text removed."
        )
        return Statement("No culprit", reason, "Check that the harm is real with `rashomon skill --confirm`.")
    if hunt.status is Status.NO_SINGLE_CULPRIT:
        return Statement(
            "No culprit", f"The harm shows on {hunt.task}, but no single removal mends it.", several
        )
    if hunt.suspect:
        reason = f"No single removal was confirmed: the best suspect ended with {record(summary.tally)}."
        return Statement("No culprit", reason, several)
    why = Counter(pair.detail for pair in summary.all_pairs if not pair.valid).most_common(1)[0][0]
    return Statement(
        "No culprit", f"Too many pairs were invalid ({one_line(why)}).", "Mend that and run it again."
    )
