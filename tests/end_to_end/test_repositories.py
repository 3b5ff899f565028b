"""A trial's worktree is what the user sees, in the repositories that people really have."""

import os
import re
import shutil

import pytest

from devtools.scripted import bash
from devtools.world import ROOT, write_files
from rashomon.claude.binary import Claude
from rashomon.cli.registry import study_of
from rashomon.model.manifest import Settings
from rashomon.model.task import Suite, Task
from rashomon.studies.plan import make_plan
from rashomon.subjects.skill import skill_subject
from rashomon.workspace.checkout import read_checkout
from rashomon.workspace.git import repository_root
from rashomon.workspace.snapshot import take_snapshot
from rashomon.workspace.worktree import Worktree
from support import FAST, RULE, SKILL, add_skill, agent, skill_text


@pytest.fixture
def trial(world, monkeypatch):
    """Makes the baseline's worktree. Returns its files, the plan's notices and its path."""
    monkeypatch.setattr(os, "environ", world.env)
    write_files(world.folder, {"tide-table/SKILL.md": skill_text()})

    def make(start=None, skill=None, history=False):
        root, folder = repository_root(start or world.repo), skill or world.folder / "tide-table"
        checkout = read_checkout(root)
        suite = Suite((Task("t", "x"),), history=history)
        plan = make_plan(
            checkout,
            "skill",
            "compare",
            skill_subject(checkout, folder),
            suite,
            Settings(sandbox=False),
            study_of,
            Claude("true", {}, {}),
        )
        objects = world.tmp / "objects"
        worktree = Worktree(world.tmp / "trial", take_snapshot(plan.checkout, objects, history))
        worktree.check_out(objects, [])
        assert world.git("status", "--porcelain", cwd=worktree.path) == ""
        found = {path.relative_to(worktree.path).as_posix(): path for path in worktree.path.rglob("*")}
        files = {n: p.read_text() for n, p in found.items() if p.is_file() and not n.startswith(".git/")}
        return files, " ".join(plan.manifest.notices), worktree.path

    return make


def test_no_commit_and_no_file(trial):
    assert trial(history=True)[0] == {}


def test_staged_unstaged_untracked_and_deleted_files_on_a_detached_head(world, trial):
    world.commit({"kept": "1", "staged": "1", "both": "1", "gone": "1", "blind": "1", "turned": "1"})
    world.git("checkout", "-q", "--detach")
    world.write({"staged": "2", "both": "2", ".gitignore": "*.log\n", "forced.log": "2", "intent": "2"})
    world.git("add", "-f", "staged", "both", "forced.log")
    world.git("add", "-N", "intent")
    world.git("update-index", "--assume-unchanged", "blind")
    for name in ("gone", "turned"):
        (world.repo / name).unlink()
    world.write(
        {"both": "3", "blind": "3", "x.log": "3", 'odd "na\nme\\*': "3", "turned/in": "3", "run": "3"}
    )
    (world.repo / "run").chmod(0o755)
    files, _, path = trial()
    assert files == {
        "kept": "1",
        "staged": "2",
        "forced.log": "2",
        "intent": "2",
        "both": "3",
        "blind": "3",
        'odd "na\nme\\*': "3",
        "turned/in": "3",
        "run": "3",
        ".gitignore": "*.log\n",
    }
    assert os.access(path / "run", os.X_OK)


def test_a_merge_in_progress(world, trial):
    world.commit({"a": "base\n"})
    world.git("checkout", "-qb", "other")
    world.commit({"a": "theirs\n"})
    world.git("checkout", "-q", "main")
    world.commit({"a": "ours\n"})
    with pytest.raises(RuntimeError, match="CONFLICT"):
        world.git("merge", "other")
    assert trial()[0] == {"a": "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> other\n"}


def test_submodules_become_plain_files_and_an_absent_one_is_named(world, trial):
    library = world.folder / "library"
    write_files(library, {"lib.py": "1", "edited.py": "1"})
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"]):
        world.git(*words, cwd=library)
    for name in ("here", "absent"):
        world.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", library, name)
    world.commit()
    world.git("submodule", "deinit", "absent")
    world.write({"here/edited.py": "2"})
    files, notices, _ = trial()
    assert {name: files[name] for name in files if "/" in name} == {"here/lib.py": "1", "here/edited.py": "2"}
    assert "Trials lack absent" in notices


def test_a_shallow_clone_keeps_its_history(world, trial):
    for version in "123":
        world.commit({"a": version})
    world.git("clone", "-q", "--depth=1", world.repo.as_uri(), world.folder / "clone")
    files, _, path = trial(world.folder / "clone", history=True)
    assert (files, world.git("rev-list", "--count", "HEAD", cwd=path)) == ({"a": "3"}, "2\n")


def test_lfs_pointers_stay_pointers_and_the_plan_says_so(world, trial):
    world.commit({".gitattributes": "*.bin filter=lfs -text\n", "model.bin": "version pointer\n"})
    write_files(world.home, {".gitconfig": '[filter "lfs"]\nsmudge = false\nclean = cat\nrequired\n'})
    files, notices, _ = trial()
    assert files["model.bin"] == "version pointer\n" and "model.bin, such as an LFS pointer" in notices


def test_a_subfolder_of_a_linked_worktree(world, trial):
    world.commit({"sub/a": "main"})
    linked = world.folder / "linked"
    world.git("worktree", "add", "-q", "-b", "side", linked)
    write_files(linked, {"sub/a": "linked"})
    assert trial(linked / "sub")[0] == {"sub/a": "linked"}


