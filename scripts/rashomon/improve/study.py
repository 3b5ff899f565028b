"""Improve: learn on one half of the tasks, then test the merged version once on the other half."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum

from rashomon.errors import UserError
from rashomon.improve.edits import Edit, all_applied, with_pages
from rashomon.improve.learning import TRIES, Learning, current_arm, learn, learning_tasks, merge
from rashomon.model.arm import Arm
from rashomon.model.done import Done
from rashomon.model.goal import DEFAULT_PAIRS, Goal, Question
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import PairPlan, RunStep
from rashomon.studies.study import Conclusion, Study
from rashomon.subjects.pages import pages_of
from rashomon.verdict.effect import EffectFound, find_effect
from rashomon.verdict.evidence import Effect
from rashomon.verdict.recommendation import Cause, Gates, Recommendation, Verdict, blocking_pairs, recommend
from rashomon.verdict.schedule import next_pairs

AGAINST_NONE = "against-none"  # the stage that looks at a confirmed proposal beside no instruction
_NOT_MEASURED = (Cause.NOT_MEASURED, Cause.API_FAILED, Cause.JUDGE_FAILED, Cause.TOO_FEW_VALID)


class Status(str, Enum):
    CONFIRMED = "confirmed"
    NOT_CONFIRMED = "not-confirmed"
    NOTHING_TO_MEND = "nothing-to-mend"
    NOTHING_WORKED = "nothing-worked"
    NOT_MEASURED = "not-measured"
    UNFINISHED = "unfinished"


@dataclass(frozen=True)
class ImproveConclusion(Conclusion):
    status: Status
    learning: Learning
    merged: Sequence[Edit]
    against_none: Effect | None = None  # None unless that look was taken


class Improve(Study):
    @property
    def goal(self) -> Goal:
        return replace(self.manifest.goal, tasks=self.manifest.suite.held_out, question=Question.BETTER)

    def next_steps(self, done: Done) -> Sequence[RunStep]:
        if tested := self.evidence(done):  # the proposal is fixed from its first pair on
            proposal = tested[0].plan.candidate_arm
            return self._confirming(done, proposal) or self._looking(done, proposal)
        learning = learn(self.manifest, done)
        if learning.next or not (edits := self._merged(learning)):
            return learning.next
        arm = self._proposal(edits)
        return [arm, *wave] if (wave := self._confirming(done, arm.key)) else []

    def conclude(self, done: Done) -> ImproveConclusion:
        learning, tested = learn(self.manifest, done), self.evidence(done)
        pending = any(pair.outcome is Outcome.PENDING for pair in done.pairs)
        finished = not pending and not self.next_steps(done)
        finding, verdict = EffectFound(Effect.UNKNOWN), Verdict(Recommendation.INCONCLUSIVE, Cause.UNFINISHED)
        status = Status.UNFINISHED
        if finished and tested:
            finding, verdict = self._result(done)
            status = Status.NOT_MEASURED if verdict.cause in _NOT_MEASURED else Status.NOT_CONFIRMED
            if self._is_confirmed(done):
                status = Status.CONFIRMED
        elif finished:
            status = Status.NOT_MEASURED if done.worth_another_try else _why_no_proposal(learning)
            cause = Cause.NOT_MEASURED if status is Status.NOT_MEASURED else Cause.NO_BENEFIT
            verdict = replace(verdict, cause=cause)
        looked = pairs_against_none(done)
        has_looked = finished and any(pair.valid for pair in looked)
        against_none = find_effect(self._look_goal, looked).effect if has_looked else None
        blocked, merged = bool(blocking_pairs(tested) or done.worth_another_try), self._merged(learning)
        return ImproveConclusion(
            finished, finding, verdict, self.goal.tasks, blocked, status, learning, merged, against_none
        )

    def trial_range(self) -> tuple[int, int]:
        tasks, goal = len(learning_tasks(self.manifest)), self.goal
        most = tasks * (1 + TRIES) + 2 * (goal.most_pairs + goal.spare_attempts) + self._look_trials
        return tasks, min(most, self.manifest.settings.max_trials)

    def aim(self) -> str:
        return "to learn edits on half of the tasks, and confirm them on the other half"

    def refuse_pointless(self) -> None:
        super().refuse_pointless()
        checks = [check for task in learning_tasks(self.manifest) for check in task.checks if check.weight]
        if not any(check.objective or self.manifest.settings.judge for check in checks):
            raise UserError(
                "No learning task has a check that could fail, so there would be nothing to learn from. "
                "Add checks, or write a suite with `rashomon probe PATH` or `rashomon mine`."
            )
        if self.goal.pairs < self.goal.batch:
            raise UserError(f"Pairs are confirmed in batches. Give --max-pairs {self.goal.batch} or more.")

    def refuse_lower_limits(self, earlier: Manifest, done: Done) -> None:
        limit, old_limit = self.manifest.settings.max_trials, earlier.settings.max_trials
        if limit >= old_limit:
            return
        now, before = learn(self.manifest, done), learn(earlier, done)
        forgets = len(now.tried) < len(before.tried) or len(now.attempts) < len(before.attempts)
        if forgets or self._confirm_goal(done).pairs < max(self.goal.batch, len(self.evidence(done))):
            raise UserError(
                f"--max-trials {limit} is too low for what this run has already tried, and for testing an "
                f"edit. Give more, or leave it at {old_limit}."
            )

    def is_made_of(self, proposal: Arm, edits: Sequence[Edit]) -> bool:
        return self._proposal(edits).key == proposal.key

    def _merged(self, learning: Learning) -> list[Edit]:
        return merge(pages_of(self.manifest.candidate), learning.kept)

    def _proposal(self, edits: Sequence[Edit]) -> Arm:
        start = self.manifest.candidate
        return with_pages(start, all_applied(pages_of(start), edits), "the proposal")

    @property
    def _look_trials(self) -> int:
        """A new skill is confirmed against no instruction, so it needs no further look."""
        return 2 * DEFAULT_PAIRS if self.manifest.revision else 0

    @property
    def _look_goal(self) -> Goal:
        return replace(self.goal, pairs=DEFAULT_PAIRS, confirm=False)

    def _confirm_goal(self, done: Done) -> Goal:
        left = self.manifest.settings.max_trials - len(done.trials) - self._look_trials
        return replace(self.goal, pairs=min(self.goal.pairs, left // 2))

    def _confirming(self, done: Done, proposal: str) -> list[PairPlan]:
        wave = next_pairs(self._confirm_goal(done), self.evidence(done))
        current = current_arm(self.manifest).key
        return self._affordable(
            done, [replace(p, baseline_arm=current, candidate_arm=proposal) for p in wave]
        )

    def _looking(self, done: Done, proposal: str) -> list[PairPlan]:
        if not self.manifest.revision or not self._is_confirmed(done):
            return []
        wave = next_pairs(self._look_goal, pairs_against_none(done))
        return self._affordable(done, [replace(p, stage=AGAINST_NONE, candidate_arm=proposal) for p in wave])

    def _affordable(self, done: Done, wave: list[PairPlan]) -> list[PairPlan]:
        """Attempts that faults spoilt have used trials too."""
        return wave[: max(0, (self.manifest.settings.max_trials - len(done.trials)) // 2 - len(done.pairs))]

    def _result(self, done: Done) -> tuple[EffectFound, Verdict]:
        goal, tested = self._confirm_goal(done), self.evidence(done)
        finding = find_effect(goal, tested)
        return finding, recommend(goal, finding, tested, Gates())

    def _is_confirmed(self, done: Done) -> bool:
        finding, verdict = self._result(done)
        return finding.confirmed and verdict.recommendation is Recommendation.SHIP


def pairs_against_none(done: Done) -> list[Pair]:
    return [pair for pair in done.pairs if pair.plan.stage == AGAINST_NONE]


def _why_no_proposal(learning: Learning) -> Status:
    if learning.attempts:
        return Status.NOT_MEASURED if all(a.unmeasured for a in learning.attempts) else Status.NOTHING_WORKED
    unmeasured = any(reading.unmeasured for reading in learning.tried.values())
    return Status.NOT_MEASURED if unmeasured else Status.NOTHING_TO_MEND
