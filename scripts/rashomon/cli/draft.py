"""rashomon draft: make the folder in which a skill is written or revised."""

from __future__ import annotations

import argparse
from pathlib import Path

from rashomon.authoring.drafts import make_draft
from rashomon.cli.output import ExitCode, print_json, say, show
from rashomon.instructions.skill import skill_folder
from rashomon.store.home import project_root


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="the name of the skill's folder")
    parser.add_argument("--from", dest="source", metavar="DIR", type=Path, help="the skill to copy")
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> ExitCode:
    source = skill_folder(args.source) if args.source else None
    draft, earlier = make_draft(project_root(Path.cwd()), args.name, source)
    if earlier:
        say(f"The earlier draft is now in {earlier}")
    if args.json:
        print_json({"format": 1, "draft": str(draft), "earlier_draft": str(earlier) if earlier else None})
    else:
        show(str(draft))
    return ExitCode.OK
