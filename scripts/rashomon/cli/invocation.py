"""From parsed arguments back to the command line that gives them."""

from __future__ import annotations

import argparse
from pathlib import Path

from rashomon.model.invocation import Invocation

# These change how a command answers, and not what it does.
_NOT_REPEATED = ("--dry-run", "--detach", "--json")


def invocation_of(args: argparse.Namespace, root: Path) -> Invocation:
    arguments, options = list[str](), list[tuple[str, ...]]()
    for action in args.parser._actions:
        given = getattr(args, action.dest, action.default)
        if given == action.default:
            continue
        for value in given if isinstance(given, list) else [given]:
            if action.option_strings:
                options.append(_option(action.option_strings[-1], value))
            else:
                arguments.append(str(value))
    folder = "" if Path.cwd() == root.resolve() else str(Path.cwd())
    return Invocation(args.command, tuple(arguments), tuple(options), folder).without(_NOT_REPEATED)


def _option(name: str, value: object) -> tuple[str, ...]:
    if value is True:
        return (name,)
    if isinstance(value, list):
        return (name, *value)
    text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
    return (f"{name}={text}",) if text.startswith("-") else (name, text)
