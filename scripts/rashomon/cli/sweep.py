"""`rashomon sweep`: every skill under some paths, on one model or several."""

from __future__ import annotations

import argparse
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rashomon.claude.account import paying_account
from rashomon.claude.binary import LOGGED_OUT, configured_claude, find_claude
from rashomon.cli.evaluation import chosen_checkout
from rashomon.cli.options import add_options_except, chosen_settings, chosen_suite, number
from rashomon.cli.output import ExitCode, say, show, write
from rashomon.cli.progress import progress_display
from rashomon.errors import UserError
from rashomon.model.manifest import Settings
from rashomon.model.task import Suite
from rashomon.report.plan import warnings
from rashomon.report.privacy import Privacy
from rashomon.report.sentences.commands import command_line
from rashomon.store.history import read_history
from rashomon.store.home import project_root, rashomon_home
from rashomon.studies.plan import Plan
from rashomon.sweep.changes import Changes, commit_of
from rashomon.sweep.engine import Sweeper
from rashomon.sweep.forms import publish_overview, render_overview
from rashomon.sweep.join import join
from rashomon.sweep.overview import Overview
from rashomon.sweep.plan import MOST_MACHINES, digest_of_rows, plan_rows, shard
from rashomon.sweep.plan_forms import plan_json, render_plan
from rashomon.sweep.record import Row, Sweep, SweepFolder, new_sweep
from rashomon.sweep.results import Standing
from rashomon.sweep.runs import RunPlanner, start_sweep
from rashomon.terminal_text import one_line
from rashomon.workspace.git import repository_root, user_git

_EXIT_CODES = {
    Standing.REJECT: ExitCode.NEGATIVE,
    Standing.REVISE: ExitCode.NEGATIVE,
    Standing.ERROR: ExitCode.ERROR,
    Standing.INCONCLUSIVE: ExitCode.INCONCLUSIVE,
    Standing.UNFINISHED: ExitCode.INCONCLUSIVE,
}
# These decide what a subject's runs measure, so they are repeated in a command that makes them again.
_MEASURING = ["suite", "scaffold", "setup", "empty", "pairs", "confirm", "max_pairs", "margin", "timeout"]
_MEASURING += ["judge_model", "no_judge", "force_load", "seed", "max_cost"]


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", metavar="PATH", nargs="*", type=Path, help="where to look (default: the current folder)")
    add("--changed", metavar="REF", help="only what differs from this git ref, against its version there")
    add("--model", dest="models", metavar="MODEL", action="append", help="a column; can be repeated")
    add_options_except(parser, "--task", "--model", "--baseline-model", "--detach")
    parser.set_defaults(task=None)  # as with `skill`, a --suite without tasks takes the subject's
    add("--output", metavar="DIR", type=Path, help="also copy the overview and the runs here")
    machines = number(int, 1, MOST_MACHINES)
    add("--machines", metavar="N", type=machines, help="the most jobs in `--dry-run --json` (default: 256)")
    add("--shard", metavar="I/N", type=_shard, help="do one of those jobs, with its share of --max-cost")
    add(
        "--join", metavar="DIR", type=Path, help="run nothing; make one overview of the --output folders here"
    )


def _shard(text: str) -> tuple[int, int]:
    if (found := re.fullmatch(r"(\d+)/(\d+)", text.strip())) and 1 <= int(found[1]) <= int(found[2]):
        return int(found[1]), int(found[2])
    raise argparse.ArgumentTypeError(f"give a job and the number of jobs, such as 2/8, not {text!r}")


