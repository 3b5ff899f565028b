"""`rashomon blame`: the paragraph of a skill or an instruction file that does the harm."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.cli.registry import summarise
from rashomon.errors import UserError
from rashomon.instructions.skill import SKILL_FILE, skill_folder
from rashomon.model.arm import PartKind
from rashomon.model.manifest import Settings
from rashomon.model.task import Suite, Triggers
from rashomon.store.history import find_run
from rashomon.subjects.file import file_subject
from rashomon.subjects.skill import skill_subject
from rashomon.verdict.evidence import Tally

_PROSE_PARTS = (PartKind.INSTRUCTIONS, PartKind.AGENT, PartKind.COMMAND, PartKind.OUTPUT_STYLE)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path, help="the skill's folder, or an instruction file")
    parser.add_argument(
        "--run", metavar="RUN", help="start from the tasks that this run lost, with its settings"
    )
    parser.add_argument(
        "--as", dest="destination", metavar="PATH", help="where in the project a draft file belongs"
    )
    add_options_except(parser, "--pairs", "--confirm", "--baseline-model")


def run(args: argparse.Namespace) -> ExitCode:
    is_file = args.path.is_file() and args.path.name.lower() != SKILL_FILE.lower()
    folder = None if is_file else skill_folder(args.path)
    suite, base = _as_in_the_run(args) if args.run else (chosen_suite(args, folder), Settings())
    checkout = chosen_checkout(args)
    if folder:
        subject = skill_subject(checkout, folder, force_load=args.force_load, answers=suite.sources)
    else:
        prompts = [task.prompt for task in suite.tasks]
        subject = file_subject(checkout, args.path, "none", args.destination, args.force_load, prompts)
        if subject.candidate.parts[0].kind not in _PROSE_PARTS:
            raise UserError(f"{args.path} holds settings, and blame searches prose. Use `rashomon file`.")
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
    args.force_load = args.force_load or bool(manifest.candidate.prefix)
    args.empty = args.empty or manifest.empty
    if manifest.kind == "file" and os.path.realpath(manifest.source) == os.path.realpath(args.path):
        args.destination = args.destination or str(Path(manifest.repository, manifest.subject))
    suite = replace(manifest.suite, tasks=lost, setup=args.setup or manifest.suite.setup)
    return suite, replace(manifest.settings, max_cost=None, max_pairs=Settings().max_pairs, keep=False)
