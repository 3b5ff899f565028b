"""The folder of one comparison: where its files are, and the log of its runs."""

from __future__ import annotations

import json
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import read_json, write_atomic
from rashomon.model.written_checks import parse_id
from rashomon.system.lock import locked

COMPARISON = "comparison.md"
LOCK_WAIT_SECONDS = 60


def parse_name(value: Any, where: str) -> str:
    """The name of a fixture or a variant. Each becomes a folder beside the comparison."""
    name = parse_id(value, where)
    if name.casefold() == COMPARISON:
        raise UserError(f"{where}: {name!r} is the name of the report. Choose another.")
    return name


@dataclass(frozen=True)
class Workspace:
    root: Path

    @property
    def comparison(self) -> Path:
        return self.root / COMPARISON

    def output(self, fixture: str, variant: str, run: int) -> Path:
        return self.root.joinpath(fixture, f"{variant}-run{run}.txt")

    def scores(self, variant: str) -> Path:
        return self.root / variant / "scores.json"

    def log(self, fixture: str) -> Path:
        return self.root / fixture / "runs.json"

    def exclusive(self) -> AbstractContextManager[None]:
        message = f"Another process is working in {self.root}. Try again when it ends."
        return locked(self.root / ".lock", LOCK_WAIT_SECONDS, if_busy=message)

    def records(self, fixture: str) -> list[dict[str, Any]]:
        path = self.log(fixture)
        records = read_json(path) if path.exists() else []
        if not (isinstance(records, list) and all(isinstance(record, dict) for record in records)):
            raise UserError(f"{path}: expected a list of run records. Mend the file, or move it away.")
        return records

    def record(self, fixture: str, variant: str, run: int, prompt_source: str) -> None:
        time = datetime.now(timezone.utc).strftime("%Y-%m-%dT%H:%M:%SZ")
        entry = {"fixture": fixture, "variant": variant, "run": run, "prompt_source": prompt_source}
        self.root.mkdir(parents=True, exist_ok=True)
        with self.exclusive():
            records = [*self.records(fixture), {**entry, "time": time}]
            write_atomic(self.log(fixture), json.dumps(records, indent=2, ensure_ascii=False) + "\n")
