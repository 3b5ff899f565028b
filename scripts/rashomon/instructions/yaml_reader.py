"""The one reader of YAML, with limits on what a file may cost to read.

Rashomon's own files are YAML 1.1, where `yes` is true. Claude Code's are YAML 1.2, where `no`, `1:30` and
dates are text. Both are parsed into nodes by `compose`, and differ only in how nodes become values.
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import Any

import yaml

from rashomon.errors import UserError

DEEPEST_NESTING = 50
MOST_VALUES = 200_000  # counted with every alias expanded
_CHARACTERS_PER_VALUE = 100  # so that aliases cannot multiply a long text either
_FALSE_SPACE = re.compile("^[ -]*\xa0|^[ -]*[\\w-]+:\xa0", re.MULTILINE)
_TEXT_TAG, _NULL_TAG = "tag:yaml.org,2002:str", "tag:yaml.org,2002:null"
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,17})")  # 007 is more likely a name
_DECIMAL = re.compile(r"[-+]?([0-9]+\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?")

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def parse_yaml(data: bytes | str, source: str, text_keys: Collection[str] = ()) -> Any:
    """YAML 1.1. What stands under one of `text_keys`, alone or in a list, is text as it was typed."""
    with _explained(data, source):
        root = compose(data, source)
        _keep_as_text(root, text_keys)
        return root and refuse_deep(yaml.constructor.SafeConstructor().construct_document(root), source)


def parse_yaml_12(data: str, source: str) -> Any:
    with _explained(data, source):
        root = compose(data, source)
        return root and refuse_deep(value_12(root), source)


def compose(data: bytes | str, source: str, unique_keys: bool = True) -> Any:
    """The document's root node, or None if it is empty."""
    _refuse_excess(data, source, unique_keys)
    return yaml.compose(data, _Loader)


def value_12(node: Any) -> Any:
    """A node's value by YAML 1.2. Keys are text, and the last of two equal ones wins."""
    if isinstance(node, yaml.MappingNode):
        yaml.constructor.SafeConstructor().flatten_mapping(node)  # merges what `<<` names
        return {key_text(key): value_12(value) for key, value in node.value}
    if isinstance(node, yaml.SequenceNode):
        return [value_12(item) for item in node.value]
    text = node.value
    if node.style or node.tag == _TEXT_TAG != _implied_tag(text):  # quoted, or marked `!!str`
        return text
    if _INTEGER.fullmatch(text):
        return int(text)
    return float(text) if _DECIMAL.fullmatch(text) else _CONSTANTS.get(text.lower(), text)


def _implied_tag(text: str) -> Any:
    return yaml.resolver.Resolver().resolve(yaml.ScalarNode, text, (True, False))  # type: ignore[no-untyped-call]


def key_text(node: Any) -> str:
    return str(node.value if isinstance(node, yaml.ScalarNode) else value_12(node))


def _keep_as_text(node: Any, keys: Collection[str], wanted: bool = False) -> None:
    if isinstance(node, yaml.MappingNode):
        for key, value in node.value:
            _keep_as_text(value, keys, str(key.value).strip().lower() in keys)
    elif isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _keep_as_text(item, keys, wanted)
    elif wanted and node.tag != _NULL_TAG:
        node.tag = _TEXT_TAG


@contextmanager
def _explained(data: bytes | str, source: str) -> Iterator[None]:
    try:
        yield
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        text = data if isinstance(data, str) else data.decode("utf-8", "replace")
        remedy = space_remedy(text) or "Check the indentation, and quote text that holds a colon."
        raise UserError(f"{source}{line}: not valid YAML: {error.problem}. {remedy}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        reason = str(error).splitlines()[0]
        raise UserError(f"{source}: not valid YAML: {reason}. Save it as UTF-8 text.") from error
    except RecursionError as error:  # a long chain of aliases
        raise _too_deep(source) from error
    except (ValueError, LookupError, AttributeError) as error:  # PyYAML lets these out of its constructors
        raise UserError(
            f"{source}: a value looks like a date, number or tagged type but is none ({error}). Quote it."
        ) from error


def space_remedy(text: str) -> str:
    """Text pasted from a web page brings no-break spaces, a cause of errors that nobody can see."""
    found = _FALSE_SPACE.search(text)
    line = text.count("\n", 0, found.start()) + 1 if found else 0
    return f"Replace the no-break space on line {line} with an ordinary one." if found else ""


def refuse_deep(document: Any, source: str) -> Any:
    """JSON, and YAML with its aliases followed, can nest deeper than later steps can recurse."""
    level = [document]
    for _ in range(DEEPEST_NESTING + 1):
        collections = [item for item in level if isinstance(item, (dict, list))]
        if not collections:
            return document
        level = [
            child for item in collections for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise _too_deep(source)


def _too_deep(where: str) -> UserError:
    return UserError(f"{where}: nested more than {DEEPEST_NESTING} levels deep. Flatten it.")


class _Collection:
    def __init__(self, event: Any, values_before: int) -> None:
        self.anchor = event.anchor
        self.values_before = values_before
        self.is_mapping = isinstance(event, yaml.MappingStartEvent)
        self.children = 0
        self.keys: set[str] = set()


def _refuse_excess(data: bytes | str, source: str, unique_keys: bool) -> None:
    """Walk the events before anything is built: deep nesting overflows the loader's stack, nested
    aliases grow exponentially, and a repeated key would silently drop the first value."""
    parents: list[_Collection] = []
    sizes: dict[str, int] = {}
    values = 0
    for event in yaml.parse(data, _Loader):
        where = f"{source}, line {event.start_mark.line + 1}" if event.start_mark else source
        if isinstance(event, yaml.CollectionEndEvent):
            closed = parents.pop()
            sizes[closed.anchor] = values - closed.values_before
        if not isinstance(event, yaml.NodeEvent):
            continue
        if parents:
            parent = parents[-1]
            if parent.is_mapping and parent.children % 2 == 0 and isinstance(event, yaml.ScalarEvent):
                if unique_keys and event.value in parent.keys and event.value != "<<":
                    raise UserError(f"{where}: the key {event.value!r} is given twice. Keep one.")
                parent.keys.add(event.value)
            parent.children += 1
        if isinstance(event, yaml.AliasEvent):
            circular = any(parent.anchor == event.anchor for parent in parents)
            values += MOST_VALUES if circular else sizes.get(str(event.anchor), 1)
        elif isinstance(event, yaml.CollectionStartEvent):
            parents.append(_Collection(event, values))
        elif isinstance(event, yaml.ScalarEvent):
            weight = len(event.value) // _CHARACTERS_PER_VALUE
            values += weight
            if event.anchor:
                sizes[event.anchor] = weight
        values += 1
        if len(parents) > DEEPEST_NESTING:
            raise _too_deep(where)
        if values > MOST_VALUES:
            raise UserError(f"{where}: over {MOST_VALUES:,} values with aliases expanded. Split the file.")
