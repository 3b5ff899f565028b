"""Reading the files that users save, and writing ours so that a crash leaves no half of one."""

from __future__ import annotations

import json
import os
import uuid
from collections import Counter
from pathlib import Path
from typing import Any

from rashomon.errors import UserError

MEGABYTE = 1024 * 1024
INPUT_LIMIT = 10 * MEGABYTE


def read_bytes(path: Path, limit: int = INPUT_LIMIT) -> bytes:
    try:
        with path.open("rb") as stream:
            data = stream.read(limit + 1)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    if len(data) > limit:
        raise UserError(f"{path} is over the limit of {limit // MEGABYTE} MB. Split or shorten it.")
    return data


def read_text(path: Path, limit: int = INPUT_LIMIT) -> str:
    """The file's text without a BOM, and with LF line ends."""
    try:
        return read_bytes(path, limit).decode("utf-8-sig").replace("\r\n", "\n").replace("\r", "\n")
    except UnicodeDecodeError as error:
        raise UserError(f"{path} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error


def parse_json(data: bytes | str, source: str) -> Any:
    try:
        return json.loads(data, object_pairs_hook=lambda pairs: _unique(pairs, source))
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise UserError(f"{source}, {where}: not valid JSON: {error.msg}.") from error
    except UnicodeDecodeError as error:
        raise UserError(f"{source} is not UTF-8 text (byte {error.start}). Save it as UTF-8.") from error
    except (RecursionError, ValueError) as error:
        raise UserError(f"{source} is nested too deeply or holds too long a number.") from error


def _unique(pairs: list[tuple[str, Any]], source: str) -> dict[str, Any]:
    """JSON lets the last of two equal keys win, which would silently drop what the user wrote."""
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise UserError(f"{source}: the key {key!r} is given twice in one object. Keep one.")
    return found


def read_json(path: Path, limit: int = INPUT_LIMIT) -> Any:
    return parse_json(read_bytes(path, limit), str(path))


def write_atomic(path: Path, content: bytes | str) -> None:
    """Readers see the old file or the new one, whenever this process dies."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        partial.write_bytes(data)
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def real_path(path: str | Path) -> Path:
    """With every link followed. Unlike `Path.resolve`, this does not raise on a loop of links."""
    return Path(os.path.realpath(path))
