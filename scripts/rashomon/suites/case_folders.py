"""Finding the case folders of `claude plugin eval`, and joining the files of each into one record."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from rashomon.authoring.documents import DOCUMENT_LIMIT, Loader, parse_yaml
from rashomon.errors import UserError
from rashomon.files import read_text
from rashomon.suites.fields import child, items, mapping, refuse_too_many

CASE_FILES = ("case.yaml", "prompt.md")
_NOT_CASES = ("results", "mocks", "node_modules")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^---[ \t]*$", re.DOTALL | re.MULTILINE)


class _Yaml12(Loader):  # type: ignore[misc]
    """Cases are YAML 1.2, where `no`, `12:30` and dates are text."""

    yaml_implicit_resolvers = {
        None: [
            (f"tag:yaml.org,2002:{tag}", re.compile(f"({pattern})$"))
            for tag, pattern in {
                "null": "|~|null|Null|NULL",
                "bool": "true|True|TRUE|false|False|FALSE",
                "int": "[-+]?(0|[1-9][0-9]*)",
                "float": r"[-+]?[0-9]*\.[0-9]+",
                "merge": "<<",
            }.items()
        ]
    }


@dataclass(frozen=True)
class Grader:
    name: object
    fields: dict[str, Any]
    body: str
    where: str


@dataclass(frozen=True)
class Case:
    folder: Path
    settings: dict[str, Any]  # flat, whichever file or section gave each
    graders: tuple[Grader, ...]


def find_cases(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        if any(name.lower() in CASE_FILES for name in files):
            subfolders.clear()  # what lies below a case belongs to it
            yield Path(folder)
        subfolders[:] = sorted(name for name in subfolders if name not in _NOT_CASES and name[0] != ".")


def load_case(folder: Path) -> Case:
    settings: dict[str, Any] = {}
    graders = []
    if path := child(folder, "case.yaml"):
        settings = mapping(_parse(read_text(path, DOCUMENT_LIMIT), path), str(path))
        for section in ("execution", "context"):
            settings |= mapping(settings.pop(section, None) or {}, f"{path}: {section}")
        for index, written in enumerate(items(settings.pop("graders", None), f"{path}: graders")):
            fields = mapping(written, where := f"{path}: graders[{index}]")
            graders.append(Grader(fields.get("name"), fields, "", where))
    if path := child(folder, "prompt.md"):
        fields, body = _read_markdown(path)
        settings |= {**fields, "prompt": body} if body else fields
    if path := child(folder, "graders"):
        files = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() == ".md")
        refuse_too_many(len(files), str(path))
        for file in files:
            fields, body = _read_markdown(file)
            graders.append(Grader(fields.get("name", file.stem), fields, body, str(file)))
    return Case(folder, settings, tuple(graders))


def _parse(content: str, path: Path) -> Any:
    parse_yaml(content, str(path))  # for its limits and its messages
    return yaml.load(content, _Yaml12)


def _read_markdown(path: Path) -> tuple[dict[str, Any], str]:
    content = read_text(path, DOCUMENT_LIMIT).replace("\r", "\n")
    found = _FRONT_MATTER.match(content)
    if not found:
        # Read as the body, the expected outcome in it would reach the agent.
        if re.match(r"\s*---[ \t]*\n", content):
            raise UserError(f"{path}: the front matter is never closed. End it with a line of ---.")
        return {}, content.strip()
    lines_above = "\n" * content.count("\n", 0, found.start(1))  # keeps line numbers true in errors
    fields = _parse(lines_above + found[1], path)
    return mapping(fields or {}, f"{path}: front matter"), content[found.end() :].strip()
