import itertools
from dataclasses import replace

import pytest

from rashomon.model.check import Check, CheckResult, CheckStatus, CheckType
from rashomon.model.pair import Basis, Outcome
from rashomon.model.steps import PairPlan
from rashomon.model.trial import (
    Classification,
    Ending,
    Judgment,
    ScoredTrial,
    Side,
    Trial,
)
from rashomon.verdict.pair_table import decide_pair

PASS, FAIL = CheckStatus.PASSED, CheckStatus.FAILED
CHECKS = (
    Check("tests", CheckType.COMMAND, 3),
    Check("text", CheckType.CONTAINS),
    Check("m", CheckType.MANUAL),
)
BASELINE, CANDIDATE = Side
STRUCTURAL, CONTEXT, EXPRESSIVE, VARIANCE = Classification
_answers = itertools.count()


def side(tests=PASS, text=PASS, ending=Ending.COMPLETED, **fields):
    trial = Trial(ending, **{"answer": str(next(_answers)), **fields})
    return ScoredTrial(trial, {"tests": CheckResult(tests), "text": CheckResult(text)})


def says(first, second, kind=STRUCTURAL, second_kind=None):
    return [Judgment(BASELINE, first, kind), Judgment(CANDIDATE, second, second_kind or kind)]


EVEN = says(None, None, EXPRESSIVE)
SILENT = [Judgment(BASELINE), Judgment(CANDIDATE)]


def decide(baseline, candidate, judgments=EVEN, checks=CHECKS, **options):
    pair = decide_pair(PairPlan(0, 0, "t"), checks, baseline, candidate, judgments, **options)
    return pair.outcome, pair.basis


@pytest.mark.parametrize("fault", [ending for ending in Ending if ending.is_fault])
def test_a_fault_on_either_side_is_invalid_whatever_the_checks_say(fault):
    assert decide(side(FAIL, ending=fault), side()) == (Outcome.INVALID, Basis.FAULT)
    assert decide(side(), side(FAIL, ending=fault)) == (Outcome.INVALID, Basis.FAULT)


def test_sides_on_different_models_are_invalid():
    assert decide(side(model="one"), side(model="two")) == (Outcome.INVALID, Basis.FAULT)


def test_a_pair_counts_whether_or_not_either_side_loaded():
    assert decide(side(), side(FAIL, loaded=False)) == (Outcome.LOSS, Basis.CHECKS)
    assert decide(side(FAIL, loaded=False), side(loaded=True)) == (Outcome.WIN, Basis.CHECKS)


def test_both_sides_running_out_is_invalid():
    late = side(ending=Ending.OUT_OF_TIME), side(ending=Ending.OUT_OF_TURNS)
    assert decide(*late) == (Outcome.INVALID, Basis.BOTH_RAN_OUT)


@pytest.mark.parametrize("broken", [CheckStatus.NOT_STARTED, CheckStatus.HUNG])
def test_a_command_that_works_on_neither_side_is_invalid_and_on_one_side_fails_there(broken):
    assert decide(side(broken), side(broken)) == (Outcome.INVALID, Basis.CHECK_BROKEN)
    assert decide(side(), side(broken)) == (Outcome.LOSS, Basis.CHECKS)


@pytest.mark.parametrize("ending", [Ending.OUT_OF_TIME, Ending.OUT_OF_TURNS])
def test_the_side_that_runs_out_loses_even_with_better_checks(ending):
    assert decide(side(FAIL), side(ending=ending)) == (Outcome.LOSS, Basis.RAN_OUT)
    assert decide(side(ending=ending), side(FAIL)) == (Outcome.WIN, Basis.RAN_OUT)


def test_the_higher_weighted_score_wins():
    assert decide(side(FAIL, PASS), side(PASS, FAIL)) == (Outcome.WIN, Basis.CHECKS)
    assert decide(side(PASS, FAIL), side(FAIL, PASS)) == (Outcome.LOSS, Basis.CHECKS)


def test_scores_that_differ_only_by_float_rounding_are_equal():
    checks = [Check(name, CheckType.CONTAINS, weight) for name, weight in zip("abc", (0.1, 0.2, 0.3))]
    sides = [
        replace(side(), results={name: CheckResult(PASS if name in passed else FAIL) for name in "abc"})
        for passed in ("ab", "c")
    ]
    assert decide(*sides, checks=checks) == (Outcome.TIE, Basis.EVEN)


def test_a_check_that_could_not_be_scored_on_one_side_counts_for_neither():
    assert decide(side(), side(text=CheckStatus.UNSCORED)) == (Outcome.TIE, Basis.EVEN)


