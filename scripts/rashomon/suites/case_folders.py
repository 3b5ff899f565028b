"""Finding the case folders of `claude plugin eval`, and joining the files of each into one record."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rashomon.authoring.documents import DOCUMENT_LIMIT
from rashomon.authoring.frontmatter import parse_strict_front_matter
from rashomon.authoring.yaml_reader import parse_yaml_12
from rashomon.files import read_text
from rashomon.suites.fields import child, items, mapping, refuse_too_many

CASE_FILES = ("case.yaml", "prompt.md")
_NOT_CASES = ("results", "mocks", "node_modules")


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
        settings = mapping(parse_yaml_12(read_text(path, DOCUMENT_LIMIT), str(path)), str(path))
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


def _read_markdown(path: Path) -> tuple[dict[str, Any], str]:
    fields, body = parse_strict_front_matter(read_text(path, DOCUMENT_LIMIT), str(path))
    return mapping(fields, f"{path}: front matter"), body.strip()
