"""The runs of a repository: starting one, finding one, and what the earlier ones tell."""

from __future__ import annotations

import json
import uuid
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path

from rashomon.errors import UserError
from rashomon.store.home import HOME, project_root, rashomon_home
from rashomon.store.run import MANIFEST, RESULT, RunFolder
from rashomon.store.trial_folder import TrialFolder
from rashomon.system.scratch import remove_tree

_WORK = (MANIFEST, RESULT, "calls", "pairs", "trials", "answers", "triggers")


@dataclass(frozen=True)
class History:
    same_series: int = 0
    cost_per_trial: float | None = None  # with its share of the judge
    costed_runs: int = 0


@dataclass(frozen=True)
class RunCost:
    series: str | None  # None if it had no valid pair, and so was no earlier try at a verdict
    trials: int
    cost_usd: float  # 0 if it is unknown


def now() -> str:
    return datetime.now(timezone.utc).isoformat(timespec="seconds")


def new_run(root: Path) -> RunFolder:
    name = f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S-%f}"[:-3] + f"-{uuid.uuid4().hex[:4]}"
    path = rashomon_home(root) / "runs" / name
    path.mkdir(parents=True)
    return RunFolder(path)


def find_run(name: str) -> RunFolder:
    """`name` is a run folder, a run folder's name, or `latest`."""
    if name.lower() != "latest" and (Path(name) / MANIFEST).is_file():
        return RunFolder(Path(name).resolve())
    folder = project_root(Path.cwd()) / HOME / "runs"
    runs = sorted(path.parent for path in folder.glob(f"*/{MANIFEST}"))
    if not (matching := [run for run in runs if name.lower() in ("latest", run.name)]):
        remedy = "Give a run folder or `latest`." if runs else "Start one with `rashomon skill`."
        raise UserError(f"No run {name!r} in {folder}. {remedy}")
    return RunFolder(matching[-1])


def remove_orphans(root: Path) -> list[Path]:
    """Remove the folders of runs that were killed while their snapshot was taken."""
    removed = []
    for path in sorted((root / HOME / "runs").glob("*")):
        begun = path.is_dir() and not path.is_symlink() and RunFolder(path).objects.is_dir()
        # A run that has lost its manifest still holds paid work.
        if begun and not RunFolder(path).in_use() and not any((path / name).exists() for name in _WORK):
            remove_tree(path)
            removed.append(path)
    return removed


def read_history(root: Path, series: str) -> History:
    return history_of(list(run_costs(root)), series)


def history_of(runs: Sequence[RunCost], series: str) -> History:
    """The estimate comes from runs of the same tasks where there are any, and otherwise from all."""
    same = [run for run in runs if run.series == series]
    costed = [run for run in same if run.cost_usd] or [run for run in runs if run.cost_usd]
    mean = sum(run.cost_usd for run in costed) / sum(run.trials for run in costed) if costed else None
    return History(len(same), mean, len(costed))


def run_costs(root: Path) -> Iterator[RunCost]:
    """One for each run in which an agent got to work."""
    for path in (root / HOME / "runs").glob(f"*/{RESULT}"):
        with suppress(OSError, ValueError, KeyError, TypeError):
            result = json.loads(path.read_bytes())
            cost = float(result["cost_usd"] or 0)
            if "pairs" in result and result["pairs"]["valid"]:
                yield RunCost(result["series"], int(result["trials"]), cost)
            elif cost and (trials := _trials_without_a_fault(path.parent)):
                yield RunCost(None, trials, cost)


def _trials_without_a_fault(run: Path) -> int:
    """The others cost little or nothing, and would make a trial look cheap."""
    folders = (*run.glob("pairs/*/*/"), *run.glob("trials/*/"))
    trials = (TrialFolder(folder, set()).trial() for folder in folders if folder.is_dir())
    return sum(not trial.ending.is_fault for trial in trials if trial)
