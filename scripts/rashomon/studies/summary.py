"""Everything that a report says, as a pure function of the run folder."""

from __future__ import annotations

from dataclasses import dataclass
from functools import partial

from rashomon.runner.budget import Spend, spend
from rashomon.runner.loop import Planner
from rashomon.runner.triggers import load_triggers
from rashomon.scoring.effect import EffectFound, find_effect, tally, task_records
from rashomon.scoring.evidence import Effect, Tally
from rashomon.scoring.pair import Outcome, Pair
from rashomon.scoring.recommendation import Cause, Gates, Recommendation, Verdict, recommend
from rashomon.scoring.schedule import next_pairs
from rashomon.scoring.triggers import TriggerCheck
from rashomon.store.manifest import Kind, Manifest
from rashomon.store.pairs import load_pairs
from rashomon.store.run import Pause, RunFolder
from rashomon.studies.blame import Hunt, Status, hunt
from rashomon.studies.paragraphs import paragraphs
from rashomon.subjects.prompt import for_prompt


@dataclass(frozen=True)
class Summary:
    run: RunFolder
    manifest: Manifest
    all_pairs: list[Pair]  # with blame's search
    pairs: list[Pair]  # the evidence
    finished: bool
    finding: EffectFound
    verdict: Verdict
    triggers: TriggerCheck | None
    hunt: Hunt | None
    spend: Spend
    pause: Pause | None

    @property
    def tally(self) -> Tally:
        return tally(self.pairs)

    @property
    def records(self) -> dict[str, Tally]:
        tasks = [self.hunt.task] if self.hunt and self.hunt.task else self.manifest.goal.tasks
        return task_records(tasks, self.pairs)

    @property
    def strength(self) -> str:
        return "confirmed" if self.finding.confirmed else "indicative"

    @property
    def trials(self) -> int:
        return sum(
            (pair.candidate is not None) + (pair.baseline is not None and not pair.plan.baseline_from)
            for pair in self.all_pairs
        )

    def count(self, outcome: Outcome) -> int:
        return sum(pair.outcome is outcome for pair in self.pairs)


def planner(manifest: Manifest) -> Planner:
    if manifest.kind is Kind.BLAME:
        found = paragraphs(manifest)
        return lambda pairs: hunt(found, manifest.goal, pairs).next
    return partial(next_pairs, manifest.goal) if manifest.suite.tasks else lambda pairs: []


def summarise(run: RunFolder) -> Summary:
    manifest = run.manifest()
    all_pairs = load_pairs(run, manifest)
    pairs = [pair for pair in all_pairs if pair.plan.is_evidence]
    triggers = load_triggers(run, manifest.suite.triggers)
    hunted = hunt(paragraphs(manifest), manifest.goal, all_pairs) if manifest.kind is Kind.BLAME else None
    finding = EffectFound(Effect.UNKNOWN)
    if hunted:
        finished = hunted.status is not Status.UNFINISHED
        finding = EffectFound(Effect.BETTER, confirmed=True) if hunted.culprit else finding
        unnamed = Verdict(Recommendation.INCONCLUSIVE, Cause.UNSETTLED if finished else Cause.UNFINISHED)
        verdict = Verdict(Recommendation.REVISE, Cause.HARM) if hunted.culprit else unnamed
    else:
        pending = any(pair.outcome is Outcome.PENDING for pair in pairs) or planner(manifest)(pairs)
        finished = not pending and (triggers is not None or not manifest.suite.triggers)
        if finished and pairs:
            finding = find_effect(manifest.goal.tasks, pairs, manifest.settings.confirm)
        gates = Gates(manifest.review.grade, triggers.passed if triggers else None)
        verdict = recommend(finding if finished else None, pairs, gates, revision=manifest.revision)
        if manifest.kind is Kind.PROMPT:
            verdict = for_prompt(verdict)
    return Summary(
        run,
        manifest,
        all_pairs,
        pairs,
        finished,
        finding,
        verdict,
        triggers,
        hunted,
        spend(run.calls()),
        run.pause(),
    )
