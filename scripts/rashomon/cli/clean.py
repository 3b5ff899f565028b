"""`rashomon clean`: remove the worktrees of runs that are no longer alive."""

from __future__ import annotations

import argparse

from rashomon.cli.output import ExitCode, print_json, show
from rashomon.host.scratch import remove_dead


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> ExitCode:
    removed = [str(folder) for folder in remove_dead()]
    if args.json:
        print_json({"format": 1, "removed": removed})
    else:
        show("\n".join(f"Removed {folder}" for folder in removed) or "Nothing to remove.")
    return ExitCode.OK
