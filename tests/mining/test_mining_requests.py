"""The checks on a written request, and naming the cause when validation fails."""

from dataclasses import replace
from pathlib import Path

import pytest

from made_history import commit, found
from rashomon.mining.commits import PastChange
from rashomon.mining.diagnosis import Problem, diagnose
from rashomon.mining.rejections import Reason
from rashomon.mining.request_checks import request_checks
from rashomon.mining.validation import CommandRun, Validation
from rashomon.workspace.git import user_git

OLD = "def height(metres, datum):\n    return metres\n"
NEW = '''def height(metres, datum, spring=False):
    """Mind the shallows."""
    if metres < 0:  # impossible
        raise DryError("aground")
    scratch = metres - datum
    return math.floor(scratch)

def datum():
    return 1

class DryError(Exception):
    pass
'''
TEST = '''import math
from sun import RISE
def test_it():
    """The shallows."""
    for _ in height(1, datum(), spring=True), math.pi:  # impossible
        raises(DryError, "aground")
'''


def checks_for(world, before, after):
    commit(world, "Start", before)
    commit(world, "Change", after)
    return request_checks(user_git(world.repo), found(world)[0])


@pytest.mark.parametrize("save", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_a_request_needs_the_new_names_and_may_not_quote_the_fix(world, save):
    before = {"tides.py": OLD, "moon.py": "import math\n", "README.md": "Later: spring tides"}
    checks = checks_for(
        world, before, {"tides.py": save(NEW), "sun.py": "RISE = 6\n", "test_a.py": save(TEST)}
    )
    assert checks.new_names == ("DryError", "RISE", "aground", "datum", "spring", "sun")
    assert checks.missing_names("sun.RISE, `datum()`, DryErrors, aground, springs") == ["DryError", "spring"]
    assert not checks.quoted_lines("Make it `def height(metres, datum, spring=False):`, and return 1.")
    assert checks.quoted_lines("Use `scratch=metres\n  -datum`.")
    assert checks.quoted_lines("Just raise DryError('aground') there.")


def test_javascript_methods_are_names_and_their_bodies_are_the_fix(world):
    old = "class Port {\n  open(close) {\n  }\n}\n"
    new = old.replace("  }\n", "  }\n  /* lighthouse */\n  close(at) {\n    this.hours.push(at);\n  }\n")
    checks = checks_for(
        world, {"port.js": old}, {"port.js": new, "port.test.js": "p.close(9) // lighthouse\n"}
    )
    assert checks.new_names == ("close",)
    assert not checks.quoted_lines("Add close(at) {") and checks.quoted_lines("Do this.hours.push(at).")


@pytest.mark.parametrize(
    ("name", "test", "needed"),
    [
        ("test_a.py", '@mark.parametrize("scratch", [1])\ndef test_it(scratch):\n    height(scratch, 0)', ()),
        ("test_a.py", "for scratch in (1, 2):\n    assert height(scratch, 0) == scratch", ()),
        ("a.test.js", "[1].forEach((scratch) => height(scratch, 0))", ()),
        ("a.test.js", "const scratch = 1\nheight(scratch, 0)", ()),
        ("test_a.py", "def test_it(spring):\n    height(1, 0, spring=spring)", ("spring",)),
        ("test_a.py", "spring = height(1, 0).spring", ("spring",)),
        ("a.test.js", "const spring = true\nheight(1, 0, { spring })", ("spring",)),
    ],
)
def test_a_name_that_the_tests_make_for_themselves_is_not_needed(world, name, test, needed):
    assert checks_for(world, {"tides.py": OLD}, {"tides.py": NEW, name: test}).new_names == needed


def test_a_new_parameter_is_needed_though_other_code_uses_its_name(world):
    before = {"tides.py": OLD, "seasons.py": "spring = 1\n"}
    checks = checks_for(world, before, {"tides.py": NEW, "test_a.py": "height(1, 0, spring=True)"})
    assert checks.new_names == ("spring",)


def validations(*results, source="src/tides/core.py"):
    change = PastChange("", "", "", ("tests/test_a.py",), (), (source,))
    return {
        replace(change, commit=str(number)): Validation(reason, (CommandRun("", code, output),))
        for number, (reason, code, output) in enumerate(results)
    }


@pytest.mark.parametrize(
    ("reason", "code", "output", "cause"),
    [
        (
            Reason.FAILS_AFTER,
            2,
            "E ModuleNotFoundError: No module named 'numpy'",
            Problem.MISSING_DEPENDENCY,
        ),
        (Reason.FAILS_AFTER, 1, "Error: Cannot find module 'chai'", Problem.MISSING_DEPENDENCY),
        (Reason.FAILS_AFTER, 2, "E ModuleNotFoundError: No module named 'tides'", Problem.NOT_IMPORTABLE),
        (Reason.FAILS_AFTER, 127, "sh: 1: jest: not found", Problem.NO_COMMAND),
        (Reason.FAILS_AFTER, 1, "ReferenceError: describe is not defined", Problem.OTHER_RUNNER),
        (Reason.PASSES_BEFORE, 0, "Ran 0 tests in 0.000s", Problem.OTHER_RUNNER),
        (Reason.PASSES_BEFORE, 0, "3 passed", Problem.INSTALLED_COPY),
        (Reason.FAILS_AFTER, 1, "/checkout/src/tides/core.py:3: TypeError", Problem.INSTALLED_COPY),
        (Reason.FAILS_AFTER, 1, "/env/site-packages/tides/core.py:3: TypeError", Problem.INSTALLED_COPY),
        (
            Reason.FAILS_AFTER,
            1,
            "/checkout/.venv/site-packages/pytest/a.py:3: TypeError",
            Problem.UNKNOWN,
        ),
        (Reason.SETUP_FAILED, 1, "set-up failed with exit 3", Problem.SETUP),
    ],
)
def test_a_cause_is_named_only_when_most_commits_share_it(reason, code, output, cause):
    failed, valid = (reason, code, output), (None, 0, "")
    assert diagnose(validations(failed, failed, failed), Path("/checkout")).cause is cause
    if cause is not Problem.INSTALLED_COPY:  # which a valid task rules out
        assert diagnose(validations(failed, failed, failed, valid), Path("/checkout")).cause is cause
    assert diagnose(validations(failed, valid), Path("/checkout")) is None


@pytest.mark.parametrize("source", ["src/lib.rs", "tides.py"])
def test_valid_tasks_show_that_the_tests_run_the_right_code(source):
    refactorings, valid = [(Reason.PASSES_BEFORE, 0, "ok")] * 7, [(None, 0, "")] * 3
    assert diagnose(validations(*refactorings, *valid, source=source), Path("/checkout")) is None
    message = diagnose(validations(*refactorings, source=source), Path("/checkout")).message
    assert ("pip" in message) == ("installed copy" in message) == source.endswith(".py")
