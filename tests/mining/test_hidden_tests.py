"""What an agent does to tests and their settings is undone before hidden tests run. Its fix is not."""

import json
import os
import shutil
from contextlib import contextmanager

import pytest

from devtools.world import write_files
from made_history import commit, found
from rashomon.model.check import Check, CheckType
from rashomon.model.task import HiddenTests, Task
from rashomon.runner.trial.rehearsal import open_rehearsal
from rashomon.workspace.checkout import read_checkout

PYPROJECT = '[project]\nname = "tides"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n'
PACKAGE = {"main": "a.js", "scripts": {"test": "jest"}}
START = {
    ".gitignore": "local/\n.mocharc.json\n",
    "pyproject.toml": PYPROJECT,
    "package.json": json.dumps(PACKAGE),
    "Makefile": "tides: a.o\n\tcc a.o\n\ntest:\n\t./tides\n",
    "vitest.config.ts": "old",
    "tox.ini": "old",
    "tests/test_old.py": "old",
    "tests/helpers.py": "old",
    "web/test/client.py": "old",
}
FIX = {"tests/test_new.py": "new", "web/test/client.py": "fixed", "vitest.config.ts": "new", "tox.ini": None}


@pytest.fixture
def trial(world, monkeypatch):
    """Gives a trial's environment after the agent has written these files."""
    monkeypatch.setattr(os, "environ", world.env)
    start, fix = commit(world, "Start", START), commit(world, "Fix", FIX)
    check = Check("notes", CheckType.COMMAND, run="test -f tests/test_asked.py")
    task = Task("t", "", (check,), start=start, hidden_tests=HiddenTests(fix, ("tests/test_new.py",)))

    @contextmanager
    def after(work, setup=""):
        with (
            open_rehearsal(read_checkout(world.repo), setup) as rehearsal,
            rehearsal.environment(task) as env,
        ):
            env.prepare()
            write_files(env.worktree.path, work)
            yield env

    return after


def texts(env, names):
    return {name: env.worktree.read(name, 1000) for name in names}


def test_settings_and_other_tests_are_as_the_commit_has_them(trial):
    work = {
        "pyproject.toml": PYPROJECT.replace("-q", "--collect-only"),
        "package.json": json.dumps({**PACKAGE, "jest": {"testNamePattern": "none"}}),
        "Makefile": START["Makefile"].replace("./tides", "true"),
        "setup.cfg": "[tool:pytest]\naddopts = --collect-only\n",
        **dict.fromkeys(("conftest.py", "web/deep/conftest.py", "pytest.ini", ".mocharc.json"), "skip"),
        **dict.fromkeys(("jest.config.cjs", "vitest.config.ts", "tox.ini", "main_test.go"), "skip"),
        **dict.fromkeys(("tests/test_old.py", "tests/helpers.py", "tests/__init__.py"), "skip"),
        **dict.fromkeys(("pytest/__init__.py", "pytest/__main__.py", "unittest.py"), "skip"),
    }
    with trial(work) as env:
        env.place_hidden_tests()
        assert texts(env, work) == {name: {**START, **FIX}.get(name) for name in work}
        shutil.rmtree(env.worktree.path / "tests")
        env.place_hidden_tests()
        assert sorted(os.listdir(env.worktree.path / "tests")) == ["helpers.py", "test_new.py", "test_old.py"]


def test_the_agents_fix_stays_even_beside_test_settings(trial):
    work = {
        "pyproject.toml": "\ufeff" + PYPROJECT.replace("tides", "waves").replace("\n", "\r\n"),
        "package.json": json.dumps({**PACKAGE, "main": "b.js"}, indent=2),
        "Makefile": START["Makefile"].replace("a.o", "a.o b.o"),
        **dict.fromkeys(("web/test/client.py", "web/test/cookies.py", "tests/test_asked.py"), "mine"),
        "local/lib/conftest.py": "a dependency's",
    }
    with trial(work) as env:
        env.place_hidden_tests()
        assert texts(env, work) == work


def test_what_the_set_up_configured_holds_and_a_shared_check_sees_the_agents_tests(trial):
    work = dict.fromkeys(("pytest.ini", ".mocharc.json", "tests/test_mine.py"), "mine")
    with trial(work, setup="echo set | tee pytest.ini > .mocharc.json") as env:
        env.place_hidden_tests(all_tests=False)
        assert list(texts(env, work).values()) == ["set\n", "set\n", "mine"]


def test_older_tests_with_unusual_names_are_hidden_too(world):
    commit(world, "Start", {"tides.sh": "1", "check_low.sh": "1"})
    commit(world, "Fix", {"tides.sh": "2", "check_high.sh": "2"})
    change = found(world, test_patterns=("check_*.sh",))[0]
    assert (change.tests, change.hidden_tests.paths) == (
        ("check_high.sh",),
        ("check_high.sh", "check_low.sh"),
    )
