"""Whether a learning trial passed, and what failed in it."""

from __future__ import annotations

from dataclasses import dataclass

from rashomon.model.check import CheckStatus
from rashomon.model.task import Task
from rashomon.model.trial import CriterionResult, ScoredTrial


@dataclass(frozen=True)
class Failure:
    check: str  # its id
    asked: str  # the criterion or the command, if the check has one
    output: str


@dataclass(frozen=True)
class Reading:
    failures: tuple[Failure, ...] = ()
    met: frozenset[str] = frozenset()  # the ids of the checks that passed and the criteria that were met
    unmeasured: str = ""  # why the trial says nothing about the instruction
    loaded: bool = True

    @property
    def passed(self) -> bool:
        return not self.failures and not self.unmeasured

    def mends(self, before: Reading) -> bool:
        """A criterion that no longer arises is not mended, and an edit that was never read mended nothing."""
        return self.passed and self.loaded and self.met >= {failure.check for failure in before.failures}


def read_trial(task: Task, scored: ScoredTrial) -> Reading:
    if scored.trial.ending.is_fault:
        return Reading(unmeasured=scored.trial.detail or scored.trial.ending.value)
    failures, met, unknown = [], set(), []
    for check in (check for check in task.checks if check.weight):
        if check.objective:
            result = scored.results[check.id]
            passed, failed = result.passed, result.status in (CheckStatus.FAILED, CheckStatus.HUNG)
            known, output = passed or failed, result.detail
        else:
            mark = scored.criteria.get(check.id)
            passed = bool(mark and mark.result is CriterionResult.MET)
            failed = bool(mark and mark.result is CriterionResult.NOT_MET)
            # With --no-judge there is no grade, and the objective checks decide alone.
            known, output = mark is not None or scored.grade is None, mark.evidence if mark else ""
        if passed:
            met.add(check.id)
        elif failed:
            failures.append(Failure(check.id, check.run or check.description, output))
        elif not known:
            unknown.append(check.id)
    if failures and scored.obstacles:
        return Reading(unmeasured=f"{scored.obstacles[0].name}. {scored.obstacles[0].remedy}")
    if unknown and not failures:
        return Reading(unmeasured=f"the check '{unknown[0]}' has no result")
    return Reading(tuple(failures), frozenset(met), loaded=scored.trial.loaded is not False)
