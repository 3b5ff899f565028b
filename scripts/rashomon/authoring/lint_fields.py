"""Lint rules for a skill's front matter."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator

from rashomon.instructions.frontmatter import FrontMatter
from rashomon.instructions.skill import SKILL_FILE
from rashomon.instructions.yaml_reader import space_remedy
from rashomon.model.review import Finding, Severity

LENGTH_LIMITS = {"name": 64, "description": 1024, "compatibility": 500}  # characters
SWITCHES = ("disable-model-invocation", "user-invocable")
KNOWN_KEYS = (
    *LENGTH_LIMITS,
    *SWITCHES,
    *("license", "metadata", "allowed-tools"),
    *("agent", "argument-hint", "arguments", "context", "disallowed-tools", "effort", "hooks", "model"),
    *("paths", "shell", "version", "when_to_use"),
)
_NAME = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
_COMMENTED = re.compile(r"description:[ \t]+[^\s\"'|>#].*?[ \t](#.*)")
_NO_DESCRIPTION = "so the model sees the first line of text in place of a description"
_QUOTE_IT = "Put the value in double quotes, or write it as an indented block under `key: >`."


def error(rule: str, line: int, message: str, fix: str) -> Finding:
    return Finding(rule, Severity.ERROR, SKILL_FILE, line, message, fix)


def warning(rule: str, line: int, message: str, fix: str) -> Finding:
    return Finding(rule, Severity.WARNING, SKILL_FILE, line, message, fix)


def is_skill_name(name: str) -> bool:
    return bool(_NAME.fullmatch(name)) and len(name) <= LENGTH_LIMITS["name"]


def field_findings(page: FrontMatter, lines: list[str], folder_name: str) -> Iterator[Finding]:
    if page.body_line == 1:
        yield _no_block(lines)
        return
    cut = _early_end(lines)
    if cut:
        yield cut
        return
    if page.lost:
        message = f"Claude Code cannot read the front matter and drops every field: {page.problem}."
        fix = space_remedy("\n".join(lines[: page.body_line - 1])) or f"Indent wrapped lines. {_QUOTE_IT}"
        yield error("front-matter", page.problem_line, message, fix)
        return
    if page.problem:
        message = f"Claude Code reads this, but other tools may not: it is not valid YAML ({page.problem})."
        yield warning("loose-yaml", page.problem_line, message, _QUOTE_IT)
    yield from _description(page, lines)
    yield from _name(page, folder_name)
    yield from _keys(page)
    yield from _lengths(page)
    yield from _switches(page)


def _no_block(lines: list[str]) -> Finding:
    line = next((number for number, text in enumerate(lines[:20], 1) if text.strip() == "---"), 0)
    if not line:
        cause, fix = (
            "is missing",
            "Start the file with `---`, a `name:` line, a `description:` line and `---`.",
        )
    elif lines[0].rstrip() == "---":
        cause, fix = "is never closed", "End it with a line of `---`."
    else:
        cause, fix = "does not start the file", "Make `---` the first three characters, on a line of its own."
    return error("front-matter", line or 1, f"The front matter {cause}, {_NO_DESCRIPTION}.", fix)


def _early_end(lines: list[str]) -> Finding | None:
    line, text = next((number, text) for number, text in enumerate(lines[1:], 2) if "---" in text)
    if not text.startswith("---") and any(later.rstrip() == "---" for later in lines[line:]):
        message = "Claude Code ends the front matter at these three dashes, and takes the rest for the body."
        return error("front-matter", line, message, "Use another dash, such as — or a single hyphen.")
    return None


def _description(page: FrontMatter, lines: list[str]) -> Iterator[Finding]:
    line = page.line_of("description")
    if page.text("description"):
        comment = _COMMENTED.match(lines[line - 1])
        if comment and comment.group(1).strip() not in page.text("description"):
            message = f"` #` starts a comment, so the description loses {comment.group(1)!r}."
            yield warning("description-cut", line, message, _QUOTE_IT)
        return
    typo = next((key for key in page.fields if _meant(key, page) == "description"), "")
    if typo:
        line, cause, fix = page.line_of(typo), f"`{typo}` is not `description`", "Rename it to `description`."
    elif isinstance(page.fields.get("description"), (list, dict)):
        cause, fix = "The description is a list or a mapping", _QUOTE_IT
    else:
        cause, fix = (
            "There is no description",
            "Add `description:` with what the skill does and when to use it.",
        )
    if page.is_on("disable-model-invocation") or page.text("when_to_use"):
        yield warning("description", line, f"{cause}. The spec requires a text.", fix)
    else:
        yield error("description", line, f"{cause}, {_NO_DESCRIPTION}.", fix)


def _name(page: FrontMatter, folder_name: str) -> Iterator[Finding]:
    name, line = page.text("name"), page.line_of("name")
    if not name:
        yield warning(
            "name", line, "There is no name, which the spec requires.", f"Add `name: {folder_name}`."
        )
        return
    if not _NAME.fullmatch(name):
        fix = "Use lower-case letters, digits and single hyphens."
        yield warning("name", line, f"The name {name!r} is outside the spec's pattern.", fix)
    if name != folder_name:
        message = f"The name {name!r} differs from the folder's, {folder_name!r}."
        yield warning("name", line, message, "Rename one of them.")


def _meant(key: str, page: FrontMatter) -> str:
    """The known key that this one misspells, or "". Keys of the author's own are ordinary."""
    if key in KNOWN_KEYS:
        return ""
    absent = [known for known in KNOWN_KEYS if known not in page.fields]
    return next(iter(difflib.get_close_matches(key.lower().replace("_", "-"), absent, 1, 0.8)), "")


def _keys(page: FrontMatter) -> Iterator[Finding]:
    last_lines = dict(page.keys)
    for key, line in page.keys:
        if line != last_lines[key]:
            message = f"`{key}` is given again on line {last_lines[key]}, and only that one counts."
            yield warning("repeated-key", line, message, "Keep one.")
        elif key not in KNOWN_KEYS:
            meant = _meant(key, page)
            if meant == "description":
                continue  # reported by the description's rule
            fix = f"Did you mean `{meant}`?" if meant else "If it is your own, move it under `metadata:`."
            yield warning(
                "unknown-key", line, f"`{key}` is neither in the spec nor a known Claude Code key.", fix
            )


def _lengths(page: FrontMatter) -> Iterator[Finding]:
    for key, limit in LENGTH_LIMITS.items():
        length = len(page.text(key))
        if length > limit:
            message = f"`{key}` has {length:,} characters, and the spec allows {limit:,}."
            yield warning("too-long", page.line_of(key), message, f"Shorten it by {length - limit:,}.")


def _switches(page: FrontMatter) -> Iterator[Finding]:
    for key in SWITCHES:
        is_off = page.text(key).lower() in ("false", "no", "off", "0")
        if key in page.fields and not is_off and not page.is_on(key):
            message = f"Claude Code reads this value of `{key}` as false."
            yield warning("switch", page.line_of(key), message, "Write true or false.")
    hidden_from_user = "user-invocable" in page.fields and not page.is_on("user-invocable")
    if hidden_from_user and page.is_on("disable-model-invocation"):
        message = "Neither the user nor the model may invoke this skill."
        fix = "Remove `user-invocable` or `disable-model-invocation`."
        yield error("unreachable", page.line_of("user-invocable"), message, fix)
