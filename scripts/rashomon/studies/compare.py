"""The baseline against the candidate, on every task."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rashomon.errors import UserError
from rashomon.instructions.frontmatter import clean_text
from rashomon.model.arm import Arm
from rashomon.model.done import Done
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import PairPlan, RunStep
from rashomon.studies.study import Conclusion, Study
from rashomon.terminal_text import counted
from rashomon.verdict.effect import EffectFound, find_effect
from rashomon.verdict.evidence import Effect
from rashomon.verdict.recommendation import Cause, Gates, Recommendation, Verdict, blocking_pairs, recommend
from rashomon.verdict.schedule import next_pairs


class Compare(Study):
    def next_steps(self, done: Done) -> Sequence[RunStep]:
        return self._next_pairs(done.pairs) or done.unsent(self.manifest.suite.triggers)

    def _next_pairs(self, pairs: Sequence[Pair]) -> list[PairPlan]:
        return [] if self.manifest.closed else next_pairs(self.manifest.goal, pairs)

    def conclude(self, done: Done) -> Conclusion:
        pairs, triggers = done.pairs, done.trigger_check(self.manifest.suite.triggers)
        manifest, goal = self.manifest, self.manifest.goal
        finished = not any(pair.outcome is Outcome.PENDING for pair in pairs) and not self.next_steps(done)
        finding = EffectFound(Effect.UNKNOWN)
        if finished and pairs:
            finding = find_effect(goal, pairs)
        gates = Gates(manifest.review.grade, triggers.passed if triggers else None)
        verdict = recommend(goal, finding if finished else None, pairs, gates)
        if verdict.cause is Cause.NOT_LOADED:  # the pairs were not about the instruction's text
            finding = replace(finding, confirmed=False)
        verdict = for_prompt(verdict) if manifest.compares_prompts else verdict
        return Conclusion(finished, finding, verdict, goal.tasks, bool(blocking_pairs(pairs)))

    def trial_range(self) -> tuple[int, int]:
        goal = self.manifest.goal
        return 2 * len(self._next_pairs([])), 2 * (goal.most_pairs + goal.spare_attempts)

    def aim(self) -> str:
        goal = self.manifest.goal
        if goal.confirm:
            return f"until settled, within {goal.most_pairs} pairs"
        return f"for {counted(goal.pairs, 'valid pair')}"

    def refuse_pointless(self) -> None:
        manifest, settings = self.manifest, self.manifest.settings
        tasks = len(manifest.suite.tasks)
        baseline, candidate = (_content(arm, settings.model) for arm in manifest.arms)
        if tasks and baseline == candidate:
            raise UserError(
                "The two sides are identical, so there is nothing to compare. Change one, or --against."
            )
        super().refuse_pointless()
        if settings.confirm and settings.max_pairs < (batch := manifest.goal.batch):
            raise UserError(f"Pairs are confirmed in batches of {batch}. Give --max-pairs {batch} or more.")


def for_prompt(verdict: Verdict) -> Verdict:
    """The same decision in the words that suit a prompt."""
    words = {
        Recommendation.SHIP: Recommendation.USE_OPTIMIZED,
        Recommendation.INCONCLUSIVE: Recommendation.COLLECT_MORE_EVIDENCE,
    }
    if verdict.cause is Cause.NO_BENEFIT:
        return replace(verdict, recommendation=Recommendation.ORIGINAL_SUFFICIENT)
    return replace(verdict, recommendation=words.get(verdict.recommendation, Recommendation.NEEDS_REFINEMENT))


def _content(arm: Arm, model: str | None) -> object:
    """Line ends and a BOM do not make another instruction."""
    texts = {file.path: (clean_text(file.text), file.executable) for file in arm.files}
    return arm.prompt, arm.model or model, arm.settings, arm.mcp_servers, texts
