"""`rashomon mine`: make a suite of real tasks from the repository's history."""

from __future__ import annotations

import argparse
import os
from dataclasses import replace
from pathlib import Path

from rashomon.audit.library_paths import loaded_at_start
from rashomon.claude.account import paying_account
from rashomon.claude.binary import LOGGED_OUT, Claude, configured_claude, find_claude
from rashomon.claude.sandbox import sandbox_problem
from rashomon.cli.invocation import invocation_of
from rashomon.cli.options import add_options, number
from rashomon.cli.output import ExitCode, print_json, say, show
from rashomon.cli.progress import progress_display
from rashomon.errors import UserError
from rashomon.mining.cache import MiningCache
from rashomon.mining.command_template import CommandTemplate
from rashomon.mining.commits import PastChange, find_changes, is_shallow
from rashomon.mining.miner import Miner
from rashomon.mining.next_step import next_step
from rashomon.mining.options import MiningOptions
from rashomon.mining.rejections import Rejection
from rashomon.mining.report import MiningReport, found_line, mining_json, render_mining
from rashomon.mining.suite_file import check_destination, write_suite
from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.task import Suite
from rashomon.runner.budget import spend
from rashomon.runner.session import open_session
from rashomon.runner.trial.rehearsal import open_rehearsal
from rashomon.store.home import HOME, home_lock
from rashomon.store.run import RunFolder
from rashomon.sweep.discovery import discover
from rashomon.sweep.record import Kind
from rashomon.system.scratch import remove_tree
from rashomon.workspace.checkout import read_checkout
from rashomon.workspace.git import repository_root, user_git

_DEFAULT_SUITE = f"{HOME}/mined.yaml"


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument

    def add_number(name: str, metavar: str, most: int, default: float, meaning: str) -> None:
        add(
            name,
            metavar=metavar,
            type=number(type(default), 1, most),
            default=default,
            help=f"{meaning} (default: {default:g})",
        )

    add(
        "--test",
        metavar="CMD",
        required=True,
        help="the test command; {tests} stands for a commit's test files",
    )
    add(
        "--test-all",
        metavar="CMD",
        help="runs the project's other tests, as a second check; '' for none "
        "(default: --test without its placeholder)",
    )
    add_options(parser, "--setup")
    add_number("--commits", "N", 100_000, MiningOptions.commits, "how many commits to look back")
    add_number("--count", "N", 2000, MiningOptions.count, "tasks wanted")
    add("--path", metavar="DIR", type=Path, help="only commits that change source in this folder")
    add("--test-files", metavar="GLOB", action="append", help="more names of test files; can be repeated")
    add("--out", metavar="FILE", type=Path, help=f"the suite to write (default: {_DEFAULT_SUITE})")
    add("--no-model", action="store_true", help="use the commit messages as requests, marked as unreviewed")
    add("--model", help="the model that writes the requests (default: your Claude Code setting)")
    add(
        "--jobs",
        metavar="N",
        type=number(int, 1, 64),
        help="commits at a time (default: one a core, up to 4)",
    )
    add_number("--timeout", "SECONDS", 86_400, MiningOptions.seconds, "for one run of the tests")
    add_number("--max-memory", "MB", 999_999, MiningOptions.megabytes, "for one run of the tests")
    add("--retry", action="store_true", help="try the commits again that an earlier run rejected")
    add("--dry-run", action="store_true", help="list the candidates, and run nothing")
    add("--no-sandbox", action="store_true", help="run the tests with your rights, here and in the suite")
    add_options(parser, "--max-cost", "--claude", "--json")


