"""`rashomon rescore`: a run's checks and verdict again, from its folder."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.claude.binary import configured_claude, find_claude
from rashomon.cli.evaluation import conclude, work_on
from rashomon.cli.options import add_options, add_run_argument, chosen_settings
from rashomon.cli.output import ExitCode
from rashomon.cli.registry import study_of, summarise
from rashomon.errors import UserError
from rashomon.instructions.skill import EVALS
from rashomon.report.result import publish
from rashomon.runner.before.start import without_secrets
from rashomon.runner.rescore import rescore, rescored_manifest
from rashomon.runner.session import Progress, open_session
from rashomon.store.history import find_run
from rashomon.suites.reader import read_suite


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    parser.add_argument("--suite", metavar="FILE", type=Path, help="take the checks from this suite")
    parser.add_argument(
        "--rejudge", action="store_true", help="ask the judge and the grader again, which calls a model"
    )
    add_options(parser, "--judge-model", "--max-cost", "--jobs", "--claude", "--json")


def run(args: argparse.Namespace) -> ExitCode:
    if args.judge_model and not args.rejudge:
        raise UserError("--judge-model changes nothing without --rejudge. Add --rejudge.")
    folder = find_run(args.run)
    with folder.exclusive():
        manifest = folder.manifest()
        root, skill = Path(manifest.repository), Path(manifest.source) if manifest.noun == "skill" else None
        suite = read_suite(args.suite, skill=skill) if args.suite else None
        if suite and not suite.tasks and skill and args.suite.resolve().parent == (skill / EVALS).resolve():
            suite = read_suite(skill, skill=skill)  # with the tasks beside it, as when the run began
        manifest = replace(manifest, settings=chosen_settings(args, 0, manifest.settings))
        # Without --rejudge no binary is needed, only the settings that say what is secret.
        claude = find_claude(manifest.settings.claude, root) if args.rejudge else configured_claude("", root)
        if suite:  # in its stored form, or a prompt that holds a secret would look changed
            suite = without_secrets(suite, claude.secrets)
        manifest = rescored_manifest(manifest, suite, args.rejudge)
        study = study_of(manifest)
        study.refuse_pointless()
        quiet = replace(manifest, settings=replace(manifest.settings, keep=False))
        with open_session(folder, quiet, claude, Progress()) as session:
            rescore(session, study)
        if args.rejudge:
            return work_on(args, folder, claude, trials=False)
        return conclude(args, publish(summarise(folder)))
