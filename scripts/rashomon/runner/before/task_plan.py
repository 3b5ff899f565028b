"""Checking, before anything is spent, that the commits and folders which the tasks name exist."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from rashomon.claude.settings import SETTINGS, read_settings
from rashomon.errors import UserError
from rashomon.model.arm import PartKind
from rashomon.model.manifest import Manifest
from rashomon.model.task import HiddenTests, Task
from rashomon.runner.before.earlier_commit import earlier_checkout
from rashomon.runner.before.installed_releases import installed_releases
from rashomon.workspace.checkout import Checkout
from rashomon.workspace.commits import below, changed_paths, links_leading_out, list_files
from rashomon.workspace.git import user_git
from rashomon.workspace.repository import is_partial


def resolve_tasks(checkout: Checkout, manifest: Manifest) -> Manifest:
    """Tasks get full commit ids, so that a branch which moves cannot change the run."""
    suite = manifest.suite
    if suite.triggers:
        _require_start_folder(checkout, manifest, replace(suite.defaults, id="triggers"))
    tasks, notices = [], list(suite.notices)
    for written in suite.tasks:
        task, _, gaps = resolve_task(checkout, manifest, written)
        _refuse_a_copy_of_the_fix(checkout, manifest, task)
        if task.installed_releases and not manifest.settings.sandbox:
            raise UserError(
                f"Task {task.id} is from history, and {task.installed_releases[0]} is a release of this "
                "project that may hold its fix. Only the sandbox can hide it. Use that, or uninstall it."
            )
        tasks.append(_without_tested_servers(task, manifest))
        notices += [gap for gap in gaps if gap not in notices]
    return replace(manifest, suite=replace(suite, tasks=tuple(tasks), notices=tuple(notices)))


def resolve_task(today: Checkout, manifest: Manifest, task: Task) -> tuple[Task, Checkout, list[str]]:
    """The task, the files that it starts with, and what to warn of."""
    checkout, notices = today, []
    if task.start:
        task = replace(task, start=_commit(today, task.start, f"Task {task.id}: start"))
        checkout, dropped = earlier_checkout(today, manifest, task.start)
        notices = list(_gaps(today, checkout, dropped))
    if task.hidden_tests:
        task = replace(task, hidden_tests=_hidden_tests(checkout, task, task.hidden_tests))
    if task.start and task.hidden_tests:
        task = replace(task, installed_releases=installed_releases(today.root, task.start, task.hidden_tests))
    _require_start_folder(checkout, manifest, task)
    return task, checkout, notices


def _refuse_a_copy_of_the_fix(checkout: Checkout, manifest: Manifest, task: Task) -> None:
    """A skill or plugin at the repository's root brings all of today's code along."""
    if not (task.start and task.hidden_tests):
        return
    homes = {home for arm in manifest.arms for home in (arm.folder, *(p.folder for p in arm.plugins)) if home}
    held = {file.path: file for arm in manifest.arms for file in arm.files if file.data}
    for name in sorted(changed_paths(user_git(checkout.root), task.start, task.hidden_tests.commit)):
        today = checkout.root / name
        copies = [held[path].data for home in homes if (path := f"{home}/{name}") in held]
        if copies and today.is_file() and today.read_bytes() in copies:
            raise UserError(
                f"Task {task.id} is from history, and {manifest.subject} holds today's {name}, which would "
                "give its fix or its tests away. Evaluate a copy of the instruction's own files."
            )


def _without_tested_servers(task: Task, manifest: Manifest) -> Task:
    """The suite's servers go to both arms, so one that is under test must come from its arm alone."""
    tested = {part.name for arm in manifest.arms for part in arm.parts if part.kind is PartKind.MCP_SERVER}
    given = json.loads(task.mcp_servers or "{}")
    others = {name: server for name, server in given.items() if name not in tested}
    return task if others == given else replace(task, mcp_servers=json.dumps(others) if others else "")


def _commit(checkout: Checkout, name: str, where: str) -> str:
    if checkout.is_empty_project:
        raise UserError(f"{where} names a commit, and an empty project has none. Leave out --empty.")
    git = user_git(checkout.root)
    commit = git.resolve(f"{name}^{{commit}}")
    if not commit:
        remedy = "Fetch it, or mend the suite."
        if git.path("shallow").exists():
            remedy = "This clone is shallow: run `git fetch --unshallow`."
        raise UserError(f"{where}: this repository has no commit {name[:80]!r}. {remedy}")
    partial = is_partial(checkout.object_folders[0])
    # With --missing, git fetches nothing.
    if partial and b"\n?" in git("rev-list", "--objects", "--no-walk", "--missing=print", commit):
        raise UserError(
            f"{where}: this partial clone lacks files of {name[:80]}. "
            f"Fetch them with `git archive {commit[:12]} > /dev/null`, or use a full clone."
        )
    return commit


def _hidden_tests(checkout: Checkout, task: Task, tests: HiddenTests) -> HiddenTests:
    where, git = f"Task {task.id}: hidden_tests", user_git(checkout.root)
    commit = _commit(checkout, tests.commit, where)
    files = list_files(git, commit)
    for path in tests.paths:
        # A path that only the starting commit has is a test that the fix deleted.
        if not any(below(name, [path]) for names in (files, checkout.entries) for name in names):
            raise UserError(f"{where}: {tests.commit[:12]} has no {path}. Give it from the project's root.")
    if links := [name for name in links_leading_out(git, files) if below(name, tests.paths)]:
        raise UserError(f"{where}: {links[0]} is a symlink that leads outside the project. Leave it out.")
    return replace(tests, commit=commit)


def _require_start_folder(checkout: Checkout, manifest: Manifest, task: Task) -> None:
    if not task.cwd or manifest.suite.sets_up(task):  # a command may make it
        return
    given = {file.path for file in (*task.files, *manifest.baseline.files)}
    if not any(name.startswith(f"{task.cwd}/") for name in (*checkout.entries, *given)):
        raise UserError(
            f"Task {task.id}: cwd: trials will have no folder {task.cwd}. "
            "Give one that holds a file which git does not ignore, from the project's root."
        )


def _gaps(today: Checkout, earlier: Checkout, dropped_links: list[str]) -> Iterator[str]:
    settings = read_settings(today.root / SETTINGS) if SETTINGS in earlier.entries else {}
    words = re.findall(r"[\w.-]+(?:/[\w.-]+)*", re.sub(r"\$\w+", " ", json.dumps(settings.get("hooks"))))
    named = (word.removeprefix("./") for word in words)
    if lacking := [name for name in named if name in today.entries and name not in earlier.entries]:
        yield f"A hook names {lacking[0]}, which some tasks from history lack. Move it into .claude/."
    if dropped_links:
        yield f"Tasks from history lack the symlink {dropped_links[0]}, and any other that leads outside."
    if earlier.empty_submodules:
        yield f"Tasks from history lack the submodule {earlier.empty_submodules[0]}: fetch its old commits."
