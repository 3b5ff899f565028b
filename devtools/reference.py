"""`make docs`: writes docs/commands.md from what --help prints."""

from __future__ import annotations

import argparse
from collections.abc import Iterator

from devtools.world import ROOT
from rashomon.cli.main import COMMANDS, build_parser
from rashomon.lab.cli import build_parser as build_lab_parser

PAGE = ROOT / "docs" / "commands.md"
_INTRODUCTION = """\
# Command reference

Generated from `--help` by `make docs`. `rashomon` is also `python3 scripts/evaluate.py`. It works on the
Git repository around the current folder. Exit codes and JSON fields are in
[Reading a verdict](verdicts.md).
"""


def _subparsers(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    return dict(groups[0].choices) if groups else {}


def _sections(parser: argparse.ArgumentParser, title: str) -> Iterator[str]:
    # Built from the parser's parts, since argparse lays its text out differently in each Python version.
    rows, positionals = [], []
    for action in parser._actions:
        if isinstance(action, (argparse._HelpAction, argparse._SubParsersAction)):
            continue
        value = action.metavar or "|".join(action.choices or ()) or action.dest.upper()
        value = "" if action.nargs == 0 else value if isinstance(value, str) else " ".join(value)
        positionals += [] if action.option_strings else [value]
        name = " ".join([*action.option_strings[-1:], value]).strip()
        rows.append(f"| `{name}` | {action.help} |".replace(name, name.replace("|", "\\|"), 1))
    table = "\n".join(["| Argument | Meaning |", "|---|---|", *rows]) if rows else ""
    yield (
        "\n\n".join(filter(None, [f"## {' '.join([title, *positionals])}", parser.description, table])) + "\n"
    )
    for name, child in _subparsers(parser).items():
        yield from _sections(child, f"{title} {name}")


def render() -> str:
    parsers = {f"rashomon {name}": _subparsers(build_parser(name))[name] for name in COMMANDS}
    parsers["scripts/score_outputs.py"] = build_lab_parser()
    return "\n".join([_INTRODUCTION, *(part for title, p in parsers.items() for part in _sections(p, title))])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
