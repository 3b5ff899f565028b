"""Probe: have tasks written, then run them with and without the instruction until each rule has arisen."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rashomon.errors import UserError
from rashomon.model.done import Done
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import PairPlan, RunStep
from rashomon.model.task import Task
from rashomon.model.trial import Side
from rashomon.probe.answers import Probes
from rashomon.probe.brief import Brief, brief_of
from rashomon.probe.rules import ENOUGH, Rule, RuleResult, followed, rule_result
from rashomon.probe.writer import next_question, written_probes
from rashomon.studies.study import Conclusion, Study
from rashomon.verdict.effect import EffectFound
from rashomon.verdict.evidence import Effect
from rashomon.verdict.recommendation import Cause, Recommendation, Verdict

DEFAULT_TRIALS = 36
# Tasks are chosen by what earlier pairs showed, so these pairs are no evidence for a net win rate.
STAGE = "probe"
_FIRST_TRIES = 2  # of a task, at raising one rule


@dataclass(frozen=True)
class ProbeConclusion(Conclusion):
    probes: Probes
    results: tuple[RuleResult, ...]
    out_of_trials: bool  # more trials could still settle a rule


class Probe(Study):
    @cached_property
    def brief(self) -> Brief:
        return brief_of(self.manifest)

    def next_steps(self, done: Done) -> Sequence[RunStep]:
        tasks = self.manifest.suite.tasks
        if not tasks and (question := next_question(self.brief, done.answers)):
            return [question]
        probes = written_probes(self.brief, done.answers)
        if not tasks:
            return probes.tasks
        room = max(0, self.manifest.settings.max_trials // 2 - len(done.pairs))
        first = max((pair.plan.slot + 1 for pair in done.pairs), default=0)
        wanted = wanted_tasks(probes.rules, tasks, done.pairs)[:room]
        return [PairPlan(slot, 0, task, STAGE) for slot, task in enumerate(wanted, first)]

    def conclude(self, done: Done) -> ProbeConclusion:
        probes, tasks = written_probes(self.brief, done.answers), self.manifest.suite.tasks
        finished = not any(p.outcome is Outcome.PENDING for p in done.pairs) and not self.next_steps(done)
        return ProbeConclusion(
            finished,
            EffectFound(Effect.UNKNOWN),
            Verdict(Recommendation.INCONCLUSIVE, Cause.UNSETTLED if finished else Cause.UNFINISHED),
            tuple(task.id for task in tasks),
            False,
            probes,
            tuple(rule_result(rule, done.pairs) for rule in probes.rules),
            finished and bool(wanted_tasks(probes.rules, tasks, done.pairs)),
        )

    def trial_range(self) -> tuple[int, int]:
        return 2 * ENOUGH, self.manifest.settings.max_trials // 2 * 2

    def writer_calls(self) -> tuple[int, int]:
        return 1, 2

    def aim(self) -> str:
        return f"until each rule has arisen {ENOUGH} times on each side"

    def can_redo(self, record: str) -> bool:
        """A new answer would name other rules than the stored tasks were written for."""
        return super().can_redo(record) and not (self.manifest.suite.tasks and record.startswith("answers/"))

    def refuse_pointless(self) -> None:
        if self.manifest.settings.confirm:
            raise UserError(
                "A probe is a first look, and confirms nothing. Give its saved suite to `rashomon skill` or "
                "`rashomon file` with --confirm."
            )


def wanted_tasks(rules: Sequence[Rule], tasks: Sequence[Task], pairs: Sequence[Pair]) -> list[str]:
    """The pairs that would bring every rule up to its count, if each raised the rules of its task. The most
    useful come first, and a task that has run less is preferred, so that no verdict rests on one prompt."""
    missing = {rule.id: rule_result(rule, pairs).shortfall for rule in rules if not rule.guard}
    tries = {task.id: {r.id: _tries_left(task, r, pairs) for r in rules if not r.guard} for task in tasks}
    runs, wanted = Counter(pair.plan.task for pair in pairs), []

    def raised_by(task: str) -> list[str]:
        return [rule for rule, left in tries[task].items() if left > 0 and missing[rule] > 0]

    def worth(task: str) -> float:
        return sum(missing[rule] for rule in raised_by(task)) / (1 + runs[task]) ** 2

    while tries and worth(best := max(tries, key=worth)):
        wanted.append(best)
        runs[best] += 1
        for rule in raised_by(best):
            missing[rule] -= 1
            tries[best][rule] -= 1
    return wanted


def _tries_left(task: Task, rule: Rule, pairs: Sequence[Pair]) -> int:
    """Each pair in which the rule arose on both sides earns one, and each other costs one. A fault says
    nothing about the task, and costs none."""
    if all(check.id != rule.id for check in task.checks):
        return 0
    tried = (p for p in pairs if p.plan.task == task.id and not any(s.trial.ending.is_fault for s in p.sides))
    arose = [all(followed(pair, side, rule) is not None for side in Side) for pair in tried]
    return _FIRST_TRIES + arose.count(True) - arose.count(False)
