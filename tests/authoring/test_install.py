import errno
import os
from pathlib import Path

import pytest

from devtools.world import write_files
from in_process import run, run_json
from rashomon.authoring import drafts

OLD = "---\nname: tides\ndescription: Old\n---\nOld\n"
NEW = OLD.replace("Old", "New")
SKILL = {"SKILL.md": OLD, "notes/old.md": "old", "run.sh": "#!/bin/sh\n", "evals/suite.yaml": "tasks: []"}


def contents(folder):
    files = [path for path in Path(folder).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


@pytest.fixture
def installed(world, monkeypatch):
    monkeypatch.chdir(world.repo)
    monkeypatch.setenv("HOME", str(world.home))
    folder = world.repo / ".claude/skills/tides"
    write_files(folder, SKILL)
    (folder / "run.sh").chmod(0o755)
    return folder


@pytest.fixture
def draft(installed):
    """A revision that edits, adds and removes a file, and turns a folder into a file."""
    folder = Path(run("draft", "tides", "--from", installed)[1].rstrip("\n"))
    (folder / "notes/old.md").unlink()
    (folder / "notes").rmdir()
    write_files(folder, {"SKILL.md": NEW, "notes": "new", "ports/brest.md": "new", "run.sh": "#!/bin/bash\n"})
    return folder


def test_a_draft_is_a_whole_copy_that_git_does_not_show(world, installed):
    world.commit()
    result = run_json("draft", "tides", "--from", installed)
    assert result["draft"] == str(world.repo / ".rashomon/drafts/tides")
    assert contents(result["draft"]) == SKILL
    assert world.git("status", "--porcelain") == ""


def test_a_new_draft_moves_the_earlier_one_aside(draft):
    before = contents(draft)
    result = run_json("draft", "tides")
    assert contents(draft) == {} and contents(result["earlier_draft"]) == before
    assert run_json("draft", "tides")["earlier_draft"] is None


@pytest.mark.parametrize("name", ["../x", "a/b", "..", "", " a", "a\nb"])
def test_a_name_that_is_no_folder_name_is_refused(installed, name):
    assert "cannot name" in run_json("draft", name)["error"]


def test_install_keeps_the_replaced_version_and_installing_that_restores_it(installed, draft):
    code, out, _ = run("install", "tides")
    replaced = out.split("is kept in ")[1].rstrip("\n")
    assert code == 0 and contents(installed) == contents(draft) and contents(replaced) == SKILL
    assert os.access(installed / "run.sh", os.X_OK) and not os.access(installed / "notes", os.X_OK)
    again = run_json("install", draft)
    assert (again["changed"], again["replaced"]) == ([], None)
    assert run_json("install", replaced)["exit"] == 0
    assert contents(installed) == SKILL and not (installed / "ports").exists()


def test_a_suite_and_a_clones_history_stay(installed, draft):
    write_files(installed, {"evals/later.yaml": "mine", ".git/HEAD": "mine"})
    write_files(draft, {"evals/suite.yaml": "newer"})
    run("install", draft)
    assert contents(installed) == {**contents(draft), "evals/later.yaml": "mine", ".git/HEAD": "mine"}


def test_a_first_install_replaces_nothing(world, draft):
    result = run_json("install", draft, "--to", "plugin/skills/tides")
    assert result["replaced"] is None and contents(world.repo / "plugin/skills/tides") == contents(draft)


def test_a_linked_destination_stays_a_link(world, installed, draft):
    real = installed.rename(world.folder / "library")
    installed.symlink_to(real)
    result = run_json("install", draft)
    assert installed.is_symlink() and contents(real) == contents(draft)
    assert str(real) in result["notices"][0] and Path(result["replaced"]).name == "tides"


def test_shared_files_behind_an_inner_link_are_never_changed(world, installed, draft):
    write_files(world.folder / "shared", {"brest.md": "shared"})
    (installed / "ports").symlink_to(world.folder / "shared")
    assert "is a link to" in run_json("install", draft)["error"]
    assert contents(world.folder / "shared") == {"brest.md": "shared"}
    assert (installed / "SKILL.md").read_text() == OLD
    write_files(draft, {"ports/brest.md": "shared"})
    assert run_json("install", draft)["exit"] == 0 and (installed / "ports").is_symlink()


def test_a_personal_skill_that_would_win_is_pointed_out(world, draft):
    write_files(world.home, {".claude/skills/tides/SKILL.md": OLD})
    assert "prefers your personal" in run("install", draft)[2]


@pytest.mark.parametrize(
    ("destination", "message"),
    [
        (".claude/skills", "no SKILL.md"),
        (".", "no SKILL.md"),
        (".claude/skills/tides/run.sh", "is a file"),
        (".rashomon/drafts/tides/inner", "inside the draft"),
    ],
)
def test_a_destination_that_is_not_a_skills_folder_is_left_alone(installed, draft, destination, message):
    assert message in run_json("install", draft, "--to", destination)["error"]
    assert contents(installed) == SKILL


def test_a_draft_with_a_lint_error_is_refused(installed, draft):
    write_files(draft, {"SKILL.md": "\n" + NEW})
    code, _, err = run("install", draft)
    assert code == 2 and "SKILL.md:2: error" in err and contents(installed) == SKILL


def fail_writes(monkeypatch, failing, error):
    """Make the writes with these ordinal numbers fail. The first four make the backup."""
    write, ordinals = drafts.write_atomic, iter(range(100))

    def unreliable(path, data):
        if next(ordinals) in failing:
            raise error
        write(path, data)

    monkeypatch.setattr(drafts, "write_atomic", unreliable)


DISK_FULL = OSError(errno.ENOSPC, "No space left")


@pytest.mark.parametrize(("error", "code"), [(DISK_FULL, 2), (KeyboardInterrupt(), 130)])
def test_a_failure_at_any_write_leaves_the_old_version_in_place(installed, draft, error, code):
    for ordinal in range(8):
        with pytest.MonkeyPatch.context() as monkeypatch:
            fail_writes(monkeypatch, [ordinal], error)
            assert run("install", draft)[0] == code
        assert contents(installed) == SKILL and os.access(installed / "run.sh", os.X_OK)


def test_a_failure_that_cannot_be_undone_names_the_whole_copy(world, draft, monkeypatch):
    fail_writes(monkeypatch, range(6, 100), DISK_FULL)
    message = run_json("install", draft)["error"]
    (copy,) = world.repo.glob(".rashomon/replaced/*/tides")
    assert str(copy) in message and contents(copy) == SKILL
