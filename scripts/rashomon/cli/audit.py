"""`rashomon audit`: which skills and sections still earn their place."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path

from rashomon.audit.library import library_subject
from rashomon.audit.library_paths import LibraryPaths, library_paths
from rashomon.audit.plan import free_part_json, free_part_text
from rashomon.audit.probes import in_batches, probe_range
from rashomon.audit.search import default_search_pairs
from rashomon.claude.binary import find_claude
from rashomon.cli.evaluation import chosen_checkout, evaluate
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite, new_settings, number
from rashomon.cli.output import ExitCode, print_json, show
from rashomon.model.check import CheckType
from rashomon.model.task import Suite, Triggers
from rashomon.suites.joined import joined_suite

_NO_TASKS = (
    "There is no task, and --no-judge writes no probes, so only this much can be said. "
    "Give --suite FILE, or see `rashomon mine`."
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        metavar="PATH",
        type=Path,
        nargs="*",
        help="a folder of skills, a plugin or an instruction file (default: .claude/skills, CLAUDE.md "
        "and an AGENTS.md that it imports)",
    )
    parser.add_argument(
        "--keep-item",
        metavar="NAME",
        action="append",
        default=[],
        help="a skill or section that stays whatever the tasks show; can be repeated",
    )
    parser.add_argument(
        "--pairs",
        dest="search_pairs",
        metavar="N",
        type=number(int, 4, 600),
        help="the most pairs for the search (default: four a task, from 64 to 200)",
    )
    add_options_except(parser, "--pairs", "--confirm", "--baseline-model", "--force-load")


def run(args: argparse.Namespace) -> ExitCode:
    checkout = chosen_checkout(args)
    paths = library_paths(checkout.root, args.paths)
    suite = _suite(args, paths)
    settings = chosen_settings(args, len(suite.tasks), replace(new_settings(), confirm=True))
    claude = find_claude(settings.claude, checkout.root)
    subject = library_subject(checkout, paths, suite, args.keep_item, settings.model or claude.chosen_model)
    has_rule_checks = any(check.type is CheckType.RULE for task in suite.tasks for check in task.checks)
    if probes := settings.judge and not has_rule_checks:
        subject = replace(subject, items=in_batches(subject.candidate, subject.items))
    most_tasks = len(suite.tasks) + probe_range(subject.items)[1]
    settings = replace(settings, pairs=args.search_pairs or default_search_pairs(most_tasks))
    if probes or suite.tasks or not args.dry_run:
        return evaluate(args, checkout, subject, suite, settings, "audit")
    warnings = [*subject.notices, _NO_TASKS]
    if args.json:
        found = free_part_json(subject.items)
        print_json(
            {"format": 1, "kind": "audit", "dry_run": True, "tasks": [], **found, "warnings": warnings}
        )
    else:
        lines = [free_part_text(subject.items), "", *(f"Warning: {line}" for line in warnings)]
        show(claude.secrets.redact("\n".join(lines)))
    return ExitCode.OK


def _suite(args: argparse.Namespace, paths: LibraryPaths) -> Suite:
    if args.suite or args.task:
        return replace(chosen_suite(args, None), triggers=Triggers())
    owners = {
        f"{plugin.name}.{folder.name}" if plugin else folder.name: folder
        for folder, plugin in paths.skills.items()
    }
    owners.update({plugin.name: plugin for plugin in paths.plugins if plugin in paths.given})
    return joined_suite({name: chosen_suite(args, folder) for name, folder in owners.items()})
