"""rashomon install: put a draft in place, keeping the version that it replaces."""

from __future__ import annotations

import argparse
from pathlib import Path

from rashomon.authoring.drafts import Installed, drafts_folder, install
from rashomon.authoring.lint import lint_skill
from rashomon.cli.lint import finding_text
from rashomon.cli.output import ExitCode, print_json, say, show
from rashomon.errors import UserError
from rashomon.instructions.skill import SKILL_FILE, absolute, skill_folder
from rashomon.model.arm import SKILLS
from rashomon.model.review import Severity
from rashomon.store.home import project_root
from rashomon.terminal_text import counted


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("draft", metavar="DRAFT", help="a draft's name, or a skill's folder")
    parser.add_argument(
        "--to", metavar="DIR", type=Path, help="the skill's own folder (default: .claude/skills/<name>)"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> ExitCode:
    root = project_root(Path.cwd())
    named = [draft for draft in drafts_folder(root).glob("*") if draft.name == args.draft]
    draft = skill_folder(named[0] if named else Path(args.draft))
    errors = [finding_text(draft, found) for found in lint_skill(draft) if found.severity is Severity.ERROR]
    if errors:
        raise UserError("\n".join(["The draft is not installed. Mend its lint errors first.", *errors]))
    destination = absolute(args.to) if args.to else root / SKILLS / draft.name
    done = install(root, draft, destination)
    notices = _notices(destination)
    for notice in notices:
        say(notice)
    if args.json:
        paths = {"installed": str(destination), "replaced": str(done.replaced) if done.replaced else None}
        print_json({"format": 1, **paths, "changed": done.changed, "notices": notices})
    else:
        show(_summary(destination, done))
    return ExitCode.OK


def _notices(destination: Path) -> list[str]:
    notices = []
    if destination.is_symlink():
        notices.append(f"{destination} is a link, so the files are in {destination.resolve()}.")
    personal = Path.home() / SKILLS / destination.name
    if (personal / SKILL_FILE).is_file() and personal.resolve() != destination.resolve():
        notices.append(
            f"Claude Code prefers your personal {personal}. Remove it, or install there with --to."
        )
    return notices


def _summary(destination: Path, done: Installed) -> str:
    if not done.changed:
        return f"{destination} already equals the draft."
    kept = f"\nThe replaced version is kept in {done.replaced}" if done.replaced else ""
    return f"Installed {destination} ({counted(len(done.changed), 'file')} changed).{kept}"
