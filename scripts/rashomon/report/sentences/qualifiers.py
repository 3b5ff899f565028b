"""What a reader must not miss, and so belongs in the verdict's own words, whatever the verdict is."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from rashomon.model.manifest import Manifest
from rashomon.model.pair import Basis, Doubt, Outcome, Pair
from rashomon.model.trial import Side
from rashomon.report.sentences.follow_up import again, how_to_repeat
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, listed, one_line
from rashomon.verdict.check_health import deleted_tests
from rashomon.verdict.costs import stopped
from rashomon.verdict.doubt import on_unmeasured_tasks
from rashomon.verdict.recommendation import Cause, timed_out

# These causes are about the failures, and have named them already.
_ABOUT_FAILURES = (Cause.API_FAILED, Cause.JUDGE_FAILED, Cause.TOO_FEW_VALID)


def harmed_tasks(summary: Summary) -> list[str]:
    """Those lost more often than won, the worst first."""
    deficits = {
        task: tally.losses - tally.wins
        for task, tally in summary.records.items()
        if tally.losses > tally.wins
    }
    return sorted(deficits, key=lambda task: -deficits[task])


def untried_tasks(summary: Summary) -> list[str]:
    attempted = {pair.plan.task for pair in summary.pairs}
    return [task for task in summary.records if task not in attempted]


def failed_tasks(summary: Summary) -> list[str]:
    """Those that were tried, and have no valid pair."""
    untried = untried_tasks(summary)
    return [task for task, tally in summary.records.items() if not tally.pairs and task not in untried]


def _tasks_that_both_failed(pairs: list[Pair]) -> list[str]:
    """Those that have no sound pair for that reason."""
    failed = (pair for pair in on_unmeasured_tasks(pairs) if pair.doubt is Doubt.BOTH_FAILED)
    return list(dict.fromkeys(pair.plan.task for pair in failed))


def qualifiers(summary: Summary) -> Iterator[str]:
    records, cause = summary.records, summary.verdict.cause
    harmed = harmed_tasks(summary) if cause not in (Cause.TRADE_OFF, Cause.NOT_MEASURED) else []
    if harmed and len(records) > 1:
        scores = [f"{task} (lost {records[task].losses} of {records[task].pairs})" for task in harmed]
        yield f"It did worse on {'every task' if len(harmed) == len(records) else listed(scores)}."
    if by_rules := sum(p.basis is Basis.RULES and p.outcome is Outcome.LOSS for p in summary.pairs):
        yield f"It lost {counted(by_rules, 'pair')} only by following fewer of the suite's rules."
    if deleted := deleted_tests(summary.pairs):
        yield f"The candidate deleted {listed(deleted)}, so its passing checks may mean nothing."
    if (both_failed := _tasks_that_both_failed(summary.pairs)) and cause is not Cause.FAILING_CHECKS:
        yield f"This says nothing of {listed(both_failed)}, where both sides failed the checks."
    failed = [pair for pair in summary.pairs if not pair.valid]
    if failed and summary.tally.pairs and cause not in _ABOUT_FAILURES:
        why = commonest_failure(failed)
        yield f"{len(failed)} of {len(summary.pairs)} attempts gave no valid pair ({why})."
    if summary.tally.pairs and (lacking := failed_tasks(summary)):
        yield f"There is no valid pair for {listed(lacking)}."
    if untried := untried_tasks(summary):
        verb = "was" if len(untried) == 1 else "were"
        yield f"{len(untried)} of {counted(len(records), 'task')} {verb} not tried."


def commonest_obstacle(manifest: Manifest, pairs: Sequence[Pair]) -> tuple[str, str]:
    """Its name, and the step that gets past it. There must be one."""
    obstacle = Counter(found for pair in pairs for found in pair.obstacles).most_common(1)[0][0]
    return one_line(obstacle.name), f"{one_line(obstacle.remedy, 300)} {how_to_repeat(manifest)}"


def commonest_failure(pairs: Sequence[Pair]) -> str:
    """Why most of the invalid pairs are so. There must be one."""
    details = Counter(pair.detail for pair in pairs if not pair.valid)
    return one_line(details.most_common(1)[0][0], 300)


def time_limit(summary: Summary, outcome: Outcome) -> tuple[str, str]:
    """The sentence and the next step when the clock decided the pairs with this outcome."""
    decided = [pair for pair in summary.pairs if pair.outcome is outcome]
    late = [pair for pair in decided if timed_out(pair)]
    who = {Outcome.WIN: "the baseline", Outcome.LOSS: "the candidate"}.get(outcome, "both sides")
    task_sets_limit = any(summary.manifest.suite.task(pair.plan.task).timeout for pair in late)
    settings = summary.manifest.settings
    longest = max([settings.timeout, *(side.trial.seconds for pair in late for side in pair.sides)])
    longer = max(round(2 * longest, -1), 10)
    return (
        f"This rests on the time limit: {who} ran out of time in {len(late)} of those {len(decided)}.",
        f"To see what {who} can do with longer, "
        + ("raise the tasks' own `timeout` and " if task_sets_limit else "")
        + f"run {again(summary.manifest, '--timeout', f'{longer:.0f}')}.",
    )


def how_to_answer(summary: Summary) -> str:
    """The step for a candidate that lost by stopping early, on a task that has nobody to answer it."""
    lost = (pair for pair in summary.pairs if pair.outcome is Outcome.LOSS and not pair.obstacles)
    asked = {pair.plan.task for pair in lost if stopped(pair, Side.CANDIDATE)}
    tasks = [
        task.id
        for task in summary.manifest.suite.tasks
        if task.id in asked and not (task.replies or task.user)
    ]
    if not tasks:
        return ""
    return (
        f"On {listed(tasks)} it stopped short of the work. If it asked something that it needs to know, "
        f"give the task `replies:` or `user:` in the suite, and run {again(summary.manifest)}. Otherwise:"
    )
