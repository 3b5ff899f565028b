"""Seeded audits and probes of an instruction file, through the real studies, for docs/measurements.md.

Only the writer's answer, the grader's marks and the judge's picks are made up.
"""

from __future__ import annotations

import argparse
import random
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from statistics import mean
from typing import Any, NamedTuple

from rashomon.audit.probes import briefs, in_batches, probe_range
from rashomon.audit.search import default_search_pairs
from rashomon.audit.state import AuditStatus
from rashomon.audit.study import Audit
from rashomon.instructions.passages import sections
from rashomon.model.arm import Arm, Part, PartKind
from rashomon.model.done import Done, Result
from rashomon.model.item import Item, ItemKind
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.steps import Answer, ModelQuestion, PairPlan, RunStep
from rashomon.model.task import File, Suite, Task
from rashomon.model.trial import (
    Classification,
    CriterionResult,
    Ending,
    Grade,
    Judgment,
    Mark,
    ScoredTrial,
    Side,
    Trial,
)
from rashomon.probe.brief import Brief
from rashomon.probe.study import DEFAULT_TRIALS, Probe
from rashomon.runner.loop import run_steps
from rashomon.studies.study import Study
from rashomon.verdict.pair_table import decide_pair

FILE = Part(PartKind.INSTRUCTIONS, "CLAUDE.md", "CLAUDE.md")


class Habit(NamedTuple):
    """How often the agent follows a rule, and in what share of its tasks' trials the rule arises."""

    with_it: float
    without_it: float
    arises: float = 0.9
    guard: bool = False


GUARD, NEVER_ARISES = Habit(1, 1, guard=True), Habit(0.9, 0.1, arises=0)
NEEDED, HALF_NEEDED = (Habit(0.9, 0.1), Habit(0.9, 0.3)), Habit(0.9, 0.5)
REDUNDANT, IGNORED = (Habit(1, 1), Habit(0.95, 0.95)), Habit(0.1, 0.1)
IDLE = (*REDUNDANT, IGNORED)
JUDGE_PICKS = 0.05  # the share of pairs in which the judge prefers a side, at random


def _quote(number: int) -> str:
    return f"Keep to convention {number}."


@dataclass(frozen=True)
class World:
    """A CLAUDE.md with one rule in each section."""

    habits: Sequence[Habit]
    tasks_for_a_rule: int

    def arm(self) -> Arm:
        text = "".join(f"## {n}\n\n{_quote(n)}\n\n" for n in range(len(self.habits)))
        return Arm("the full set", (File(FILE.path, text),), parts=(FILE,))

    def written(self, brief: Brief, dice: random.Random) -> dict[str, Any]:
        """As many tasks as the brief allows. Each rule is checked on some of them, drawn at random."""
        text, tasks = "".join(brief.pages.values()), range(brief.most_tasks)
        rules, criteria = [], [list[dict[str, str]]() for _ in tasks]
        for number, habit in enumerate(self.habits):
            if _quote(number) in text:
                rules.append({"id": f"r{number}", "quote": _quote(number), "guard": habit.guard})
                for task in dice.sample(tasks, 0 if habit.guard else self.tasks_for_a_rule):
                    criteria[task].append({"rule": f"r{number}", "text": str(number)})
        return {
            "rules": rules,
            "tasks": [
                {"id": f"t{n}", "prompt": f"Do job {n}.", "criteria": c} for n, c in enumerate(criteria) if c
            ],
        }

    def trial(self, task: Task, arm: Arm, side: Side, dice: random.Random) -> ScoredTrial:
        text, marks = "".join(file.text for file in arm.files), {}
        for check in task.checks:
            number = int(check.description)
            habit = self.habits[number]
            follows = dice.random() < (habit.with_it if _quote(number) in text else habit.without_it)
            found = CriterionResult.MET if follows else CriterionResult.NOT_MET
            marks[check.id] = Mark(
                "", found if dice.random() < habit.arises else CriterionResult.NOT_EXERCISED
            )
        used = (FILE.label,) if text else ()
        return ScoredTrial(Trial(Ending.COMPLETED, answer=side.value, used=used), {}, Grade(), marks)


def _judgments(dice: random.Random) -> list[Judgment]:
    pick = dice.choice(list(Side)) if dice.random() < JUDGE_PICKS else None
    kind = Classification.STRUCTURAL if pick else Classification.VARIANCE
    return [Judgment(first, pick, kind) for first in Side]


