"""A Markdown file's front matter, read as Claude Code reads it.

Claude Code parses YAML 1.2, and on failure quotes the values that look troublesome and tries once
more. If that fails too it carries on with no fields. So does this module: it never raises.
"""

from __future__ import annotations

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import yaml

from rashomon.authoring.documents import Loader, refuse_excess
from rashomon.errors import UserError

# The block ends at the next three dashes, even in the middle of a line.
_BLOCK = re.compile(r"---[^\S\n]*\n(.*?)---[^\S\n]*\n?", re.DOTALL)
_SIMPLE_FIELD = re.compile(r"^([A-Za-z_-]+):[ \t]+(\S.*)$", re.MULTILINE)
_TROUBLESOME = re.compile(r"[{}\[\]*&#!|>%@`]|: ")
_LEADING_TABS = re.compile(r"^\t+", re.MULTILINE)
# Claude Code takes these as text. PyYAML refuses them, or takes them for line ends.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
# JSON writers escape an emoji as two halves, which PyYAML refuses.
_ESCAPED_PAIR = re.compile(r"\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}", re.IGNORECASE)
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?[0-9]{1,18}")
_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")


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


def parse_front_matter(text: str) -> FrontMatter:
    text = clean_text(text)
    found = _BLOCK.match(text)
    if not found:
        return FrontMatter(text)
    body, body_line = text[found.end() :], found.group().count("\n") + 1
    block = _UNPRINTABLE.sub(" ", found.group(1))
    block = _ESCAPED_PAIR.sub(lambda pair: str(json.loads(f'"{pair.group().lower()}"')), block)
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


def _load(block: str) -> tuple[dict[str, Any], tuple[tuple[str, int], ...]]:
    try:
        refuse_excess(block, "the front matter", unique_keys=False)
        root = yaml.compose(block, Loader)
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
        return _value(root), tuple((_key(key), key.start_mark.line + 2) for key, _ in root.value)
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


def _key(node: Any) -> str:
    return str(node.value if isinstance(node, yaml.ScalarNode) else _value(node))


def _value(node: Any) -> Any:
    """By YAML 1.2, where `no`, `1:30` and dates are text. Tags are ignored, and a repeated key wins."""
    if isinstance(node, yaml.MappingNode):
        return {_key(key): _value(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [_value(item) for item in node.value]
    text = node.value
    if node.style:
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else _CONSTANTS.get(text.lower(), text)
