"""Holding a suite in Rashomon's format to its published JSON Schema, with messages for people."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.instructions.documents import schema_error
from rashomon.suites.fields import mapping, only_keys, refuse_too_many, text

SCHEMA_FILE = Path(__file__).with_name("suite.schema.json")


@cache
def _schema() -> Any:
    return json.loads(SCHEMA_FILE.read_bytes())


def known_keys() -> list[str]:
    return list(_schema()["properties"])


def validated(document: Any, source: str) -> dict[str, Any]:
    """The suite with lower-case keys, and without those that were left blank."""
    suite: dict[str, Any] = _tidied(document, _schema(), source)
    error = schema_error(suite, _schema())
    if error is None:
        return suite
    where, value = _location(suite, error.absolute_path, source), error.instance
    if error.validator == "required":
        missing = next(key for key in error.validator_value if key not in value)
        raise UserError(f'{where}: "{missing}" is required.')
    needs_quotes = error.schema.get("type") == "string" and not isinstance(value, (str, type(None)))
    remedy = " Put it in quotes." if needs_quotes else ""
    raise UserError(f"{where} must be {error.schema['title']}, not {value!r:.60}.{remedy}")


def _tidied(value: Any, rule: dict[str, Any], where: str) -> Any:
    """What a schema cannot do: accept any letter case, and suggest the key that was meant."""
    if "$ref" in rule:
        rule = _schema()["definitions"][rule["$ref"].rpartition("/")[2]]
    if rule is _schema()["definitions"]["check"]:
        value = mapping(value, where)
        kind = str(value.get("type")).strip().lower()
        if kind not in rule["properties"]["type"]["enum"]:
            return value  # for the validator to refuse
        rule = _schema()["definitions"][kind]
    if "enum" in rule or "const" in rule:
        return str(value).strip().lower()
    if isinstance(value, float) and math.isnan(value):
        return "NaN"  # as a number it would pass every limit
    if "properties" in rule:
        return {
            key: _tidied(item, rule["properties"][key], f"{where}: {key}")
            for key, item in only_keys(value, rule["properties"], where).items()
            if item is not None
        }
    if "items" in rule and isinstance(value, list):
        refuse_too_many(len(value), where)
        return [_tidied(item, rule["items"], f"{where}[{index}]") for index, item in enumerate(value)]
    return text(value, where) if isinstance(value, str) and value.strip() else value


def _location(value: Any, path: Iterable[Any], source: str) -> str:
    """Such as `suite.yaml: tasks[0] (retry): prompt`."""
    where = source
    for step in path:
        value = value[step]
        where += f"[{step}]" if isinstance(step, int) else f": {step}"
        if isinstance(step, int) and isinstance(value, dict) and "id" in value:
            where += f" ({value['id']!s:.60})"
    return where