def play(study: Study, asked: Sequence[Brief], world: World) -> tuple[Manifest, Done]:
    """The manifest comes back with the tasks that were written."""
    dice = random.Random(study.manifest.settings.seed)
    replies = {brief.prefix: world.written(brief, dice) for brief in asked}

    def play_wave(wave: Sequence[RunStep]) -> Iterator[Result]:
        nonlocal study
        for step in wave:
            suite = study.manifest.suite
            if isinstance(step, ModelQuestion):
                yield Answer(step.id, next(replies[start] for start in replies if step.id.startswith(start)))
            elif isinstance(step, Task):
                study = study.of(replace(study.manifest, suite=replace(suite, tasks=(*suite.tasks, step))))
            elif isinstance(step, PairPlan):
                task = suite.task(step.task)
                baseline, candidate = (world.trial(task, study.arm(step, side), side, dice) for side in Side)
                yield decide_pair(step, task.checks, baseline, candidate, _judgments(dice))

    done = run_steps(lambda done: study.next_steps(done), play_wave, Done())
    return study.manifest, done


class Audited(NamedTuple):
    confirmed: bool
    removed: list[Habit]  # by the patch, confirmed or not
    trials: int

    @property
    def lost_a_needed_rule(self) -> bool:
        return any(habit in (*NEEDED, HALF_NEEDED) for habit in self.removed)


def audited(world: World, seed: int) -> Audited:
    arm = world.arm()
    found = sections(FILE.path, arm.files[0].text)
    items = in_batches(arm, [Item(name, ItemKind.SECTION, span, FILE.label) for name, span in found])
    settings = Settings(pairs=default_search_pairs(probe_range(items)[1]), confirm=True, seed=seed)
    manifest = Manifest("audit", "file", arm, arm, Suite(), settings, "audit", items=items)
    manifest, done = play(Audit(manifest), list(briefs(manifest).values()), world)
    state = Audit(manifest).state(done.pairs, done.answers)
    removed = [world.habits[int(item.name)] for item in state.remove]
    return Audited(state.status is AuditStatus.CONFIRMED, removed, 2 * len(done.pairs))


def probed(world: World, seed: int) -> list[str]:
    """The verdict on each rule."""
    settings = Settings(max_trials=DEFAULT_TRIALS, seed=seed)
    study = Probe(Manifest("probe", "file", Arm("none"), world.arm(), Suite(), settings, "probe"))
    manifest, done = play(study, [study.brief], world)
    return [found.verdict.value for found in Probe(manifest).conclude(done).results]


def sixteen_sections(needed: Sequence[Habit], tasks_for_a_rule: int) -> World:
    """Redundant rules fill the sections that are left."""
    return World((GUARD, NEVER_ARISES, IGNORED, *needed, *REDUNDANT * 8)[:16], tasks_for_a_rule)


def audit_figures(count: int) -> Iterator[str]:
    for title, world in (
        ("4 needed, two tasks a rule", sixteen_sections(NEEDED * 2, 2)),
        ("4 needed, one task a rule", sixteen_sections(NEEDED * 2, 1)),
        ("8 needed, one task a rule", sixteen_sections(NEEDED * 4, 1)),
        ("4 half needed, two tasks a rule", sixteen_sections([HALF_NEEDED] * 4, 2)),
        ("4 half needed, one task a rule", sixteen_sections([HALF_NEEDED] * 4, 1)),
    ):
        runs = [audited(world, seed) for seed in range(count)]
        confirmed = [run for run in runs if run.confirmed]
        shares = {
            "confirmed": confirmed,
            "confirmed without a needed rule": [run for run in confirmed if run.lost_a_needed_rule],
            "any patch without one": [run for run in runs if run.lost_a_needed_rule],
            "without the guard or the untested": [r for r in runs if {GUARD, NEVER_ARISES} & set(r.removed)],
        }
        idle_gone = sum(habit in IDLE for run in confirmed for habit in run.removed) / max(1, len(confirmed))
        yield (
            f"{title}: {', '.join(f'{name} {len(some) / count:.1%}' for name, some in shares.items())}; "
            f"{idle_gone:.1f} of {sum(habit in IDLE for habit in world.habits)} idle go when confirmed; "
            f"{mean(run.trials for run in runs):.0f} trials"
        )


def probe_figures(count: int) -> Iterator[str]:
    world = World((*NEEDED, HALF_NEEDED, *IDLE) * 2, tasks_for_a_rule=2)
    verdicts = {habit: Counter[str]() for habit in world.habits}
    for seed in range(count):
        for habit, verdict in zip(world.habits, probed(world, seed)):
            verdicts[habit][verdict] += 1
    for habit, seen in verdicts.items():
        shares = (f"{verdict} {times / sum(seen.values()):.1%}" for verdict, times in seen.most_common())
        yield f"probe, {habit.with_it:.0%} with and {habit.without_it:.0%} without: {', '.join(shares)}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    count = parser.parse_args().runs
    for line in chain(probe_figures(count), audit_figures(count)):
        print(line, flush=True)


if __name__ == "__main__":
    main()
