"""Working on a sweep's runs under one budget. Starting and resuming are the same thing."""

from __future__ import annotations

import math
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import replace

from rashomon.claude.binary import Claude
from rashomon.errors import UserError
from rashomon.model.goal import DEFAULT_PAIRS
from rashomon.model.manifest import Manifest
from rashomon.report.result import publish
from rashomon.report.studies.compare import CompareSection
from rashomon.runner.agent.call import NEAR_LIMIT
from rashomon.runner.before.preflight import CannotWork
from rashomon.runner.before.start import require_snapshots
from rashomon.runner.budget import Budget
from rashomon.runner.engine import advance
from rashomon.runner.session import Progress, open_session
from rashomon.store.run import PauseCause, RunFolder
from rashomon.studies.compare import Compare
from rashomon.studies.plan import resumed_manifest
from rashomon.studies.summary import Summary, read_summary
from rashomon.sweep.record import NOT_FINISHED, Cell, Row, Status, Sweep, SweepFolder
from rashomon.sweep.runs import first_look


class _Named(Progress):
    """Several runs work at once, so each line says which it is about."""

    def __init__(self, progress: Progress, name: str) -> None:
        self._progress, self._name = progress, name

    def started(self, label: str) -> None:
        self._progress.started(f"{self._name}: {label}")

    def ended(self, label: str, result: str) -> None:
        self._progress.ended(f"{self._name}: {label}", result)


class Sweeper:
    """The caller holds the sweep's lock."""

    def __init__(self, folder: SweepFolder, sweep: Sweep, claude: Claude, progress: Progress) -> None:
        self._folder, self._sweep, self._claude, self._progress = folder, sweep, claude, progress
        calls = [call for run in folder.runs(sweep) for call in run.calls()]
        self._budget = Budget(sweep.settings.max_cost, sweep.settings.jobs, calls)
        self._slots = threading.Semaphore(sweep.settings.jobs)
        self._cancel = threading.Event()
        self._errors: dict[str, str] = {}  # by run
        self._stopped = ""
        self._last_failure = ""
        self._has_paused_near_limit = False

    def advance(self) -> None:
        """Every run gets its first look before any gets more."""
        self._folder.write(replace(self._sweep, stopped=NOT_FINISHED))
        try:
            for whole in (False, True):
                self._round(whole)
        except BaseException:
            self._stopped = self._stopped or "it was interrupted"
            raise
        finally:
            rows = tuple(map(self._updated, self._sweep.rows))
            self._folder.write(replace(self._sweep, rows=rows, stopped=self._stopped))

    def _updated(self, row: Row) -> Row:
        cells = tuple(replace(cell, error=self._errors.get(cell.run, "")) for cell in row.cells)
        begun = any(self._folder.run(cell).calls() for cell in cells)
        return replace(row, cells=cells, status=Status.EVALUATED if begun else row.status)

    def _round(self, whole: bool) -> None:
        # Just enough runs at once to fill --jobs: when the money ends, more would only be left half done.
        with ThreadPoolExecutor(math.ceil(self._sweep.settings.jobs / DEFAULT_PAIRS)) as pool:
            cells = ((row, cell) for row in self._sweep.rows for cell in row.cells)
            futures = [pool.submit(self._guarded, row, cell, whole) for row, cell in cells]
            while True:
                try:
                    if not wait(futures, timeout=0.2).not_done:
                        break
                except KeyboardInterrupt:  # a second one lands here too, so the clean-up is never skipped
                    self._cancel.set()
        if self._cancel.is_set():
            raise KeyboardInterrupt
        for future in futures:
            future.result()

    def _guarded(self, row: Row, cell: Cell, whole: bool) -> None:
        if self._stopped or self._cancel.is_set() or cell.run in self._errors:
            return
        try:
            with (run := self._folder.run(cell)).exclusive():
                self._work_on(run, row, whole)
            self._last_failure = ""
        except UserError as error:
            message = self._errors[cell.run] = self._claude.secrets.redact(str(error))
            # One that two runs in a row meet, such as a refused login, would be met by all.
            if message == self._last_failure and not isinstance(error, CannotWork):
                self._stopped = f"two runs in a row failed in the same way ({message})"
            self._last_failure = message
        except Exception:
            self._stopped = "it met an error"
            raise

    def _work_on(self, run: RunFolder, row: Row, whole: bool) -> None:
        summary = _summary(run)
        if NEAR_LIMIT in summary.manifest.notices:
            self._has_paused_near_limit = True
        manifest = self._manifest_for(summary, row, whole)
        if not manifest:
            return
        if manifest.goal != summary.manifest.goal:  # a goal that cannot be met would undo the verdict
            Compare(manifest).refuse_pointless()
            require_snapshots(run, manifest)
        run.write_manifest(manifest)
        name = f"{row.path} on {manifest.settings.model}" if len(row.cells) > 1 else row.path
        try:
            with open_session(run, manifest, self._claude, _Named(self._progress, name)) as session:
                shared = replace(session, budget=self._budget, trial_slots=self._slots, cancel=self._cancel)
                shared.may_use_up_limit = self._has_paused_near_limit
                advance(shared, Compare(manifest))
        finally:
            with suppress(OSError):  # the disk may be what failed
                publish(_summary(run))
        if (pause := run.pause()) and pause.cause is PauseCause.REPEATED_FAULT:
            raise CannotWork(f"The run is paused: {pause.reason}.")
        if pause:
            self._stopped = pause.reason

    def _manifest_for(self, summary: Summary, row: Row, whole: bool) -> Manifest | None:
        """None if this round has nothing to do for the run."""
        stored, wanted = summary.manifest.settings, self._sweep.settings_of(row)
        settings = replace(stored, max_cost=wanted.max_cost, jobs=wanted.jobs, keep=wanted.keep)
        if not whole:
            # Pairs that the judge did not answer are finished, and yet are asked about again.
            lacking = not summary.finished or any(pair.awaits_judge for pair in summary.pairs)
            is_first_look = not stored.confirm and stored.pairs <= first_look(wanted).pairs
            return resumed_manifest(summary, settings) if lacking and is_first_look else None
        # The run may have been resumed by itself, and is never cut back.
        settings = replace(settings, confirm=stored.confirm or wanted.confirm)
        if settings.confirm:
            least = stored.max_pairs if stored.confirm else 0
            settings = replace(settings, max_pairs=max(least, wanted.max_pairs))
        else:
            settings = replace(settings, pairs=max(stored.pairs, wanted.pairs))
        manifest = resumed_manifest(summary, settings)
        return None if summary.finished and manifest.goal == summary.manifest.goal else manifest


def _summary(run: RunFolder) -> Summary:
    return read_summary(run, Compare(run.manifest()), CompareSection)
