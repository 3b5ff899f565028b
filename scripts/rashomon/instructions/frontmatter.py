"""A Markdown file's front matter, read as Claude Code reads it.

Claude Code parses YAML 1.2, and on failure quotes the values that look troublesome and tries once
more. If that fails too it carries on with no fields. So does `parse_front_matter`: it never raises.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import yaml

from rashomon.errors import UserError
from rashomon.instructions.yaml_reader import compose, key_text, parse_yaml_12, value_12

# In a skill, the block ends at the next three dashes, even in the middle of a line.
_BLOCK = re.compile(r"---[^\S\n]*\n(.*?)---[^\S\n]*\n?", re.DOTALL)
# In a test case, blank lines may come first, and only a whole line ends it: a pattern may hold dashes.
_WHOLE_LINE_BLOCK = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)
_SIMPLE_FIELD = re.compile(r"^([A-Za-z_-]+):[ \t]+(\S.*)$", re.MULTILINE)
_TROUBLESOME = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)
# Claude Code takes these as text. PyYAML refuses them, or takes them for line ends.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# JSON writers escape an emoji as two halves, which PyYAML refuses.
_ESCAPED_PAIR = re.compile(r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
# YAML allows these and PyYAML refuses them: a tab after a list's dash or at the start of a block's text,
# and a key with no value in a bracketed list.
_ALLOWED_TAB = re.compile(r"(?m)^( *- *)\t|([|>][-+]?\n +)\t")
_BRACKETED_LIST = re.compile(r"(?m)^ *(?:-|[\w-]+:) +\[.*\]$")


@dataclass(frozen=True)
class FrontMatter:
    body: str  # with LF line ends
    body_line: int = 1  # the line of the file on which the body starts; 1 means no front matter
    fields: Mapping[str, Any] = field(default_factory=dict)
    keys: tuple[tuple[str, int], ...] = ()  # each top-level key with its line, repeats included
    problem: str = ""  # why the block is not valid YAML as written
    problem_line: int = 1
    lost: bool = False  # the problem is beyond repair, so `fields` is empty

    def line_of(self, key: str) -> int:
        return dict(self.keys).get(key, 1)

    def text(self, key: str) -> str:
        """A field as text; "" where it is absent, a list or a mapping."""
        value = self.fields.get(key)
        if isinstance(value, (bool, int, float)):
            return json.dumps(value)
        return value.strip() if isinstance(value, str) else ""

    def is_on(self, key: str) -> bool:
        return self.text(key).lower() in ("true", "yes", "on", "1")


class _Invalid(Exception):
    def __init__(self, problem: str, line: int = 2) -> None:
        self.problem, self.line = problem, line


def clean_text(text: str) -> str:
    return text.removeprefix("\ufeff").replace("\r\n", "\n")


def _split(text: str, rule: re.Pattern[str]) -> tuple[str | None, str, int]:
    """The block, or None if there is none; the body; and the line on which the body starts."""
    text = clean_text(text)
    found = rule.match(text)
    if not found:
        return None, text, 1
    return found[1], text[found.end() :], found[0].count("\n") + 1


def parse_strict_front_matter(text: str, source: str) -> tuple[Any, str]:
    """The fields and the body of a test case's file, where a lost field would change what is tested."""
    block, body, body_line = _split(text, _WHOLE_LINE_BLOCK)
    if block is None:
        # Read as the body, the expected outcome in it would reach the agent.
        if re.match(r"\s*---[ \t]*\n", body):
            raise UserError(f"{source}: the front matter is never closed. End it with a line of ---.")
        return {}, body
    lines_above = "\n" * (body_line - 1 - block.count("\n"))  # keeps line numbers true in errors
    return parse_yaml_12(lines_above + block, source) or {}, body


def parse_front_matter(content: str | bytes) -> FrontMatter:
    text = content if isinstance(content, str) else content.decode("utf-8", "replace")
    block, body, body_line = _split(text, _BLOCK)
    if block is None:
        return FrontMatter(body)
    block = _UNPRINTABLE.sub(" ", block)
    block = _ESCAPED_PAIR.sub(lambda pair: str(json.loads(f'"{pair.group().lower()}"')), block)
    block = _ALLOWED_TAB.sub(lambda tab: f"{tab[1]} " if tab[1] else tab[2], block)
    block = _BRACKETED_LIST.sub(lambda line: re.sub(r":(?=[\],])", ": ", line[0]), block)
    try:
        return FrontMatter(body, body_line, *_load(block))
    except _Invalid as first:
        try:
            return FrontMatter(body, body_line, *_load(_repaired(block)), first.problem, first.line)
        except _Invalid as second:
            return FrontMatter(body, body_line, problem=second.problem, problem_line=second.line, lost=True)


def _repaired(block: str) -> str:
    def quoted(line: re.Match[str]) -> str:
        key, value = line.groups()
        is_quoted = value[0] in "\"'" and value[0] == value[-1]
        if is_quoted or not _TROUBLESOME.search(value):
            return line.group()
        if value[0] in "\"'[":
            with suppress(_Invalid):
                _load(line.group())
                return line.group()
        return f"{key}: {json.dumps(value, ensure_ascii=False)}"

    return _LEADING_TABS.sub(lambda tabs: "  " * len(tabs.group()), _SIMPLE_FIELD.sub(quoted, block))


@lru_cache(maxsize=16_384)  # the plan of each skill of a plugin reads those of all the others
def _load(block: str) -> tuple[dict[str, Any], tuple[tuple[str, int], ...]]:
    try:
        root = compose(block, "the front matter", unique_keys=False)
    except yaml.MarkedYAMLError as error:
        # A line with no key is noticed only at the next one; the context marks the culprit.
        mark = error.context_mark if "simple key" in str(error.context) else error.problem_mark
        line = min(mark.line if mark else 0, block.rstrip().count("\n"))
        raise _Invalid(str(error.problem), line + 2) from error
    except (yaml.YAMLError, UserError) as error:
        raise _Invalid(str(error).splitlines()[0]) from error
    if root is None:
        return {}, ()
    if not isinstance(root, yaml.MappingNode):
        raise _Invalid("it is not a list of `key: value` lines")
    if not root.flow_style:
        _refuse_unindented(root, block.split("\n"))
    try:
        keys = tuple((key_text(key), key.start_mark.line + 2) for key, _ in root.value)
        return value_12(root), keys
    except yaml.MarkedYAMLError as error:  # `<<` names something that cannot be merged
        raise _Invalid(str(error.problem)) from error
    except RecursionError as error:
        raise _Invalid("its aliases nest too deeply") from error


def _refuse_unindented(root: Any, lines: list[str]) -> None:
    """PyYAML lets a quoted or bracketed value wrap to the first column. Claude Code does not."""
    for _, node in root.value:
        is_quoted = getattr(node, "style", None) in ("'", '"')
        if is_quoted or getattr(node, "flow_style", False):
            for index in range(node.start_mark.line + 1, node.end_mark.line + 1):
                if lines[index][:1].strip(" \t" if is_quoted else " \t]}#"):
                    raise _Invalid("a value continues on a line that is not indented", index + 2)
