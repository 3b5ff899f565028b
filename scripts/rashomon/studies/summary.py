"""Everything that a report says, as a pure function of the run folder."""

from __future__ import annotations

from dataclasses import dataclass

from rashomon.errors import UserError
from rashomon.runner.budget import Spend, spend
from rashomon.runner.triggers import load_triggers
from rashomon.scoring.effect import EffectFound, tally, task_records
from rashomon.scoring.evidence import Tally
from rashomon.scoring.pair import Outcome, Pair
from rashomon.scoring.recommendation import Verdict
from rashomon.scoring.triggers import TriggerCheck
from rashomon.store.manifest import Manifest
from rashomon.store.pairs import load_pairs
from rashomon.store.run import Pause, RunFolder
from rashomon.studies.audit import Audit
from rashomon.studies.blame import Blame
from rashomon.studies.compare import Compare
from rashomon.studies.study import Conclusion, Study
from rashomon.studies.triggers import TriggerStudy

STUDIES: dict[str, type[Study]] = {
    "compare": Compare,
    "triggers": TriggerStudy,
    "blame": Blame,
    "audit": Audit,
}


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


def study_of(manifest: Manifest) -> Study:
    if manifest.study not in STUDIES:
        raise UserError(f"This Rashomon has no study named {manifest.study!r}. Upgrade to open the run.")
    return STUDIES[manifest.study](manifest)


def summarise(run: RunFolder) -> Summary:
    manifest = run.manifest()
    study, pairs = study_of(manifest), load_pairs(run, manifest)
    triggers = load_triggers(run, manifest.suite.triggers)
    evidence = study.evidence(pairs)
    conclusion = study.conclude(pairs, triggers)
    return Summary(
        run, manifest, study, pairs, evidence, conclusion, triggers, spend(run.calls()), run.pause()
    )
