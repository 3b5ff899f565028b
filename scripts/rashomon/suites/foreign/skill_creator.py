"""skill-creator's `evals.json` and trigger sets, in the dialects that people write."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckType
from rashomon.model.task import File, Suite, Task, Triggers
from rashomon.suites.fields import (
    SHOULD_NOT_NOTICE,
    Ids,
    Notices,
    boolean,
    child,
    first_key,
    inside,
    items,
    mapping,
    text,
)
from rashomon.suites.foreign.input_files import InputFiles

LIST_KEYS = ("evals", "cases")
_HEADER_KEYS = ("skill_name", "name", "description", "version", "$schema")
_PROMPT_KEYS = ("prompt", "question", "task", "query")
_RESULT_KEYS = ("expected_output", "ground_truth")
_ASSERTION_KEYS = ("assertions", "expectations", "expected_behavior")
_WORDING_KEYS = ("text", "description", "pattern")
_LABEL_KEYS = ("id", "name", "description", "trap", "tags", "should_trigger", "expected_skill")
_KNOWN_KEYS = (*_PROMPT_KEYS, *_RESULT_KEYS, *_ASSERTION_KEYS, *_LABEL_KEYS, "files")


def entries_of(document: Any) -> Any:
    """The document's list of entries, or None if it is in another format."""
    if isinstance(document, dict):
        return next((value for key, value in document.items() if str(key).strip().lower() in LIST_KEYS), None)
    return document if isinstance(document, list) else None


def is_trigger_set(document: Any) -> bool:
    entries = entries_of(document)
    return isinstance(entries, list) and any(
        isinstance(entry, dict) and "should_trigger" in map(str.lower, entry) for entry in entries
    )


def parse_evals(document: Any, path: Path, skill: Path | None, ids: Ids, notices: Notices) -> Suite:
    tasks, should, should_not = [], [], []
    inputs = InputFiles(notices)
    if isinstance(document, dict):
        entries = entries_of(document)
        rest = {key: value for key, value in mapping(document, str(path)).items() if value is not entries}
        _notice_unused(rest, _HEADER_KEYS, path.name, notices)
    for index, written in enumerate(items(entries_of(document), f"{path}: the list of evals")):
        where = f"{path}: entry {index + 1}"
        entry = mapping(written, where)
        label = entry.get(first_key(entry, ("id", "name")) or "")
        where += "" if label is None else f" ({label!s:.60})"
        key = first_key(entry, _PROMPT_KEYS)
        if key is None:
            raise UserError(f"{where} has no prompt. Looked for {', '.join(_PROMPT_KEYS)}.")
        prompt = text(entry[key], f'{where}: "{key}"')
        triggers = _triggers(entry, where)
        checks = tuple(_criteria(entry, where))
        if triggers is False:
            should_not.append(prompt)
            if checks:
                notices.add(f"{path.name} entry {index + 1}", SHOULD_NOT_NOTICE)
            continue
        # A trigger request runs without the entry's files, so one that needs them would fail unfairly.
        if triggers and not entry.get("files"):
            should.append(prompt)
            if key == "query" and not checks:
                continue
        name = ids.claim(label, f"task-{index + 1}")
        if label is not None and name != str(label):
            notices.add(name, f"renamed from {label!r:.120}, which is repeated or cannot be a file name.")
        _notice_unused(entry, _KNOWN_KEYS, name, notices)
        files = {file.path: file for file in _files(entry, where, name, path, skill, inputs)}
        tasks.append(Task(name, prompt, checks, tuple(files.values())))
    return Suite(tuple(tasks), Triggers(tuple(should), tuple(should_not)))


def _notice_unused(entry: dict[str, Any], known: Sequence[str], subject: str, notices: Notices) -> None:
    if unused := [key for key, value in entry.items() if value and key not in known]:
        notices.add(subject, f"keys that are not used: {', '.join(unused)}.")


def _triggers(entry: dict[str, Any], where: str) -> bool | None:
    if entry.get("should_trigger") is not None:
        return boolean(entry["should_trigger"], f'{where}: "should_trigger"')
    return False if entry.get("expected_skill", "") is None else None


def _criteria(entry: dict[str, Any], where: str) -> Iterator[Check]:
    ids = Ids()
    for key in _RESULT_KEYS:
        value = entry.get(key)
        wording = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        if value not in (None, [], {}) and wording.strip():
            yield Check(ids.claim(key, key), CheckType.MANUAL, description=f"Expected result: {wording}")
    for key in _ASSERTION_KEYS:
        for index, assertion in enumerate(_one_or_many(entry.get(key), f'{where}: "{key}"')):
            name, wording = _assertion(assertion, f"{where}: {key}[{index}]")
            yield Check(ids.claim(name, f"{key}-{index + 1}"), CheckType.MANUAL, description=wording)


def _assertion(written: Any, where: str) -> tuple[object, str]:
    if not isinstance(written, dict):
        return None, text(written, where)
    entry = mapping(written, where)
    key = first_key(entry, _WORDING_KEYS)
    if key is None:
        raise UserError(f"{where} has no wording. Looked for {', '.join(_WORDING_KEYS)}.")
    wording = text(entry[key], f'{where}: "{key}"')
    if key == "pattern":
        wording = f"{entry.get('type') or 'matches'}: {wording}"
    return entry.get("id", entry.get("name")), wording


def _one_or_many(value: Any, where: str) -> list[Any]:
    return [value] if isinstance(value, str) and value.strip() else items(value or None, where)


def _files(
    entry: dict[str, Any], where: str, task: str, path: Path, skill: Path | None, inputs: InputFiles
) -> Iterator[File]:
    folder = path.absolute().parent
    # The suite may have been written for a copy of the skill other than the one under test.
    home = [folder.parent] if folder.name.lower() == "evals" else []
    bases = [*home, folder, *([skill] if skill else [])]
    objection = partial(_objection, suite=path, skills=[base for base in bases if child(base, "skill.md")])
    for index, written in enumerate(_one_or_many(entry.get("files"), f'{where}: "files"')):
        at_file = f"{where}: files[{index}]"
        spec = mapping(written, at_file) if isinstance(written, dict) else {"path": written}
        name = text(spec.get("path"), f'{at_file}: "path"')
        if isinstance(spec.get("content"), str):
            yield from inputs.make(task, name, spec["content"].encode("utf-8", "replace"))
        else:
            yield from inputs.find(task, name, bases, objection)


def _objection(file: Path, suite: Path, skills: Sequence[Path]) -> str:
    if file.samefile(suite):
        return "it holds the answers"
    for skill in skills:
        if inside(file, skill):
            top, *rest = (part.lower() for part in file.resolve().relative_to(skill.resolve()).parts)
            if top in ("references", "scripts") or (not rest and top.endswith(".md")):
                return "it is part of the skill, which the baseline must not see"
        page = child(skill, "skill.md")
        if page and page.stat().st_size == file.stat().st_size and page.read_bytes() == file.read_bytes():
            return "it is a copy of the skill, which the baseline must not see"
    return ""
