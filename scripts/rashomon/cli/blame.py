"""`rashomon blame`: the paragraph of a skill that does the harm."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.authoring.skill import skill_folder
from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.errors import UserError
from rashomon.scoring.evidence import Tally
from rashomon.store.history import find_run
from rashomon.store.manifest import Settings
from rashomon.store.task import Triggers
from rashomon.studies.summary import summarise
from rashomon.subjects.skill import skill_subject


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the skill's folder")
    parser.add_argument(
        "--run", metavar="RUN", help="start from the tasks that this run lost, with its settings"
    )
    add_options_except(parser, "--pairs", "--confirm", "--baseline-model")


def run(args: argparse.Namespace) -> ExitCode:
    checkout = chosen_checkout(args)
    folder = skill_folder(args.folder)
    base, force_load = Settings(), args.force_load
    if args.run:
        if args.task or args.suite:
            raise UserError("--run brings its own tasks. Give either --run, or --task and --suite.")
        earlier = summarise(find_run(args.run))
        manifest = earlier.manifest
        lost = tuple(task for task in manifest.suite.tasks if earlier.records.get(task.id, Tally()).losses)
        if manifest.kind != "skill" or not lost:
            raise UserError(
                f"{earlier.run.path} is not a skill's run with a lost task. Give --suite or --task."
            )
        suite = replace(manifest.suite, tasks=lost, setup=args.setup or manifest.suite.setup)
        base = replace(manifest.settings, max_cost=None, max_pairs=base.max_pairs, keep=False)
        force_load = force_load or bool(manifest.candidate.prefix)
    else:
        suite = chosen_suite(args, folder)
    subject = skill_subject(checkout, folder, force_load=force_load, answers=suite.sources)
    subject = replace(subject, baseline=replace(subject.candidate, label="the skill as it is"))
    settings = chosen_settings(args, len(suite.tasks), replace(base, confirm=True))
    return evaluate(args, checkout, subject, replace(suite, triggers=Triggers()), settings, "blame")
