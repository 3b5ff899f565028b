from dataclasses import replace

import pytest

from rashomon.model.check import Check, CheckStatus, CheckType, Target, ToolMatch
from rashomon.model.trial import Step
from rashomon.system.patterns import TimedMatcher
from rashomon.verdict.objective_checks import Work, score_check

WORK = Work(
    answer="High tide is at noon.",
    diff="+retry = 3\n",
    steps=(
        Step("Read", '{"file_path":"a.py"}', failed=True),
        Step("Bash", '{"command":"make test"}'),
        Step("Read", '{"file_path":"b.py"}'),
    ),
    created=("notes.md", "src/deep/tide.py"),
    trace=lambda: '{"type":"result"}',
    read_file={"notes.md": "\ufeffebb", "empty.txt": ""}.get,
)


@pytest.fixture(scope="module")
def matcher():
    with TimedMatcher() as made:
        yield made


def regex(pattern, **fields):
    return Check("c", CheckType.REGEX, patterns=(pattern,), **fields)


def used(*tool, **fields):
    return Check("c", CheckType.TOOL_USED, tools=(ToolMatch(*tool),), **fields)


def order(before, after):
    return Check("c", CheckType.TOOL_ORDER, tools=(ToolMatch(*before), ToolMatch(*after)))


def exists(path, **fields):
    return Check("c", CheckType.FILE_EXISTS, path=path, **fields)


@pytest.mark.parametrize(
    ("check", "passes"),
    [
        (Check("c", CheckType.CONTAINS, needles=("NOON",)), True),
        (Check("c", CheckType.CONTAINS, needles=("noon",), target=Target.DIFF), False),
        (regex(r"retry = \d", target=Target.DIFF), True),
        (regex("result", target=Target.TRACE), True),
        (regex(r"md\nsrc", target=Target.FILES), True),
        (regex("^ebb", target=Target.FILE, path="notes.md"), True),
        (regex("x", target=Target.FILE, path="empty.txt", absent=True), True),
        (regex("x", target=Target.FILE, path="missing.txt", absent=True), False),
        (regex("o", at_least=2, at_most=2), True),
        (regex("o", at_least=1, at_most=1), False),
        (used("Read", at_least=2, at_most=2), True),
        (used("Read", "b.py", at_least=2), False),
        (used("Bash", at_least=0, at_most=0), False),
        (used("Edit", at_least=0, at_most=0), True),
        (order(["Read"], ["Bash"]), True),
        (order(["Bash"], ["Read"]), False),
        (order(["Bash"], ["Read", "b.py"]), True),
        (order(["Read"], ["Read"]), False),
        (order(["Read"], ["Edit"]), False),
        (exists("**/notes.md"), True),
        (exists("**/*.py"), True),
        (exists("src/*.py"), False),
        (exists("notes.m"), False),
        (exists("n.tes.md"), False),
        (exists("*.md", absent=True), False),
    ],
)
def test_each_kind_of_check_passes_and_fails_on_the_work(check, passes, matcher):
    assert score_check(check, WORK, matcher).status is (CheckStatus.PASSED if passes else CheckStatus.FAILED)


def test_an_empty_answer_earns_nothing_but_creating_no_file_can(matcher):
    idle = replace(WORK, answer=" ", created=())
    assert not score_check(regex("TODO", absent=True), idle, matcher).passed
    assert score_check(regex("tmp", absent=True, target=Target.FILES), idle, matcher).passed
    assert not score_check(exists("*"), idle, matcher).passed


@pytest.mark.parametrize(
    "check",
    [regex("x"), used("Bash", "x", at_least=0), order(["Bash", "x"], ["Read"]), exists("*", absent=True)],
)
def test_a_pattern_that_runs_out_of_time_is_neither_a_pass_nor_a_fail(check):
    scored = score_check(check, WORK, lambda queries, text: [None for _ in queries])
    assert scored.status is CheckStatus.UNSCORED
    assert "ran out of time" in scored.detail


@pytest.mark.parametrize(
    ("needle", "absent", "passes"),
    [("added", False, True), ("TODO", False, True), ("nearby", False, False), ("heading", False, False),
     ("added", True, False), ("TODO", True, True), ("nearby", True, True)],
)  # fmt: skip
def test_a_diff_check_sees_only_what_the_agent_changed(needle, absent, passes):
    diff = "--- a/x\n+++ b/x\n@@ -1,2 +1,2 @@ heading\n nearby\n-# TODO\n+added\n"
    check = Check("c", CheckType.CONTAINS, needles=(needle,), absent=absent, target=Target.DIFF)
    assert score_check(check, Work("", diff, (), (), str, str), None).passed is passes
