"""`rashomon prompt`: an optimized prompt against the original."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import evaluate
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.host.git import repository_root
from rashomon.store.manifest import Kind
from rashomon.store.task import Task, Triggers
from rashomon.subjects.skill import all_checks, prompt_arms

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
    add_options_except(parser, "--task", "--scaffold", "--force-load")
    parser.set_defaults(timeout=_DEFAULT_SECONDS)


def run(args: argparse.Namespace) -> ExitCode:
    root = repository_root(Path.cwd())
    arms = prompt_arms(root, args.original, args.optimized, args.replace)
    suite = chosen_suite(args, None)
    # The judge holds both sides to the original request.
    task = Task("prompt", arms.baseline.prompt or "", all_checks(suite))
    suite = replace(suite, tasks=(task,), triggers=Triggers())
    return evaluate(args, root, Kind.PROMPT, arms, suite, chosen_settings(args, 1))
