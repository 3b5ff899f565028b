"""`rashomon plugin`: a whole plugin against no plugin, or against another release."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.instructions.skill import absolute
from rashomon.model.task import Triggers
from rashomon.subjects.plugin import plugin_subject


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the plugin's folder")
    parser.add_argument(
        "--against",
        metavar="none|GIT_REF|DIR",
        default="none",
        help="the baseline (default: none, no plugin)",
    )
    add_options_except(parser, "--force-load")


def run(args: argparse.Namespace) -> ExitCode:
    checkout, folder = chosen_checkout(args), absolute(args.folder)
    suite = chosen_suite(args, folder)
    subject = plugin_subject(checkout, folder, args.against, suite.sources)
    if suite.triggers:
        notice = "Trigger requests are about one skill, so they are not sent. Use `rashomon triggers`."
        suite = replace(suite, triggers=Triggers(), notices=(*suite.notices, notice))
    return evaluate(args, checkout, subject, suite, chosen_settings(args, len(suite.tasks)))
