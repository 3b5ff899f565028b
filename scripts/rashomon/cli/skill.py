"""`rashomon skill`: a skill against no skill, or against another version."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.authoring.review import review_skill
from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.instructions.skill import read_skill, skill_folder
from rashomon.model.task import Triggers
from rashomon.subjects.skill import skill_subject
from rashomon.subjects.subject import excluding


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the skill's folder")
    parser.add_argument(
        "--against", metavar="none|GIT_REF|DIR", default="none", help="the baseline (default: none, no skill)"
    )
    parser.add_argument("--findings", metavar="FILE", type=Path, help="a reviewer's findings, for the grade")
    add_options_except(parser)


def run(args: argparse.Namespace) -> ExitCode:
    checkout, folder = chosen_checkout(args), skill_folder(args.folder)
    suite = chosen_suite(args, folder)
    subject = skill_subject(checkout, folder, args.against, args.force_load, suite.sources)
    if args.findings:  # they quote the skill
        subject = replace(subject, candidate=excluding(subject.candidate, [args.findings]))
    if suite.triggers and read_skill(folder).user_only:
        notice = "Only a user can invoke this skill, so the trigger check is not run."
        suite = replace(suite, triggers=Triggers(), notices=(*suite.notices, notice))
    settings = chosen_settings(args, len(suite.tasks))
    return evaluate(
        args, checkout, replace(subject, review=review_skill(folder, args.findings)), suite, settings
    )
