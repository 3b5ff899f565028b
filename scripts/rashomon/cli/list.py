"""`rashomon list`: the project's runs, newest first."""

from __future__ import annotations

import argparse
from pathlib import Path

from rashomon.cli.options import add_options
from rashomon.cli.output import ExitCode, print_json, say, show
from rashomon.cli.registry import summarise
from rashomon.errors import UserError
from rashomon.instructions.skill import SKILL_FILE, absolute
from rashomon.model.manifest import Manifest
from rashomon.report.run_list import render_run_list, run_list_json
from rashomon.report.section import section_of
from rashomon.runner.budget import spend
from rashomon.store.home import HOME, project_root
from rashomon.store.run import MANIFEST, RunFolder


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "subject",
        metavar="SUBJECT",
        nargs="?",
        help="only the runs of this skill, plugin or file: a name or path",
    )
    add_options(parser, "--json")


def run(args: argparse.Namespace) -> ExitCode:
    folder = project_root(Path.cwd()) / HOME / "runs"
    summaries, unreadable = [], []
    for saved in (RunFolder(path.parent) for path in sorted(folder.glob(f"*/{MANIFEST}"))):
        try:
            if not args.subject or _is_about(saved.manifest(), args.subject):
                summary = summarise(saved)
                section_of(summary).arms()  # raises here, and not in the table, if an arm's file is damaged
                summaries.append(summary)
        except UserError as error:
            say(f"Warning: left out of the list and the total: {error}")
            unreadable.append(str(saved.path))
    summaries.sort(key=lambda summary: (summary.manifest.created, summary.run.path.name), reverse=True)
    spent = spend([call for summary in summaries for call in summary.run.calls()])
    if args.json:
        print_json({**run_list_json(summaries, spent), "unreadable": unreadable})
    elif summaries:
        show(render_run_list(summaries, spent))
    elif args.subject:
        show(f"No run of {args.subject} in {folder}. `rashomon list` shows every subject.")
    else:
        show(f"No run in {folder}. Start one with `rashomon skill`.")
    return ExitCode.OK


def _is_about(manifest: Manifest, subject: str) -> bool:
    """By its name in any letter case, or by a path. A skill's path also finds the runs of its drafts."""
    typed, root = Path(subject), Path(manifest.repository)
    if typed.name.lower() == SKILL_FILE.lower():
        typed = typed.parent
    paths = {absolute(typed), absolute(typed).resolve()}  # a run knows a link by the link's own name
    names = [subject, *(path.name for path in paths if path.is_dir())]
    sources = [root / manifest.subject, root / manifest.source] if manifest.source else []
    return manifest.subject.casefold() in map(str.casefold, names) or not paths.isdisjoint(sources)
