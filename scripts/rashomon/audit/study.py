"""The audit: which of many skills and sections can go, and whether the smaller set is as good."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rashomon.audit.confirm import THRESHOLDS
from rashomon.audit.item_rules import ItemRules, item_rules
from rashomon.audit.probes import batches, probe_range
from rashomon.audit.recheck import MOST_RECHECK_PAIRS
from rashomon.audit.search import Search
from rashomon.audit.state import AuditState, AuditStatus, audit_state
from rashomon.errors import UserError
from rashomon.model.arm import Arm
from rashomon.model.done import Done
from rashomon.model.goal import Goal, Question
from rashomon.model.item import ItemKind
from rashomon.model.pair import Pair
from rashomon.model.steps import EVIDENCE, Answer, PairPlan, RunStep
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

    def state(self, pairs: Sequence[Pair], answers: Mapping[str, Answer] | None = None) -> AuditState:
        manifest, rules = self.manifest, item_rules(self.manifest, answers or {})
        return audit_state(manifest.items, rules, self.goal, manifest.settings.pairs, pairs)

    def planned_search(self, probes: int) -> Search:
        """The search before its first pair, if this many probes are written."""
        tasks = (*self.goal.tasks, *(f"probe/{number}" for number in range(probes)))
        goal = replace(self.goal, tasks=tasks, pairs=self.manifest.settings.pairs)
        return Search(self.manifest.items, goal, (), ItemRules())

    def next_steps(self, done: Done) -> Sequence[RunStep]:
        state = self.state(done.pairs, done.answers)
        return state.search.rules.to_do or state.next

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

    def evidence(self, done: Done) -> list[Pair]:
        test = self.state(done.pairs, done.answers).test
        return list(test.pairs) if test else []

    def conclude(self, done: Done) -> AuditConclusion:
        state = self.state(done.pairs, done.answers)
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
        smallest, test = self.planned_search(probe_range(self.manifest.items)[0]), self.planned_test
        most = smallest.goal.pairs + 2 * test.most_pairs + MOST_RECHECK_PAIRS + 2 * len(test.tasks)
        return 2 * smallest.fewest_pairs(), 2 * most

    def writer_calls(self) -> tuple[int, int]:
        count = len(batches(self.manifest.items))
        return count, 2 * count

    @property
    def planned_test(self) -> Goal:
        """The first confirmation's goal, with as many probes as may be written."""
        return replace(self.goal, tasks=self.planned_search(probe_range(self.manifest.items)[1]).goal.tasks)

    def ties_to_confirm(self) -> int | None:
        """How many pairs confirm a smaller set that ties every one; None if the limit is too low for that."""
        goal = self.planned_test
        enough = (
            n
            for n in goal.looks_after(0)
            if evidence_for_no_worse(Tally(ties=n), goal.margin) >= THRESHOLDS[EVIDENCE]
        )
        return next(enough, None)

    def aim(self) -> str:
        return "to search all items at once, and confirm a smaller set"

    def refuse_pointless(self) -> None:
        items = self.manifest.items
        if all(item.kept for item in items):
            raise UserError("--keep-item names every item, so there is nothing to audit.")
        if not batches(items):
            super().refuse_pointless()
