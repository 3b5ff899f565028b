"""The graders of `claude plugin eval`, as checks."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from rashomon.errors import UserError
from rashomon.model.check import Check, CheckType, Target, ToolMatch
from rashomon.suites.fields import Ids, Notices, boolean, only_keys, positive, relative_path, text, whole
from rashomon.suites.foreign.js_patterns import Untranslatable, translate

_COMMON_KEYS = ("type", "name", "weight", "arm")
_TARGETS = {"last_message": Target.ANSWER, "trace": Target.TRACE, "files": Target.FILES}


class Unsupported(Exception):
    """A valid grader that must count as neither a pass nor a fail. The message says why."""


@dataclass(frozen=True)
class Grader:
    name: object
    fields: dict[str, Any]
    body: str  # the text under the front matter, where the grader has a file of its own
    where: str


def checks_of(graders: Sequence[Grader], task: str, notices: Notices) -> Iterator[Check]:
    ids = Ids()
    for index, grader in enumerate(graders):
        name = ids.claim(grader.name, f"grader-{index + 1}")
        subject = f"{task}/{name}"
        if not grader.fields:
            notices.add(subject, "not scored: the file has no front matter, so it is not a grader.")
            continue
        try:
            check = _check(grader, name)
        except Unsupported as reason:
            notices.add(subject, f"not scored: {reason}.")
            continue
        if check.at_most is not None and check.at_most < check.at_least:
            notices.add(subject, "can never pass: max is below min, which is 1 unless you set it.")
        elif check.at_least and "Skill" in (t.tool for t in check.tools):
            notices.add(subject, "needs a Skill call, so a side without the skill fails it whatever it does.")
        elif check.at_least and any(t.tool.startswith("mcp__") for t in check.tools):
            notices.add(subject, "needs an MCP tool, so a side without its server fails it whatever it does.")
        yield check


def _check(grader: Grader, name: str) -> Check:
    entry, body, where = grader.fields, grader.body, grader.where
    kind = str(entry.get("type")).strip().lower()
    if kind == "baseline":
        raise Unsupported("it compares with a stored transcript, and the judge compares the two sides")
    if kind not in _READERS:
        raise UserError(f'{where}: "type" must be one of {", ".join(_READERS)}, baseline, not {kind[:60]!r}.')
    reader, keys = _READERS[kind]
    only_keys(entry, (*_COMMON_KEYS, *keys), where)
    weight = positive(entry.get("weight", 1), f'{where}: "weight"')
    arm = entry.get("arm")
    if arm not in (None, "both", "with-only"):
        raise UserError(f'{where}: "arm" must be both or with-only, not {arm!r:.60}.')
    if arm == "with-only" or (arm is None and entry.get("tool") == "Skill"):
        raise Unsupported("it applies to one side only, and whether the skill loaded is reported anyway")
    return replace(reader({keys[0]: body, **entry} if body else entry, where), id=name, weight=weight)


def _regex(entry: dict[str, Any], where: str) -> Check:
    pattern = text(entry.get("pattern"), f'{where}: "pattern"')
    flags = text(entry["flags"], f'{where}: "flags"') if entry.get("flags") else ""
    match = re.fullmatch(r"contains|not_contains|count:([0-9]{1,9})", str(entry.get("match", "contains")))
    if not match:
        raise UserError(f'{where}: "match" must be contains, not_contains or count:N.')
    target, path = _target(entry.get("target", "last_message"), f'{where}: "target"')
    count = int(match[1]) if match[1] else None
    if count is not None and "y" in flags:
        raise Unsupported("Python cannot count sticky matches")
    return Check(
        "",
        CheckType.REGEX,
        patterns=(_pattern(pattern, flags),),
        flags="",
        description=f"/{pattern}/{flags}",
        target=target,
        path=path,
        absent=match[0] == "not_contains",
        at_least=1 if count is None else count,
        at_most=count,
    )


def _tool_used(entry: dict[str, Any], where: str) -> Check:
    tool, shown = _tool(entry, where)
    least = whole(entry.get("min", 1), f'{where}: "min"')
    most = whole(entry["max"], f'{where}: "max"') if "max" in entry else None
    return Check("", CheckType.TOOL_USED, description=shown, at_least=least, at_most=most, tools=(tool,))


def _tool_order(entry: dict[str, Any], where: str) -> Check:
    calls = []
    for key in ("before", "after"):
        value, at_key = entry.get(key), f'{where}: "{key}"'
        spec = value if isinstance(value, dict) else {"tool": text(value, at_key)}
        calls.append(_tool(only_keys(spec, ("tool", "input_match"), at_key), at_key))
    tools, shown = zip(*calls)
    return Check("", CheckType.TOOL_ORDER, description=" before ".join(shown), tools=tools)


def _file_exists(entry: dict[str, Any], where: str) -> Check:
    exists = boolean(entry.get("exists", True), f'{where}: "exists"')
    return Check(
        "", CheckType.FILE_EXISTS, path=text(entry.get("path"), f'{where}: "path"'), absent=not exists
    )


def _llm(entry: dict[str, Any], where: str) -> Check:
    criteria = text(entry.get("criteria"), f'{where}: "criteria"')
    focus, path = _target(entry.get("focus", "last_message"), f'{where}: "focus"')
    if focus is Target.TRACE:
        raise Unsupported("it judges the transcript, which would tell the blind judge which side is which")
    lead = {Target.FILES: "Of the list of new files: ", Target.FILE: f"Of the file {path}: "}.get(focus, "")
    return Check("", CheckType.MANUAL, description=lead + criteria)


def _tool(entry: dict[str, Any], where: str) -> tuple[ToolMatch, str]:
    tool = text(entry.get("tool"), f'{where}: "tool"')
    if entry.get("input_match") in (None, ""):
        return ToolMatch(tool), tool
    pattern = text(entry["input_match"], f'{where}: "input_match"')
    return ToolMatch(tool, _pattern(pattern, "")), f"{tool} /{pattern}/"


def _target(value: Any, where: str) -> tuple[Target, str]:
    if value == "mock_calls":
        raise Unsupported("it looks at calls to MCP mocks, which are not served")
    if isinstance(value, str) and value in _TARGETS:
        return _TARGETS[value], ""
    spec = only_keys(value, ("source", "path"), where) if isinstance(value, dict) else {}
    if spec.get("source") != "file":
        raise UserError(f"{where} must be {', '.join(_TARGETS)}, mock_calls or {{source: file, path: ...}}.")
    path = relative_path(text(spec.get("path"), f'{where}: "path"'))
    if path is None:
        raise Unsupported("its file is outside the worktree")
    return Target.FILE, path


def _pattern(pattern: str, flags: str) -> str:
    try:
        return translate(pattern, flags)
    except Untranslatable as reason:
        raise Unsupported(f"the pattern /{pattern[:200]}/{flags} cannot be used: {reason}") from reason


# Each reader with its keys. A file's body stands in for the first key.
_READERS = {
    "regex": (_regex, ("pattern", "flags", "match", "target")),
    "tool_used": (_tool_used, ("tool", "input_match", "min", "max")),
    "tool_order": (_tool_order, ("before", "after")),
    "file_exists": (_file_exists, ("path", "exists")),
    "llm": (_llm, ("criteria", "focus")),
}
