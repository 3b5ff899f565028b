"""`rashomon probe`: write tasks for an instruction's rules, and see which of them the agent needs."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.instruction import add_destination_option, prose_subject, skill_at
from rashomon.cli.options import add_options, chosen_settings, chosen_suite, new_settings, number
from rashomon.cli.output import ExitCode
from rashomon.model.manifest import Settings
from rashomon.model.task import Triggers
from rashomon.probe.rules import ENOUGH
from rashomon.probe.study import DEFAULT_TRIALS
from rashomon.probe.subject import against_its_imports, always_loads
from rashomon.probe.suite_file import refuse_destination
from rashomon.suites.probed import earlier_suites


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path, help="the skill's folder, or an instruction file")
    parser.add_argument(
        "--rules",
        metavar="N",
        type=number(int, 1, 40),
        default=Settings.rules,
        help=f"the most rules to put to the test (default: {Settings.rules})",
    )
    parser.add_argument(
        "--max-trials",
        metavar="N",
        type=number(int, 2 * ENOUGH),
        default=DEFAULT_TRIALS,
        help=f"the most trials (default: {DEFAULT_TRIALS})",
    )
    parser.add_argument(
        "--out", metavar="FILE", type=Path, help="a new file for the suite, beside the run folder's copy"
    )
    parser.add_argument(
        "--suite",
        metavar="FILE",
        type=Path,
        help="take the set-up and what trials need from this suite (default: the skill's evals/)",
    )
    add_destination_option(parser)
    add_options(parser, "--setup", "--empty", "--max-cost", "--jobs", "--timeout", "--model", "--judge-model")
    add_options(parser, "--no-sandbox", "--keep", "--claude", "--dry-run", "--detach", "--json")


def run(args: argparse.Namespace) -> ExitCode:
    checkout, folder = chosen_checkout(args), skill_at(args.path)
    if args.out:
        refuse_destination(args.out)
    # No check is taken, since a command would run on files that the writer chose.
    suite = replace(chosen_suite(args, folder), tasks=(), checks=(), triggers=Triggers(), notices=())
    suite = replace(suite, sources=(*suite.sources, *earlier_suites(checkout)))
    args.force_load = False
    subject = prose_subject(args, checkout, folder, suite)
    if not always_loads(subject):
        args.force_load = True
        subject = prose_subject(args, checkout, folder, suite)
    subject = against_its_imports(checkout, subject)
    base = replace(new_settings(), rules=args.rules, suite_out=os.path.abspath(args.out) if args.out else "")
    return evaluate(args, checkout, subject, suite, chosen_settings(args, 0, base), "probe")
