"""The sentence that an audit's report leads with, its reason and its next step."""

from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Callable

from rashomon.audit.item_table import of_each_kind
from rashomon.audit.patch import PATCH
from rashomon.audit.screening import ItemVerdict
from rashomon.audit.state import AuditState, AuditStatus
from rashomon.model.pair import Doubt
from rashomon.report.section import Statement
from rashomon.report.sentences.follow_up import (
    apply_command,
    how_to_repeat,
    on_the_next_model,
    resume_command,
)
from rashomon.report.sentences.qualifiers import commonest_failure, commonest_obstacle
from rashomon.report.sentences.sizes import sizes
from rashomon.report.sentences.wording import margin_in_words, record
from rashomon.report.studies.undecided import after_doubtful_ties, both_failed
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, listed, one_line
from rashomon.verdict.doubt import commonest_doubt
from rashomon.verdict.evidence import MOST_PAIRS, Effect


def _confirmed(summary: Summary, state: AuditState) -> Statement:
    better = summary.finding.effect is Effect.BETTER
    how = "better" if better else "no worse"
    within = "" if better else f" That rules out a loss of more than {margin_in_words(summary.manifest)}."
    return Statement(
        f"Remove {_names(state, 3)} ({of_each_kind(summary.manifest.items, state.remove)}): "
        f"{how} on these tasks{_cost(summary)}",
        f"{_record_without(summary, state)}.{within}",
        f"Read the patch, and apply it with {apply_command(summary, PATCH, Path(summary.manifest.source))}.",
    )


def _names(state: AuditState, most: int) -> str:
    return listed([one_line(item.name, 60) for item in state.remove], most)


def _record_without(summary: Summary, state: AuditState) -> str:
    return f"Without {_names(state, 10)}, the set had {record(summary.tally)} against the full one"


def _cost(summary: Summary) -> str:
    """A difference in cost is named only if its interval leaves no doubt about the direction."""
    _, cost = sizes(summary)
    if not cost.estimate or abs(cost.estimate - 1) < 0.005:
        return ""
    if cost.high is not None and cost.high < 1:
        return f", and {1 - cost.estimate:.0%} cheaper"
    return f", but {cost.estimate - 1:.0%} dearer" if cost.low > 1 else ""


def _nothing_to_remove(summary: Summary, state: AuditState) -> Statement:
    counts, guarded = Counter(state.search.verdicts.values()), len(state.search.rules.guarded)
    if guarded and not state.search.pairs:
        return Statement(
            "Nothing to remove: every item holds a guard, or is one that you keep",
            "A guard is a rule against damage. No task may tempt it, so it always stays.",
            f"Keep the set as it is. {on_the_next_model(summary.manifest)}",
        )
    if harmful := [one_line(item.name, 60) for item in state.search.harmful_but_needed]:
        return Statement(
            f"Nothing to remove whole, but the work was worse with {listed(harmful, 3)}",
            "An item stays if it has a rule that the agent follows only when told. Only you can say whether "
            "that rule is wanted.",
            f"Delete the rules there that you do not want. {how_to_repeat(summary.manifest)}",
        )
    if counts[ItemVerdict.UNTESTED] == len(summary.manifest.items):
        return Statement(
            "Nothing to remove: these tasks exercised no item",
            "None was seen to hurt, and none is known to have been put to the test. That does not show that "
            "any is needed.",
            f"Add tasks that the items are meant for. {how_to_repeat(summary.manifest)}",
        )
    return Statement(
        "Nothing to remove",
        f"Of {counted(len(summary.manifest.items), 'item')}, {counts[ItemVerdict.HELPS]} helped, "
        f"{counts[ItemVerdict.NO_SIGN] + counts[ItemVerdict.HURTS]} may be needed, and "
        f"{counts[ItemVerdict.UNTESTED]} went untested{' or held a guard' if guarded else ''}.",
        f"Keep the set as it is. {on_the_next_model(summary.manifest)}",
    )


def _not_confirmed(summary: Summary, state: AuditState) -> Statement:
    more = min(MOST_PAIRS, 2 * max(summary.manifest.settings.max_pairs, 15))
    reason = f"{_record_without(summary, state)}, which settles nothing."
    step = f"Do not apply the patch yet. Go on with {resume_command(summary, '--max-pairs', str(more))}."
    if doubtful := sum(bool(pair.doubt) for pair in summary.pairs):
        reason += f" {doubtful} of those pairs are in doubt, and do not count for it."
    if summary.manifest.settings.max_pairs >= MOST_PAIRS:
        step = f"Make the checks steadier, or choose a wider --margin. {how_to_repeat(summary.manifest)}"
    proposal = of_each_kind(summary.manifest.items, state.remove)
    return Statement(f"Could not tell whether {proposal} can go", reason, step)


def _refuted(summary: Summary, state: AuditState) -> Statement:
    assert state.test
    lost = list(dict.fromkeys([*state.test.lost_tasks, *state.also_lost])) or ["the suite as a whole"]
    return Statement(
        "Remove nothing yet: the smaller set did worse",
        f"Without {listed([item.name for item in state.test.removed])}, it had {record(summary.tally)}, and "
        f"lost on {listed(lost)}. Which of the items is needed there did not show.",
        "Read the lost pairs in the report, and keep what they needed, as in "
        f"{resume_command(summary, f'--keep-item={state.test.removed[0].name}')}.",
    )


def _not_measured(summary: Summary, state: AuditState) -> Statement:
    if not state.search.pairs:
        answers = summary.done.answers.values()
        failure = next((answer.problem for answer in answers if answer.problem), "")
        return Statement(
            "Not measured: no usable probes were written",
            f"The model that writes them gave no answer: {one_line(failure, 300)}."
            if failure
            else "The model that writes them gave no task that passed the checks, or misquoted a guard.",
            f"Try another --judge-model, or a suite and --no-judge. {how_to_repeat(summary.manifest)}",
        )
    doubtful = state.test.found.doubtful if state.test else state.search.not_measured
    doubt = commonest_doubt(doubtful)
    if doubt is Doubt.BOTH_FAILED:
        reason, step = both_failed(summary.manifest, summary.pairs or summary.all_pairs)
        return Statement("Not measured: both sides failed the checks", reason, step)
    if doubt is not Doubt.OBSTACLE:
        return Statement(
            "Not measured: the ties say little",
            "The judge's pick changed with the order, or went against the checks.",
            after_doubtful_ties(summary.manifest),
        )
    name, step = commonest_obstacle(summary.manifest, doubtful)
    reason = f"Too many pairs may owe their outcome to the set-up: {name}."
    return Statement("Not measured: the trials were hindered", reason, step)


def _too_many_invalid(summary: Summary, state: AuditState) -> Statement:
    return Statement(
        "Could not tell: too many pairs were invalid",
        f"The commonest cause was this: {commonest_failure(summary.all_pairs)}.",
        f"Mend that, and go on with {resume_command(summary)}.",
    )


STATEMENTS: dict[AuditStatus, Callable[[Summary, AuditState], Statement]] = {
    AuditStatus.CONFIRMED: _confirmed,
    AuditStatus.NOTHING_TO_REMOVE: _nothing_to_remove,
    AuditStatus.NOT_CONFIRMED: _not_confirmed,
    AuditStatus.REFUTED: _refuted,
    AuditStatus.NOT_MEASURED: _not_measured,
    AuditStatus.TOO_MANY_INVALID: _too_many_invalid,
}
