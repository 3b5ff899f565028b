import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from rashomon.errors import UserError
from rashomon.lab.inputs import parse_criteria
from rashomon.model.check import Check, CheckStatus, CheckType, Target
from rashomon.model.written_checks import parse_id
from rashomon.suites.native import parse_native
from rashomon.system.patterns import TimedMatcher
from rashomon.verdict.text_checks import score_text

TIDE = {"id": "a", "type": "contains", "needles": ["tide"]}
SLOW, SLOW_TEXT = "(a+)+$", "a" * 60 + "!"


@pytest.fixture(scope="module")
def matcher():
    with TimedMatcher() as made:
        yield made


def test_criteria_become_checks_with_their_defaults():
    entries = [
        {"ID": 7, " Type": "Contains", "Needles": ["tide"], "description": "A note."},
        {"id": "b", "type": "regex", "patterns": ["x"], "weight": 0, "target": "diff", "absent": True},
        {"id": "c", "type": "manual", "description": "Is kind.", "weight": 0.5},
        {"id": "d", "type": "command", "run": "make", "timeout": 9},
    ]
    assert parse_criteria([{**entries[0], "owner": "docs"}], "criteria")[0].needles == ("tide",)
    assert parse_native({"checks": entries}, "suite.yaml").checks == (
        Check("7", CheckType.CONTAINS, 1, needles=("tide",)),
        Check("b", CheckType.REGEX, 0, patterns=("x",), target=Target.DIFF, absent=True),
        Check("c", CheckType.MANUAL, 0.5, description="Is kind."),
        Check("d", CheckType.COMMAND, 1, run="make", timeout=9),
    )


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        *(({"needles": bad}, 'needs "needles"') for bad in ("tide", [], [""], [" "], [429], None)),
        *(
            ({"weight": bad}, '"weight" must be')
            for bad in (-1, "2", True, None, float("nan"), 1e999, 10**400)
        ),
        ({"type": "command"}, '"type" must be one of contains, regex, manual'),
        ({"type": "manual"}, 'needs "description"'),
        ({"patterns": ["x"]}, 'would ignore "patterns"'),
        ({"target": "diff"}, '"target" must be one of answer'),
        ({"absent": "false"}, '"absent" is true or false'),
        ({"wieght": 2}, "Did you mean 'weight'?"),
        ({"Id": "b"}, "given twice"),
    ],
)
def test_a_faulty_criterion_is_refused_by_its_place(fields, message):
    with pytest.raises(UserError, match=rf"^criteria\[1\].*{re.escape(message)}"):
        parse_criteria([{**TIDE, "id": "first"}, {**TIDE, **fields}], "criteria")


def test_ids_that_differ_only_in_case_are_duplicates():
    with pytest.raises(UserError, match="'A' is used twice"):
        parse_criteria([TIDE, {**TIDE, "id": "A"}], "criteria")


@pytest.mark.parametrize(
    "bad", ["", "..", "../x", "a/b", "a\\b", "a\n", "a.", "-a", "a|b", "a" * 101, True, 1.5]
)
def test_an_id_holds_no_path_or_markup(bad):
    with pytest.raises(UserError, match=r"^here: .*id"):
        parse_id(bad, "here")


def test_ordinary_ids_are_kept_as_written():
    assert [parse_id(good, "here") for good in (0, "潮汐", "C++ v1.2")] == ["0", "潮汐", "C++ v1.2"]


@pytest.mark.parametrize(
    ("fields", "passed"),
    [
        ({"needles": ("HIGH", "strasse")}, True),
        ({"needles": ("high", "low")}, False),
        ({"needles": ("low", "ebb"), "absent": True}, True),
        ({"needles": ("low", "high"), "absent": True}, False),
        ({"patterns": ("High.*Straße", "潮")}, True),
        ({"patterns": ("High", "high")}, False),
        ({"patterns": ("high",), "flags": "i"}, True),
        ({"patterns": ("low",), "absent": True}, True),
        ({"patterns": ("High",), "absent": True}, False),
        ({"patterns": ("(",), "absent": True}, False),
        ({"patterns": ("tide",), "at_least": 2, "at_most": 2}, True),
        ({"patterns": ("tide",), "at_least": 3}, False),
        ({"patterns": ("tide",), "at_most": 1}, False),
    ],
)
def test_what_a_text_check_accepts(matcher, fields, passed):
    check = Check("a", CheckType.CONTAINS if "needles" in fields else CheckType.REGEX, **fields)
    assert score_text([check], "High tide,\ntide 潮 on the Straße", matcher)[0].passed is passed


def test_an_empty_text_fails_even_an_absence_check(matcher):
    check = Check("a", CheckType.CONTAINS, needles=("TODO",), absent=True)
    assert score_text([check], " \n", matcher)[0].status is CheckStatus.FAILED


def test_a_slow_pattern_is_unscored_and_its_neighbours_are_scored():
    checks = [Check("a", CheckType.REGEX, patterns=(pattern,)) for pattern in ("a", SLOW, "b")]
    with TimedMatcher(0.3) as impatient:
        statuses = [found.status for found in score_text(checks, SLOW_TEXT, impatient)]
    assert statuses == [CheckStatus.PASSED, CheckStatus.UNSCORED, CheckStatus.FAILED]


def test_counting_stops_when_it_has_enough(matcher):
    assert matcher([("a", "s", 2), ("a", "", 9), ("\ud800", "s", 1)], "aaa\n\ud800") == [2, 3, 1]


def test_threads_that_share_a_matcher_each_get_their_own_answer(matcher):
    with ThreadPoolExecutor(4) as pool:
        counts = list(pool.map(lambda number: matcher([("a", "s", 99)], "a" * number), range(40)))
    assert counts == [[number] for number in range(40)]
