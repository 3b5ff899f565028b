"""What each run of a sweep found, read from its result.json, and what earlier sweeps had found."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path

from rashomon.report.sentences.sizes import Size
from rashomon.runner.budget import Spend, spend
from rashomon.store.records import decode
from rashomon.store.run import RESULT, RunFolder
from rashomon.sweep.record import SWEEPS, Cell, Row, Status, Sweep, SweepFolder
from rashomon.verdict.evidence import Tally

_SWEEPS_RECALLED = 20


class Standing(IntEnum):
    """Worst first."""

    REJECT = 0
    REVISE = 1
    ERROR = 2
    INCONCLUSIVE = 3
    UNFINISHED = 4
    NO_SUITE = 5
    SHIP = 6
    UNCHANGED = 7

    @property
    def word(self) -> str:
        return self.name.replace("_", " ").capitalize()


@dataclass(frozen=True)
class Result:
    """Of one subject on one model."""

    model: str | None
    standing: Standing = Standing.UNFINISHED
    run: RunFolder | None = None  # None until it has a report
    recommendation: str | None = None
    cause: str = ""
    reason: str = ""
    confirmed: bool = False
    tally: Tally = Tally()
    net: Size | None = None
    spend: Spend = Spend(0, 0)
    before: str = ""  # the last sweep's verdict, if that was another


@dataclass(frozen=True)
class RowResults:
    row: Row
    results: list[Result]  # one for each model, or none if the row is not to be run
    is_new: bool = False  # earlier sweeps had other rows of this one, and not it

    @property
    def worst(self) -> Result | None:
        return min(self.results, key=_order, default=None)

    @property
    def standing(self) -> Standing:
        return self.worst.standing if self.worst else Standing[self.row.status.name]


def read_results(folder: SweepFolder, sweep: Sweep) -> list[RowResults]:
    """Worst first."""
    earlier = dict[tuple[str, str, str], dict[object, str]]()
    for key, verdicts in _earlier_verdicts(folder):
        earlier.setdefault(key, verdicts)
    keys = {row.key: (*row.key, against(sweep, row)) for row in sweep.to_run}
    has_precedent = not earlier.keys().isdisjoint(keys.values())
    found = []
    for row in sweep.rows:
        results, is_new = [], False
        if row.status in (Status.PLANNED, Status.EVALUATED):
            verdicts = earlier.get(keys[row.key], {})
            cells = row.cells or map(Cell, sweep.models)
            results = [_with_before(_result(folder, cell), verdicts) for cell in cells]
            is_new = has_precedent and not verdicts
        found.append(RowResults(row, results, is_new))
    return sorted(found, key=lambda line: _order(line.worst) if line.worst else (line.standing, 0))


def against(sweep: Sweep, row: Row) -> str:
    return sweep.commit if row.was else "none"


def _order(result: Result) -> tuple[Standing, float]:
    return result.standing, (result.net and result.net.estimate) or 0


def _result(folder: SweepFolder, cell: Cell) -> Result:
    result, run = Result(cell.model), folder.run(cell)
    if cell.run:
        result = replace(result, spend=spend(run.calls()))
        # A run that has not begun has no such file, and one that is damaged must not pass.
        with suppress(OSError, ValueError, KeyError, TypeError):
            stored = json.loads((run.path / RESULT).read_bytes())
            tally = Tally(*(stored["pairs"][name] for name in Tally._fields))
            net = stored["net_win_rate"]
            result = replace(
                result,
                standing=Standing[stored["recommendation"].upper() if stored["finished"] else "UNFINISHED"],
                run=run,
                recommendation=stored["recommendation"],
                cause=stored["cause"] if stored["finished"] else "",
                reason=stored["reason"],
                confirmed=stored["strength"] == "confirmed",
                tally=tally,
                net=Size(net["estimate"], net["low"], net["high"]) if tally.pairs else None,
            )
    if cell.error and result.standing > Standing.ERROR:
        return replace(result, standing=Standing.ERROR, cause="", reason=cell.error)
    return result


def _with_before(result: Result, verdicts: dict[object, str]) -> Result:
    """On a model that the last sweep did not have, the verdict is set against that sweep's last model."""
    if not verdicts or not result.cause:
        return result
    model = result.model if result.model in verdicts else list(verdicts)[-1]
    if verdicts[model] == result.recommendation:
        return result
    elsewhere = "" if model == result.model else f" on {model or 'the default model'}"
    return replace(result, before=verdicts[model].capitalize() + elsewhere)


def _earlier_verdicts(folder: SweepFolder) -> Iterator[tuple[tuple[str, str, str], dict[object, str]]]:
    """Newest first: each subject with what it was compared with, and its verdict on each model."""
    files: list[Path] = sorted(folder.home.glob(f"{SWEEPS}/*/{RESULT}"), reverse=True)
    for file in [file for file in files if file.parent.name < folder.path.name][:_SWEEPS_RECALLED]:
        with suppress(OSError, ValueError, KeyError, TypeError):
            for subject in json.loads(file.read_bytes())["subjects"]:
                finished = (cell for cell in subject["models"] if cell["finished"])
                if verdicts := {cell["model"]: decode(str, cell["recommendation"]) for cell in finished}:
                    yield (subject["path"], subject["kind"], subject["against"]), verdicts
