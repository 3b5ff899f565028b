"""`rashomon resume`: go on with a run, on its own snapshot and arms."""

from __future__ import annotations

import argparse
from pathlib import Path

from rashomon.claude.binary import find_claude
from rashomon.cli.evaluation import in_background, work_on
from rashomon.cli.options import add_options, add_run_argument, chosen_settings
from rashomon.cli.output import ExitCode
from rashomon.cli.registry import study_of, summarise
from rashomon.runner.before.start import require_snapshots
from rashomon.store.history import find_run
from rashomon.studies.plan import resumed_manifest


def configure(parser: argparse.ArgumentParser) -> None:
    add_run_argument(parser)
    add_options(parser, "--pairs", "--confirm", "--max-pairs", "--max-cost", "--jobs", "--judge-model")
    add_options(parser, "--keep", "--claude", "--detach", "--json")


def run(args: argparse.Namespace) -> ExitCode:
    folder = find_run(args.run)
    with folder.exclusive():
        summary = summarise(folder)
        settings = chosen_settings(args, len(summary.manifest.suite.tasks), summary.manifest.settings)
        manifest = resumed_manifest(summary, settings)
        study_of(manifest).refuse_pointless()
        claude = find_claude(manifest.settings.claude, Path(manifest.repository))
        if manifest.goal != summary.manifest.goal:  # a goal that cannot be met would undo the verdict
            require_snapshots(folder, manifest)
        folder.write_manifest(manifest)
        if not args.detach:
            return work_on(args, folder, claude)
    return in_background(args, folder)
