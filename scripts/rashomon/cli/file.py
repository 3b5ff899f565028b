"""`rashomon file`: an instruction file that Claude Code loads by itself."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.cli.evaluation import evaluate
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite
from rashomon.cli.output import ExitCode
from rashomon.host.git import repository_root
from rashomon.store.manifest import Kind
from rashomon.store.task import Triggers
from rashomon.subjects.skill import file_arms


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", type=Path, help="CLAUDE.md, AGENTS.md or a rules file")
    parser.add_argument(
        "--against", metavar="none|GIT_REF|FILE", default="none", help="the baseline (default: none, no file)"
    )
    parser.add_argument("--as", dest="place", metavar="PATH", help="where in the project a draft belongs")
    add_options_except(parser, "--force-load")


def run(args: argparse.Namespace) -> ExitCode:
    root = repository_root(Path.cwd())
    arms = file_arms(root, args.path, args.against, args.place)
    suite = replace(chosen_suite(args, None), triggers=Triggers())
    return evaluate(args, root, Kind.FILE, arms, suite, chosen_settings(args, len(suite.tasks)))
