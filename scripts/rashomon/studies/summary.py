"""Everything that a report says, as a pure function of the run folder."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Callable

from rashomon.model.manifest import Manifest
from rashomon.model.pair import Outcome, Pair
from rashomon.model.triggers import TriggerCheck
from rashomon.runner.budget import Spend, spend
from rashomon.runner.trial.triggers import load_triggers
from rashomon.store.pairs import load_pairs
from rashomon.store.run import Pause, RunFolder
from rashomon.studies.study import Conclusion, Study
from rashomon.verdict.effect import EffectFound, tally, task_records
from rashomon.verdict.evidence import Tally
from rashomon.verdict.recommendation import Verdict


@dataclass(frozen=True)
class Summary:
    run: RunFolder
    manifest: Manifest
    study: Study
    all_pairs: list[Pair]  # with those that only explore
    pairs: list[Pair]  # the evidence
    conclusion: Conclusion
    triggers: TriggerCheck | None
    spend: Spend
    pause: Pause | None
    section: Callable[[Summary], Any]  # makes the study's section of the report, which is a layer above

    @property
    def finished(self) -> bool:
        return self.conclusion.finished

    @property
    def finding(self) -> EffectFound:
        return self.conclusion.finding

    @property
    def verdict(self) -> Verdict:
        return self.conclusion.verdict

    @property
    def tally(self) -> Tally:
        return tally(self.pairs)

    @property
    def records(self) -> dict[str, Tally]:
        return task_records(self.conclusion.tasks, self.pairs)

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


def read_summary(run: RunFolder, study: Study, section: Callable[[Summary], Any]) -> Summary:
    manifest = study.manifest
    pairs = load_pairs(run, manifest)
    triggers = load_triggers(run, manifest.suite.triggers)
    evidence = study.evidence(pairs)
    conclusion = study.conclude(pairs, triggers)
    return Summary(
        run, manifest, study, pairs, evidence, conclusion, triggers, spend(run.calls()), run.pause(), section
    )
