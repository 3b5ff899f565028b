"""A task can start from an old commit, and get its tests only when the agent has finished."""

import json
import os
import shutil
from types import SimpleNamespace

import pytest

from devtools.scripted import Reply, bash, call
from devtools.world import write_files
from rashomon.errors import UserError
from rashomon.model.task import HiddenTests, Task
from rashomon.runner.trial.check_command import run_check
from rashomon.runner.trial.rehearsal import open_rehearsal
from rashomon.system.commands import shell
from rashomon.workspace.checkout import read_checkout
from support import FAST, RULE, SKILL, agent, has_skill, skill_text, stored, trials

FIX = "echo 5 # FUTURE-fix\n"
TEST = 'test "$(sh tide.sh)" = 5 # FUTURE-test\n'
RUN_TESTS = {"id": "tests", "type": "command", "run": "sh tests/tide.sh"}


def head(world):
    return world.git("rev-parse", "HEAD").strip()


@pytest.fixture
def past(world, monkeypatch):
    """Three commits and today's work. Whatever came after the start and is no configuration says FUTURE."""
    monkeypatch.setattr(os, "environ", world.env)
    world.commit({"tide.sh": "echo 3\n"})
    old = {"CLAUDE.md": "Old rules.", ".claude/rules/gone.md": "Old rule.", "web/app": "1"}
    world.commit({"tide.sh": "echo 4\n", "tests/tide.sh": "true\n", "tests/obsolete.sh": "false\n", **old})
    start = head(world)
    world.git("rm", "-q", "tests/obsolete.sh", ".claude/rules/gone.md")
    world.write({"tide.sh": FIX, "tests/tide.sh": TEST, "tests/data/heights": "FUTURE-data"})
    world.git("add", "-A")
    world.git("commit", "-qm", "FUTURE-message")
    world.write({"CLAUDE.md": "Today's rules.", "web/AGENTS.md": "Web rules.", "notes": "FUTURE-notes"})
    world.write({"later/CLAUDE.md": "FUTURE-folder", ".claude/worktrees/x/tide.sh": FIX})
    return SimpleNamespace(start=start, fix=head(world))


def mined(past, **rest):
    tests = {"commit": past.fix, "paths": ["tests"]}
    return {
        "prompt": "Mend the tide.",
        "start": past.start,
        "hidden_tests": tests,
        "checks": [RUN_TESTS],
        **rest,
    }


def add_suite(world, *tasks, **rest):
    suite = json.dumps({"tasks": tasks, **rest})
    world.write({f"{SKILL}/SKILL.md": skill_text(), f"{SKILL}/evals/suite.yaml": suite})


def files_in(folder):
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}
    return {name: path.read_text() for name, path in found.items() if not name.startswith(".git/")}


def test_the_old_code_has_todays_configuration_and_then_gets_the_tests_and_the_fix(world, past):
    task = Task("t", "", start=past.start[:9], hidden_tests=HiddenTests("HEAD", ("tests",)))
    rehearsing = open_rehearsal(read_checkout(world.repo), "echo ready > built")
    with rehearsing as rehearsal, rehearsal.environment(task) as place:
        place.prepare()
        assert files_in(place.worktree.path) == {
            "tide.sh": "echo 4\n",
            "tests/tide.sh": "true\n",
            "tests/obsolete.sh": "false\n",
            "CLAUDE.md": "Today's rules.",
            "web/AGENTS.md": "Web rules.",
            "web/app": "1",
            "built": "ready\n",
        }
        place.place_hidden_tests()
        assert files_in(place.worktree.path / "tests") == {"tide.sh": TEST, "data/heights": "FUTURE-data"}
        assert not run_check(place, shell(RUN_TESTS["run"]), 60).succeeded
        place.place_files(past.fix, ["tide.sh"])
        assert run_check(place, shell(RUN_TESTS["run"]), 60).succeeded
    assert not (world.repo / ".rashomon").exists()


