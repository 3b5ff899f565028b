"""Seeded audits through the real study, for docs/measurements.md. Only the trials are made up."""

from __future__ import annotations

import argparse
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import mean

from devtools.made_trials import run_pairs
from rashomon.audit.screening import ItemVerdict
from rashomon.audit.search import default_search_pairs
from rashomon.audit.state import AuditState, AuditStatus
from rashomon.audit.study import Audit
from rashomon.model.arm import SKILLS, Arm, Part, PartKind
from rashomon.model.item import Item, ItemKind
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.pair import Pair
from rashomon.model.steps import PairPlan, Span
from rashomon.model.task import Suite, Task
from rashomon.model.trial import ScoredTrial, Side
from rashomon.verdict.power import made_pair, made_trial

# Makes a trial of the numbered task, given the numbered skills that its arm has.
Agent = Callable[[random.Random, int, set[int], Side], ScoredTrial]
HELPFUL, HARMFUL, IDLE = {0, 1, 2}, 3, set(range(4, 12))
LOW, HIGH = 0.15, 0.9


def agent(chance: Callable[[int, set[int]], float], loads: Callable[[int, int], bool] | None = None) -> Agent:
    """It passes with `chance(task, skills)`. Every skill loads, unless `loads(task, skill)` says not."""

    def trial(dice: random.Random, task: int, skills: set[int], side: Side) -> ScoredTrial:
        used = tuple(f"skill {skill}" for skill in skills if not loads or loads(task, skill))
        return made_trial(dice.random() < chance(task, skills), side, used=used)

    return trial


def planted(task: int, skills: set[int]) -> float:
    """Three skills each lift three tasks, and a fourth drops the other three."""
    owner = task // 3
    return HIGH if (owner in skills) != (owner == HARMFUL) else LOW


def any_will_do(alike: set[int], task: int, skills: set[int]) -> float:
    """Any one of these skills lifts the first three tasks. The others need none."""
    return HIGH if task >= 3 or skills & alike else LOW


def audit_of(seed: int, skills: int = 12, tasks: int = 12, **settings: float) -> Audit:
    parts = tuple(Part(PartKind.SKILL, str(n), f"{SKILLS}/{n}") for n in range(skills))
    items = tuple(Item(p.name, ItemKind.SKILL, Span(f"{p.path}/SKILL.md", 1, 1), p.label) for p in parts)
    suite, full = Suite(tuple(Task(str(n), "") for n in range(tasks))), Arm("the full set", parts=parts)
    chosen = Settings(**{"pairs": default_search_pairs(tasks), "confirm": True, "seed": seed, **settings})  # type: ignore[arg-type]
    return Audit(Manifest("audit", "library", full, full, suite, chosen, "audit", items=items))


@dataclass(frozen=True)
class Run:
    state: AuditState
    pairs: list[Pair]

    @property
    def removed(self) -> set[int]:
        return {int(item.name) for item in self.state.remove}

    @property
    def confirmed(self) -> bool:
        return self.state.status is AuditStatus.CONFIRMED

    def confirmed_without(self, skills: set[int]) -> bool:
        return self.confirmed and self.removed >= skills

    @property
    def pruned_well(self) -> bool:
        gone = self.removed
        return self.confirmed and not gone & HELPFUL and HARMFUL in gone and len(gone & IDLE) >= 6

    @property
    def named(self) -> set[int]:
        claims = (ItemVerdict.HELPS, ItemVerdict.HURTS)
        return {int(name) for name, verdict in self.state.search.verdicts.items() if verdict in claims}


def play(study: Audit, trial: Agent, earlier: Sequence[Pair] = ()) -> Run:
    dice = random.Random(study.manifest.settings.seed)

    def pair(plan: PairPlan) -> Pair:
        arms = ((side, {int(part.name) for part in study.arm(plan, side).parts}) for side in Side)
        return made_pair(plan, *(trial(dice, int(plan.task), skills, side) for side, skills in arms))

    pairs = run_pairs(lambda pairs: study.state(pairs).next, lambda wave: map(pair, wave), earlier)
    return Run(study.state(pairs), pairs)


def runs_of(trial: Agent, runs: int, skills: int = 12, tasks: int = 12, **settings: float) -> list[Run]:
    return [play(audit_of(seed, skills, tasks, **settings), trial) for seed in range(runs)]


def figures(count: int) -> Iterator[str]:
    def row(title: str, runs: list[Run], **shares: Callable[[Run], float]) -> str:
        found = (f"{name.replace('_', ' ')} {mean(map(test, runs)):.1%}" for name, test in shares.items())
        return f"{title}: {', '.join(found)}; {mean(2 * len(run.pairs) for run in runs):.0f} trials"

    own_tasks = agent(planted, lambda task, skill: task // 3 == skill % 4)
    for title, trial, settings in (
        ("every skill loads on every task", agent(planted), {}),
        ("each loads on three", own_tasks, {}),
        ("every skill loads, --pairs 120", agent(planted), {"pairs": 120}),
    ):
        yield row(
            title,
            runs_of(trial, count, **settings),
            pruned_well=lambda run: run.pruned_well,
            lost_a_helpful_one=lambda run: bool(run.removed & HELPFUL),
            real_effects_named=lambda run: len(run.named - IDLE) / 4,
            named_an_idle_one=lambda run: bool(run.named & IDLE),
        )
    for title, chance in (
        ("as above", lambda task, _: LOW if task < 9 else HIGH),
        ("at 50%", lambda *_: 0.5),
    ):
        runs = runs_of(agent(chance), count)
        yield row(
            f"twelve idle, tasks {title}",
            runs,
            named_any=lambda r: bool(r.named),
            confirmed=lambda r: r.confirmed,
        )
    for alike in (2, 4):
        same = set(range(alike))
        runs = runs_of(agent(partial(any_will_do, same)), count)
        yield row(
            f"{alike} give the same help",
            runs,
            confirmed=lambda run: run.confirmed,
            confirmed_without_any=partial(Run.confirmed_without, skills=same),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=300)
    for line in figures(parser.parse_args().runs):
        print(line, flush=True)


if __name__ == "__main__":
    main()
