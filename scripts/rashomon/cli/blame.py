"""`rashomon blame`: the paragraph of a skill or an instruction file that does the harm."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.instruction import add_destination_option, prose_subject, skill_at
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.cli.registry import summarise
from rashomon.errors import UserError
from rashomon.model.manifest import Settings
from rashomon.model.task import Suite, Triggers
from rashomon.store.history import find_run
from rashomon.verdict.evidence import Tally


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path, help="the skill's folder, or an instruction file")
    parser.add_argument(
        "--run", metavar="RUN", help="start from the tasks that this run lost, with its settings"
    )
    add_destination_option(parser)
    add_options_except(parser, "--pairs", "--confirm", "--baseline-model")


def run(args: argparse.Namespace) -> ExitCode:
    folder = skill_at(args.path)
    suite, base = _as_in_the_run(args) if args.run else (chosen_suite(args, folder), Settings())
    checkout = chosen_checkout(args)
    subject = prose_subject(args, checkout, folder, suite)
    whole = replace(subject.candidate, label=f"the {subject.noun} as it is")
    subject = replace(subject, baseline=whole, notices=())
    settings = chosen_settings(args, len(suite.tasks), replace(base, confirm=True))
    return evaluate(args, checkout, subject, replace(suite, triggers=Triggers()), settings, "blame")


def _as_in_the_run(args: argparse.Namespace) -> tuple[Suite, Settings]:
    """The earlier run's lost tasks and its settings. What it was told with options is added to `args`."""
    if args.task or args.suite:
        raise UserError("--run brings its own tasks. Give either --run, or --task and --suite.")
    earlier = summarise(find_run(args.run))
    manifest = earlier.manifest
    lost = tuple(task for task in manifest.suite.tasks if earlier.records.get(task.id, Tally()).losses)
    if manifest.kind not in ("skill", "plugin", "file") or not lost:
        raise UserError(
            f"{earlier.run.path} is not the run of a skill, a plugin or a file with a lost task. "
            "Give --suite or --task."
        )
    # Once the culprit is out, the next step is that run again, which has all the tasks.
    same_subject = Path(manifest.source).resolve() in (args.path.resolve(), *args.path.resolve().parents)
    args.invocation = manifest.invocation if same_subject else None
    args.force_load = args.force_load or bool(manifest.candidate.prefix)
    args.empty = args.empty or manifest.empty
    if manifest.kind == "file" and os.path.realpath(manifest.source) == os.path.realpath(args.path):
        args.destination = args.destination or str(Path(manifest.repository, manifest.subject))
    suite = replace(manifest.suite, tasks=lost, setup=args.setup or manifest.suite.setup)
    return suite, replace(manifest.settings, max_cost=None, max_pairs=Settings().max_pairs, keep=False)