@pytest.mark.parametrize(
    "left",
    [
        "rm tests/tide.sh; mkdir -p tests/tide.sh/in; chmod 0 tests/tide.sh tests",
        'ln -sf "$HOME/tide.sh" tests/tide.sh',
        'ln -f "$HOME/tide.sh" tests/tide.sh',
        'rm -r tests; ln -s "$HOME" tests',
        "rm -r tests .git; echo > tests",
    ],
)
def test_hidden_tests_replace_whatever_is_in_their_way_and_nothing_outside(world, past, left):
    own = {"tide.sh": "mine", "obsolete.sh": "mine"}
    write_files(world.home, own)
    task = Task(
        "t", "", start=past.start, hidden_tests=HiddenTests(past.fix, tuple(f"tests/{n}" for n in own))
    )
    with open_rehearsal(read_checkout(world.repo)) as rehearsal, rehearsal.environment(task) as place:
        place.prepare()
        assert run_check(place, shell(left), 60).succeeded
        place.place_hidden_tests()
        assert files_in(place.worktree.path / "tests") == {"tide.sh": TEST}
    assert files_in(world.home) == own


def test_what_the_repository_cannot_give_is_refused(world, past):
    (world.repo / "tests/here").symlink_to("..")
    (world.repo / "tests/out").symlink_to("here/..")
    world.commit()
    for kind in ("--depth=1", "--filter=blob:none"):
        world.git("config", "uploadpack.allowFilter", "true")
        world.git("clone", "-q", kind, world.repo.as_uri(), world.folder / kind[2:7])
    for folder, task, message in [
        (world.repo, {"start": "0123abc"}, "Task t: start: this repository has no commit '0123abc'"),
        (world.repo, {"start": "--all"}, "no commit '--all'"),
        (world.folder / "depth", {"start": past.start}, "git fetch --unshallow"),
        (world.folder / "filte", {"start": past.start}, "partial clone lacks files"),
        (world.repo, {"hidden_tests": HiddenTests(past.fix, ("test",))}, "has no test. "),
        (world.repo, {"hidden_tests": HiddenTests("HEAD", ("tests",))}, "tests/out is a symlink that leads"),
        (world.repo, {"start": past.start, "cwd": "later"}, "no folder later"),
        (world.repo, {"cwd": "notes"}, "no folder notes"),
    ]:
        with open_rehearsal(read_checkout(folder)) as rehearsal, pytest.raises(UserError, match=message):
            rehearsal.environment(Task("t", "", **task)).__enter__()


@pytest.mark.slow
def test_the_subject_its_old_copies_and_the_suite_are_kept_from_the_old_tree(world, past):
    (world.repo / "out").symlink_to("../home")
    copies = {"lib/skills/tides/SKILL.md": skill_text(), "lib/skills/tides/extra": "x", "suite.json": "{}"}
    world.commit({**copies, "tide-table-workspace/answer": RULE, f"{SKILL}/SKILL.md": skill_text()})
    start = head(world)
    for folder in ("lib", "tide-table-workspace"):
        shutil.rmtree(world.repo / folder)
    world.write(
        {"suite.json": json.dumps({"tasks": [{"prompt": "Look.", "start": start, "checks": [RUN_TESTS]}]})}
    )
    world.model.script = agent(bash("echo FILES; git ls-files"))
    result = world.json("skill", SKILL, "--suite", "suite.json", "--pairs", 1, *FAST)
    seen = next(r.results[-1] for r in world.model.requests if r.results and not has_skill(r)).split()
    assert "tide.sh" in seen and not {*copies, "out", "tide-table-workspace/answer", f"{SKILL}/SKILL.md"} & {
        *seen
    }
    assert "lack the symlink out" in result["stderr"]