def run(args: argparse.Namespace) -> ExitCode:
    if args.join:
        if args.paths or args.dry_run or args.shard or any(_options(args, args.changed)):
            raise UserError("--join runs nothing, so it takes only --output and --json.")
        folder = join(args.join, rashomon_home(project_root(Path.cwd())))
        return _conclude(args, publish_overview(folder, args.output))
    checkout = chosen_checkout(args)
    root = checkout.root
    sweep, suites = _planned(args, root)
    history = read_history(root, "")
    if args.dry_run:
        if args.output:
            new_sweep(args.output, sweep)
        document = plan_json(sweep, history.cost_per_trial, args.machines or MOST_MACHINES)
        account = None
        with suppress(UserError):  # a CI job that only plans has no Claude Code
            account = paying_account(find_claude(sweep.settings.claude, root), root)
        document["paid_by"] = account
        show(json.dumps(document, indent=2) if args.json else render_plan(sweep, history, account))
        return ExitCode.OK
    if not sweep.to_run:
        folder = new_sweep(rashomon_home(root), replace(sweep, stopped=""))
        return _conclude(args, publish_overview(folder, args.output))
    claude = find_claude(sweep.settings.claude, root)
    if not (account := paying_account(claude, root)):
        raise UserError(LOGGED_OUT)
    say(render_plan(sweep, history, account) + "\n")
    said = set[str]()

    def warn(row: Row, plan: Plan) -> None:
        privacy = Privacy(plan.manifest)
        for line in (*warnings(plan), *(f"Outside the sandbox: {line}" for line in plan.outside_sandbox)):
            if line not in said:
                said.add(line)
                shown = privacy.text(claude.secrets.redact(line))
                say(one_line(f"Warning, first for {row.path}: {shown}", 1000))

    folder = start_sweep(RunPlanner(checkout, sweep, claude, args.force_load), suites, warn)
    with folder.exclusive():
        return _work_on(args, folder, folder.sweep(), args.output)


def resume(args: argparse.Namespace, folder: SweepFolder) -> ExitCode:
    if args.detach or args.judge_model or args.keep_item:
        raise UserError("--detach, --judge-model and --keep-item are for a single run, and this is a sweep.")
    with folder.exclusive():
        sweep = folder.sweep()
        if sweep.joined or not (folder.home / ".gitignore").exists():
            raise UserError("This sweep is a copy without the repository's objects. Start a new one.")
        every_task = args.pairs == "all" if args.pairs else sweep.every_task
        sweep = replace(sweep, settings=chosen_settings(args, 0, sweep.settings), every_task=every_task)
        return _work_on(args, folder, sweep, None)


def _planned(args: argparse.Namespace, root: Path) -> tuple[Sweep, dict[Row, Suite]]:
    # With one seed for every sweep, this week's tasks are last week's.
    settings = chosen_settings(args, 0, Settings())
    configured = configured_claude("", root)
    default = configured.chosen_model
    models = tuple(dict.fromkeys(model.strip() or default for model in args.models or [""]))
    if len(models) > 1 and not (settings.judge_model or models[0]):
        raise UserError("A --model is empty. Name each of them.")
    settings = replace(settings, judge_model=settings.judge_model or models[0])
    if args.suite:
        chosen_suite(args, None)  # a fault in it is the command's, and no subject's
    paths, changes, commit = args.paths or [Path()], None, ""
    if args.changed is not None:
        commit = commit_of(repository_root(root), args.changed)[:12]
        changes = Changes(root, commit, paths)
    suites = dict(plan_rows(root, paths, changes, lambda folder: chosen_suite(args, folder)))
    sweep = Sweep(
        tuple(suites),
        settings,
        models,
        every_task=args.pairs == "all",
        commit=commit,
        deleted=tuple(changes.deleted) if changes else (),
        options=tuple(map(configured.secrets.redact_known, _options(args, commit))),
        head=user_git(root).resolve("HEAD") or "",
        all_rows=digest_of_rows(list(suites)),
    )
    return shard(sweep, *args.shard) if args.shard else sweep, suites


def _options(args: argparse.Namespace, commit: str) -> Iterator[str]:
    given = [("changed", commit or None), *(("model", model) for model in args.models or ())]
    for name, value in (*given, *((name, getattr(args, name)) for name in _MEASURING)):
        if value is not None and value is not False:
            yield f"--{name.replace('_', '-')}" + ("" if value is True else f"={value}")


def _work_on(args: argparse.Namespace, folder: SweepFolder, sweep: Sweep, output: Path | None) -> ExitCode:
    claude = find_claude(sweep.settings.claude, folder.home.parent)
    try:
        with progress_display() as progress:
            Sweeper(folder, sweep, claude, progress).advance()
    except BaseException:
        say(f"Finished work is saved. Continue with `{command_line('resume', str(folder.path))}`.")
        raise
    finally:
        overview = publish_overview(folder, output)
    say("")
    return _conclude(args, overview)


def _conclude(args: argparse.Namespace, overview: Overview) -> ExitCode:
    write(render_overview(overview, "json" if args.json else "text") + "\n")
    return _EXIT_CODES.get(overview.standing, ExitCode.OK)
