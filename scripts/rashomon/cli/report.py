"""`rashomon report`: a run's report again, in any form."""

from __future__ import annotations

import argparse
import json
from pathlib import Path
from typing import Callable

from rashomon.cli.options import add_run_argument
from rashomon.cli.output import ExitCode, say, write
from rashomon.cli.registry import summarise
from rashomon.report.html import render_html
from rashomon.report.markdown import render_markdown
from rashomon.report.result import as_json
from rashomon.report.text import render_text
from rashomon.store.history import find_run
from rashomon.studies.summary import Summary
from rashomon.sweep.forms import render_overview
from rashomon.sweep.overview import Overview
from rashomon.sweep.record import find_sweep
from rashomon.terminal_text import plain

_FORMS: dict[str, Callable[[Summary], str]] = {
    "text": lambda summary: plain(render_text(summary)),
    "markdown": render_markdown,
    "html": render_html,
    "json": lambda summary: json.dumps(as_json(summary), indent=2),
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument("--format", type=str.lower, choices=_FORMS, default="text", help="(default: text)")
    parser.add_argument("--json", dest="format", action="store_const", const="json", help="as --format json")
    parser.add_argument("--output", metavar="FILE", type=Path, help="write here instead of to stdout")


def run(args: argparse.Namespace) -> ExitCode:
    if sweep := find_sweep(args.run):
        report = render_overview(Overview(sweep), args.format, args.output)
    else:
        report = _FORMS[args.format](summarise(find_run(args.run)))
    report = report.rstrip("\n") + "\n"
    if args.output:
        # Not renamed into place: the file may be a link, a pipe or a CI job's summary.
        args.output.parent.mkdir(parents=True, exist_ok=True)
        args.output.write_bytes(report.encode("utf-8", "replace"))
        say(f"Wrote {args.output}")
    else:
        write(report)
    return ExitCode.OK
