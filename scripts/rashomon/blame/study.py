"""Blame: the one paragraph of an instruction that does the harm."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rashomon.blame.search import (
    MOST_INVALID,
    MOST_STEPS,
    BlameState,
    BlameStatus,
    blame_state,
    most_reproductions,
)
from rashomon.errors import UserError
from rashomon.instructions.passages import Paragraph
from rashomon.model.arm import Arm
from rashomon.model.done import Done
from rashomon.model.steps import PairPlan, RunStep
from rashomon.model.trial import Side
from rashomon.studies.paragraphs import arm_without, paragraphs
from rashomon.studies.study import Conclusion, Study
from rashomon.verdict.effect import EffectFound, left_out
from rashomon.verdict.evidence import Effect
from rashomon.verdict.recommendation import Cause, Recommendation, Verdict


@dataclass(frozen=True)
class BlameConclusion(Conclusion):
    state: BlameState


class Blame(Study):
    @cached_property
    def _paragraphs(self) -> list[Paragraph]:
        return paragraphs(self.manifest.candidate)

    def next_steps(self, done: Done) -> Sequence[RunStep]:
        return blame_state(self._paragraphs, self.manifest.goal, done.pairs).next

    def arm(self, plan: PairPlan, side: Side) -> Arm:
        return arm_without(self.manifest.arm(side), plan.removed_from(side))

    def conclude(self, done: Done) -> BlameConclusion:
        pairs = done.pairs
        state = blame_state(self._paragraphs, self.manifest.goal, pairs)
        finished = state.status is not BlameStatus.UNFINISHED
        finding = EffectFound(Effect.UNKNOWN)
        verdict = Verdict(Recommendation.INCONCLUSIVE, Cause.UNSETTLED if finished else Cause.UNFINISHED)
        if state.culprit:
            finding = EffectFound(Effect.BETTER, confirmed=not left_out(pairs))
            verdict = Verdict(Recommendation.REVISE, Cause.HARM)
        tasks = (state.task,) if state.task else self.manifest.goal.tasks
        return BlameConclusion(
            finished, finding, verdict, tasks, state.status is BlameStatus.TOO_MANY_INVALID, state
        )

    def trial_range(self) -> tuple[int, int]:
        goal = self.manifest.goal
        searching = 2 * most_reproductions(len(goal.tasks)) + MOST_STEPS + MOST_INVALID
        return 2 * len(goal.tasks), searching + 2 * (goal.pairs + goal.spare_attempts)

    def aim(self) -> str:
        return "to reproduce the harm, search by removal and confirm the suspect"

    def refuse_pointless(self) -> None:
        super().refuse_pointless()
        if not self._paragraphs:
            noun = self.manifest.noun
            raise UserError(f"The {noun} has no text below its front matter, so there is nothing to blame.")
