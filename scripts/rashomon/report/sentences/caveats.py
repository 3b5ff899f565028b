"""What limits a run's claim, as plain text that every form of report shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from rashomon.model.trial import Side
from rashomon.report.sentences.facts import facts_to_verify, models
from rashomon.report.sentences.follow_up import rejudge_command, resume_command
from rashomon.report.sentences.wording import failing_check
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, listed, one_line
from rashomon.verdict.check_health import always_failing, deleted_tests, flaky_checks
from rashomon.verdict.effect import left_out
from rashomon.verdict.recommendation import Cause, load_count, timed_out

_MOST_OF_A_KIND = 5
# For these the next step says how to confirm the result, or confirming it would be no use.
_NO_NOTE_ON_CONFIRMING = (
    Cause.BENEFIT,
    Cause.FOLLOWS_RULES,
    Cause.CHEAPER,
    Cause.EITHER_VERSION,
    Cause.NO_BENEFIT,
    Cause.UNSETTLED,
    Cause.NOT_MEASURED,
)


def run_caveats(summary: Summary) -> list[str]:
    """Those of any study. The plan's notices are in the manifest."""
    manifest = summary.manifest
    lines = [f"Verify this added context: {one_line(fact, 400)}" for fact in facts_to_verify(summary)[:10]]
    if any(task.context for task in manifest.suite.tasks) and summary.tally.wins > summary.tally.losses:
        lines.append(
            "The gain came with added context: facts that you supplied, and that the original prompt lacks. "
            "It does not show that the wording is better."
        )
    lines += [*_on_checks(summary), *_on_obstacles(summary)]
    if unchecked := sum(pair.valid and pair.awaits_judge for pair in summary.pairs):
        lines.append(
            f"The judge failed on {counted(unchecked, 'counted pair')}, so a cheated check would not show. "
            f"{resume_command(summary)} asks it again."
        )
    if unblinded := unblinded_pairs(summary):
        lines.append(
            f"In {counted(unblinded, 'pair')} the judge could have known which side was which, since "
            "only one named the instruction."
        )
    if len(used := models(summary)) > 1 and not any(arm.model or arm.declared_model for arm in manifest.arms):
        lines.append(f"The trials ran on more than one model: {', '.join(used)}.")
    if manifest.rescored:
        lines.append(
            f"Rescored on {manifest.rescored[-1]}; earlier/{len(manifest.rescored)} has the earlier result. "
            "Checks chosen after seeing the trials carry no known error rate."
        )
    lines += stale_judge(summary)
    damaged = sorted(map(summary.run.name_of, summary.run.damaged))
    if to_redo := ", ".join(filter(summary.study.can_redo, damaged)):
        lines.append(f"Damaged, and left out until {resume_command(summary)} redoes them: {to_redo}.")
    if lost := ", ".join(name for name in damaged if not summary.study.can_redo(name)):
        lines.append(f"Damaged, and left out, since resuming cannot redo them: {lost}.")
    return lines


def unblinded_pairs(summary: Summary) -> int:
    return sum(any(j.usable and j.could_know_side for j in pair.judgments) for pair in summary.pairs)


def stale_judge(summary: Summary) -> list[str]:
    if not summary.manifest.stale_judgments:
        return []
    command = rejudge_command(summary)
    return [f"The manual criteria changed after the judge answered. {command} asks again."]


def _on_checks(summary: Summary) -> Iterator[str]:
    if flaky := flaky_checks(summary.pairs):
        yield f"These checks are flaky, since they gave two results for identical work: {listed(flaky)}."
    failing = always_failing(summary.pairs)
    for check in list(dict.fromkeys(failure.check for failure in failing))[:_MOST_OF_A_KIND]:
        yield failing_check([failure for failure in failing if failure.check == check])
    if deleted := deleted_tests(summary.pairs):
        yield f"The candidate deleted test files that the baseline kept: {listed(deleted, 20)}."


def _on_obstacles(summary: Summary) -> Iterator[str]:
    met = Counter(
        (side, obstacle)
        for pair in summary.pairs
        for side in Side
        if (scored := pair.side(side))
        for obstacle in scored.obstacles
    )
    for (side, obstacle), count in met.most_common(_MOST_OF_A_KIND):
        where = f"In {counted(count, f'{side.value} trial')}"
        quote = f' ("{one_line(obstacle.quote, 120)}")' if obstacle.quote else ""
        yield f"{where}, {one_line(obstacle.name)}{quote}. {one_line(obstacle.remedy, 300)}"
    grades = [side.grade for pair in summary.pairs for side in pair.sides]
    if failures := [grade.failure for grade in grades if grade and grade.failure]:
        yield (
            f"The grader gave no usable answer on {counted(len(failures), 'trial')} "
            f"({one_line(failures[0])}), so every refusal there counts as an obstacle. "
            f"{rejudge_command(summary)} asks again."
        )


def _can_be_confirmed(summary: Summary) -> bool:
    return not (summary.manifest.settings.confirm or left_out(summary.pairs))


def evidence_caveats(summary: Summary) -> Iterator[str]:
    records = summary.records
    if summary.verdict.cause not in _NO_NOTE_ON_CONFIRMING and _can_be_confirmed(summary):
        yield f"To be sure, {resume_command(summary, '--confirm')} goes on from these pairs."
    if earlier := summary.manifest.earlier_runs:
        yield f"{counted(earlier, 'earlier run')} on these tasks: each try is a new chance to be lucky."
    if len(records) < 3 and not summary.manifest.compares_prompts:
        yield f"There are fewer than three tasks, so this says little beyond {' and '.join(records)}."
    if len(winners := [task for task, record in records.items() if record.wins]) == 1 and len(records) > 1:
        yield f"One task supplies all the wins: {winners[0]}."
    if lost := [task for task, record in records.items() if record.losses]:
        yield f"It lost at least one pair on: {', '.join(lost)}."
    loaded, sound = load_count(summary.pairs)
    if 0 < loaded < sound and not summary.manifest.items:  # then each item has a rate of its own
        yield f"The candidate loaded in {loaded} of {sound} trials."
    late = sum(bool(timed_out(pair)) for pair in summary.pairs)
    if late and not summary.verdict.rests_on_time_outs:
        yield f"In {counted(late, 'pair')} a side ran out of time. --timeout sets the limit."
