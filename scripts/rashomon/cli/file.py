"""`rashomon file`: one file that configures the agent."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.instruction import add_destination_option
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.model.task import Triggers
from rashomon.subjects.file import file_subject, require_start_beside


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path, help="the file, in the project or as a draft")
    parser.add_argument(
        "--against", metavar="none|GIT_REF|FILE", default="none", help="the baseline (default: none, no file)"
    )
    add_destination_option(parser)
    add_options_except(parser)


def run(args: argparse.Namespace) -> ExitCode:
    checkout = chosen_checkout(args)
    suite = replace(chosen_suite(args, None), triggers=Triggers())
    prompts = [task.prompt for task in suite.tasks]
    subject = file_subject(checkout, args.path, args.against, args.destination, args.force_load, prompts)
    require_start_beside(subject, suite.tasks)
    return evaluate(args, checkout, subject, suite, chosen_settings(args, len(suite.tasks)))
