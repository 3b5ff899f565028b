"""The run folder: a run's only state. Its layout is in docs/run-folder.md."""

from __future__ import annotations

import json
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Optional, TypeVar

from rashomon.errors import UserError
from rashomon.files import write_atomic
from rashomon.host.lock import Busy, locked
from rashomon.scoring.checks import Check, CheckResult
from rashomon.scoring.diffs import files_in
from rashomon.scoring.outputs import Outputs
from rashomon.scoring.pair import PairPlan
from rashomon.scoring.trial import Judgment, Side, Trial
from rashomon.scoring.triggers import Observation
from rashomon.scoring.work import Step
from rashomon.store import format_1
from rashomon.store.manifest import FORMAT, Manifest
from rashomon.store.records import decode, encode

T = TypeVar("T")
MANIFEST, RESULT, REPORT = "run.json", "result.json", "report.html"


@dataclass(frozen=True)
class Call:
    """One `claude` process. It is written before the process starts, so a killed one shows as unknown."""

    purpose: str
    cost_usd: Optional[float] = None


class PauseCause(str, Enum):
    BUDGET = "budget"
    RATE_LIMIT = "rate-limit"
    BILLING = "billing"
    ACCESS = "access"
    OVERLOADED = "overloaded"
    REPEATED_FAULT = "repeated-fault"


@dataclass(frozen=True)
class Pause:
    cause: PauseCause
    reason: str  # completes "The run is paused: ..."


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


class Records:
    """JSON records below a folder. A damaged one reads as missing, and is noted, so its work is redone."""

    def __init__(self, path: Path, damaged: set[Path]) -> None:
        self.path, self.damaged = path, damaged

    def _read(self, name: str, kind: type[T]) -> T | None:
        try:
            return decode(kind, json.loads((self.path / name).read_bytes()))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            self.damaged.add(self.path / name)
            return None

    def _write(self, name: str, record: object) -> None:
        write_atomic(self.path / name, encode(record))
        self.damaged.discard(self.path / name)


class TrialFolder(Records):
    @property
    def transcript(self) -> Path:
        return self.path / "transcript.jsonl"

    def trial(self) -> Trial | None:
        trial = self._read("trial.json", Trial)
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

    def whole_diff(self, limit: int = -1) -> str:
        """With the ignored files."""
        ignored = self.content("ignored.patch", limit).decode("utf-8", "replace")
        return "".join(diff.removesuffix("\n") + "\n" for diff in (self.diff(limit), ignored) if diff)

    def outputs(self, limit: int = -1) -> Outputs:
        """Of a trial from an earlier release, only the files in `limit` bytes of its diff are known."""
        return self._read("outputs.json", Outputs) or Outputs(tuple(files_in(self.diff(limit))))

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

    def write_work(self, work: SavedWork, steps: tuple[Step, ...]) -> None:
        optional = {"binary.patch": work.binary_patch, "ignored.patch": work.ignored_patch or None}
        for name in ("trial.json", "outputs.json", *optional):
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


class RunFolder(Records):
    def __init__(self, path: Path) -> None:
        super().__init__(path, set())
        self.objects = path / "objects"
        self.log = path / "log.txt"
        self.stop_request = path / "stop"

    def name_of(self, path: Path) -> str:
        """How a report names a path in this folder."""
        return path.relative_to(self.path).as_posix()

    def manifest(self) -> Manifest:
        try:
            document = json.loads((self.path / MANIFEST).read_bytes())
            if document["format"] > FORMAT:
                raise UserError(f"{self.path} was written by a newer Rashomon. Upgrade to open it.")
            if document["format"] == 1:
                document = format_1.upgraded_manifest(document, self.path)
            return decode(Manifest, document)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise UserError(
                f"{self.path / MANIFEST} is damaged, so the run cannot be opened. "
                "Restore the file or start a new run; the trials are still in pairs/."
            ) from error

    def write_manifest(self, manifest: Manifest) -> None:
        self._write(MANIFEST, manifest)

    def plans(self) -> list[PairPlan]:
        names = (f"pairs/{path.parent.name}/pair.json" for path in self.path.glob("pairs/*/pair.json"))
        return sorted(filter(None, (self._read(name, PairPlan) for name in names)), key=lambda p: p.order)

    def write_plan(self, plan: PairPlan) -> None:
        self._write(f"pairs/{plan.id}/pair.json", plan)

    def side(self, plan: PairPlan, side: Side) -> TrialFolder:
        owner = plan.baseline_from if side is Side.BASELINE and plan.baseline_from else plan.id
        return TrialFolder(self.path / "pairs" / owner / side.value, self.damaged)

    def judgment(self, plan: PairPlan, first: Side, judging: int) -> Judgment | None:
        return self._read(_judgment_name(plan, first, judging), Judgment)

    def write_judgment(self, plan: PairPlan, judgment: Judgment, judging: int) -> None:
        self._write(_judgment_name(plan, judgment.shown_first, judging), judgment)

    def observation(self, name: str) -> Observation | None:
        return self._read(f"triggers/{name}.json", Observation)

    def write_observation(self, name: str, observation: Observation) -> None:
        self._write(f"triggers/{name}.json", observation)

    def calls(self) -> list[Call]:
        names = (f"calls/{path.name}" for path in self.path.glob("calls/*.json"))
        return [self._read(name, Call) or Call("damaged") for name in names]

    def write_call(self, call: Call, name: str | None = None) -> str:
        name = name or uuid.uuid4().hex[:12]
        self._write(f"calls/{name}.json", call)
        return name

    def pause(self) -> Pause | None:
        """Why the last process stopped early, if it said."""
        if not (reason := self._read("paused.json", str)):
            return None
        cause = self._read("pause-cause.json", PauseCause)
        return Pause(cause or PauseCause(format_1.pause_cause(reason)), reason)

    def write_pause(self, pause: Pause | None) -> None:
        if pause:
            self._write("pause-cause.json", pause.cause)
        self._write("paused.json", pause.reason if pause else "")

    def keep_earlier(self, number: int) -> None:
        for name in (MANIFEST, RESULT, REPORT):
            if (self.path / name).exists():
                write_atomic(self.path / "earlier" / str(number) / name, (self.path / name).read_bytes())

    @contextmanager
    def exclusive(self) -> Iterator[None]:
        with ExitStack() as stack:
            try:
                stack.enter_context(locked(self.path / "lock", wait_seconds=0.5))  # outlasts `in_use`
            except Busy:
                raise UserError(
                    f"Another process is working on {self.path}. Follow it with `rashomon wait`, "
                    "or end it with `rashomon stop`."
                ) from None
            yield

    def in_use(self) -> bool:
        try:
            with locked(self.path / "lock", wait_seconds=0.05):
                return False
        except Busy:
            return True


def _judgment_name(plan: PairPlan, first: Side, judging: int) -> str:
    return f"pairs/{plan.id}/judgment-{judging}-{first.value}-first.json"
