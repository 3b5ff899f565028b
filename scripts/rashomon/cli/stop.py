"""`rashomon stop`: Ctrl-C for a run in the background."""

from __future__ import annotations

import argparse

from rashomon.cli.options import add_run_argument
from rashomon.cli.output import ExitCode, show
from rashomon.cli.wait import outlast
from rashomon.errors import UserError
from rashomon.report.sentences.commands import command_line
from rashomon.store.history import find_run


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)


def run(args: argparse.Namespace) -> ExitCode:
    folder = find_run(args.run)
    if not folder.in_use():
        show(f"Nothing is working on {folder.path}.")
        return ExitCode.OK
    folder.stop_request.touch()
    if not outlast(folder, 60):
        raise UserError("The run has not stopped after a minute. It will when its current step ends.")
    show(f"Stopped. Continue with `{command_line('resume', str(folder.path))}`.")
    return ExitCode.OK
