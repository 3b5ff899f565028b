"""`rashomon doctor`: whether this machine can run an evaluation. It calls no model."""

from __future__ import annotations

import argparse
import platform
from collections.abc import Iterator
from pathlib import Path

from rashomon.claude.account import paying_account
from rashomon.claude.binary import LOGIN_REMEDY, find_claude
from rashomon.claude.sandbox import sandbox_problem
from rashomon.cli.options import add_options
from rashomon.cli.output import ExitCode, print_json, show
from rashomon.errors import UserError
from rashomon.runner.before.unguarded import GIT_WITHOUT_SANDBOX, OLD_GIT
from rashomon.system.process import capture
from rashomon.system.scratch import temp_root
from rashomon.terminal_text import table
from rashomon.workspace.git import git_version, repository_root


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser, "--claude", "--json")


def run(args: argparse.Namespace) -> ExitCode:
    rows = list(_examine(args.claude))
    healthy = all(status != "FAILED" for status, _, _ in rows)
    if args.json:
        checks = [{"name": name, "status": status.lower(), "detail": detail} for status, name, detail in rows]
        print_json({"format": 1, "ok": healthy, "checks": checks})
    else:
        show(table(rows))
    return ExitCode.OK if healthy else ExitCode.ERROR


def _examine(binary: str | None) -> Iterator[tuple[str, str, str]]:
    yield "ok", "Python", platform.python_version()
    git, no_sandbox_because = git_version(), sandbox_problem()
    if git < (2, 5):
        yield "FAILED", "git", "Install Git 2.5 or newer."
    elif git < GIT_WITHOUT_SANDBOX and no_sandbox_because:
        yield "FAILED", "git", OLD_GIT
    else:
        yield "ok", "git", capture(["git", "--version"]) or ""
    root = Path.cwd()
    try:
        root = repository_root(root)
        yield "ok", "repository", f"{root}, with trials in {temp_root(root)}"
    except UserError as error:
        yield "warning", "repository", str(error)
    try:
        claude = find_claude(binary, root)
        if not (version := claude.version):
            raise UserError(f"{claude.binary} does not run. Install Claude Code again.")
        yield "ok", "claude", f"{version} at {claude.binary}"
        if account := paying_account(claude, root):
            yield "ok", "login", f"Trials are paid by {account}. No call was made to test that."
        else:
            yield "FAILED", "login", f"Not logged in. {LOGIN_REMEDY}"
    except UserError as error:
        yield "FAILED", "claude", str(error)
    if no_sandbox_because:
        yield "warning", "sandbox", f"none, so trials and checks run with your rights: {no_sandbox_because}"
    else:
        yield "ok", "sandbox", "available"
