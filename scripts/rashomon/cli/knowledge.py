"""rashomon knowledge: read and edit the project's knowledge base."""

from __future__ import annotations

import argparse
import math
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rashomon.authoring.knowledge import (
    Feedback,
    KnowledgeEntry,
    KnowledgeSection,
    parse_entry,
    with_comparison,
    with_entry,
    with_feedback,
)
from rashomon.authoring.knowledge_file import KNOWLEDGE_FILE, editing, initialize, load, save
from rashomon.cli.output import ExitCode, print_json, show
from rashomon.instructions.documents import read_document
from rashomon.terminal_text import one_line
from rashomon.workspace.git import repository_root


@dataclass(frozen=True)
class _Answer:
    lines: list[str]
    fields: dict[str, Any]  # the same, for --json


def configure(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)

    def action(name: str, act: Callable[..., _Answer], summary: str) -> argparse.ArgumentParser:
        subparser = actions.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        subparser.add_argument("--json", action="store_true", help="print one JSON object")
        subparser.set_defaults(act=act)
        return subparser

    action("init", _init, "create the file, which turns the knowledge base on")
    action("list", _list, "show every entry")
    add = action("add", _add, "add an entry; in a full knowledge base the weakest one leaves")
    add.add_argument("file", metavar="FILE", type=Path, help="one entry, as YAML or JSON")
    feedback = action("feedback", _feedback, "record that an entry was applied, and what came of it")
    remove = action("remove", _remove, "remove an entry")
    for subparser in (feedback, remove):
        subparser.add_argument("name", metavar="NAME", help="the entry's name")
    for subparser in (add, feedback):
        subparser.add_argument(
            "--run", type=Path, default="", help="the run folder that taught this, to count it"
        )
    outcomes = feedback.add_mutually_exclusive_group(required=True)
    for outcome in Feedback:
        flag = f"--{outcome.name.lower().replace('_', '-')}"
        summary = f"confidence {outcome.value:+}" if outcome.value else "confidence stays"
        outcomes.add_argument(flag, dest="outcome", action="store_const", const=outcome, help=summary)


def run(args: argparse.Namespace) -> ExitCode:
    root = repository_root(Path.cwd())
    answer = args.act(root, args)
    if args.json:
        print_json(_jsonable({"format": 1, "path": root / KNOWLEDGE_FILE, **answer.fields}))
    else:
        show("\n".join(answer.lines))
    return ExitCode.OK


def _init(root: Path, _: argparse.Namespace) -> _Answer:
    created = initialize(root)
    path = root / KNOWLEDGE_FILE
    line = f"Created {path}. Commit it to share it." if created else f"{path} already exists."
    return _Answer([line], {"created": created})


def _list(root: Path, _: argparse.Namespace) -> _Answer:
    knowledge = load(root)
    entries = knowledge.entries if knowledge else ()
    lists = {
        kind.value: [entry.fields for entry in entries if entry.kind is kind] for kind in KnowledgeSection
    }
    fields = {"enabled": bool(knowledge), **lists, "metadata": knowledge.metadata if knowledge else {}}
    if not knowledge:
        return _Answer(["This project has no knowledge base. `rashomon knowledge init` starts one."], fields)
    lines = []
    for entry in entries:
        lines.append(_title(entry))
        for key in ("what_to_look_for", entry.kind.advice_field, "learned_from"):
            if key in entry.fields:
                text = str(entry.fields[key])
                lines.append(f"    {key}: {one_line(text, len(text) + 1)}")
    return _Answer([*lines, f"{len(entries)} of at most {knowledge.capacity} entries."], fields)


def _add(root: Path, args: argparse.Namespace) -> _Answer:
    entry = parse_entry(read_document(args.file), str(args.file))
    with editing(root) as knowledge:
        grown, leaving = with_entry(knowledge, entry)
        added = entry not in leaving
        if added:
            save(root, with_comparison(grown, args.run.name))
    evicted = leaving if added else []
    if added:
        lines = [f"Added {_title(entry)}.", *(f"To make room, removed {_title(gone)}." for gone in evicted)]
    else:
        lines = [f"Not added: the knowledge base is full, and {_title(entry)} would be the first to leave."]
    return _Answer(
        lines, {"added": added, "entry": entry.fields, "evicted": [gone.fields for gone in evicted]}
    )


def _feedback(root: Path, args: argparse.Namespace) -> _Answer:
    with editing(root) as knowledge:
        updated = with_feedback(knowledge, args.name, args.outcome)
        save(root, with_comparison(updated, args.run.name))
    entry = updated.entry(args.name)
    return _Answer([f"Updated {_title(entry)}."], {"entry": entry.fields})


def _remove(root: Path, args: argparse.Namespace) -> _Answer:
    with editing(root) as knowledge:
        entry = knowledge.entry(args.name)
        save(root, knowledge.without([entry]))
    return _Answer([f"Removed {_title(entry)}."], {"removed": entry.fields})


def _title(entry: KnowledgeEntry) -> str:
    kind = "pattern" if entry.kind is KnowledgeSection.PATTERN else "anti-pattern"
    return f'{kind} "{one_line(entry.name)}" (confidence {entry.confidence:g}, applied {entry.times_applied})'


def _jsonable(value: Any) -> Any:
    """YAML also has dates, sets, bytes and infinities. They become text."""
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [_jsonable(item) for item in value]
    is_number = isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    return value if is_number or value is None else str(value)
