"""What a sweep is, and its folder. Its runs are ordinary ones, in the `runs` folder beside `sweeps`."""

from __future__ import annotations

import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import datetime, timezone
from enum import Enum
from functools import cached_property
from pathlib import Path
from typing import Optional

from rashomon.errors import UserError
from rashomon.model.invocation import Invocation
from rashomon.model.manifest import Settings
from rashomon.store.home import HOME, project_root
from rashomon.store.records import Records
from rashomon.store.run import MANIFEST, RunFolder
from rashomon.system.lock import locked
from rashomon.verdict.evidence import MOST_PAIRS

RECORD, SWEEPS = "sweep.json", "sweeps"
NOT_FINISHED = "it has not finished"


class Kind(str, Enum):
    """Each is also the command that evaluates one such subject."""

    SKILL = "skill"
    PLUGIN = "plugin"
    FILE = "file"


class Status(str, Enum):
    PLANNED = "planned"
    EVALUATED = "evaluated"
    UNCHANGED = "unchanged"
    NO_SUITE = "no-suite"
    ERROR = "error"


@dataclass(frozen=True)
class Cell:
    """One subject on one model."""

    model: Optional[str] = None
    run: str = ""  # its folder's name
    error: str = ""  # why the run could not work


@dataclass(frozen=True)
class Row:
    path: str  # from the repository's root
    kind: Kind
    status: Status = Status.PLANNED
    typed: str = ""  # the path as a command needs it, from where the sweep was started
    note: str = ""  # what changed, or what is wrong
    was: str = ""  # its path in the commit that it is compared with; empty if it is compared with nothing
    plugin_was: str = ""  # that of its plugin, if the baseline needs the old version of that too
    suite_file: str = ""  # for a row without a suite, where a later sweep would find one, as typed
    tasks: int = 0
    task_set: str = ""  # equal for rows that have the same tasks
    cells: tuple[Cell, ...] = ()

    @property
    def key(self) -> tuple[str, str]:
        """A folder can be both a plugin and a skill."""
        return self.path, self.kind.value

    @property
    def title(self) -> str:
        # GitHub Actions obeys a line of its log that begins with two colons.
        path = f"./{self.path}" if self.path.lstrip().startswith("::") else self.path
        return f"{path} (plugin)" if self.kind is Kind.PLUGIN else path


@dataclass(frozen=True)
class Sweep:
    rows: tuple[Row, ...]
    settings: Settings  # `max_cost` and `jobs` are for all runs together
    models: tuple[Optional[str], ...] = (None,)
    every_task: bool = False  # --pairs all
    commit: str = ""  # that of --changed
    deleted: tuple[str, ...] = ()  # the subjects that only that commit has
    options: tuple[str, ...] = ()  # the words of the command line that decide what a subject's runs measure
    all_rows: str = ""  # a digest of the rows of all machines together
    head: str = ""  # the commit that was checked out
    joined: bool = False  # its runs were made on other machines, and cannot be resumed here
    stopped: str = NOT_FINISHED  # completes "The sweep is incomplete: ..."; empty once all is done

    @cached_property
    def to_run(self) -> list[Row]:
        return [row for row in self.rows if row.status in (Status.PLANNED, Status.EVALUATED)]

    def settings_of(self, row: Row) -> Settings:
        pairs = min(max(row.tasks, 2), MOST_PAIRS) if self.every_task else self.settings.pairs
        return replace(self.settings, pairs=pairs)

    def invocation(self, row: Row, model: str | None) -> Invocation:
        """The sweep of this one cell."""
        whole = Invocation("sweep", (row.typed,), tuple((option,) for option in self.options))
        options = whole.without(["--model"]).options
        return replace(whole, options=(*options, ("--model", model)) if model else options)


class SweepFolder(Records):
    def __init__(self, path: Path) -> None:
        super().__init__(path, set())
        self.home = path.parent.parent

    def sweep(self) -> Sweep:
        if not (sweep := self._read(RECORD, Sweep)):
            raise UserError(f"{self.path / RECORD} is damaged. `rashomon list` still shows the sweep's runs.")
        return sweep

    def write(self, sweep: Sweep) -> None:
        self._write(RECORD, sweep)

    def run(self, cell: Cell) -> RunFolder:
        return RunFolder(self.home / "runs" / Path(cell.run).name)

    def runs(self, sweep: Sweep) -> list[RunFolder]:
        return [self.run(cell) for row in sweep.rows for cell in row.cells if cell.run]

    def exclusive(self) -> AbstractContextManager[None]:
        message = f"Another process is working on {self.path}. Wait until it ends."
        return locked(self.path / "lock", if_busy=message)


def new_sweep(home: Path, sweep: Sweep) -> SweepFolder:
    time = f"{datetime.now(timezone.utc):%Y%m%d-%H%M%S-%f}"
    folder = SweepFolder(home / SWEEPS / f"{time[:-3]}-sweep-{uuid.uuid4().hex[:4]}")
    folder.write(sweep)
    return folder


def sweeps_in(home: Path) -> list[SweepFolder]:
    """Oldest first."""
    return [SweepFolder(path.parent) for path in sorted(home.glob(f"{SWEEPS}/*/{RECORD}"))]


def find_sweep(name: str) -> SweepFolder | None:
    """By its folder or that folder's name. `latest` is a sweep unless a run was started after it."""
    if name.lower() != "latest" and (Path(name) / RECORD).is_file():
        return SweepFolder(Path(name).resolve())
    home = project_root(Path.cwd()) / HOME
    sweeps = sweeps_in(home)
    if name.lower() != "latest" or not sweeps:
        return next((sweep for sweep in sweeps if sweep.path.name == name), None)
    # Names begin with the time, and a sweep gets its name once all its runs have theirs.
    newest_run = max((path.parent.name for path in home.glob(f"runs/*/{MANIFEST}")), default="")
    return sweeps[-1] if sweeps[-1].path.name > newest_run else None
