"""Why a comparison could not tell, and what would let it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rashomon.model.manifest import Manifest
from rashomon.model.pair import Basis, Doubt, Outcome, Pair
from rashomon.report.sentences.follow_up import again, how_to_repeat, resume_command
from rashomon.report.sentences.qualifiers import commonest_failure, time_limit
from rashomon.report.sentences.sizes import outlook, outlook_sentence
from rashomon.report.sentences.wording import failing_check, record
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, listed, one_line
from rashomon.verdict.check_health import always_failing
from rashomon.verdict.effect import left_out
from rashomon.verdict.evidence import MOST_PAIRS
from rashomon.verdict.recommendation import Cause, blocking_pairs

_MOST_OBSTACLES = 3


def undecided(summary: Summary) -> tuple[str, str]:
    manifest, cause, total = summary.manifest, summary.verdict.cause, summary.tally
    blocking = blocking_pairs(summary.pairs)
    valid = f"{total.pairs} of {counted(len(summary.pairs), 'attempt')} gave a valid pair"
    failures = f"{valid} ({commonest_failure(blocking)})" if blocking else valid
    if cause is Cause.NOT_MEASURED:
        return _not_measured(summary)
    if cause is Cause.API_FAILED:
        command = resume_command(summary) if manifest.settings.confirm else again(manifest)
        return f"The API failed: {failures}.", f"When the API answers, run {command}."
    if cause is Cause.JUDGE_FAILED:
        return f"The judge failed: {failures}.", f"{resume_command(summary)} asks it again."
    if cause is Cause.TIME_LIMIT:
        _, step = time_limit(summary, Outcome.INVALID)
        return f"The time limit was too short for both sides: {valid}.", step
    if cause is Cause.TOO_FEW_VALID:
        reason = f"Too few valid pairs: {failures}."
        if blocking:
            return reason, f"Mend the cause. {how_to_repeat(manifest)}"
        if manifest.settings.confirm:  # which refuses --pairs
            return reason, f"Add pairs: {confirm_command(summary)}."
        return reason, f"Add pairs: {resume_command(summary, '--pairs', '3')}."
    if cause is Cause.FAILING_CHECKS:
        return both_failed(manifest, summary.pairs)
    if cause is Cause.DOUBTFUL_TIES:
        swayed, disputed = (sum(p.basis is b for p in summary.pairs) for b in (Basis.SWAYED, Basis.DISPUTED))
        return (
            f"The ties say little ({record(total)}): {swayed} swayed, where the judge's pick changed with "
            f"the order, and {disputed} disputed, where it went against the checks.",
            after_doubtful_ties(manifest),
        )
    return _unsettled(summary)


def both_failed(manifest: Manifest, pairs: Sequence[Pair]) -> tuple[str, str]:
    tasks = list(dict.fromkeys(pair.plan.task for pair in pairs if pair.doubt is Doubt.BOTH_FAILED))
    reason = f"The ties on {listed(tasks)} say nothing, because both sides failed the checks."
    if never_passed := always_failing(pairs):
        step = "Make sure that the check can pass, or leave out the tasks that are too hard for both sides."
        return f"{reason} {failing_check(never_passed)}", f"{step} {how_to_repeat(manifest)}"
    step = "Read why they failed, and choose tasks that at least one side usually passes."
    return reason, f"{step} {how_to_repeat(manifest)}"


def after_doubtful_ties(manifest: Manifest) -> str:
    step = "Read those pairs, and sharpen the checks or choose another --judge-model."
    return f"{step} {how_to_repeat(manifest)}"


def confirm_command(summary: Summary) -> str:
    """How to be sure. A run that left out pairs can never be confirmed, so it has to be made afresh."""
    if left_out(summary.pairs):
        return f"a new run, {again(summary.manifest, '--confirm')}"
    ahead, goal = outlook(summary), summary.manifest.goal
    needed = min(summary.tally.pairs + ahead.trials // 2, MOST_PAIRS) if ahead else 0
    if goal.confirm:
        limit = min(max(needed, goal.pairs + goal.batch), MOST_PAIRS)
        return resume_command(summary, "--max-pairs", str(limit))
    limit_too = ["--max-pairs", str(needed)] if needed > summary.manifest.settings.max_pairs else []
    return resume_command(summary, "--confirm", *limit_too)


def _unsettled(summary: Summary) -> tuple[str, str]:
    ahead = outlook(summary)
    reason = f"The pairs do not settle it: {record(summary.tally)}."
    reason += f" {outlook_sentence(ahead)}" if ahead else ""
    if not summary.manifest.settings.confirm:
        act = "Confirm it" if ahead and not ahead.trials else "Run more pairs"
        return reason, f"{act} with {confirm_command(summary)}."
    if not ahead or not ahead.at_these_rates:
        step = "More pairs are unlikely to settle it. Read each task's record, and sharpen the tasks."
        return reason, f"{step} {how_to_repeat(summary.manifest)}"
    return reason, f"Go on with {confirm_command(summary)}, or decide from the net win rate's interval."


def _not_measured(summary: Summary) -> tuple[str, str]:
    commonest = [obstacle for obstacle, _ in Counter(summary.verdict.obstacles).most_common()]
    names = list(dict.fromkeys(one_line(obstacle.name) for obstacle in commonest))
    remedies = dict.fromkeys(one_line(obstacle.remedy, 300) for obstacle in commonest[:_MOST_OBSTACLES])
    return (
        f"Not measured: {listed(names, _MOST_OBSTACLES, '; ')}. The result ({record(summary.tally)}) "
        "could come from that and not from the instruction.",
        f"{' '.join(remedies)} {how_to_repeat(summary.manifest)}",
    )
