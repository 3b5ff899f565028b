"""Frozen dataclasses as JSON, decoded by their annotations.

A missing field takes its default and an unknown one is ignored, so adding a field with a default
does not change a format.
"""

from __future__ import annotations

import dataclasses
import json
import typing
from enum import Enum
from functools import cache, partial
from pathlib import Path
from typing import Any, Callable, TypeVar, Union

from rashomon.files import write_atomic

T = TypeVar("T")


class Records:
    """JSON records below a folder. A damaged one reads as missing, and is noted, so its work is redone."""

    def __init__(self, path: Path, damaged: set[Path]) -> None:
        self.path, self.damaged = path, damaged

    def _read(self, name: str, kind: type[T], *upgrades: Callable[[Any], Any]) -> T | None:
        try:
            document = json.loads((self.path / name).read_bytes())
            for upgrade in upgrades:
                document = upgrade(document)
            return decode(kind, document)
        except FileNotFoundError:
            return None
        except (ValueError, TypeError, AttributeError):
            self.damaged.add(self.path / name)
            return None

    def _read_all(self, pattern: str, kind: type[T]) -> list[T]:
        names = sorted(path.relative_to(self.path).as_posix() for path in self.path.glob(pattern))
        return [record for name in names if (record := self._read(name, kind))]

    def _write(self, name: str, record: object) -> None:
        write_atomic(self.path / name, encode(record))
        self.damaged.discard(self.path / name)


def encode(record: object) -> str:
    # ASCII escapes keep the lone surrogates that stand for bytes which are not UTF-8.
    return json.dumps(record, default=_fields, indent=1, allow_nan=False) + "\n"


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def decode(kind: type[T], value: Any) -> T:
    """Raises TypeError or ValueError if the value does not have the shape of `kind`."""
    return typing.cast(T, _decoder(kind)(value))  # type: ignore[arg-type]


@cache
def _decoder(kind: Any) -> Callable[[Any], Any]:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is Union:
        present = _decoder(arguments[0])
        return lambda value: None if value is None else present(value)
    if origin is tuple:
        item = _decoder(arguments[0])
        return lambda value: tuple(map(item, _expect(list, value)))
    if origin is dict:
        return partial(_expect, dict)
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        fields = {name: _decoder(hint) for name, hint in typing.get_type_hints(kind).items()}
        return lambda value: kind(**{k: fields[k](v) for k, v in _expect(dict, value).items() if k in fields})
    if issubclass(kind, Enum):
        return lambda value: kind(value)
    return (lambda value: float(_expect((int, float), value))) if kind is float else partial(_expect, kind)


def _expect(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"unexpected {type(value).__name__}")
    return value
