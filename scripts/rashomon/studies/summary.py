"""Everything that a report says, as a pure function of the run folder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Callable

from rashomon.model.done import Done
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Outcome, Pair
from rashomon.model.triggers import TriggerCheck
from rashomon.runner.budget import Spend, spend
from rashomon.store.done import load_done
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
    done: Done
    pairs: list[Pair]  # the evidence
    conclusion: Conclusion
    spend: Spend
    pause: Pause | None
    section_type: Callable[[Summary], Any]  # of the study's section of the report, which is a layer above

    @cached_property
    def section(self) -> Any:
        return self.section_type(self)

    @property
    def all_pairs(self) -> Sequence[Pair]:
        """With those that only explore."""
        return self.done.pairs

    @property
    def triggers(self) -> TriggerCheck | None:
        return self.done.trigger_check(self.manifest.suite.triggers)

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
        singles = len(self.done.single_trials)
        return singles + sum(
            (pair.candidate is not None) + (pair.baseline is not None and not pair.plan.baseline_from)
            for pair in self.all_pairs
        )

    def count(self, outcome: Outcome) -> int:
        return sum(pair.outcome is outcome for pair in self.pairs)


def read_summary(run: RunFolder, study: Study, section: Callable[[Summary], Any]) -> Summary:
    manifest = study.manifest
    done = load_done(run, manifest)
    evidence, conclusion = study.evidence(done), study.conclude(done)
    return Summary(run, manifest, study, done, evidence, conclusion, spend(run.calls()), run.pause(), section)
