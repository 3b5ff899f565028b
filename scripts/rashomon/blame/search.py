"""Blame's planner: reproduce the harm, search for a suspect, then test it on fresh pairs.

The baseline is always the skill as it is, and the candidate the skill with lines taken out. Where
it stands is a function of the pairs so far, which is all that resuming needs.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

from rashomon.blame.bisection import SURE, Belief
from rashomon.instructions.passages import Paragraph
from rashomon.model.check import CheckStatus
from rashomon.model.goal import Goal, Question
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import EVIDENCE, PairPlan, Span
from rashomon.verdict.effect import find_effect, tally
from rashomon.verdict.evidence import Effect
from rashomon.verdict.recommendation import blocking_pairs
from rashomon.verdict.schedule import next_pairs

REPRODUCE, SEARCH = "reproduce", "search"
MOST_STEPS = 40
MOST_INVALID = 8
_HEADING_WEIGHT = 0.1  # a heading can hold a rule, but seldom does


class BlameStatus(str, Enum):
    UNFINISHED = "unfinished"
    NAMED = "named"
    NOT_REPRODUCED = "not-reproduced"
    NO_SINGLE_CULPRIT = "no-single-culprit"
    NOT_CONFIRMED = "not-confirmed"
    TOO_MANY_INVALID = "too-many-invalid"


@dataclass(frozen=True)
class BlameState:
    status: BlameStatus
    next: list[PairPlan] = field(default_factory=list)
    task: str = ""
    suspect: Span | None = None  # the one that is put to the test
    likeliest: Span | None = None  # where the search found none worth testing

    @property
    def best_suspect(self) -> Span | None:
        return self.suspect or self.likeliest

    @property
    def culprit(self) -> Span | None:
        return self.suspect if self.status is BlameStatus.NAMED else None


def most_reproductions(tasks: int) -> int:
    return max(tasks + 4, 2 * tasks)


def blame_state(paragraphs: Sequence[Paragraph], goal: Goal, pairs: Sequence[Pair]) -> BlameState:
    staged = {
        stage: [pair for pair in pairs if pair.plan.stage == stage] for stage in (REPRODUCE, SEARCH, EVIDENCE)
    }
    if any(pair.outcome is Outcome.PENDING for pair in pairs):
        return BlameState(BlameStatus.UNFINISHED)
    if tested := staged[EVIDENCE]:
        return _test(goal, tested[0].plan.task, tested[0].plan.removed[0], tested)
    invalid = sum(not pair.valid and pair.plan.id not in goal.forgiven for pair in pairs)
    if invalid >= max(MOST_INVALID, len(goal.tasks)):
        return BlameState(BlameStatus.TOO_MANY_INVALID)
    tried = staged[REPRODUCE]
    if not staged[SEARCH] and (wave := _reproduce(paragraphs, goal, tried)):
        return BlameState(BlameStatus.UNFINISHED, wave)
    if not (reference := _reference(goal, tried)):
        return BlameState(
            BlameStatus.NOT_REPRODUCED if tally(tried).pairs >= 2 else BlameStatus.TOO_MANY_INVALID
        )
    found = _search(paragraphs, reference, staged[SEARCH])
    if isinstance(found, PairPlan):
        return BlameState(BlameStatus.UNFINISHED, [found], reference.task)
    span, worth_testing = found
    if not worth_testing:
        # Failed checks alone are no harm: the skill never did worse than it does without its text.
        harmed = any(pair.outcome is Outcome.WIN for pair in tried if pair.plan.task == reference.task)
        if harmed:
            return BlameState(BlameStatus.NO_SINGLE_CULPRIT, task=reference.task, likeliest=span)
        return BlameState(BlameStatus.NOT_REPRODUCED, task=reference.task)
    return _test(goal, reference.task, span, [])


def _shows_harm(pair: Pair) -> bool:
    """Whether the emptied skill won, or the skill failed outright: its help may make up for its harm."""
    if not pair.valid or not pair.baseline or pair.baseline.trial.loaded is False:
        return False
    failed = any(result.status is CheckStatus.FAILED for result in pair.baseline.results.values())
    return pair.outcome is Outcome.WIN or failed


def _signs_of_harm(task: str, tried: Sequence[Pair]) -> tuple[int, int]:
    on_task = [pair for pair in tried if pair.plan.task == task]
    record = tally(on_task)
    return record.wins - record.losses + sum(1 if _shows_harm(p) else -1 for p in on_task), -len(on_task)


def _reproduce(paragraphs: Sequence[Paragraph], goal: Goal, tried: Sequence[Pair]) -> list[PairPlan]:
    """Compare the skill with a copy whose body is empty: on each task, then where harm looks likeliest."""
    everything = _spans(paragraphs)
    taken = {pair.plan.slot for pair in tried}
    free = [slot for slot in range(most_reproductions(len(goal.tasks))) if slot not in taken]
    if first_round := [slot for slot in free if slot < len(goal.tasks)]:
        return [
            PairPlan(slot, 0, replace(goal, confirm=False).task_at(slot), REPRODUCE, everything)
            for slot in first_round
        ]
    task = max(goal.tasks, key=lambda task: _signs_of_harm(task, tried))
    shown = sum(_shows_harm(pair) for pair in tried if pair.plan.task == task)
    if not free or _signs_of_harm(task, tried)[0] >= 4 or shown >= 3:
        return []
    return [PairPlan(free[0], 0, task, REPRODUCE, everything)]


def _reference(goal: Goal, tried: Sequence[Pair]) -> PairPlan | None:
    """A pair in which the harm showed. Every step of the search is compared with its baseline trial."""
    for task in sorted(goal.tasks, key=lambda task: _signs_of_harm(task, tried), reverse=True):
        harmed = [pair for pair in tried if pair.plan.task == task and _shows_harm(pair)]
        if len(harmed) >= 2:
            return max(harmed, key=lambda pair: pair.outcome is Outcome.WIN).plan
    return None


def _search(
    paragraphs: Sequence[Paragraph], reference: PairPlan, steps: Sequence[Pair]
) -> PairPlan | tuple[Span, bool]:
    """The next step; or the likeliest paragraph, and whether it fits better than having no culprit."""
    belief = Belief([_HEADING_WEIGHT if paragraph.heading else 1.0 for paragraph in paragraphs])
    for slot in range(MOST_STEPS):
        index, chance = belief.suspect()
        if chance >= SURE or belief.no_culprit >= SURE:
            break
        attempts = [pair for pair in steps if pair.plan.slot == slot]
        step = next((pair for pair in reversed(attempts) if pair.valid), None)
        if step is None:
            run = belief.next_removal()
            attempt = min(set(range(len(attempts) + 1)) - {pair.plan.attempt for pair in attempts})
            removed = _spans(paragraphs[run.start : run.stop])
            return PairPlan(slot, attempt, reference.task, SEARCH, removed, reference.id)
        # A trial that never loaded the text escapes the harm whatever was removed.
        if not (step.candidate and step.candidate.trial.loaded is False):
            belief.observe(_indices(paragraphs, step.plan.removed), step.outcome is Outcome.WIN)
    index, chance = belief.suspect()
    return paragraphs[index].span, chance > belief.no_culprit


def _test(goal: Goal, task: str, suspect: Span, tested: Sequence[Pair]) -> BlameState:
    goal = replace(goal, tasks=(task,), question=Question.BETTER)
    if wave := next_pairs(goal, tested):
        return BlameState(
            BlameStatus.UNFINISHED, [replace(plan, removed=(suspect,)) for plan in wave], task, suspect
        )
    if blocking_pairs(tested):
        return BlameState(BlameStatus.TOO_MANY_INVALID, task=task, likeliest=suspect)
    confirmed = find_effect(goal, tested).effect is Effect.BETTER
    return BlameState(
        BlameStatus.NAMED if confirmed else BlameStatus.NOT_CONFIRMED, task=task, suspect=suspect
    )


def _spans(run: Sequence[Paragraph]) -> tuple[Span, ...]:
    by_file: dict[str, Span] = {}
    for span in (paragraph.span for paragraph in run):
        by_file[span.file] = replace(by_file.get(span.file, span), end_line=span.end_line)
    return tuple(by_file.values())


def _indices(paragraphs: Sequence[Paragraph], removed: Sequence[Span]) -> range:
    inside = [
        index
        for index, paragraph in enumerate(paragraphs)
        for span in removed
        if span.file == paragraph.span.file and span.start_line <= paragraph.span.start_line <= span.end_line
    ]
    return range(inside[0], inside[-1] + 1) if inside else range(0)
