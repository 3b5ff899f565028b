"""Prints the figures in docs/measurements.md, as Markdown tables.

    python -m devtools.simulate [--runs N] [--real-trials FILE]

FILE has recorded pass counts, in the columns model, task, passed_without, trials_without, passed_with
and trials_with.
"""

from __future__ import annotations

import argparse
import csv
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from devtools.made_trials import (
    Run,
    blocked_baseline,
    confirming,
    equal_versions,
    play,
    resumed_runs_of,
    runs_of,
    task,
    with_a_rule,
)
from rashomon.model.goal import DEFAULT_MARGIN, DEFAULT_MAX_PAIRS
from rashomon.verdict.effect import tally
from rashomon.verdict.power import Rates, power

USEFUL_GAIN = 0.1
_COLUMNS = ("better", "worse", "same", "trade-off", "cheaper", "ship")
_GOOD = Rates(0.75, 0.1)


def shares(runs: Iterable[Run]) -> dict[str, float]:
    """How often each effect came out, and `cheaper` and `ship`; under `pairs`, their mean number."""
    counts: Counter[str] = Counter()
    for run in runs:
        found = run.found
        counts.update(runs=1, pairs=tally(run.pairs).pairs, cheaper=found.cheaper)
        counts.update({found.effect.value: 1, "ship": run.verdict.recommendation == "ship"})
    return {name: counts[name] / counts["runs"] for name in (*_COLUMNS, "pairs")}


def misses(rates: Sequence[Rates], cost_ratio: float, runs: int) -> list[float]:
    net = sum(own.win - own.loss for own in rates) / len(rates)
    tasks = [task(own, cost_ratio=cost_ratio) for own in rates]
    return [
        sum(end) / runs for end in zip(*(run.ever_missed(net, cost_ratio) for run in runs_of(tasks, runs)))
    ]


def read_pass_rates(path: Path) -> list[list[tuple[float, float]]]:
    """For each model, each task's pass rate without and with its skills."""
    models = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as stream:
        for row in csv.DictReader(stream):
            without, skilled = (
                int(row[f"passed_{arm}"]) / int(row[f"trials_{arm}"]) for arm in ("without", "with")
            )
            models[row["model"]].append((without, skilled))
    return list(models.values())


def replays(
    models: Sequence[list[tuple[float, float]]], size: int, runs: int, *, equal: bool = False
) -> Iterator[Run]:
    """Each run has a useful suite of its own: random tasks of one model that gain 10 points or more on
    average. With `equal`, both arms have the rates without skills."""
    dice = random.Random(size)
    for seed in range(runs):
        suite: list[tuple[float, float]] = []
        while sum(skilled - without for without, skilled in suite) < USEFUL_GAIN * size - 1e-9:
            suite = dice.sample(dice.choice(models), size)
        tasks = [
            task(Rates.from_pass_rates(without, without if equal else skilled)) for without, skilled in suite
        ]
        yield play(tasks, confirming(size, seed=seed), dice)


