"""Turning the criteria that users write, in a rubric or a suite, into checks."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckType, Target

RUBRIC_TYPES = (CheckType.CONTAINS, CheckType.REGEX, CheckType.MANUAL)
SUITE_TYPES = (*RUBRIC_TYPES, CheckType.COMMAND)
LARGEST_NUMBER = 1e12

_REQUIRED_KEY = {
    CheckType.CONTAINS: "needles",
    CheckType.REGEX: "patterns",
    CheckType.MANUAL: "description",
    CheckType.COMMAND: "run",
}
_KEYS = ("id", "type", "weight", "target", "absent", "timeout", *_REQUIRED_KEY.values())
_ID = re.compile(r"\w([\w .+-]{0,98}[\w+-])?")


def parse_id(value: Any, where: str) -> str:
    """Ids become file names and table cells, so they hold no path or markup."""
    if isinstance(value, bool) or not isinstance(value, (str, int)):
        raise UserError(f'{where}: "id" is required, as text or a whole number.')
    if not _ID.fullmatch(str(value)):
        raise UserError(
            f"{where}: the id {str(value)[:120]!r} is not usable. Use up to 100 letters, digits, "
            "spaces and . _ + -, starting with a letter or digit and not ending in a space or dot."
        )
    return str(value)


def refuse_duplicates(ids: Iterable[str], where: str) -> None:
    """Letter case is ignored, as it is by the file systems of macOS and Windows."""
    seen: set[str] = set()
    for name in ids:
        if name.casefold() in seen:
            raise UserError(f"{where}: the id {name!r} is used twice. Give each entry its own.")
        seen.add(name.casefold())


def fold_keys(entry: Any, known: Collection[str], where: str) -> dict[str, Any]:
    """The mapping with lower-case keys. A near miss of a known key is a typo, and is refused."""
    if not isinstance(entry, dict):
        raise UserError(f"{where}: expected an object with keys such as {', '.join(list(known)[:3])}.")
    folded: dict[str, Any] = {}
    for written, value in entry.items():
        key = str(written).strip().lower()
        if key in folded:
            raise UserError(f"{where}: the key {key!r} is given twice. Keep one.")
        if key not in known and (meant := difflib.get_close_matches(key, list(known), 1, 0.8)):
            raise UserError(f"{where}: unknown key {written!r}. Did you mean {meant[0]!r}?")
        folded[key] = value
    return folded


def parse_checks(entries: Any, where: str, types: Sequence[CheckType]) -> tuple[Check, ...]:
    """`where` names the list in messages, such as "rubric.json: criteria"."""
    if not isinstance(entries, list):
        raise UserError(f"{where}: expected a list.")
    checks = tuple(_parse_check(entry, f"{where}[{index}]", types) for index, entry in enumerate(entries))
    refuse_duplicates((check.id for check in checks), where)
    return checks


def _parse_check(written: Any, where: str, types: Sequence[CheckType]) -> Check:
    entry = fold_keys(written, _KEYS, where)
    name = parse_id(entry.get("id"), where)
    where = f"{where} ({name})"
    kind = CheckType(_choice(entry.get("type"), [kind.value for kind in types], f'{where}: "type"'))
    key = _REQUIRED_KEY[kind]
    value = entry.get(key)
    listed = key in ("needles", "patterns")
    texts = value if listed else [value]
    if not (isinstance(texts, list) and texts and all(isinstance(t, str) and t.strip() for t in texts)):
        shape = 'a list of non-empty strings, such as ["429"]' if listed else "non-empty text"
        raise UserError(f'{where}: a {kind.value} check needs "{key}", {shape}.')
    if stray := [other for other in ("needles", "patterns", "run") if other != key and entry.get(other)]:
        raise UserError(
            f'{where}: a {kind.value} check would ignore "{stray[0]}". Give it a check of its own.'
        )
    if not isinstance(entry.get("absent", False), bool) or (entry.get("absent") and not listed):
        raise UserError(f'{where}: "absent" is true or false, on a contains or regex check.')
    targets = ["answer", "messages", "diff"] if CheckType.COMMAND in types else ["answer"]
    return Check(
        id=name,
        type=kind,
        weight=_number(entry.get("weight", 1), f'{where}: "weight"'),
        needles=tuple(texts) if kind is CheckType.CONTAINS else (),
        patterns=tuple(texts) if kind is CheckType.REGEX else (),
        description=texts[0] if kind is CheckType.MANUAL else "",
        run=texts[0] if kind is CheckType.COMMAND else "",
        timeout=_number(entry["timeout"], f'{where}: "timeout"') if "timeout" in entry else None,
        target=Target(_choice(entry.get("target", "answer"), targets, f'{where}: "target"')),
        absent=entry.get("absent", False),
    )


def _choice(value: Any, choices: Sequence[str], where: str) -> str:
    chosen = str(value).strip().lower()
    if chosen not in choices:
        raise UserError(f"{where} must be one of {', '.join(choices)}, not {str(value)[:60]!r}.")
    return chosen


def _number(value: Any, where: str) -> float:
    # The range test also refuses NaN, which compares false with everything.
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not 0 <= value <= LARGEST_NUMBER:
        raise UserError(f"{where} must be a number from 0 to 1e12, not {value!r:.60}.")
    return float(value)
