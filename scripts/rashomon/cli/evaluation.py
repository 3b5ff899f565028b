"""What every evaluating subcommand does once it has two arms and a suite: plan, run, report."""

from __future__ import annotations

import argparse
import json
import sys
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rashomon.claude.account import paying_account
from rashomon.claude.binary import LOGGED_OUT, Claude, find_claude
from rashomon.cli.invocation import invocation_of
from rashomon.cli.output import ExitCode, print_json, say, show
from rashomon.cli.progress import progress_display
from rashomon.cli.registry import STUDIES, study_of, summarise
from rashomon.errors import UserError
from rashomon.model.manifest import Settings
from rashomon.model.task import Suite
from rashomon.report.plan import plan_json, render_plan
from rashomon.report.privacy import Privacy
from rashomon.report.result import as_json, publish
from rashomon.report.section import section_of
from rashomon.report.sentences.commands import command_line
from rashomon.report.text import render_text
from rashomon.runner.before.preflight import CannotWork
from rashomon.runner.before.start import create_run
from rashomon.runner.engine import advance
from rashomon.runner.session import open_session
from rashomon.store.run import RunFolder
from rashomon.studies.plan import make_plan
from rashomon.studies.summary import Summary
from rashomon.subjects.subject import Subject
from rashomon.system.process import detach
from rashomon.system.scratch import remove_tree
from rashomon.workspace.checkout import Checkout, read_checkout
from rashomon.workspace.git import find_repository, repository_root

_EXIT_CODES = {True: ExitCode.OK, False: ExitCode.NEGATIVE, None: ExitCode.INCONCLUSIVE}


def chosen_checkout(args: argparse.Namespace) -> Checkout:
    if getattr(args, "empty", False):
        return Checkout(find_repository(Path.cwd()) or Path.cwd())
    return read_checkout(repository_root(Path.cwd(), "With --empty, trials start in an empty project."))


def evaluate(
    args: argparse.Namespace,
    checkout: Checkout,
    subject: Subject,
    suite: Suite,
    settings: Settings,
    study: str = "compare",
) -> ExitCode:
    root = checkout.root
    claude = find_claude(settings.claude, root)
    subject = subject.with_baseline_model(getattr(args, "baseline_model", None))
    plan = make_plan(checkout, args.command, study, subject, suite, settings, study_of, claude)
    section = STUDIES[study]
    account, privacy = paying_account(claude, root), Privacy(plan.manifest)
    plan_text = privacy.text(claude.secrets.redact(render_plan(plan, section, account)))
    if args.dry_run:
        if not account:
            say(f"Warning: {LOGGED_OUT}")
        if args.json:
            show(claude.secrets.redact(json.dumps(privacy.data(plan_json(plan, section, account)), indent=2)))
        else:
            show(plan_text)
        return ExitCode.OK
    if not account:
        raise UserError(LOGGED_OUT)
    say(plan_text + "\n")
    invocation = getattr(args, "invocation", invocation_of(args, root))  # blame may bring another run's
    run = create_run(replace(plan.manifest, invocation=invocation), plan.checkout, claude)
    if args.detach:
        return in_background(args, run)
    with run.exclusive():
        try:
            return work_on(args, run, claude)
        except CannotWork:
            remove_tree(run.path)
            raise


def work_on(args: argparse.Namespace, run: RunFolder, claude: Claude, *, trials: bool = True) -> ExitCode:
    """The caller holds the run's lock."""
    try:
        with progress_display() as progress, open_session(run, run.manifest(), claude, progress) as session:
            advance(session, study_of(session.manifest), trials=trials)
    except CannotWork:
        raise
    except BaseException:
        with suppress(OSError):  # the disk may be what failed
            publish(summarise(run))
        say(f"Finished work is saved. Continue with `{command_line('resume', str(run.path))}`.")
        raise
    say("")
    summary = summarise(run)
    section_of(summary).export()
    return conclude(args, publish(summary))


def in_background(args: argparse.Namespace, run: RunFolder) -> ExitCode:
    running = detach([sys.executable, sys.argv[0], "resume", str(run.path)], run.log)
    while running() and not run.in_use():  # until then, `wait` would take the run for dead
        time.sleep(0.05)
    wait, stop = command_line("wait", str(run.path)), command_line("stop", str(run.path))
    if args.json:
        print_json({"format": 1, "run": str(run.path), "running": running()})
    elif running():
        show(f"Running in the background: {run.path}\nFollow it with `{wait}`, or end it with `{stop}`.")
    else:
        show(f"Already ended: {run.path}\n`{wait}` says how.")
    return ExitCode.OK


def conclude(args: argparse.Namespace, summary: Summary) -> ExitCode:
    if args.json:
        print_json(as_json(summary))
    else:
        show(render_text(summary))
    return _EXIT_CODES[section_of(summary).success()]
