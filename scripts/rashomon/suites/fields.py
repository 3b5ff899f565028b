"""What the suite readers share: typed fields, usable ids, paths, limits and notices."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from rashomon.errors import UserError
from rashomon.files import real_path
from rashomon.model.written_checks import LARGEST_NUMBER, fold_keys

MOST_ENTRIES = 2000  # tasks, trigger requests, or the checks of one task
SHOULD_NOT_NOTICE = "the skill must not load, so this is a should_not request and its work is not graded."


class Notices:
    """What cannot be honoured. Each message is given once, with everything that it applies to."""

    def __init__(self) -> None:
        self._subjects: dict[str, dict[str, None]] = {}

    def add(self, subject: str, message: str) -> None:
        self._subjects.setdefault(message, {})[subject] = None

    def lines(self) -> tuple[str, ...]:
        return tuple(f"{', '.join(subjects)}: {message}" for message, subjects in self._subjects.items())


class Ids:
    """Other tools allow any text as a name, and repeats. Ours become file names."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def claim(self, name: object, fallback: str) -> str:
        written = "" if name is None else unicodedata.normalize("NFC", str(name))
        stem = re.sub(r"[^\w .+-]+", "-", written)[:90].strip(" .+-") or fallback
        chosen, number = stem, 1
        while chosen.casefold() in self._taken:
            number += 1
            chosen = f"{stem}-{number}"
        self._taken.add(chosen.casefold())
        return chosen


def child(folder: Path, *names: str) -> Path | None:
    """The first of these lower-case names that the folder holds, in any letter case."""
    entries = {path.name.lower(): path for path in sorted(folder.iterdir())} if folder.is_dir() else {}
    return next((entries[name] for name in names if name in entries), None)


def relative_path(written: str) -> str | None:
    """The path with forward slashes and no `.` parts; None if it is absolute or climbs out."""
    path = PurePosixPath(written.strip().replace("\\", "/"))
    outside = path.is_absolute() or ".." in path.parts or ":" in str(path)[:2]
    return None if outside else str(path)


def inside(path: Path, folder: Path) -> bool:
    return real_path(path).is_relative_to(real_path(folder))


def mapping(value: Any, where: str) -> dict[str, Any]:
    """The mapping with lower-case keys, whatever they are."""
    if not isinstance(value, dict):
        raise UserError(f"{where}: expected an object, not {value!r:.60}.")
    return fold_keys(value, (), where)


def only_keys(value: Any, known: Collection[str], where: str) -> dict[str, Any]:
    """The mapping with lower-case keys, all of which must be known."""
    entry = fold_keys(value, known, where)
    for key in entry:
        if key not in known:
            raise UserError(f"{where}: unknown key {key[:60]!r}. The keys are {', '.join(known)}.")
    return entry


def first_key(entry: Mapping[str, Any], keys: Collection[str]) -> str | None:
    return next((key for key in keys if entry.get(key) not in (None, "")), None)


def text(value: Any, where: str) -> str:
    if not isinstance(value, str) or not value.strip():
        hint = "" if value is None or isinstance(value, str) else f", not {value!r:.60}. Put it in quotes"
        raise UserError(f"{where} must be non-empty text{hint}.")
    if re.search("[\0\ud800-\udfff]", value):
        raise UserError(f"{where} holds a null character or half a surrogate pair. Remove it.")
    return value


def items(value: Any, where: str) -> list[Any]:
    """A list within the limit. A key that was left blank is an empty list."""
    if value is None:
        return []
    if not isinstance(value, list):
        raise UserError(f"{where} must be a list, not {value!r:.60}.")
    refuse_too_many(len(value), where)
    return value


def texts(value: Any, where: str) -> tuple[str, ...]:
    return tuple(text(item, f"{where}[{index}]") for index, item in enumerate(items(value, where)))


def boolean(value: Any, where: str) -> bool:
    if not isinstance(value, bool):
        raise UserError(f"{where} must be true or false without quotes, not {value!r:.60}.")
    return value


def whole(value: Any, where: str, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not least <= value <= LARGEST_NUMBER:
        raise UserError(f"{where} must be a whole number from {least} to 1e12, not {value!r:.60}.")
    return value


def positive(value: Any, where: str) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 < value <= LARGEST_NUMBER:
        raise UserError(f"{where} must be a number above 0 and up to 1e12, not {value!r:.60}.")
    return float(value)


def refuse_too_many(count: int, where: str) -> None:
    if count > MOST_ENTRIES:
        raise UserError(f"{where}: over the limit of {MOST_ENTRIES:,} entries. Split the suite.")
