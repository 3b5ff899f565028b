"""`rashomon wait`: follow a background run, in stretches that fit a tool's time limit."""

from __future__ import annotations

import argparse
import math
import time

from rashomon.cli.evaluation import conclude
from rashomon.cli.options import add_options, add_run_argument, number
from rashomon.cli.output import ExitCode, print_json, show
from rashomon.cli.registry import summarise
from rashomon.errors import UserError
from rashomon.report.sentences.wording import record
from rashomon.store.history import find_run
from rashomon.store.run import RunFolder
from rashomon.terminal_text import counted


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument(
        "--seconds", type=number(float, 0), default=math.inf, help="return after this long, with exit 3"
    )
    add_options(parser, "--json")


def outlast(folder: RunFolder, seconds: float) -> bool:
    """Whether the run's process ended in time."""
    deadline = time.monotonic() + seconds
    while folder.in_use():
        if time.monotonic() >= deadline:
            return False
        time.sleep(0.2)
    return True


def run(args: argparse.Namespace) -> ExitCode:
    folder = find_run(args.run)
    ended = outlast(folder, args.seconds)
    summary = summarise(folder)
    if ended:
        log = folder.log.read_bytes().decode("utf-8", "replace") if folder.log.exists() else ""
        last = log.rstrip().rpartition("\n")[2]
        if not summary.finished and last.startswith("rashomon: "):
            raise UserError(last.removeprefix("rashomon: "))
        return conclude(args, summary)
    if args.json:
        print_json({"format": 1, "run": str(folder.path), "running": True, "trials": summary.trials})
    else:
        so_far = f"{counted(summary.trials, 'trial')} finished; {record(summary.tally)}"
        show(f"Still running: {so_far}; ${summary.spend.known:.2f} so far.")
    return ExitCode.INCONCLUSIVE
