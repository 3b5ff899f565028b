"""What the user should know before a run spends anything."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from rashomon.claude.confinement import is_socket
from rashomon.claude.settings import SETTINGS
from rashomon.model.check import CheckType
from rashomon.model.manifest import Manifest
from rashomon.model.pair import scored_checks
from rashomon.runner.before.checkout_warnings import checkout_warnings
from rashomon.terminal_text import listed
from rashomon.verdict.effect import FEWEST_VALID
from rashomon.verdict.evidence import Tally, can_settle
from rashomon.work.ignored import DEPENDENCY_FOLDERS
from rashomon.workspace.checkout import Checkout, filtered_paths
from rashomon.workspace.ignore_rules import ignored_paths


def ignored_dependencies(root: Path) -> list[str]:
    return [name for name in ignored_paths(root) if name.rpartition("/")[2] in DEPENDENCY_FOLDERS]


def plan_warnings(
    manifest: Manifest, checkout: Checkout, dependencies: Sequence[str], dropped_links: Sequence[str]
) -> Iterator[str]:
    suite, goal = manifest.suite, manifest.goal
    yield from suite.notices
    if dependencies and not suite.setup and (suite.tasks or not suite.triggers):  # tasks may be written later
        yield (
            f"Git ignores {listed(dependencies)}, so trials will not have it. "
            "Install dependencies with --setup CMD, or `setup:` in the suite."
        )
    if suite.tasks and (
        editable := [name for name in dependencies if _has_editable_install(checkout.root, name)]
    ):
        yield (
            f"{listed(editable)} has this checkout installed in editable mode. A check that uses it "
            "would test your files, not the trial's: make a new environment in the set-up."
        )
    if dropped_links:
        yield (
            f"Symlinks that lead outside the repository are left out of the trials: {listed(dropped_links)}."
        )
    if checkout.empty_submodules:
        yield f"Trials lack {listed(checkout.empty_submodules)}. Run `git submodule update --init`."
    if filtered := filtered_paths(checkout):
        yield (
            f"Trials get what git stores for {listed(filtered)}, such as an LFS pointer. "
            "If a task needs the content, copy it from $RASHOMON_REPO in the set-up."
        )
    yield from checkout_warnings(checkout, suite)
    if SETTINGS in checkout.entries and (below := sorted({task.cwd for task in suite.tasks} - {""})):
        yield f"Started in {listed(below)}, Claude Code does not read the root's {SETTINGS} or run its hooks."
    allowed = {path for task in suite.tasks for path in task.allow.paths}
    sockets = [path for path in sorted(allowed) if is_socket(checkout.root / os.path.expanduser(path))]
    if sockets and manifest.settings.sandbox and sys.platform == "linux":
        yield f"On Linux, allowing {listed(sockets)} opens every Unix socket to trials, Docker's too."
    if suite.history:
        yield "`history: true` lets an agent read any committed version of the instruction and the checks."
    if suite.tasks and goal.confirm and not can_settle(Tally(), goal.most_pairs, goal.margin):
        yield f"No result can be confirmed within {goal.most_pairs} pairs. Raise --max-pairs."
    if suite.tasks and not goal.confirm and goal.pairs < FEWEST_VALID:
        yield f"Fewer than {FEWEST_VALID} valid pairs are always inconclusive. Raise --pairs."
    checks = (check for task in suite.tasks for check in task.checks)
    if not manifest.settings.judge and any(check.type is CheckType.RULE for check in checks):
        yield "With --no-judge the grader is off too, so the rule checks are not marked."
    if not manifest.settings.judge and (blind := [t.id for t in suite.tasks if not scored_checks(t.checks)]):
        yield f"With no judge and no objective check, these tasks can only tie: {listed(blind)}."


def _has_editable_install(root: Path, environment: str) -> bool:
    checkout = re.compile(re.escape(os.fsencode(root)) + rb"(?![\w.-])")
    folders = (root / environment).glob("lib/*/site-packages")
    hooks = (
        path for folder in folders for name in ("*.pth", "__editable__*.py") for path in folder.glob(name)
    )
    return any(checkout.search(path.read_bytes()) for path in hooks if path.is_file())
