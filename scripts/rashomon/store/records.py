"""Frozen dataclasses as JSON, decoded by their annotations.

A missing field takes its default and an unknown one is ignored, so adding a field with a default
does not change a format.
"""

from __future__ import annotations

import dataclasses
import json
import typing
from enum import Enum
from functools import cache
from typing import Any, TypeVar, Union

T = TypeVar("T")


def encode(record: object) -> str:
    # ASCII escapes keep the lone surrogates that stand for bytes which are not UTF-8.
    return json.dumps(record, default=_fields, indent=1, allow_nan=False) + "\n"


def _fields(record: Any) -> dict[str, Any]:
    return {field.name: getattr(record, field.name) for field in dataclasses.fields(record)}


def decode(kind: type[T], value: Any) -> T:
    """Raises TypeError or ValueError if the value does not have the shape of `kind`."""
    return typing.cast(T, _decode(kind, value))


@cache
def _hints(kind: Any) -> dict[str, Any]:
    return typing.get_type_hints(kind)


def _decode(kind: Any, value: Any) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin is Union:
        return None if value is None else _decode(arguments[0], value)
    if origin is tuple:
        return tuple(_decode(arguments[0], item) for item in _expect(list, value))
    if dataclasses.is_dataclass(kind) and isinstance(kind, type):
        hints = _hints(kind)
        known = {name: item for name, item in _expect(dict, value).items() if name in hints}
        return kind(**{name: _decode(hints[name], item) for name, item in known.items()})
    if issubclass(kind, Enum):
        return kind(value)
    return float(_expect((int, float), value)) if kind is float else _expect(kind, value)


def _expect(kind: Any, value: Any) -> Any:
    if not isinstance(value, kind):
        raise TypeError(f"unexpected {type(value).__name__}")
    return value
