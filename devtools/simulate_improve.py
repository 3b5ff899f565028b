"""`rashomon improve` in made-up worlds: the real study and loop, with trials and edits drawn by dice.

The sizes of the lessons and harms are assumptions. Usage: python -m devtools.simulate_improve [RUNS]
"""

from __future__ import annotations

import math
import random
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean

from rashomon.improve.study import Improve, ImproveConclusion, Status
from rashomon.improve.subject import new_skill_subject
from rashomon.model.arm import Arm
from rashomon.model.check import Check, CheckType
from rashomon.model.done import Done, Result, SingleTrial
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.steps import Answer, ModelQuestion, PairPlan, RunStep, TrialPlan
from rashomon.model.task import Suite, Task
from rashomon.model.trial import ScoredTrial, Side
from rashomon.runner.loop import run_steps
from rashomon.verdict.power import made_pair, made_trial
from rashomon.workspace.checkout import Checkout

PASS_RATES = (0.18, 0.36)  # a Beta distribution with a mean of a third: most tasks nearly always pass or fail
LIFT = 0.7  # the share of a task's failures that a lesson removes
HARMS, HARMED_SHARE = 12, 0.2  # each harmful rule halves the pass rate of this share of the tasks


@dataclass(frozen=True)
class World:
    lessons: tuple[float, ...]  # for each lesson that there is to learn, the share of tasks that it helps
    insight: float = 0.45  # the mender's chance of finding a lesson, on an average task
    harm: float = 0.175  # its chance of writing a harmful rule
    bloat: float = 0.002  # the share of the pass rate that any rule costs


WORLDS = {
    "typical": World((0.3, 0.2, 0.1, 0.1, 0.05)),
    "rich": World((0.7, 0.3, 0.2, 0.1), insight=0.6, harm=0.1),
    "null": World((), harm=0, bloat=0),  # only answers to memorise. Harm would hide false claims
}


@dataclass(frozen=True)
class MadeTask:
    """A rule is a line of words such as `lesson-2`, `harm-5` or `answer-t3`, each naming one effect."""

    rate: float
    insight: float
    helped_by: list[str]
    harmed_by: set[str]


@dataclass(frozen=True)
class Run:
    found: ImproveConclusion
    gain: float  # of the proposal on fresh tasks, in points of pass rate
    trials: int

    @property
    def confirmed(self) -> bool:
        return self.found.status is Status.CONFIRMED


class Player:
    def __init__(self, world: World, tasks: Sequence[str], seed: int) -> None:
        self.world, self.dice = world, random.Random(seed)
        self.names, self.tasks = tasks, {name: self._task(name) for name in tasks}
        self.rules: dict[str, list[str]] = {}  # by arm

    def _task(self, name: str) -> MadeTask:
        world, dice = self.world, self.dice
        helps = [f"lesson-{n}" for n, share in enumerate(world.lessons) if dice.random() < share]
        if dice.random() < 0.5:
            helps.append(f"answer-{name}")  # it helps no other task
        harms = {f"harm-{n}" for n in range(HARMS) if dice.random() < HARMED_SHARE}
        insight = dice.betavariate(2 * world.insight, 2 - 2 * world.insight)
        return MadeTask(dice.betavariate(*PASS_RATES), insight, helps, harms)

    def __call__(self, wave: Sequence[RunStep]) -> Iterator[Result]:
        for step in wave:
            if isinstance(step, Arm):
                body = step.files[0].text.rpartition("---\n")[2] if step.files else ""
                self.rules[step.key] = list(filter(None, body.splitlines()))
            elif isinstance(step, ModelQuestion):
                task = self.names[int(step.id.split("-")[1]) - 1]
                yield Answer(step.id, {"old": "", "new": self._rule(task), "why": ""})
            elif isinstance(step, TrialPlan):
                yield SingleTrial(step, self._trial(step.task, step.arm, Side.CANDIDATE))
            elif isinstance(step, PairPlan):
                yield made_pair(step, *(self._trial(step.task, step.arm_key(side), side) for side in Side))

    def _rule(self, name: str) -> str:
        task, dice = self.tasks[name], self.dice
        if dice.random() < self.world.harm:
            (harm,) = dice.choices(range(HARMS), [1 / (n + 1) for n in range(HARMS)])  # some mistakes recur
            return f"harm-{harm} answer-{name}" if dice.random() < 0.5 else f"harm-{harm}"
        if task.helped_by and dice.random() < task.insight / (1 - self.world.harm):
            return dice.choice(task.helped_by)
        return f"idle-{dice.randrange(30)}"

    def _trial(self, name: str, arm: str, side: Side) -> ScoredTrial:
        task, rules = self.tasks[name], self.rules[arm]
        effects = set(" ".join(rules).split())
        helps = len(effects.intersection([*task.helped_by, f"answer-{name}"]))
        rate = (1 - (1 - task.rate) * (1 - LIFT) ** helps) * 0.5 ** len(effects & task.harmed_by)
        return made_trial(self.dice.random() < rate * (1 - self.world.bloat) ** len(rules), side)


def true_gain(world: World, rules: Sequence[str]) -> float:
    effects, before = set(" ".join(rules).split()), PASS_RATES[0] / sum(PASS_RATES)
    failing = math.prod(1 - s * LIFT for n, s in enumerate(world.lessons) if f"lesson-{n}" in effects)
    unharmed = (1 - HARMED_SHARE / 2) ** sum(effect.startswith("harm") for effect in effects)
    return 100 * ((1 - (1 - before) * failing) * unharmed * (1 - world.bloat) ** len(rules) - before)


def new_skill_study(tasks: int, trials: int, seed: int = 0) -> Improve:
    names = [f"t{number}" for number in range(tasks)]
    made = tuple(Task(name, name, (Check("solved", CheckType.CONTAINS),)) for name in names)
    subject = new_skill_subject(Checkout(Path("/project")), "notes", force_load=False)
    suite = Suite(made, held_out=tuple(names[tasks // 2 :]))
    settings = replace(Settings(), confirm=True, seed=seed, max_trials=trials)
    return Improve(
        Manifest("improve", "notes", subject.baseline, subject.candidate, suite, settings, "improve")
    )


def simulate(world: World, tasks: int, trials: int, seed: int) -> Run:
    study = new_skill_study(tasks, trials, seed)
    player = Player(world, [task.id for task in study.manifest.suite.tasks], seed)
    done = run_steps(study.next_steps, player, Done())
    found = study.conclude(done)
    gain = true_gain(world, [edit.new for edit in found.merged])
    return Run(found, gain, len(done.trials) + 2 * len(done.pairs))


def main() -> None:
    count = int(sys.argv[1]) if sys.argv[1:] else 2000
    print(f"{count} runs each\nworld    tasks  budget  true gain  confirmed  trials")
    for name, tasks, trials in (
        ("typical", 24, 200),
        ("rich", 24, 200),
        ("null", 24, 200),
        ("null", 12, 400),
    ):
        runs = [simulate(WORLDS[name], tasks, trials, seed) for seed in range(count)]
        gain, confirmed = fmean(run.gain for run in runs), fmean(run.confirmed for run in runs)
        used = fmean(run.trials for run in runs)
        print(f"{name:8} {tasks:5} {trials:7} {gain:10.1f} {confirmed:10.1%} {used:7.0f}")


if __name__ == "__main__":
    main()
