"""What a suite's checks and a rubric's criteria share: their ids, their keys and their meaning."""

from __future__ import annotations

import difflib
import re
from collections.abc import Collection, Iterable
from typing import Any

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckType, Target

LARGEST_NUMBER = 1e12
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


def as_check(entry: dict[str, Any], where: str) -> Check:
    """`entry` is valid but for its id, with its keys, type and target in lower case."""
    kind = CheckType(entry["type"])
    return Check(
        id=parse_id(entry.get("id"), where),
        type=kind,
        weight=float(entry.get("weight", 1)),
        needles=tuple(entry.get("needles", ())),
        patterns=tuple(entry.get("patterns", ())),
        description=entry["description"] if kind in (CheckType.MANUAL, CheckType.RULE) else "",
        run=entry.get("run", ""),
        timeout=float(entry["timeout"]) if "timeout" in entry else None,
        sandbox=entry.get("sandbox", True) if kind is CheckType.COMMAND else True,
        target=Target(entry.get("target", "answer")),
        absent=entry.get("absent", False),
        quote=entry.get("quote", "") if kind is CheckType.RULE else "",
    )
