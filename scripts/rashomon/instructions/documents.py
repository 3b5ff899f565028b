"""YAML and JSON documents from users, within limits, and their validation against a schema."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import MEGABYTE, parse_json, read_bytes
from rashomon.instructions.yaml_reader import parse_yaml, refuse_deep

DOCUMENT_LIMIT = 5 * MEGABYTE
TEXT = {"type": "string", "pattern": r"\S"}  # the schema of a string that is not blank


def read_document(path: Path, text_keys: Collection[str] = ()) -> Any:
    """`text_keys` are as for `parse_yaml`."""
    data, source = read_bytes(path, DOCUMENT_LIMIT), str(path)
    if path.suffix.lower() == ".json":
        return refuse_deep(parse_json(data, source), source)
    return parse_yaml(data, source, text_keys)


def schema_error(document: Any, schema: Mapping[str, Any]) -> Any:
    """jsonschema's account of the main way in which the document does not fit, or None."""
    import jsonschema  # takes a tenth of a second, and most commands never need it

    return jsonschema.exceptions.best_match(jsonschema.Draft7Validator(schema).iter_errors(document))


def validate(document: Any, schema: Mapping[str, Any], source: str) -> None:
    """Raise an error that names the entry that does not fit the JSON Schema."""
    if error := schema_error(document, schema):
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error.absolute_path)
        message = error.message if len(error.message) < 300 else f"…{error.message[-200:]}"
        if error.validator_value == TEXT["pattern"]:
            message = "it is blank"
        raise UserError(f"{source}: {where.lstrip('.') or 'top level'}: {message}.")
