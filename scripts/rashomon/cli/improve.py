"""`rashomon improve`: learn edits from failed trials, and confirm them on tasks that they never saw."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.instruction import add_destination_option, prose_subject, skill_at
from rashomon.cli.options import (
    add_max_trials,
    add_options_except,
    chosen_settings,
    chosen_suite,
    new_settings,
)
from rashomon.cli.output import ExitCode
from rashomon.errors import UserError
from rashomon.improve.guards import lint_errors
from rashomon.improve.split import earlier_runs, held_out, used_before
from rashomon.improve.subject import new_skill_subject
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.task import Triggers
from rashomon.subjects.pages import pages_of
from rashomon.suites.probed import earlier_suites


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", type=Path, nargs="?", help="the skill's folder, or an instruction file"
    )
    parser.add_argument("--new", metavar="NAME", help="learn a skill of this name from nothing")
    add_destination_option(parser)
    add_max_trials(parser)
    add_options_except(parser, "--pairs", "--confirm", "--baseline-model")


def run(args: argparse.Namespace) -> ExitCode:
    if (args.path is None) == (args.new is None):
        raise UserError("Give either the PATH of a skill or an instruction file, or --new NAME.")
    checkout, folder = chosen_checkout(args), skill_at(args.path) if args.path else None
    suite = replace(chosen_suite(args, folder), triggers=Triggers())
    # A probe saves its suite twice, and the copy in the project would show trials the held-out tasks.
    suite = replace(suite, sources=(*suite.sources, *earlier_suites(checkout)))
    if args.path:
        subject = replace(prose_subject(args, checkout, folder, suite), revision=True)
    else:
        subject = new_skill_subject(checkout, args.new, args.force_load)
    if folder and (errors := lint_errors(pages_of(subject.candidate)[SKILL_FILE])):
        raise UserError(f"The skill fails lint, which no edit to its prose could mend: {errors[0]}")
    earlier = list(earlier_runs(checkout.root, subject))
    suite = replace(suite, held_out=held_out(suite.tasks, earlier, checkout.root))
    subject = replace(subject, notices=(*subject.notices, *used_before(suite, earlier)))
    settings = chosen_settings(args, len(suite.tasks), replace(new_settings(), confirm=True))
    return evaluate(args, checkout, subject, suite, settings, "improve")
