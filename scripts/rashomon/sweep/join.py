"""Carrying a sweep between machines: copying it without the repository's objects, and joining the copies."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from rashomon.errors import UserError
from rashomon.files import write_atomic
from rashomon.report.privacy import is_private
from rashomon.store.run import MANIFEST, REPORT, RESULT, RunFolder
from rashomon.sweep.plan import digest_of_rows
from rashomon.sweep.record import RECORD, SWEEPS, Status, SweepFolder, new_sweep
from rashomon.terminal_text import counted


def copy_runs(runs: Iterable[RunFolder], home: Path) -> None:
    for run in runs:
        target = home / "runs" / run.path.name
        if run.path.is_dir() and target.resolve() != run.path.resolve():
            # Inside a project, the copy would otherwise show later trials the instruction and its checks.
            write_atomic(target / ".gitignore", "*\n")
            for path in _to_pass_on(run):
                if path.is_dir():
                    shutil.copytree(path, target / path.name, dirs_exist_ok=True)
                else:
                    shutil.copyfile(path, target / path.name)


def _to_pass_on(run: RunFolder) -> list[Path]:
    """A run stores files that its report only names, such as a skill's .env, and trials may quote them."""
    arms = run.manifest().arms if (run.path / MANIFEST).exists() else ()
    if any(is_private(file) for arm in arms for file in arm.files):
        return [path for path in run.path.iterdir() if path.name in (REPORT, RESULT, "calls")]
    return [path for path in run.path.iterdir() if path != run.objects]


def join(parts: Path, home: Path) -> SweepFolder:
    """`parts` holds what --output wrote: for the plan, and on each machine."""
    folders = [SweepFolder(path.parent) for path in parts.glob(f"**/{SWEEPS}/*/{RECORD}")]
    sweeps = {folder: folder.sweep() for folder in sorted(folders, key=lambda folder: folder.path.name)}
    if not sweeps:
        raise UserError(f"There is no part of a sweep in {parts}. Give the folder that holds each --output.")
    if len({(sweep.head, sweep.all_rows, sweep.options) for sweep in sweeps.values()}) > 1:
        remedy = "Give every machine the same commit and options, and an empty --output."
        raise UserError(f"The parts in {parts} are of different sweeps. {remedy}")
    whole = max(sweeps.values(), key=lambda sweep: len(sweep.rows))
    if digest_of_rows(whole.rows) != whole.all_rows:
        raise UserError(f"{parts} lacks the plan, which lists every subject. Add it with --dry-run --output.")
    rows, stopped = {row.key: row for row in whole.rows}, {}
    for folder, sweep in sweeps.items():  # oldest first, so a job that was run again replaces its rows
        copy_runs(folder.runs(sweep), home)
        for row in sweep.rows:
            if row.cells or row.status is Status.ERROR:
                rows[row.key], stopped[row.key] = row, sweep.stopped if row.cells else ""
    why = next((f"on one machine or more, {reason}" for reason in stopped.values() if reason), "")
    if missing := [row for row in whole.to_run if row.key not in stopped]:
        why = f"no machine delivered {counted(len(missing), 'subject')}, so see the jobs' logs"
    return new_sweep(home, replace(whole, rows=tuple(rows.values()), joined=True, stopped=why))