def _cases(runs: int) -> dict[str, Iterator[Run]]:
    even, up, down = Rates(0.25, 0.25), Rates(0.7, 0.3), Rates(0.3, 0.7)
    return {
        "Equal sides, no ties, 20 tasks": runs_of([task(Rates(0.5, 0.5))] * 20, runs),
        "Equal sides, 80% ties, 20 tasks": runs_of([task(Rates(0.1, 0.1))] * 20, runs),
        "Equal sides, only ties": runs_of([task(Rates(0, 0))] * 3, runs),
        "Equal versions that each load 70% of the time": runs_of([equal_versions(0.7)] * 3, runs),
        "Equal versions that each load 30% of the time": runs_of([equal_versions(0.3)] * 3, runs),
        "Two tasks that cancel, half of the losing one's pairs invalid": runs_of(
            [task(up), task(down, invalid=0.5)], runs
        ),
        "Ten tasks always won and ten always lost": runs_of(
            [task(Rates(1, 0)), task(Rates(0, 1))] * 10, runs
        ),
        "Six tasks that cancel, after a first look lengthened while it was behind": resumed_runs_of(
            [task(Rates(0.9, 0.1)), task(Rates(0.1, 0.9))] * 3, runs
        ),
        "50 alike tasks, half ties, `--max-pairs 300`": runs_of([task(even)] * 50, runs // 10, pairs=300),
        "Two alike tasks, no ties": runs_of([task(Rates(0.5, 0.5))] * 2, runs),
        "One task always won and one always lost": runs_of(
            [task(Rates(1, 0)), task(Rates(0, 1))], runs // 10
        ),
        "75% wins and 10% losses, 20 tasks": runs_of([task(_GOOD)] * 20, runs),
        "Only ties, at 0.9 of the cost": runs_of([task(Rates(0, 0), cost_ratio=0.9)] * 3, runs),
        "Only ties, at half the cost": runs_of([task(Rates(0, 0), cost_ratio=0.5)] * 3, runs),
        "Both sides always fail, at half the cost": runs_of(
            [task(Rates(0, 0, 1), cost_ratio=0.5)] * 3, runs // 10
        ),
        "Equal sides, but an obstacle fails 30% of the baseline's trials": runs_of(
            [blocked_baseline(0.3)] * 3, runs
        ),
        "Equal sides, 70% ties, which a rule breaks half of the time": runs_of(
            [with_a_rule(Rates(0.15, 0.15), 0.5)], runs
        ),
        "Equal sides, only ties, which a rule breaks half of the time": runs_of(
            [with_a_rule(Rates(0, 0), 0.5)], runs
        ),
        "Only ties, and both sides always fail one task of ten": runs_of(
            [task(Rates(0, 0, 1)), *[task(Rates(0, 0))] * 9], runs // 10
        ),
    }


def _table(head: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n| {' | '.join(head)} |\n|{'---|' * len(head)}")
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def _share_row(name: str, runs: Iterable[Run]) -> list[str]:
    found = shares(runs)
    return [name, *(f"{found[column]:.1%}" for column in _COLUMNS), f"{found['pairs']:.1f}"]


def _exact_row(rates: Rates) -> list[str]:
    found = power([rates], DEFAULT_MAX_PAIRS, DEFAULT_MARGIN)
    chances = (f"{chance:.2%}" for chance in (found.better, found.same))
    return [f"{rates.win:.0%} / {rates.loss:.0%}", *chances, f"{found.expected_pairs:.1f}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=4000)
    parser.add_argument("--real-trials", type=Path, metavar="FILE")
    args = parser.parse_args()
    one_task = ((0.5, 0.5), (0.25, 0.25), (0.05, 0.05), (0, 0), (0.2, 0), (0.6, 0.2), _GOOD, (0.9, 0.03))
    _table(
        ("Wins / losses", "`better`", "`same`", "Mean pairs"), (_exact_row(Rates(*own)) for own in one_task)
    )
    head = (*(f"`{column}`" for column in _COLUMNS), "Mean pairs")
    _table(("Case", *head), (_share_row(*case) for case in _cases(args.runs).items()))
    sizes = {
        "Equal sides, no ties, equal cost": ([Rates(0.5, 0.5)] * 3, 1.0),
        "30% wins and 10% losses, twice the cost": ([Rates(0.3, 0.1)] * 3, 2.0),
        "20 unlike tasks, 0.8 of the cost": (
            [Rates(0.9, 0), Rates(0, 0), Rates(0.1, 0.1), Rates(0, 0.6)] * 5,
            0.8,
        ),
    }
    rows = ([name, *(f"{end:.1%}" for end in misses(*case, args.runs // 2))] for name, case in sizes.items())
    _table(("Case", "Net rate, low", "Net rate, high", "Cost, low", "Cost, high"), rows)
    if args.real_trials:
        models = read_pass_rates(args.real_trials)
        suites = {f"{size} tasks": replays(models, size, args.runs) for size in (5, 10, 30)}
        suites["10 tasks, both sides without skills"] = replays(models, 10, args.runs, equal=True)
        _table(("Suite", *head), (_share_row(*case) for case in suites.items()))


if __name__ == "__main__":
    main()
