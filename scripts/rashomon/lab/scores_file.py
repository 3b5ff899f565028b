"""Writing scores.json, and reading back what people and agents have written into it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import read_json, write_atomic
from rashomon.lab.inputs import Fixture, parse_properties
from rashomon.lab.sheet import (
    FixtureScore,
    Run,
    Sheet,
    SheetAnswer,
    SheetCount,
    SheetItem,
    SheetQuestion,
    label,
)
from rashomon.lab.workspace import parse_name

FORMAT = 1
_ITEM_KEYS = {"property", "type", "weight", "judged", "pass", "reason", "judge"}
_KINDS = {
    bool: "true or false, without quotes",
    int: "a whole number",
    str: "text",
    list: "a list",
    dict: "an object",
}
_json = json.JSONEncoder(ensure_ascii=False).encode


@dataclass(frozen=True)
class Stored:
    """What a scores.json holds that the outputs cannot tell again."""

    fixtures: dict[str, Fixture] = field(default_factory=dict)
    run_counts: set[int] = field(default_factory=set)
    judgments: dict[SheetQuestion, SheetAnswer] = field(default_factory=dict)
    set_aside: dict[SheetQuestion, SheetAnswer] = field(default_factory=dict)
    objective: dict[SheetQuestion, object] = field(default_factory=dict)  # only to report a change


def write_scores(path: Path, sheet: Sheet) -> None:
    """Each item takes one line, so that a judgment is one edit and one line of a diff."""
    tally = sheet.tally
    head = {"format": FORMAT, "variant": sheet.variant, "total": tally.score}
    pending = {"pending_manual": tally.pending, "pending_weight": tally.pending_weight}
    set_aside = (
        _json({**question._asdict(), "pass": judgment.passed, "reason": judgment.reason})
        for question, judgment in sheet.set_aside.items()
    )
    fixtures = _lines(map(_fixture, sheet.fixtures), 1)
    text = _opened({**head, **pending}, f'"fixtures": [{fixtures}], "set_aside": [{_lines(set_aside, 1)}]')
    write_atomic(path, f"{text}\n".encode("utf-8", "backslashreplace"))


def _fixture(fixture: FixtureScore) -> str:
    runs = _lines(map(_run, fixture.runs), 2)
    return _opened({"id": fixture.id, "score": fixture.tally.score}, f'"runs": [{runs}]')


def _run(run: Run) -> str:
    head = {"run": run.number, "output_file": run.output_file, "output_sha256": run.output_sha256}
    criteria = (f"{_json(item.check.id)}: {_item(item)}" for item in run.items if not item.is_property)
    properties = (_item(item) for item in run.items if item.is_property)
    rest = f'"criteria": {{{_lines(criteria, 3)}}}, "expected_properties": [{_lines(properties, 3)}]'
    return _opened({**head, "score": SheetCount.of(run.items).score}, rest)


def _item(item: SheetItem) -> str:
    return _json(
        {
            **({"property": item.check.id} if item.is_property else {}),
            "type": item.check.type.value,
            "weight": item.check.weight,
            "judged": item.passed is not None,
            "pass": item.passed,
            "reason": item.reason,
            "judge": item.check.description or None,
        }
    )


def _opened(members: dict[str, Any], more: str) -> str:
    return f"{_json(members)[:-1]}, {more}}}"


def _lines(values: Iterable[str], depth: int) -> str:
    indent = "\n" + "  " * depth
    joined = f",{indent}".join(values)
    return f"{indent}{joined}{indent[:-2]}" if joined else ""


def read_scores(path: Path) -> Stored:
    """A file that cannot be understood is an error, so that it is never written over."""
    document = read_json(path, limit=path.stat().st_size)
    if isinstance(document, dict) and (found := document.get("format", FORMAT)) != FORMAT:
        raise UserError(f"{path} has format {found!r}, not {FORMAT}. Undo that edit, or update Rashomon.")
    stored = Stored()
    for index, fixture in enumerate(_get(document, "fixtures", list, str(path))):
        where = f"{path}: fixtures[{index}]"
        name = parse_name(_get(fixture, "id", str, where), where)
        runs = _get(fixture, "runs", list, where)
        stored.run_counts.add(len(runs))
        for run in runs:
            _read_run(run, name, f"{path}: fixture {name}", stored)
    for index, entry in enumerate(_get({"set_aside": [], **document}, "set_aside", list, str(path))):
        where = f"{path}: set_aside[{index}]"
        question = SheetQuestion(
            *(_get(entry, key, int if key == "run" else str, where) for key in SheetQuestion._fields)
        )
        passed = None if entry.get("pass") is None else _get(entry, "pass", bool, where)
        stored.set_aside[question] = SheetAnswer(passed, _get(entry, "reason", str, where))
    return stored


def _read_run(run: Any, fixture: str, where: str, stored: Stored) -> None:
    number = _get(run, "run", int, where)
    where = f"{where}, run {number}"
    properties = _get(run, "expected_properties", list, where)
    phrases = [_get(entry, "property", str, f"{where}, expected_properties") for entry in properties]
    if fixture not in stored.fixtures:
        stored.fixtures[fixture] = Fixture(fixture, parse_properties(phrases, where))
    criteria = _get(run, "criteria", dict, where)
    entries = {name: _get(criteria, name, dict, where) for name in criteria}
    entries.update((label(phrase, True), entry) for phrase, entry in zip(phrases, properties))
    digest = str(run.get("output_sha256", ""))
    for name, entry in entries.items():
        question = SheetQuestion(fixture, number, name, str(entry.get("judge") or ""), digest)
        if entry.get("type") in ("contains", "regex"):
            stored.objective[question] = entry.get("pass")
        elif judgment := _read_judgment(entry, f"{where}, {name}"):
            stored.judgments[question] = judgment


def _read_judgment(entry: dict[str, Any], where: str) -> SheetAnswer | None:
    if unknown := entry.keys() - _ITEM_KEYS:
        raise UserError(f'{where}: unknown field "{min(unknown)}". Write only "judged", "pass" and "reason".')
    reason = "" if entry.get("reason") is None else _get(entry, "reason", str, where)
    if _get(entry, "judged", bool, where):
        return SheetAnswer(_get(entry, "pass", bool, where), reason)
    if entry.get("pass") is not None:
        raise UserError(f'{where}: "pass" is set but "judged" is false. Set "judged" true, or "pass" null.')
    return SheetAnswer(None, reason) if reason else None


def _get(entry: Any, key: str, kind: type, where: str) -> Any:
    value = entry.get(key) if isinstance(entry, dict) else None
    if type(value) is not kind:
        raise UserError(f'{where}: "{key}" must be {_KINDS[kind]}, not {_json(value):.60}. Mend the file.')
    return value
