"""A study: which steps to take next and what they show, both as pure functions of what is done."""

from __future__ import annotations

import shlex
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rashomon.errors import UserError
from rashomon.model.arm import Arm
from rashomon.model.done import Done
from rashomon.model.goal import Goal
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Pair
from rashomon.model.steps import PairPlan, RunStep
from rashomon.model.trial import Side
from rashomon.suites.reader import find_suite
from rashomon.verdict.effect import EffectFound
from rashomon.verdict.recommendation import Verdict


@dataclass(frozen=True)
class Conclusion:
    """A study that finds more than this returns a subclass."""

    finished: bool
    finding: EffectFound
    verdict: Verdict
    tasks: tuple[str, ...]  # those that the finding is about
    out_of_attempts: bool  # faults, and not the evidence, ended it


class Study(ABC):
    def __init__(self, manifest: Manifest) -> None:
        self.manifest = manifest

    def of(self, manifest: Manifest) -> Study:
        return self if manifest is self.manifest else type(self)(manifest)

    @property
    def goal(self) -> Goal:
        """What the evidence pairs are scheduled by."""
        return self.manifest.goal

    @abstractmethod
    def next_steps(self, done: Done) -> Sequence[RunStep]:
        """The next wave. Empty when there is no more to do."""

    @abstractmethod
    def conclude(self, done: Done) -> Conclusion: ...

    @abstractmethod
    def trial_range(self) -> tuple[int, int]:
        """The fewest and the most trials, for the plan."""

    @abstractmethod
    def aim(self) -> str:
        """What the trials are for, as the plan says it after their number."""

    def arm(self, plan: PairPlan, side: Side) -> Arm:
        return self.manifest.arm(side)

    def writer_calls(self) -> tuple[int, int]:
        """The fewest and the most calls that read the project. The plan prices each as a trial."""
        return 0, 0

    def evidence(self, done: Done) -> list[Pair]:
        """The pairs that the finding rests on. The others only explore."""
        return [pair for pair in done.pairs if pair.plan.is_evidence]

    def can_redo(self, record: str) -> bool:
        """Whether resuming replaces a damaged record, given by its path in the run folder."""
        return not record.startswith("calls/")

    def refuse_lower_limits(self, earlier: Manifest, done: Done) -> None:
        """Raise an error if resuming with these settings would leave out what was done with `earlier`."""
        return

    def refuse_pointless(self) -> None:
        """Raise an error if a run could show nothing."""
        tasks = self.manifest.suite.tasks
        if not tasks:
            homes = (Path(plugin.source) for plugin in self.manifest.candidate.plugins)
            evals = next((find_suite(home) for home in homes if str(home) != self.manifest.source), None)
            offer = f" For its plugin's tasks, give --suite {shlex.quote(str(evals))}" if evals else ""
            raise UserError(
                'There is no task. Give --task "..." or --suite FILE, or write evals/suite.yaml in the '
                "skill. `rashomon probe` writes tasks, and `rashomon mine` finds real ones in Git's history."
                + offer
            )
        measured = any(check.objective and check.weight for task in tasks for check in task.checks)
        if not self.manifest.settings.judge and not measured:
            raise UserError(
                "With --no-judge and no objective check, every pair would tie. Add a check, or the judge."
            )