def run(args: argparse.Namespace) -> ExitCode:
    root = repository_root(Path.cwd())
    options, git = _chosen_options(args, root), user_git(root)
    out = args.out.resolve() if args.out else root / _DEFAULT_SUITE
    check_destination(out, MiningCache(root))
    pays = options.with_model and not args.dry_run
    claude = find_claude(args.claude, root) if pays else configured_claude("", root)
    found = list(find_changes(git, options, claude.secrets.redact))
    report = MiningReport(
        options,
        candidates=[change for change in found if isinstance(change, PastChange)],
        passed_over=[rejection for rejection in found if isinstance(rejection, Rejection)],
        shallow=len(found) < options.commits and is_shallow(git),
        dry_run=args.dry_run,
    )
    if report.candidates and not args.dry_run:
        account = paying_account(claude, root) if pays else None
        if pays and not account:
            raise UserError(f"{LOGGED_OUT} Or mine with --no-model.")
        say(
            found_line(report) + (f"\nRequests are written by a model, paid by {account}." if account else "")
        )
        try:
            with home_lock(root, "mining"):
                report = _mine(args, report, root, out, claude)
        except KeyboardInterrupt:
            say("Finished work is saved. Run the same command to go on.")
            raise
        say("")
    if args.json:
        print_json(mining_json(report))
    else:
        step = next_step(report, invocation_of(args, root), _instructions(root))
        show(claude.secrets.redact(render_mining(report, step)))
    if report.harvest.paused:
        return ExitCode.INCONCLUSIVE
    return ExitCode.OK if report.suite or (args.dry_run and report.candidates) else ExitCode.NEGATIVE


def _mine(
    args: argparse.Namespace, report: MiningReport, root: Path, out: Path, claude: Claude
) -> MiningReport:
    options, cache = report.options, MiningCache(root)
    jobs = args.jobs or min(os.cpu_count() or 1, Settings.jobs)
    settings = Settings(jobs=jobs, max_cost=args.max_cost, model=args.model or claude.chosen_model)
    manifest = Manifest("mine", "", Arm(""), Arm(""), Suite(), settings, repository=str(root))
    # The path never changes, so that a session can find the temporary folders of one that was killed.
    ledger = RunFolder(cache.path / "ledger")
    remove_tree(ledger.path)  # --max-cost is for this command alone
    with progress_display() as progress:
        confinement = Settings(sandbox=not options.unconfined_because, claude=args.claude)
        rehearsing = open_rehearsal(read_checkout(root), options.setup, confinement)
        with open_session(ledger, manifest, claude, progress) as session, rehearsing as rehearsal:
            harvest = Miner(user_git(root), options, cache, rehearsal, session).mine(report.candidates)
        report = replace(report, harvest=harvest, spend=spend(ledger.calls()))
    if not harvest.tasks:
        return report
    write_suite(out, harvest.tasks, options, cache, claude.secrets)
    return replace(report, suite=out)


def _instructions(root: Path) -> list[Path]:
    """For the next step to name."""
    skills = [found.path for found in discover(root, [root], may_be_empty=True) if found.kind is Kind.SKILL]
    return [*skills, *loaded_at_start(root)]


def _why_no_sandbox(binary: str | None, root: Path) -> str:
    """Mining runs only the user's own commits, so it can go on without one."""
    try:
        find_claude(binary, root)
    except UserError:
        return "it needs a recent Claude Code"
    return sandbox_problem() or ""


def _chosen_options(args: argparse.Namespace, root: Path) -> MiningOptions:
    if not args.test.strip():
        raise UserError("--test is empty. Give the test command, such as 'python -m pytest {tests}'.")
    if args.test_all and CommandTemplate(args.test_all).without_placeholders() != args.test_all.strip():
        raise UserError("--test-all is the same for every commit, so it takes no placeholder. Remove it.")
    folder = args.path.resolve() if args.path else root
    if not folder.is_relative_to(root) or not folder.exists():
        raise UserError(f"--path {args.path} is not a folder of this repository. Check the path.")
    return MiningOptions(
        CommandTemplate(args.test),
        setup=(args.setup or "").strip(),
        test_all=args.test_all and args.test_all.strip(),
        commits=args.commits,
        count=args.count,
        folder="/".join(folder.relative_to(root).parts),
        test_patterns=tuple(pattern.removeprefix("./") for pattern in args.test_files or ()),
        seconds=args.timeout,
        megabytes=args.max_memory,
        sandbox=not args.no_sandbox,
        unconfined_because="--no-sandbox" if args.no_sandbox else _why_no_sandbox(args.claude, root),
        with_model=not args.no_model,
        retry=args.retry,
    )
