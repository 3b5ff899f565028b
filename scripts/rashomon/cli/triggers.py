"""`rashomon triggers`: whether a skill loads when it should, and only then."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.options import add_options, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.errors import UserError
from rashomon.instructions.skill import read_skill, skill_folder
from rashomon.subjects.skill import skill_subject


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the skill's folder")
    add_options(parser, "--suite", "--max-cost", "--jobs", "--timeout", "--model", "--no-sandbox", "--keep")
    add_options(parser, "--empty", "--seed", "--claude", "--dry-run", "--detach", "--json")


def run(args: argparse.Namespace) -> ExitCode:
    checkout, folder = chosen_checkout(args), skill_folder(args.folder)
    if read_skill(folder).user_only:
        raise UserError(
            "Only a user can invoke this skill (disable-model-invocation), so it has no triggers."
        )
    suite = replace(chosen_suite(args, folder), tasks=())
    subject = skill_subject(checkout, folder, answers=suite.sources)
    return evaluate(args, checkout, subject, suite, chosen_settings(args, 0), "triggers")
