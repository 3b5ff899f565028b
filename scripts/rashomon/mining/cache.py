"""`.rashomon/mining/`: what earlier runs found out, so that no test run or paid call is repeated."""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import TypeVar

from rashomon.files import write_atomic
from rashomon.mining.validation import Validation
from rashomon.mining.writer import Draft
from rashomon.store.home import HOME
from rashomon.store.records import Records

T = TypeVar("T", Validation, Draft)


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:16]


def _suite_digest(text: str) -> str:
    """An editor or a git hook may change blank lines and line ends. That is no edit."""
    return digest(*(line.rstrip() for line in text.splitlines() if line.strip()))


class MiningCache(Records):
    """A result's `name` holds a digest of all that went into it, so other options find nothing."""

    def __init__(self, root: Path) -> None:
        super().__init__(root / HOME / "mining", set())

    def result(self, name: str, kind: type[T]) -> T | None:
        return self._read(f"results/{name}.json", kind)

    def save(self, name: str, result: Validation | Draft) -> None:
        write_atomic(self.log(name), result.log)
        self._write(f"results/{name}.json", result)

    def forget(self, name: str) -> None:
        """The log stays."""
        (self.path / "results" / f"{name}.json").unlink(missing_ok=True)

    def log(self, name: str) -> Path:
        return self.path / "logs" / f"{name}.log"

    def wrote_suite(self, text: str) -> bool:
        return _suite_digest(text) in self._suites()

    def remember_suite(self, text: str) -> None:
        self._write("suites.json", sorted({*self._suites(), _suite_digest(text)}))

    def _suites(self) -> tuple[str, ...]:
        return self._read("suites.json", tuple[str, ...]) or ()