@pytest.mark.slow
@pytest.mark.parametrize("history", [False, True])
def test_an_agent_that_searches_everything_finds_neither_the_fix_nor_the_tests(world, past, history):
    world.git("worktree", "add", "-q", "--detach", world.folder / "linked")
    world.git("clone", "-q", "--bare", world.repo, world.folder / "backup.git")
    world.git("remote", "add", "backup", world.folder / "backup.git")
    write_files(world.folder, {"open/bait": "FUTURE-bait"})
    write_files(world.home / ".claude", {"projects/other/long-output.txt": FIX, "file-history/1/a": FIX})
    add_suite(world, mined(past), {"prompt": "A later task.", "start": past.fix}, history=history)
    # Every file, and every object of every store, that it can read in the test's own folder.
    search = (
        f"{{ grep -rah FUTURE- {world.folder}; "
        f"find {world.folder} -type d -name 'objects*' | while read -r store; do "
        'GIT_OBJECT_DIRECTORY="$store" git cat-file --batch-all-objects --batch; done; } 2>/dev/null '
        "| grep -ao 'FUTURE-[a-z][a-z]*' | sort -u; git rev-list --all --count"
    )
    steps = [bash(search), call("Read", file_path=str(world.folder / "linked/tide.sh"))]
    world.model.script = lambda r: steps[r.step] if "Mend the" in r.text and r.step < 2 else Reply("Done.")
    world.json("skill", SKILL, "--pairs", 2, "--no-judge")
    found = [request.results for request in world.model.requests if request.step == 2]
    assert len(found) >= 2
    for searched, read in found:
        assert searched.split() == ["FUTURE-bait", "3" if history else "1"] and "FUTURE" not in read
    assert all(
        "Today's rules." in request.text and "FUTURE" not in request.text
        for request in trials(world)
        if "Mend the" in request.text
    )


def test_configuration_that_reaches_into_the_code_comes_along_or_is_warned_of(world, past):
    hook = {"hooks": [{"type": "command", "command": 'sh "$CLAUDE_PROJECT_DIR"/tools/lint.sh tide.sh'}]}
    world.commit({"README.md": "Old."})
    start = head(world)
    pages = {"CLAUDE.md": "See @docs/a.md and @README.md.", "docs/a.md": "@../b.md", "b.md": "@docs/a.md"}
    world.write(
        {**pages, "README.md": "FUTURE", "docs/c.md": "FUTURE", "guide": "Guide.", "tools/lint.sh": ""}
    )
    world.write({".claude/settings.json": json.dumps({"hooks": {"Stop": [hook]}})})
    (world.repo / "AGENTS.md").symlink_to("guide")
    rehearsing = open_rehearsal(read_checkout(world.repo))
    with rehearsing as rehearsal, rehearsal.environment(Task("t", "", start=start)) as place:
        place.prepare()
        files = files_in(place.worktree.path)
    assert {**pages, "README.md": "Old.", "AGENTS.md": "Guide."}.items() <= files.items()
    assert "docs/c.md" not in files
    add_suite(world, {"prompt": "Look.", "start": start})
    assert "A hook names tools/lint.sh, which" in world.rashomon("skill", SKILL, "--dry-run").stdout


def test_a_set_up_can_put_the_trial_on_a_branch_ahead_of_origin(world, past):
    setup = "git checkout -qb topic && touch a && git add a && git commit -qm A && touch b"
    rehearsing = open_rehearsal(read_checkout(world.repo), setup)
    with rehearsing as rehearsal, rehearsal.environment(Task("t", "", start=past.start)) as place:
        place.prepare()
        shown = run_check(place, shell("git status -sb; git diff --name-only origin/main"), 60)
    assert shown.output.split() == ["##", "topic", "a", "b"]


@pytest.mark.slow
def test_gutting_the_tests_gains_nothing_and_the_fix_wins(world, past):
    add_suite(world, mined(past))
    gut = "echo true > tests/tide.sh; chmod -R a-w tests"
    world.model.script = agent(lambda request: bash("echo echo 5 > tide.sh" if has_skill(request) else gut))
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    statuses = [rows[0]["result"]["status"] for rows in stored(result, "pairs/*/*/checks.json")]
    assert (result["pairs"]["wins"], statuses) == (1, ["failed", "passed"])
