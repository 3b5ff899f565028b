"""Rashomon's own suite format. It is strict, since a key that is ignored is a check that is not made."""

from __future__ import annotations

from typing import Any

from rashomon.errors import UserError
from rashomon.scoring.checks import Check, CheckType, pattern_problem
from rashomon.scoring.criteria import SUITE_TYPES, parse_checks, parse_id, refuse_duplicates
from rashomon.store.task import Suite, Task, Triggers
from rashomon.suites.fields import boolean, items, only_keys, text, texts

SUITE_KEYS = ("tasks", "triggers", "checks", "setup", "history")

_CHECK_KEYS = {
    CheckType.CONTAINS: ("needles", "target", "absent"),
    CheckType.REGEX: ("patterns", "target", "absent"),
    CheckType.COMMAND: ("run", "timeout"),
    CheckType.MANUAL: (),
}


def parse_native(document: Any, source: str) -> Suite:
    top = only_keys(document, SUITE_KEYS, source)
    shared = _checks(top.get("checks"), f"{source}: checks")
    entries = items(top.get("tasks"), f"{source}: tasks")
    tasks = tuple(_task(entry, index, shared, source) for index, entry in enumerate(entries))
    refuse_duplicates((task.id for task in tasks), f"{source}: tasks")
    return Suite(
        tasks=tasks,
        triggers=_triggers(top.get("triggers"), f"{source}: triggers"),
        setup="" if top.get("setup") in (None, "") else text(top["setup"], f'{source}: "setup"'),
        history=boolean(top.get("history", False), f'{source}: "history"'),
        checks=shared,
    )


def _task(written: Any, index: int, shared: tuple[Check, ...], source: str) -> Task:
    where = f"{source}: tasks[{index}]"
    entry = only_keys(written, ("id", "prompt", "checks"), where)
    name = parse_id(entry.get("id", f"task-{index + 1}"), where)
    where = f"{where} ({name})"
    checks = (*shared, *_checks(entry.get("checks"), f"{where}: checks"))
    refuse_duplicates((check.id for check in checks), f"{where}: its checks and the shared ones")
    return Task(name, text(entry.get("prompt"), f'{where}: "prompt"'), checks)


def _checks(written: Any, where: str) -> tuple[Check, ...]:
    entries = items(written, where)
    checks = parse_checks(entries, where, SUITE_TYPES)
    for index, (entry, check) in enumerate(zip(entries, checks)):
        place = f"{where}[{index}] ({check.id})"
        only_keys(entry, ("id", "type", "weight", "description", *_CHECK_KEYS[check.type]), place)
        if check.run:
            text(check.run, f'{place}: "run"')
        for pattern in check.patterns:
            if problem := pattern_problem(pattern, check.flags):
                raise UserError(f"{place}: {problem}. Patterns are Python's.")
    return checks


def _triggers(written: Any, where: str) -> Triggers:
    entry = only_keys({} if written is None else written, ("should", "should_not"), where)
    return Triggers(
        should=texts(entry.get("should"), f"{where}.should"),
        should_not=texts(entry.get("should_not"), f"{where}.should_not"),
    )
