"""YAML and JSON documents from users, within limits, and their validation against a schema."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from rashomon.errors import UserError
from rashomon.files import MEGABYTE, parse_json, read_bytes

DOCUMENT_LIMIT = 5 * MEGABYTE
DEEPEST_NESTING = 50
MOST_VALUES = 200_000  # counted with every alias expanded
_CHARACTERS_PER_VALUE = 100  # so that aliases cannot multiply a long text either
_FALSE_SPACE = re.compile("^[ -]*\xa0|^[ -]*[\\w-]+:\xa0", re.MULTILINE)

Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def read_document(path: Path) -> Any:
    data = read_bytes(path, DOCUMENT_LIMIT)
    return (
        _parse_strict_json(data, str(path)) if path.suffix.lower() == ".json" else parse_yaml(data, str(path))
    )


def _parse_strict_json(data: bytes, source: str) -> Any:
    def refuse_repeats(pairs: list[tuple[str, Any]]) -> None:
        for key, count in Counter(key for key, _ in pairs).items():
            if count > 1:
                raise UserError(f"{source}: the key {key!r} is given twice in one object. Keep one.")

    document = _shallow(parse_json(data, source), source)
    json.loads(data, object_pairs_hook=refuse_repeats)
    return document


def parse_yaml(data: bytes | str, source: str) -> Any:
    try:
        refuse_excess(data, source)
        return _shallow(yaml.load(data, Loader), source)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        text = data if isinstance(data, str) else data.decode("utf-8", "replace")
        remedy = space_remedy(text) or "Check the indentation, and quote text that holds a colon."
        raise UserError(f"{source}{line}: not valid YAML: {error.problem}. {remedy}") from error
    except (yaml.YAMLError, UnicodeError) as error:
        reason = str(error).splitlines()[0]
        raise UserError(f"{source}: not valid YAML: {reason}. Save it as UTF-8 text.") from error
    except (ValueError, LookupError, AttributeError) as error:  # PyYAML lets these out of its constructors
        raise UserError(
            f"{source}: a value looks like a date, number or tagged type but is none ({error}). Quote it."
        ) from error


def space_remedy(text: str) -> str:
    """Text pasted from a web page brings no-break spaces, a cause of errors that nobody can see."""
    found = _FALSE_SPACE.search(text)
    line = text.count("\n", 0, found.start()) + 1 if found else 0
    return f"Replace the no-break space on line {line} with an ordinary one." if found else ""


def _shallow(document: Any, source: str) -> Any:
    """JSON, and YAML with its aliases followed, can nest deeper than later steps can recurse."""
    level = [document]
    for _ in range(DEEPEST_NESTING + 1):
        collections = [item for item in level if isinstance(item, (dict, list))]
        if not collections:
            return document
        level = [
            child for item in collections for child in (item.values() if isinstance(item, dict) else item)
        ]
    raise UserError(f"{source}: nested more than {DEEPEST_NESTING} levels deep. Flatten it.")


class _Collection:
    def __init__(self, event: Any, values_before: int) -> None:
        self.anchor = event.anchor
        self.values_before = values_before
        self.is_mapping = isinstance(event, yaml.MappingStartEvent)
        self.children = 0
        self.keys: set[str] = set()


def refuse_excess(data: bytes | str, source: str, unique_keys: bool = True) -> None:
    """Walk the events before anything is built: deep nesting overflows the loader's stack, nested
    aliases grow exponentially, and a repeated key would silently drop the first value."""
    parents: list[_Collection] = []
    sizes: dict[str, int] = {}
    values = 0
    for event in yaml.parse(data, Loader):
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
            raise UserError(f"{where}: nested more than {DEEPEST_NESTING} levels deep. Flatten it.")
        if values > MOST_VALUES:
            raise UserError(f"{where}: over {MOST_VALUES:,} values with aliases expanded. Split the file.")


def validate(document: Any, schema: Mapping[str, Any], source: str) -> None:
    """Raise an error that names the entry that does not fit the JSON Schema."""
    import jsonschema  # slow to import, and most commands never need it

    error = jsonschema.exceptions.best_match(jsonschema.Draft7Validator(schema).iter_errors(document))
    if error:
        place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error.absolute_path)
        message = error.message if len(error.message) < 300 else f"…{error.message[-200:]}"
        if error.validator_value == r"\S":
            message = "it is blank"
        raise UserError(f"{source}: {place.lstrip('.') or 'top level'}: {message}.")