def test_a_sparse_checkout_and_sha256_objects(world, trial):
    shutil.rmtree(world.repo / ".git")
    world.git("init", "-q", "--object-format=sha256")
    world.commit({"in/a": "1", "out/b": "1"})
    world.git("sparse-checkout", "set", "in")
    assert trial()[0] == {"in/a": "1"}


def test_no_symlink_leads_out_of_the_worktree(world, trial):
    world.write({"real": "1"})
    write_files(world.home, {"private": "x"})
    links = {
        "relative": "real",
        "absolute": world.repo / "real",
        "outside": world.home / "private",
        "loop": "loop",
    }
    for name, target in links.items():
        (world.repo / name).symlink_to(target)
    world.commit()
    files, notices, path = trial()
    assert files == {"real": "1", "relative": "1", "absolute": "1"}
    assert os.readlink(path / "absolute") == "real" and "left out of the trials: outside" in notices


@pytest.mark.parametrize("store", ["project/.agents/skills", "home/skills"])
def test_a_linked_skills_folder_keeps_the_neighbours_and_loses_the_skill(world, trial, store):
    write_files(world.folder / store, {"tide-table/SKILL.md": skill_text(), "knots/SKILL.md": "Bowline."})
    (world.repo / ".claude").mkdir()
    (world.repo / ".claude/skills").symlink_to(world.folder / store)
    world.commit()
    files, _, path = trial(skill=world.repo / SKILL)
    assert files[".claude/skills/knots/SKILL.md"] == "Bowline." and not (path / ".claude/skills").is_symlink()
    assert not any(RULE in text for text in files.values())


def test_a_copy_of_the_skill_inside_a_package_does_not_take_the_package_with_it(world, trial):
    world.commit({"packages/tides/SKILL.md": skill_text(), "packages/tides/main.py": "code"})
    assert trial()[0] == {"packages/tides/main.py": "code"}


def test_an_editable_install_of_the_checkout_is_warned_of(world, trial):
    world.write({".gitignore": ".venv\n", ".venv/lib/python3.11/site-packages/x.pth": f"{world.repo}/src\n"})
    assert "editable mode" in trial()[1]


def test_a_symlinked_skill_is_found_at_a_ref(world):
    world.write({"library/tides/SKILL.md": skill_text("Old."), ".claude/skills/keep": ""})
    (world.repo / SKILL).symlink_to("../../library/tides")
    world.commit()
    world.write({"library/tides/SKILL.md": skill_text()})
    arms = skill_subject(read_checkout(world.repo), world.repo / SKILL, "HEAD")
    assert [(file.path, file.text) for file in arms.baseline.files] == [
        (f"{SKILL}/SKILL.md", skill_text("Old."))
    ]


@pytest.mark.slow
def test_two_runs_at_once_in_an_odd_path_with_hooks_signing_and_no_identity(world):
    world.repo = world.repo.rename(world.folder / "mon projet: 潮汐")
    add_skill(world)
    world.commit({"sub/a": "1"})
    hooks = {
        f"hooks/{name}": f"#!/bin/sh\ntouch {world.home}/ran; exit 1\n"
        for name in ("pre-commit", "post-checkout")
    }
    config = f"[core]\nhooksPath = {world.home}/hooks\n[commit]\ngpgsign\n[user]\nuseConfigOnly\n"
    write_files(world.home, {**hooks, ".gitconfig": config})
    for name in hooks:
        (world.home / name).chmod(0o755)
    world.model.script = agent(bash("echo 2 > sub/a && git commit -qam x && echo COMMITTED"))
    other = world.start("skill", SKILL, "--pairs", 1, *FAST)
    result = world.json("skill", f"../{SKILL}", "--pairs", 1, *FAST, cwd=world.repo / "sub")
    assert result["pairs"]["wins"] == 1 and "had 1 win, " in other.communicate()[0]
    assert sum("COMMITTED" in request.results for request in world.model.requests) == 4
    assert not (world.home / "ran").exists()


def test_only_subcommands_of_git_2_5_are_used():
    old = """add apply cat-file check-attr check-ignore checkout-index commit-tree config diff diff-files
        diff-index diff-tree for-each-ref grep hash-object init ls-files ls-tree merge-base pack-objects
        read-tree rev-list rev-parse update-index update-ref write-tree"""
    source = "".join(path.read_text() for path in (ROOT / "scripts/rashomon").rglob("*.py"))
    used = set(re.findall(r'(?:git|observer|\.line|\.records|\))\(\s*"([a-z][a-z-]+)"', source))
    assert used == set(old.split())


@pytest.mark.parametrize("history", [False, True])
def test_branches_are_named_as_the_users_and_hold_history_only_if_asked(world, trial, history):
    world.git("symbolic-ref", "HEAD", "refs/heads/release/next")
    world.commit({"a": "1"})
    world.git("clone", "-q", world.repo, world.folder / "clone")
    world.repo = world.folder / "clone"
    world.git("checkout", "-qb", 'my"work')
    world.commit({"a": "2"})
    path = trial(history=history)[2]
    branch = 'my"work' if history else "release/next"
    names = world.git("rev-parse", "--abbrev-ref", "HEAD", "@{u}", "origin/HEAD", cwd=path).split()
    assert names == [branch, f"origin/{branch}", "origin/release/next"]
    assert world.git("rev-list", "--count", "origin/HEAD..", cwd=path) == ("2\n" if history else "0\n")
    world.git("fsck", "--full", cwd=path)
    stored = world.git("cat-file", "--batch-all-objects", "--batch-check", cwd=path)
    assert (stored.count("blob"), stored.count("commit")) == ((2, 3) if history else (1, 1))
