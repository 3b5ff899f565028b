"""The headline, the reason and the next step of a finished `improve`."""

from __future__ import annotations

from rashomon.improve.patch import PATCH, patch_folder
from rashomon.improve.study import ImproveConclusion, Status, pairs_against_none
from rashomon.model.manifest import Manifest
from rashomon.report.section import Statement
from rashomon.report.sentences.follow_up import (
    apply_command,
    evaluation,
    follow_up,
    how_to_repeat,
    on_a_cheaper_model,
    resume_command,
)
from rashomon.report.sentences.wording import record
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line
from rashomon.verdict.effect import tally
from rashomon.verdict.evidence import MOST_PAIRS, Effect
from rashomon.verdict.recommendation import Cause


def statement(summary: Summary, found: ImproveConclusion) -> Statement:
    manifest, learning = summary.manifest, found.learning
    if found.status is Status.CONFIRMED:
        return _confirmed(summary, found)
    if found.status is Status.NOT_CONFIRMED:
        return _not_confirmed(summary, found)
    if found.status is Status.NOTHING_TO_MEND:
        reason = (
            f"The agent passed all {counted(len(learning.tried), 'learning task')}, so nothing can be learnt."
        )
        return Statement("Nothing to mend", reason, _when_nothing_fails(manifest))
    if found.status is Status.NOTHING_WORKED:
        return Statement(
            "No edit mended a failed task",
            f"The mender wrote {counted(len(learning.attempts), 'edit')}, and none made its task pass.",
            "Read the failures: a check that no work can pass, or that prints no reason, teaches nothing. "
            "If the checks are sound, add a stronger --judge-model, which the mender uses too. "
            + how_to_repeat(manifest),
        )
    return Statement("Nothing was measured", _why_unmeasured(summary, found), _again(summary, found))


def _confirmed(summary: Summary, found: ImproveConclusion) -> Statement:
    manifest = summary.manifest
    unseen = f"on these {counted(len(manifest.suite.held_out), 'task')}, which it never saw"
    headline = f"Better {unseen}"
    reason = _against_current(summary)
    if summary.verdict.cause is Cause.FOLLOWS_RULES:
        headline = f"Follows the rules better {unseen}"
        reason += " That rests on rule checks: the agent does what the rules ask, and you must want them."
    apply = f"Read the diff, then apply it with {apply_command(summary, PATCH, patch_folder(manifest))}."
    if found.against_none is not None:
        looked = tally(pairs_against_none(summary.done))
        reason += f" In a first look against no {manifest.noun}, it had {record(looked)}."
    if found.against_none in (None, Effect.BETTER):
        return Statement(headline, reason, apply)
    check = evaluation(manifest, "--confirm")
    return Statement(
        f"{headline}, but a first look shows no gain over no {manifest.noun}",
        reason,
        f"{apply} Then see whether it is needed at all, with {check}.",
    )


def _not_confirmed(summary: Summary, found: ImproveConclusion) -> Statement:
    manifest, reason = summary.manifest, _against_current(summary)
    keep = f"Keep the {manifest.noun} as it is." if manifest.revision else "Do not install it."
    more_tasks = f"To give it more to learn from, add tasks. {how_to_repeat(manifest)}"
    if summary.finding.effect is Effect.WORSE:
        return Statement("The proposal is worse on tasks that it never saw", reason, f"{keep} {more_tasks}")
    found_to_be = "no better" if summary.finding.effect is Effect.SAME else "not shown to be better"
    headline = f"The proposal is {found_to_be} on tasks that it never saw"
    if summary.finding.effect is Effect.UNKNOWN and summary.tally.wins > summary.tally.losses:
        pairs, trials = min(2 * manifest.settings.max_pairs, MOST_PAIRS), 2 * manifest.settings.max_trials
        more = resume_command(summary, "--max-pairs", str(pairs), "--max-trials", str(trials))
        return Statement(headline, reason, f"{keep} More pairs may settle it: {more}.")
    return Statement(
        headline, reason, f"{keep} What mended the learning tasks did not carry over to others. {more_tasks}"
    )


def _against_current(summary: Summary) -> str:
    other = "the current version" if summary.manifest.revision else "no skill"
    return f"The proposal had {record(summary.tally)} against {other}."


def _when_nothing_fails(manifest: Manifest) -> str:
    cheaper = on_a_cheaper_model(manifest)
    if manifest.revision:
        probe = f"See which rules the agent needs with {follow_up(manifest, 'probe')}."
        return f"{probe} Or teach a cheaper model: {cheaper}." if cheaper else probe
    step = f"Teach a cheaper one: {cheaper}." if cheaper else f"Add harder tasks. {how_to_repeat(manifest)}"
    return f"This model needs no skill for these tasks. {step}"


def _why_unmeasured(summary: Summary, found: ImproveConclusion) -> str:
    learning = found.learning
    causes = [
        *(f"{obstacle.name}. {obstacle.remedy}" for obstacle in summary.verdict.obstacles),
        *(pair.detail for pair in summary.pairs if not pair.valid),
        *(attempt.outcome for attempt in learning.attempts if attempt.unmeasured),
        *(reading.unmeasured for reading in learning.tried.values() if reading.unmeasured),
    ]
    cause = next(iter(causes), "the grader gave no usable answer")
    return f"Something other than the instruction decided the trials: {one_line(cause, 400)}"


def _again(summary: Summary, found: ImproveConclusion) -> str:
    if found.out_of_attempts:
        return f"Once that is mended, go on with {resume_command(summary)}."
    return f"Mend that. {how_to_repeat(summary.manifest)}"