def test_with_no_judge_and_no_scored_check_nothing_was_measured():
    blind = side(CheckStatus.UNSCORED, CheckStatus.UNSCORED)
    assert decide(side(), blind, None) == (Outcome.INVALID, Basis.CHECK_BROKEN)


def test_identical_work_or_no_judge_is_a_tie_that_needs_no_judgment():
    assert decide(side(answer="x"), side(answer="x\n"), []) == (Outcome.TIE, Basis.IDENTICAL)
    assert decide(side(), side(), None) == (Outcome.TIE, Basis.NO_JUDGE)
    assert decide(side(answer="x", diff_digest="1"), side(answer="x"), [])[0] is Outcome.PENDING


@pytest.mark.parametrize(
    ("judgments", "expected"),
    [
        (says(CANDIDATE, CANDIDATE), (Outcome.WIN, Basis.JUDGE)),
        (says(BASELINE, BASELINE, CONTEXT), (Outcome.LOSS, Basis.JUDGE)),
        (says(CANDIDATE, CANDIDATE, STRUCTURAL, CONTEXT), (Outcome.WIN, Basis.JUDGE)),
        (says(CANDIDATE, CANDIDATE, EXPRESSIVE), (Outcome.TIE, Basis.EVEN)),
        (says(CANDIDATE, CANDIDATE, STRUCTURAL, VARIANCE), (Outcome.TIE, Basis.EVEN)),
        (says(CANDIDATE, None), (Outcome.TIE, Basis.EVEN)),
        (says(BASELINE, CANDIDATE), (Outcome.TIE, Basis.SWAYED)),
        (SILENT, (Outcome.UNJUDGED, Basis.NO_ANSWER)),
        ([Judgment(BASELINE, CANDIDATE, STRUCTURAL), SILENT[1]], (Outcome.UNJUDGED, Basis.NO_ANSWER)),
        (says(CANDIDATE, CANDIDATE)[:1], (Outcome.PENDING, Basis.UNFINISHED)),
    ],
)
def test_with_equal_checks_the_judge_must_agree_with_itself_on_something_substantial(judgments, expected):
    assert decide(side(), side(), judgments) == expected


def test_a_measured_win_is_disputed_only_by_a_structural_preference_in_both_orders():
    against = says(BASELINE, BASELINE)
    assert decide(side(FAIL), side(), against) == (Outcome.TIE, Basis.DISPUTED)
    assert decide(side(ending=Ending.OUT_OF_TIME), side(), against) == (Outcome.TIE, Basis.DISPUTED)
    for weaker in (says(BASELINE, BASELINE, CONTEXT), says(BASELINE, CANDIDATE), SILENT):
        assert decide(side(FAIL), side(), weaker) == (Outcome.WIN, Basis.CHECKS)


def test_the_judge_can_dispute_a_win_on_hidden_tests():
    checks = (replace(CHECKS[0], runs_hidden_tests=True), CHECKS[1])
    assert decide(side(FAIL), side(), says(BASELINE, BASELINE), checks) == (Outcome.TIE, Basis.DISPUTED)
    assert decide(side(), side(FAIL), says(CANDIDATE, CANDIDATE), checks) == (Outcome.TIE, Basis.DISPUTED)
    assert decide(side(text=FAIL), side(), says(BASELINE, BASELINE), checks) == (Outcome.TIE, Basis.DISPUTED)
    assert decide(side(FAIL), side(), SILENT, checks) == (Outcome.WIN, Basis.CHECKS)


def test_identical_work_is_a_tie_whatever_a_command_says_and_the_check_is_flaky():
    pair = decide_pair(PairPlan(0, 0, "t"), CHECKS, side(FAIL, answer="x"), side(answer="x"), [])
    assert (pair.outcome, pair.basis, pair.flaky) == (Outcome.TIE, Basis.IDENTICAL, ("tests",))


def test_identical_work_is_a_tie_whatever_the_steps_and_a_check_on_those_is_not_flaky():
    checks = (Check("tests", CheckType.TOOL_USED),)
    pair = decide_pair(PairPlan(0, 0, "t"), checks, side(FAIL, answer="x"), side(answer="x"), [])
    assert (pair.outcome, pair.basis, pair.flaky) == (Outcome.TIE, Basis.IDENTICAL, ())


def test_a_pair_that_was_left_out_stays_invalid():
    assert decide(side(FAIL), side(loaded=False), left_out=True) == (Outcome.INVALID, Basis.LEFT_OUT)
