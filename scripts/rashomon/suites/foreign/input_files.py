"""The input files that another tool's suite hands to both arms."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Callable

from rashomon.errors import UserError
from rashomon.files import MEGABYTE, read_bytes
from rashomon.model.task import File
from rashomon.suites.fields import Notices, inside, relative_path

TOTAL_LIMIT = 50 * MEGABYTE  # a file counts once for each task, as it does in the run folder
MOST_FILES = 20_000

# Why a file must stay out of the trials, or "" if it may go in.
Objection = Callable[[Path], str]


class InputFiles:
    """Collects the files of one suite, within the limits."""

    def __init__(self, notices: Notices) -> None:
        self._notices = notices
        self._bytes = self._count = 0

    def find(self, task: str, written: str, bases: Sequence[Path], objection: Objection) -> Iterator[File]:
        """The file, or every file of the folder, that `written` names under the first base that has it."""
        name = relative_path(written)
        if name is None:
            return self._withhold(task, written, "its path leaves the suite's folder")
        base = next((base for base in bases if os.path.exists(base / name)), None)
        if base is None:
            return self._withhold(task, written, f"it was not found in {bases[0]}")
        if not inside(base / name, base):
            return self._withhold(task, written, "it links to a place outside the suite's folder")
        for path in sorted((base / name).rglob("*")) if (base / name).is_dir() else [base / name]:
            relative = path.relative_to(base).as_posix()
            if not inside(path, base):
                self._withhold(task, relative, "it links to a place outside the suite's folder")
            elif path.is_file() and (reason := objection(path)):
                self._withhold(task, relative, reason)
            elif path.is_file():
                yield from self.make(task, relative, read_bytes(path), bool(path.stat().st_mode & 0o100))
        return None

    def make(self, task: str, written: str, data: bytes, executable: bool = False) -> Iterator[File]:
        name = relative_path(written)
        if name is None or name == ".":
            return self._withhold(task, written, "its path is not inside the worktree")
        parts = name.lower().split("/")
        if ".git" in parts or parts[0] == ".claude":
            # Either can hold hooks, and an imported suite runs nothing without --scaffold.
            return self._withhold(task, written, "it would configure git or Claude Code")
        self._bytes += len(data)
        self._count += 1
        if self._bytes > TOTAL_LIMIT or self._count > MOST_FILES:
            raise UserError(
                f"At {name} for {task}, the suite's files exceed the limit of {TOTAL_LIMIT // MEGABYTE} MB "
                f"or {MOST_FILES:,} files. Keep large inputs in the repository, where trials see them."
            )
        yield File.of(name, data, executable)
        return None

    def _withhold(self, task: str, name: str, reason: str) -> None:
        self._notices.add(task, f"the file {name} is not placed in the trials: {reason}.")
