"""Loading the rubric and the fixtures."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import MEGABYTE, parse_json, read_json
from rashomon.lab.properties import Property, read_property
from rashomon.lab.workspace import parse_name
from rashomon.model.check import Check
from rashomon.model.written_checks import LARGEST_NUMBER, as_check, fold_keys, parse_id, refuse_duplicates
from rashomon.verdict.text_checks import pattern_problem

FIXTURES_LIMIT = 100 * MEGABYTE
_KEY_OF_TYPE = {"contains": "needles", "regex": "patterns", "manual": "description"}
_CRITERION_KEYS = ("id", "type", "weight", "target", "absent", "run", *_KEY_OF_TYPE.values())
_FIXTURE_KEYS = ("id", "input", "expected_properties")


@dataclass(frozen=True)
class Fixture:
    """What scoring needs of a fixture. Its input is for the subagents alone."""

    id: str
    properties: tuple[Property, ...] = ()
    ignored_keys: tuple[str, ...] = ()


def load_rubric(path: Path) -> tuple[Check, ...]:
    entries = fold_keys(read_json(path), ["criteria"], str(path)).get("criteria")
    if not entries:
        raise UserError(f'{path}: "criteria" is missing or empty. List at least one criterion.')
    return parse_criteria(entries, f"{path}: criteria")


def parse_criteria(entries: Any, where: str) -> tuple[Check, ...]:
    if not isinstance(entries, list):
        raise UserError(f"{where}: expected a list.")
    checks = tuple(_criterion(entry, f"{where}[{index}]") for index, entry in enumerate(entries))
    refuse_duplicates((check.id for check in checks), where)
    return checks


def _criterion(written: Any, where: str) -> Check:
    """Validated without jsonschema, since the scorer runs on the standard library alone."""
    entry = fold_keys(written, _CRITERION_KEYS, where)
    name = parse_id(entry.get("id"), where)
    where = f"{where} ({name})"
    kind, weight = str(entry.get("type")).strip().lower(), entry.get("weight", 1)
    if kind not in _KEY_OF_TYPE:
        raise UserError(f'{where}: "type" must be one of {", ".join(_KEY_OF_TYPE)}, not {kind!r:.60}.')
    key, manual = _KEY_OF_TYPE[kind], kind == "manual"
    texts = [entry.get(key)] if manual else entry.get(key)
    if not (isinstance(texts, list) and texts and all(isinstance(t, str) and t.strip() for t in texts)):
        shape = "non-empty text" if manual else 'a list of non-empty strings, such as ["429"]'
        raise UserError(f'{where}: a {kind} check needs "{key}", {shape}.')
    if stray := [other for other in ("needles", "patterns", "run") if other != key and entry.get(other)]:
        raise UserError(f'{where}: a {kind} check would ignore "{stray[0]}". Give it a check of its own.')
    absent = entry.get("absent", False)
    if not isinstance(absent, bool) or (absent and manual):
        raise UserError(f'{where}: "absent" is true or false, on a contains or regex check.')
    if type(weight) not in (int, float) or not 0 <= weight <= LARGEST_NUMBER:
        raise UserError(f'{where}: "weight" must be a number from 0 to 1e12, not {weight!r:.60}.')
    if str(entry.get("target", "answer")).strip().lower() != "answer":
        raise UserError(f'{where}: "target" must be one of answer, not {entry["target"]!r:.60}.')
    return as_check({"id": name, "type": kind, "weight": weight, "absent": absent, key: entry[key]}, where)


def invalid_patterns(rubric: Sequence[Check]) -> list[str]:
    return [
        f"criteria[{index}] ({check.id}): {problem}"
        for index, check in enumerate(rubric)
        for pattern in check.patterns
        if (problem := pattern_problem(pattern, check.flags))
    ]


def load_fixtures(source: str) -> tuple[Fixture, ...]:
    """`source` is a JSON file, a folder of them, or the JSON itself."""
    inline = source.lstrip().startswith(("[", "{")) and not os.path.exists(source)
    name = "inline fixtures" if inline else source
    documents = [(name, parse_json(source, name))] if inline else _read_documents(Path(source))
    fixtures = tuple(fixture for where, document in documents for fixture in _parse_all(document, where))
    if not fixtures:
        raise UserError(f'{name}: no fixtures found. Give at least one JSON object with "id" and "input".')
    refuse_duplicates((fixture.id for fixture in fixtures), name)
    return fixtures


def parse_properties(phrases: Any, where: str) -> tuple[Property, ...]:
    if not isinstance(phrases, list):
        raise UserError(f'{where}: expected a list of phrases, such as ["contains 429"].')
    properties: dict[str, Property] = {}
    for index, phrase in enumerate(phrases):
        found = read_property(phrase, f"{where}[{index}]")
        if found.check.id in properties:
            raise UserError(f"{where}[{index}]: {phrase!r} is listed twice, and would count twice. Keep one.")
        properties[found.check.id] = found
    return tuple(properties.values())


def _read_documents(path: Path) -> list[tuple[str, Any]]:
    files = [path]
    if path.is_dir():
        visible = (file for file in path.iterdir() if not file.name.startswith("."))
        files = sorted(file for file in visible if file.suffix.lower() == ".json")
    return [(str(file), read_json(file, FIXTURES_LIMIT)) for file in files]


def _parse_all(document: Any, where: str) -> Iterator[Fixture]:
    if isinstance(document, list):
        for index, entry in enumerate(document):
            yield _parse_fixture(entry, f"{where}[{index}]")
    else:
        yield _parse_fixture(document, where)


def _parse_fixture(written: Any, where: str) -> Fixture:
    entry = fold_keys(written, _FIXTURE_KEYS, where)
    name = parse_name(entry.get("id"), where)
    where = f"{where} ({name})"
    if entry.get("input") is None or not str(entry["input"]).strip():
        raise UserError(f'{where}: "input" is missing or empty. Give the text that each variant works on.')
    phrases = entry.get("expected_properties")
    properties = parse_properties([] if phrases is None else phrases, f"{where}: expected_properties")
    return Fixture(name, properties, tuple(key for key in entry if key not in _FIXTURE_KEYS))
