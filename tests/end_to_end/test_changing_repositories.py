"""Runs in repositories that are huge, partial, or changed under them."""

import os
import shutil
import signal
from pathlib import Path

import pytest

from devtools.scripted import bash
from devtools.world import write_files
from rashomon.files import MEGABYTE
from rashomon.runner.before.checkout_warnings import HEAVY_MEGABYTES
from support import FAST, SKILL, add_skill, agent, eventually, trials


def prune(world):
    world.git("reflog", "expire", "--expire=now", "--all")
    world.git("gc", "-q", "--prune=now")


def wrap_git(world, line):
    """Run a line of shell before every git command."""
    write_files(world.folder, {"bin/git": f'#!/bin/sh\n{line}\nexec {shutil.which("git")} "$@"\n'})
    (world.folder / "bin/git").chmod(0o755)
    world.env["PATH"] = f"{world.folder / 'bin'}{os.pathsep}{world.env['PATH']}"


@pytest.mark.slow
def test_a_run_owns_what_no_commit_holds_and_a_failed_resume_changes_nothing(world):
    add_skill(world)
    world.commit({"code": "1"})
    world.write({"CLAUDE.md": "Staged rules.", "docs/untracked": "Once staged."})
    world.git("add", "-A")
    world.git("write-tree")
    world.git("rm", "-q", "--cached", "docs/untracked")
    world.model.script = agent()
    run = Path(world.json("skill", SKILL, "--pairs", 1, *FAST)["run"])
    world.commit({"CLAUDE.md": "Changed.", "docs/untracked": "Changed."})
    prune(world)
    assert world.json("resume", run, "--pairs", 2)["recommendation"] == "ship"
    assert ["Staged rules." in request.text for request in trials(world)] == [True] * 4

    world.git("checkout", "-q", "--orphan", "rewritten")
    world.commit({"code": "2"})
    world.git("branch", "-qD", "main")
    prune(world)
    before = {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}
    done = world.rashomon("resume", run, "--pairs", 4)
    assert done.returncode == 2 and "lost objects" in done.stderr
    assert {path: path.read_bytes() for path in run.rglob("*") if path.is_file()} == before


@pytest.mark.slow
def test_the_plan_names_a_huge_untracked_folder(world):
    add_skill(world)
    world.write({"data/raw/a": "", "data/raw/b": "", "data/notes": "1"})
    assert not any("Uncommitted" in line for line in world.json("skill", SKILL, "--dry-run")["warnings"])
    for name in "ab":
        os.truncate(world.repo / "data/raw" / name, HEAVY_MEGABYTES * MEGABYTE)
    assert "of 200 MB (3 in all), mostly data/raw," in world.rashomon("skill", SKILL, "--dry-run").stdout


def test_clean_removes_a_run_that_was_killed_during_its_snapshot_and_no_other(world):
    add_skill(world)
    runs = world.repo / ".rashomon/runs"
    write_files(runs, {"lost-manifest/objects/a": "", "lost-manifest/pairs/a": ""})
    waiting, go = world.folder / "waiting", world.folder / "go"
    wrap_git(
        world, f'[ "$1" = write-tree ] && touch {waiting} && until [ -e {go} ]; do sleep 0.1; done && exit'
    )
    with world.start("skill", SKILL, *FAST) as started:
        try:
            eventually(waiting.exists)
            while_alive = world.json("clean")["removed"]
        finally:
            started.send_signal(signal.SIGKILL)
            started.wait()
            go.touch()
    assert (while_alive, len(world.json("clean")["removed"])) == ([], 1)
    assert [path.name for path in runs.iterdir()] == ["lost-manifest"]


@pytest.mark.slow
@pytest.mark.parametrize("left_out", ["blob:none", "tree:0"])
def test_a_partial_clone_gives_its_log_and_a_warning(world, left_out):
    for version in "12":
        world.commit({"a": version})
    world.git("config", "uploadpack.allowFilter", "true")
    world.git("clone", "-q", f"--filter={left_out}", world.repo.as_uri(), world.folder / "clone")
    world.repo = world.folder / "clone"
    add_skill(world, history=True)
    world.model.script = agent(bash("echo $(git rev-list --count HEAD) commits"))
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert result["pairs"]["wins"] == 1 and "partial clone" in result["stderr"]
    assert "3 commits" in world.model.requests[-1].results


@pytest.mark.slow
def test_a_git_whose_default_is_sha256_works_on_a_sha1_repository(world):
    add_skill(world)
    world.commit({"a": "1"})
    wrap_git(world, 'export GIT_DEFAULT_HASH="${GIT_DEFAULT_HASH:-sha256}"')
    world.model.script = agent()
    assert world.json("skill", SKILL, "--pairs", 1, *FAST)["pairs"]["wins"] == 1
