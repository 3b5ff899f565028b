"""All that a run has done so far. A study decides from this alone."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Union

from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import Answer, RunStep, TrialPlan
from rashomon.model.task import Triggers
from rashomon.model.trial import Ending, ScoredTrial
from rashomon.model.triggers import Observation, TriggerCheck, TriggerRun, trigger_runs


@dataclass(frozen=True)
class SingleTrial:
    plan: TrialPlan
    scored: ScoredTrial | None  # None until it is finished

    @property
    def api_failed(self) -> bool:
        return self.scored is not None and self.scored.trial.ending is Ending.API

    @property
    def grader_failed(self) -> bool:
        grade = self.scored.grade if self.scored else None
        return bool(grade and grade.failure and not grade.marks)


@dataclass(frozen=True)
class Observed:
    run: TriggerRun
    observation: Observation


Result = Union[Pair, SingleTrial, Answer, Observed]


@dataclass(frozen=True)
class Done:
    pairs: tuple[Pair, ...] = ()  # in the order of their plans
    trials: Mapping[str, SingleTrial] = field(default_factory=dict)  # these three by their step's id
    answers: Mapping[str, Answer] = field(default_factory=dict)
    observed: Mapping[str, Observed] = field(default_factory=dict)

    def plus(self, results: Iterable[Result]) -> Done:
        """A new result replaces an earlier one of the same step."""
        pairs = {pair.plan.order: pair for pair in self.pairs}
        trials, answers, observed = dict(self.trials), dict(self.answers), dict(self.observed)
        for result in results:
            if isinstance(result, Pair):
                pairs[result.plan.order] = result
            elif isinstance(result, SingleTrial):
                trials[result.plan.id] = result
            elif isinstance(result, Answer):
                answers[result.id] = result
            else:
                observed[result.run.id] = result
        return Done(tuple(pairs[order] for order in sorted(pairs)), trials, answers, observed)

    @property
    def left_over(self) -> list[RunStep]:
        """What an earlier process began and did not finish, and calls that failed and may work now."""
        return [
            *(pair.plan for pair in self.pairs if pair.outcome is Outcome.PENDING or pair.awaits_judge),
            *(trial.plan for trial in self.trials.values() if trial.scored is None),
            *self.worth_another_try,
            *(seen.run for seen in self.observed.values() if seen.observation.fired is None),
        ]

    @property
    def worth_another_try(self) -> list[TrialPlan]:
        """Single trials that a failed call spoilt. Once there are pairs, it is too late for them."""
        spoilt = [trial.plan for trial in self.trials.values() if trial.api_failed or trial.grader_failed]
        return [] if self.pairs else spoilt

    @property
    def single_trials(self) -> list[ScoredTrial]:
        """Those that are finished."""
        return [single.scored for single in self.trials.values() if single.scored]

    def unsent(self, triggers: Triggers) -> list[TriggerRun]:
        return [run for run in trigger_runs(triggers) if run.id not in self.observed]

    def trigger_check(self, triggers: Triggers) -> TriggerCheck | None:
        """None until every request has been sent, or if there is none."""
        if not triggers or self.unsent(triggers):
            return None
        return TriggerCheck(tuple(self.observed[run.id].observation for run in trigger_runs(triggers)))
