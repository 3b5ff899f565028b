"""The audit: which of many skills and sections can go, and whether the smaller set is as good."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from rashomon.audit.confirm import THRESHOLDS
from rashomon.audit.recheck import MOST_RECHECK_PAIRS
from rashomon.audit.state import AuditState, AuditStatus, audit_state
from rashomon.errors import UserError
from rashomon.model.arm import Arm
from rashomon.model.done import Done
from rashomon.model.goal import Goal, Question
from rashomon.model.item import ItemKind
from rashomon.model.pair import Pair
from rashomon.model.steps import EVIDENCE, PairPlan, RunStep
from rashomon.model.trial import Side
from rashomon.studies.paragraphs import arm_without
from rashomon.studies.study import Conclusion, Study
from rashomon.verdict.effect import EffectFound
from rashomon.verdict.evidence import Effect, Tally, evidence_for_no_worse
from rashomon.verdict.recommendation import Cause, Recommendation, Verdict, rests_on_time_outs

# The verdict is about the smaller set, which is the candidate.
_VERDICTS = {
    AuditStatus.UNFINISHED: Verdict(Recommendation.INCONCLUSIVE, Cause.UNFINISHED),
    AuditStatus.CONFIRMED: Verdict(Recommendation.SHIP, Cause.EITHER_VERSION),
    AuditStatus.NOTHING_TO_REMOVE: Verdict(Recommendation.ORIGINAL_SUFFICIENT, Cause.NO_BENEFIT),
    AuditStatus.NOT_CONFIRMED: Verdict(Recommendation.INCONCLUSIVE, Cause.UNSETTLED),
    AuditStatus.REFUTED: Verdict(Recommendation.REJECT, Cause.HARM),
    AuditStatus.NOT_MEASURED: Verdict(Recommendation.INCONCLUSIVE, Cause.NOT_MEASURED),
    AuditStatus.TOO_MANY_INVALID: Verdict(Recommendation.INCONCLUSIVE, Cause.TOO_FEW_VALID),
}


@dataclass(frozen=True)
class AuditConclusion(Conclusion):
    state: AuditState


class Audit(Study):
    """The settings' `pairs` limits the search, and `max_pairs` each confirmation."""

    @property
    def goal(self) -> Goal:
        return replace(self.manifest.goal, question=Question.NO_WORSE)

    def state(self, pairs: Sequence[Pair]) -> AuditState:
        return audit_state(self.manifest.items, self.goal, self.manifest.settings.pairs, pairs)

    def next_steps(self, done: Done) -> Sequence[RunStep]:
        return self.state(done.pairs).next

    def arm(self, plan: PairPlan, side: Side) -> Arm:
        removed = set(plan.removed_from(side))
        gone = [item for item in self.manifest.items if item.span in removed]
        folders = tuple(f"{item.folder}/" for item in gone if item.kind is ItemKind.SKILL)
        arm = arm_without(self.manifest.arm(side), [i.span for i in gone if i.kind is ItemKind.SECTION])
        return replace(
            arm,
            files=tuple(file for file in arm.files if not file.path.startswith(folders)),
            parts=tuple(part for part in arm.parts if f"{part.path}/" not in folders),
        )

    def evidence(self, pairs: Sequence[Pair]) -> list[Pair]:
        test = self.state(pairs).test
        return list(test.pairs) if test else []

    def conclude(self, done: Done) -> AuditConclusion:
        pairs = done.pairs
        state = self.state(pairs)
        finished, verdict = state.status is not AuditStatus.UNFINISHED, _VERDICTS[state.status]
        finding = EffectFound(Effect.UNKNOWN)
        if state.test and finished:
            finding = state.test.found
        if state.status is not AuditStatus.CONFIRMED:
            effect = finding.effect if finding.effect is Effect.WORSE else Effect.UNKNOWN
            finding = replace(finding, effect=effect, confirmed=False, no_worse=False)
        elif state.test and state.test.is_better:
            verdict = replace(verdict, cause=Cause.BENEFIT)
        else:  # only "no worse" has met the audit's higher threshold
            finding = replace(finding, effect=Effect.UNKNOWN)
        evidence = state.test.pairs if state.test else []
        verdict = replace(verdict, rests_on_time_outs=rests_on_time_outs(verdict.cause, evidence))
        out_of_attempts = state.status is AuditStatus.TOO_MANY_INVALID
        return AuditConclusion(finished, finding, verdict, self.goal.tasks, out_of_attempts, state)

    def trial_range(self) -> tuple[int, int]:
        most = self.manifest.settings.pairs + 2 * self.goal.most_pairs
        most += MOST_RECHECK_PAIRS + 2 * len(self.goal.tasks)
        return 2 * self.state([]).search.fewest_pairs(), 2 * most

    def ties_to_confirm(self) -> int | None:
        """How many pairs confirm a smaller set that ties every one; None if the limit is too low for that."""
        goal = self.goal
        enough = (
            n
            for n in goal.looks_after(0)
            if evidence_for_no_worse(Tally(ties=n), goal.margin) >= THRESHOLDS[EVIDENCE]
        )
        return next(enough, None)

    def aim(self) -> str:
        return "to search all items at once, and confirm a smaller set"

    def refuse_pointless(self) -> None:
        super().refuse_pointless()
        if all(item.kept for item in self.manifest.items):
            raise UserError("--keep-item names every item, so there is nothing to audit.")
