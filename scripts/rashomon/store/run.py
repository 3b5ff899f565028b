"""The run folder: a run's only state. Its layout is in docs/run-folder.md."""

from __future__ import annotations

import json
import uuid
from contextlib import AbstractContextManager
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import Optional

from rashomon.errors import UserError
from rashomon.files import write_atomic
from rashomon.model.arm import Arm
from rashomon.model.manifest import FORMAT, Manifest
from rashomon.model.steps import Answer, PairPlan, TrialPlan
from rashomon.model.trial import Judgment, Side
from rashomon.model.triggers import Observation
from rashomon.store import format_1, format_2
from rashomon.store.records import Records, decode
from rashomon.store.trial_folder import TrialFolder
from rashomon.system.lock import Busy, locked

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
            if document["format"] == 2:
                document = format_2.upgraded_manifest(document, self.path)
            return decode(Manifest, document)
        except (ValueError, TypeError, KeyError, AttributeError) as error:
            raise UserError(
                f"{self.path / MANIFEST} is damaged, so the run cannot be opened. "
                "Restore the file or start a new run; the trials are still in pairs/."
            ) from error

    def write_manifest(self, manifest: Manifest) -> None:
        self._write(MANIFEST, manifest)

    def plans(self) -> list[PairPlan]:
        return sorted(self._read_all("pairs/*/pair.json", PairPlan), key=lambda plan: plan.order)

    def write_plan(self, plan: PairPlan) -> None:
        self._write(f"pairs/{plan.id}/pair.json", plan)

    def side(self, plan: PairPlan, side: Side) -> TrialFolder:
        owner = plan.baseline_from if side is Side.BASELINE and plan.baseline_from else plan.id
        return TrialFolder(self.path / "pairs" / owner / side.value, self.damaged)

    def trial_plans(self) -> list[TrialPlan]:
        return self._read_all("trials/*/plan.json", TrialPlan)

    def write_trial_plan(self, plan: TrialPlan) -> None:
        self._write(f"trials/{plan.id}/plan.json", plan)

    def single(self, plan: TrialPlan) -> TrialFolder:
        return TrialFolder(self.path / "trials" / plan.id, self.damaged)

    def arm(self, key: str) -> Arm:
        if arm := self._read(f"arms/{key}.json", Arm):
            return arm
        raise UserError(f"{self.path}/arms/{key}.json is missing or damaged. Restore it, or start a new run.")

    def write_arm(self, arm: Arm) -> None:
        self._write(f"arms/{arm.key}.json", arm)

    def answers(self) -> list[Answer]:
        return self._read_all("answers/*.json", Answer)

    def write_answer(self, answer: Answer) -> None:
        self._write(f"answers/{answer.id}.json", answer)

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

    def exclusive(self) -> AbstractContextManager[None]:
        message = (
            f"Another process is working on {self.path}. Follow it with `rashomon wait`, "
            "or end it with `rashomon stop`."
        )
        return locked(self.path / "lock", wait_seconds=0.5, if_busy=message)  # the wait outlasts `in_use`

    def in_use(self) -> bool:
        try:
            with locked(self.path / "lock", wait_seconds=0.05):
                return False
        except Busy:
            return True


def _judgment_name(plan: PairPlan, first: Side, judging: int) -> str:
    return f"pairs/{plan.id}/judgment-{judging}-{first.value}-first.json"
