"""`rashomon clean`: remove what killed runs left behind."""

from __future__ import annotations

import argparse
from pathlib import Path

from rashomon.cli.output import ExitCode, print_json, show
from rashomon.store.history import remove_orphans
from rashomon.store.home import project_root
from rashomon.system.scratch import remove_dead


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> ExitCode:
    removed = [str(folder) for folder in (*remove_dead(), *remove_orphans(project_root(Path.cwd())))]
    if args.json:
        print_json({"format": 1, "removed": removed})
    else:
        show("\n".join(f"Removed {folder}" for folder in removed) or "Nothing to remove.")
    return ExitCode.OK
