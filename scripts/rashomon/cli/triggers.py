"""`rashomon triggers`: whether a skill loads when it should, and only then."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.authoring.skill import read_skill, skill_folder
from rashomon.cli.evaluation import evaluate
from rashomon.cli.options import add_options, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.errors import UserError
from rashomon.host.git import repository_root
from rashomon.store.manifest import Kind
from rashomon.subjects.skill import skill_arms


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the skill's folder")
    add_options(parser, "--suite", "--max-cost", "--jobs", "--timeout", "--model", "--no-sandbox", "--keep")
    add_options(parser, "--seed", "--claude", "--dry-run", "--detach", "--json")


def run(args: argparse.Namespace) -> ExitCode:
    root = repository_root(Path.cwd())
    folder = skill_folder(args.folder)
    skill = read_skill(folder)
    if skill.user_only:
        raise UserError(
            "Only a user can invoke this skill (disable-model-invocation), so it has no triggers."
        )
    suite = replace(chosen_suite(args, folder), tasks=())
    if not suite.triggers:
        raise UserError(
            "There is no trigger request. Give the suite `triggers:` with `should` and `should_not`."
        )
    arms = skill_arms(root, folder, skill, "none", force_load=False)
    return evaluate(args, root, Kind.TRIGGERS, arms, suite, chosen_settings(args, 0))
