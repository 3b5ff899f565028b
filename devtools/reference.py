"""`make docs`: writes docs/commands.md from what --help prints."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from devtools.world import ROOT
from rashomon.cli.main import COMMANDS, build_parser
from rashomon.lab.cli import build_parser as build_lab_parser

PAGE = ROOT / "docs" / "commands.md"
_INTRODUCTION = """\
# Command reference

Look up a command or an option here, or with `rashomon COMMAND --help`. `rashomon` is also
`python3 scripts/evaluate.py`, and works on the Git repository around the current folder.
`make docs` generates this page.
"""


class _Argument(NamedTuple):
    flag: str  # empty for a positional argument
    value: str
    meaning: str

    def __str__(self) -> str:
        return f"- `{f'{self.flag} {self.value}'.strip()}`: {self.meaning}"


def _subparsers(parser: argparse.ArgumentParser) -> dict[str, argparse.ArgumentParser]:
    groups = [action for action in parser._actions if isinstance(action, argparse._SubParsersAction)]
    return dict(groups[0].choices) if groups else {}


def _arguments(parser: argparse.ArgumentParser) -> Iterator[_Argument]:
    # Built from the parser's parts, since argparse lays its text out differently in each Python version.
    for action in parser._actions:
        if not isinstance(action, (argparse._HelpAction, argparse._SubParsersAction)):
            value = action.metavar or "|".join(action.choices or ()) or action.dest.upper()
            value = "" if action.nargs == 0 else value if isinstance(value, str) else " ".join(value)
            yield _Argument("".join(action.option_strings[-1:]), value, action.help or "")


def _shared_options_line(arguments: list[_Argument], shared: list[_Argument]) -> str:
    """Names the shared options that a command takes, or those that it lacks if they are fewer."""
    flags = {argument.flag for argument in arguments}
    taken = [f"`{option.flag}`" for option in shared if option in arguments]
    lacking = [f"`{option.flag}`" for option in shared if option.flag not in flags]
    if len(taken) <= len(lacking):
        return f"Also {', '.join(taken)}." if taken else ""
    return f"Also every [shared option](#shared-options){' except ' if lacking else ''}{', '.join(lacking)}."


def _sections(parser: argparse.ArgumentParser, title: str, shared: list[_Argument]) -> Iterator[str]:
    arguments = list(_arguments(parser))
    heading = " ".join([title, *(argument.value for argument in arguments if not argument.flag)])
    particular = "\n".join(str(argument) for argument in arguments if argument not in shared)
    parts = [f"## {heading}", parser.description, particular, _shared_options_line(arguments, shared)]
    yield "\n\n".join(filter(None, parts)) + "\n"
    for name, child in _subparsers(parser).items():
        yield from _sections(child, f"{title} {name}", shared)


def render() -> str:
    parsers = {f"rashomon {name}": _subparsers(build_parser(name))[name] for name in COMMANDS}
    uses = Counter(argument for parser in parsers.values() for argument in _arguments(parser))
    shared = [option for option in _arguments(parsers["rashomon skill"]) if option.flag and uses[option] > 1]
    parsers["scripts/score_outputs.py"] = build_lab_parser()
    sections = (part for title, parser in parsers.items() for part in _sections(parser, title, shared))
    return "\n".join([_INTRODUCTION, "## Shared options\n", *map(str, shared), "", *sections])


if __name__ == "__main__":
    PAGE.write_text(render(), encoding="utf-8")
