"""`rashomon prompt`: an optimized prompt against the original."""

from __future__ import annotations

import argparse
from dataclasses import replace

from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite, new_settings
from rashomon.cli.output import ExitCode
from rashomon.model.task import Triggers
from rashomon.subjects.prompt import file_or_text, prompt_subject, prompt_task

_DEFAULT_SECONDS = 300.0


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("original", metavar="ORIGINAL", help="a file, or the prompt's text")
    parser.add_argument("optimized", metavar="OPTIMIZED", help="a file, or the prompt's text")
    parser.add_argument(
        "--replace",
        nargs=2,
        metavar=("PATH", "DRAFT"),
        action="append",
        default=[],
        help="the optimized side finds DRAFT's text at PATH, a file that the prompt refers to",
    )
    parser.add_argument(
        "--context",
        metavar="TEXT",
        default="",
        help="a file, or the text, of facts that you supplied for the rewrite; the judge is told them",
    )
    add_options_except(parser, "--task", "--scaffold", "--force-load")


def run(args: argparse.Namespace) -> ExitCode:
    checkout = chosen_checkout(args)
    subject = prompt_subject(checkout, args.original, args.optimized, args.replace, args.context)
    suite = chosen_suite(args, None)
    # The judge holds both sides to the original request.
    task = prompt_task(suite, subject.baseline.prompt or "")
    suite = replace(suite, tasks=(replace(task, context=file_or_text(args.context)),), triggers=Triggers())
    base = replace(new_settings(), timeout=_DEFAULT_SECONDS, sides_together=True)
    return evaluate(args, checkout, subject, suite, chosen_settings(args, 1, base))
