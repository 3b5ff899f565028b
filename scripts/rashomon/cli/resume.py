"""`rashomon resume`: go on with a run, on its own snapshot and arms."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.audit.library_items import keeping
from rashomon.claude.binary import find_claude
from rashomon.cli import sweep
from rashomon.cli.evaluation import in_background, work_on
from rashomon.cli.options import add_max_trials, add_options, add_run_argument, chosen_settings
from rashomon.cli.output import ExitCode
from rashomon.cli.registry import study_of, summarise
from rashomon.errors import UserError
from rashomon.runner.before.start import require_snapshots
from rashomon.store.history import find_run
from rashomon.studies.plan import resumed_manifest
from rashomon.sweep.record import find_sweep


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    add_options(parser, "--pairs", "--confirm", "--max-pairs", "--max-cost", "--jobs", "--judge-model")
    parser.add_argument(
        "--keep-item",
        metavar="NAME",
        action="append",
        default=[],
        help="take a skill or section out of an audit's proposal, and test the rest again; can be repeated",
    )
    add_max_trials(parser)
    add_options(parser, "--keep", "--claude", "--detach", "--json")


def run(args: argparse.Namespace) -> ExitCode:
    if swept := find_sweep(args.run):
        return sweep.resume(args, swept)
    folder = find_run(args.run)
    with folder.exclusive():
        summary = summarise(folder)
        settings = chosen_settings(args, len(summary.manifest.suite.tasks), summary.manifest.settings)
        manifest = resumed_manifest(summary, settings)
        if args.keep_item and not manifest.items:
            raise UserError(
                f"--keep-item is for an audit, and this run came from `rashomon {manifest.kind}`."
            )
        kept = [item.name for item in manifest.items if item.kept]
        manifest = replace(manifest, items=tuple(keeping(manifest.items, [*kept, *args.keep_item])))
        study = study_of(manifest)
        study.refuse_pointless()
        study.refuse_lower_limits(summary.manifest, summary.done)
        claude = find_claude(manifest.settings.claude, Path(manifest.repository))
        # A new goal or proposal that cannot be run would only undo the verdict.
        if (manifest.goal, manifest.items) != (summary.manifest.goal, summary.manifest.items):
            require_snapshots(folder, manifest)
        folder.write_manifest(manifest)
        if not args.detach:
            return work_on(args, folder, claude)
    return in_background(args, folder)
