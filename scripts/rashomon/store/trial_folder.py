"""One trial's part of a run folder."""

from __future__ import annotations

import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Optional

from rashomon.files import write_atomic
from rashomon.model.check import Check, CheckResult
from rashomon.model.outputs import Outputs
from rashomon.model.trial import Grade, Step, Trial
from rashomon.store import format_1, format_2
from rashomon.store.records import Records


@dataclass(frozen=True)
class SavedWork:
    diff: bytes = b""
    binary_patch: Optional[bytes] = None  # the diff with its binary files: empty if they are too large
    ignored_patch: bytes = b""
    outputs: Outputs = Outputs()
    attachments: tuple[tuple[str, bytes], ...] = ()  # each with its `ChangedFile.saved`


@dataclass(frozen=True)
class _Scored:
    check: Check
    result: CheckResult


class TrialFolder(Records):
    @property
    def transcript(self) -> Path:
        return self.path / "transcript.jsonl"

    def trial(self) -> Trial | None:
        trial = self._read("trial.json", Trial, format_1.upgraded_trial, format_2.upgraded_trial)
        sizes = {"diff.patch": trial.diff_bytes, "outputs.json": trial.outputs_bytes} if trial else {}
        wrong = {self.path / name for name in sizes if sizes[name] != self.size_of(name)}
        self.damaged.update(wrong)
        return None if wrong else trial

    def size_of(self, name: str) -> int:
        return (self.path / name).stat().st_size if (self.path / name).exists() else 0

    def content(self, name: str, limit: int = -1) -> bytes:
        if not (self.path / name).is_file():
            return b""
        with (self.path / name).open("rb") as stream:
            return stream.read(limit)

    def diff(self, limit: int = -1) -> str:
        return self.content("diff.patch", limit).decode("utf-8", "replace")

    def whole_diff(self) -> str:
        """With the ignored files."""
        ignored = self.content("ignored.patch").decode("utf-8", "replace")
        return "".join(diff.removesuffix("\n") + "\n" for diff in (self.diff(), ignored) if diff)

    def outputs(self, limit: int = -1) -> Outputs:
        """`limit` is the most bytes of the diff to read, if the files have to be found there."""
        return self._read("outputs.json", Outputs) or format_1.outputs(self.diff(limit))

    def patch(self) -> bytes | None:
        """What rebuilds the worktree, or None if its binary files were too large to keep."""
        if (self.path / "binary.patch").exists():
            return self.content("binary.patch") or None
        return self.content("diff.patch")

    def steps(self) -> tuple[Step, ...] | None:
        return self._read("steps.json", tuple[Step, ...])

    def results(self) -> dict[Check, CheckResult]:
        return {row.check: row.result for row in self._read("checks.json", tuple[_Scored, ...]) or ()}

    def write_results(self, results: Mapping[Check, CheckResult]) -> None:
        self._write("checks.json", [_Scored(*row) for row in results.items()])

    def grade(self, judging: int) -> Grade | None:
        return self._read(f"grade-{judging}.json", Grade)

    def write_grade(self, grade: Grade, judging: int) -> None:
        self._write(f"grade-{judging}.json", grade)

    def write_work(self, work: SavedWork, steps: tuple[Step, ...]) -> None:
        optional = {"binary.patch": work.binary_patch, "ignored.patch": work.ignored_patch or None}
        grades = [path.name for path in self.path.glob("grade-*.json")]  # of the work that this replaces
        for name in ("trial.json", "outputs.json", *grades, *optional):
            (self.path / name).unlink(missing_ok=True)
        shutil.rmtree(self.path / "files", ignore_errors=True)
        for name, content in (("diff.patch", work.diff), *optional.items(), *work.attachments):
            if content is not None:
                write_atomic(self.path / name, content)
        if work.outputs != Outputs():
            self._write("outputs.json", work.outputs)
        self._write("steps.json", steps)

    def write_trial(self, trial: Trial) -> None:
        """Written last: it marks the trial as finished."""
        self._write("trial.json", trial)
