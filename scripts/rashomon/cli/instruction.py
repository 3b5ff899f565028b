"""The PATH of a command that works on prose: a skill, or an instruction file."""

from __future__ import annotations

import argparse
from pathlib import Path

from rashomon.errors import UserError
from rashomon.instructions.skill import SKILL_FILE, skill_folder
from rashomon.model.arm import PartKind
from rashomon.model.task import Suite
from rashomon.subjects.file import file_subject
from rashomon.subjects.skill import skill_subject
from rashomon.subjects.subject import Subject
from rashomon.workspace.checkout import Checkout

_PROSE_PARTS = (PartKind.INSTRUCTIONS, PartKind.AGENT, PartKind.COMMAND, PartKind.OUTPUT_STYLE)


def add_destination_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--as", dest="destination", metavar="PATH", help="where in the project a draft file belongs"
    )


def skill_at(path: Path) -> Path | None:
    """The skill's folder, or None if `path` is a file of another kind."""
    return None if path.is_file() and path.name.lower() != SKILL_FILE.lower() else skill_folder(path)


def prose_subject(args: argparse.Namespace, checkout: Checkout, skill: Path | None, suite: Suite) -> Subject:
    """The instruction against none."""
    if skill:
        return skill_subject(checkout, skill, force_load=args.force_load, answers=suite.sources)
    prompts = [task.prompt for task in suite.tasks]
    subject = file_subject(checkout, args.path, "none", args.destination, args.force_load, prompts)
    if subject.candidate.parts[0].kind not in _PROSE_PARTS:
        raise UserError(
            f"{args.path} holds settings, and {args.command} works on prose. Use `rashomon file`."
        )
    return subject
