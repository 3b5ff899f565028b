import pytest

from made_pairs import conclude, pairs
from rashomon.model.check import Check, CheckType, result
from rashomon.model.goal import Goal, Question
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Ending, ScoredTrial, Side, Trial
from rashomon.model.triggers import Observation, Rate, TriggerCheck
from rashomon.verdict.pair_table import decide_pair
from rashomon.verdict.recommendation import Gates, recommend

REVISION = {"question": Question.WORTH_SWITCHING}
CONFIRM = {"confirm": True}


def verdict(made, tasks="a", **options):
    decided = conclude(made, tasks, **options)[1]
    return f"{decided.recommendation.value}: {decided.cause.value}"


@pytest.mark.parametrize(
    ("letters", "tasks", "effect"),
    [
        ("WIIII", "a", "unknown"),
        ("TUU", "a", "unknown"),
        ("WWT", "a", "better"),
        ("WW", "a", "better"),
        ("WWL", "a", "unknown"),
        ("WWWWL", "a", "unknown"),
        ("WWWWWL", "a", "better"),
        ("LLT", "a", "worse"),
        ("LLLLW", "a", "unknown"),
        ("LLLLLW", "a", "worse"),
        ("TTT", "abc", "same"),
        ("WTT", "a", "unknown"),
        ("TTT", "abcd", "unknown"),
        ("TTS", "a", "same"),
        ("TSD", "a", "unknown"),
        ("TS", "a", "unknown"),
        ("WLWL", "ab", "unknown"),  # one equal run in eight looks like this
        ("WL" * 7, "ab", "trade-off"),
        ("WWWWL" * 2, "abcde", "better"),
        ("LLLLW" * 2, "abcde", "worse"),
    ],
)
def test_the_indicative_effect(letters, tasks, effect):
    found = conclude(pairs(letters, tasks), tasks)[0]
    assert (found.effect, found.confirmed) == (effect, False)


@pytest.mark.parametrize(
    ("letters", "tasks", "effect"),
    [
        ("WWWW", "a", "unknown"),
        ("WWWWW", "a", "better"),
        ("LLLLL", "a", "worse"),
        ("T" * 17, "a", "unknown"),
        ("T" * 18, "a", "same"),
        ("S" * 18, "a", "unknown"),
        ("WWWWW", "abc", "unknown"),  # inside a batch
        ("WWWWWW", "abcdefghij", "better"),  # before every task is tried
        ("WWIWWWWW", "a", "unknown"),  # later pairs wait for an earlier slot
        ("W" * 11 + "L", "abcdefghijkl", "better"),
        ("WL" * 6, "ab", "unknown"),
        ("WL" * 7, "ab", "trade-off"),
        (
            ("W" + "T" * 19) * 3,
            "abcdefghijklmnopqrst",
            "unknown",
        ),  # a small average, but one task always gains
    ],
)
def test_the_confirmed_effect(letters, tasks, effect):
    found = conclude(pairs(letters, tasks), tasks, confirm=True)[0]
    assert (found.effect, found.confirmed) == (effect, effect != "unknown")


def test_a_wider_margin_takes_fewer_ties():
    effects = [conclude(pairs("T" * n), confirm=True, margin=0.3)[0].effect for n in (10, 11)]
    assert effects == ["unknown", "same"]


@pytest.mark.parametrize(
    ("letters", "options", "expected"),
    [
        ("LLL", {"gates": Gates("C", False)}, "reject: harm"),
        ("WWW", {"gates": Gates("C")}, "revise: grade"),
        ("WWW", {"gates": Gates("A", False)}, "revise: triggers"),
        ("WWW", {"gates": Gates("B", True)}, "ship: benefit"),
        ("WL" * 7, {"tasks": "ab"}, "revise: trade-off"),
        ("T" * 18, REVISION | CONFIRM, "ship: either-version"),
        ("TTT", REVISION, "inconclusive: either-version"),
        ("TTT", {}, "reject: no-benefit"),
        ("III", {}, "inconclusive: api-failed"),
        ("UUU", {}, "inconclusive: judge-failed"),
        ("SSS", {}, "inconclusive: murky-ties"),
        ("WLT", {}, "inconclusive: unsettled"),
        ("W", {}, "inconclusive: too-few-valid"),
    ],
)
def test_the_recommendation(letters, options, expected):
    assert verdict(pairs(letters, options.get("tasks", "a")), **options) == expected


@pytest.mark.parametrize(
    ("letters", "expected"),
    [
        ("WWt", "ship: benefit"),  # it wins two tasks, and rightly stays out of a third
        ("WWttt", "ship: benefit"),
        ("wwT", "revise: not-loaded"),  # the wins were not its doing
        ("Ttt", "revise: not-loaded"),
        ("TTtt", "reject: no-benefit"),
        ("Wtt", "revise: not-loaded"),
        ("lll", "revise: not-loaded"),
        ("LLttt", "reject: harm"),  # it loses whenever it loads
        ("NNN", "revise: not-loaded"),
    ],
)
def test_the_load_rate_is_a_diagnosis_and_drops_no_pair(letters, expected):
    assert verdict(pairs(letters)) == expected


@pytest.mark.parametrize(
    ("letters", "cost", "options", "expected"),
    [
        ("TTT", 0.05, {}, "ship: cheaper"),
        ("WTT", 0.66, {}, "ship: cheaper"),
        ("TTT", 0.05, REVISION, "ship: cheaper"),
        ("TTT", 0.7, {}, "reject: no-benefit"),
        ("TTT", None, {}, "reject: no-benefit"),
        ("WTL", 0.05, {}, "inconclusive: unsettled"),
        ("T", 0.05, {}, "inconclusive: too-few-valid"),
        ("SSS", 0.05, {}, "inconclusive: murky-ties"),
        ("EEE", 0.05, {}, "inconclusive: failing-checks"),
        ("FFF", 0.05, {}, "inconclusive: failing-checks"),  # it only gave up sooner
        ("F" * 18, 0.05, CONFIRM, "inconclusive: failing-checks"),
        ("Ttt", 0.05, {}, "revise: not-loaded"),
        ("WWW", 0.05, {}, "ship: benefit"),
        ("T" * 17, 0.05, CONFIRM, "inconclusive: unsettled"),
        ("T" * 18, 0.7, CONFIRM, "ship: cheaper"),
        ("WTT" * 4, 0.5, CONFIRM, "ship: cheaper"),  # no worse is enough; it need not be the same
        ("T" * 60, 0.91, CONFIRM, "reject: no-benefit"),
        ("T" * 18, 1.5, REVISION | CONFIRM, "reject: dearer"),
        ("T" * 18, 1.02, REVISION | CONFIRM, "ship: either-version"),
        ("TTT", 3, REVISION, "inconclusive: either-version"),
        ("W" * 5, 3, REVISION | CONFIRM, "ship: benefit"),
    ],
)
def test_cost_decides_between_arms_that_are_as_good(letters, cost, options, expected):
    assert verdict(pairs(letters, candidate={"cost_usd": cost}), **options) == expected


def test_a_first_look_needs_the_saving_in_every_pair():
    assert verdict(pairs("TTT", where=(0, 1), candidate={"cost_usd": 0.05})) == "reject: no-benefit"


def test_a_saving_on_most_pairs_is_none_if_one_makes_the_whole_bill_dearer():
    made = pairs("T" * 30, candidate={"cost_usd": 0.3})
    assert verdict(made, confirm=True) == "ship: cheaper"
    made[0] = pairs("T", candidate={"cost_usd": 40})[0]
    assert verdict(made, confirm=True) == "reject: no-benefit"


@pytest.mark.parametrize(
    ("letters", "tasks", "options", "expected"),
    [
        ("E" * 18, "a", REVISION | CONFIRM, "inconclusive: failing-checks"),
        ("EEE", "abc", {}, "inconclusive: failing-checks"),
        ("FFF", "abc", {}, "inconclusive: failing-checks"),  # with the judge too
        ("TTF", "abc", {}, "inconclusive: failing-checks"),  # one task was not measured
        ("TTF", "a", {}, "reject: no-benefit"),
        ("WWF", "abc", {}, "ship: benefit"),
        ("T" + "E" * 17, "a", REVISION | CONFIRM, "inconclusive: failing-checks"),
        ("TTE" * 8, "a", REVISION | CONFIRM, "inconclusive: failing-checks"),
        ("TTE" * 9, "a", REVISION | CONFIRM, "ship: either-version"),
        ("TTE" * 9, "abc", REVISION | CONFIRM, "inconclusive: failing-checks"),
        ("TEE" * 20, "abc", REVISION | CONFIRM, "inconclusive: failing-checks"),
    ],
)
def test_a_tie_in_which_both_failed_is_no_evidence_for_same(letters, tasks, options, expected):
    assert verdict(pairs(letters, tasks), tasks, **options) == expected


@pytest.mark.parametrize(
    ("kind", "weight", "hidden", "cause"),
    [
        (CheckType.COMMAND, 3, False, "failing-checks"),
        (CheckType.COMMAND, 1, False, "failing-checks"),
        (CheckType.COMMAND, 0.5, True, "failing-checks"),
        (CheckType.COMMAND, 0.5, False, "failing-checks"),
        (CheckType.REGEX, 1, False, "failing-checks"),
        (CheckType.REGEX, 0.5, False, "no-benefit"),  # both did the job, and missed a lesser check
    ],
)
def test_a_side_check_that_passes_does_not_stand_in_for_a_main_one_that_fails(kind, weight, hidden, cause):
    tests = Check("tests", kind, weight=weight, runs_hidden_tests=hidden)
    checks = (tests, Check("text", CheckType.CONTAINS))
    results = {"tests": result(False, "No module named pytest"), "text": result(True, "")}
    sides = [ScoredTrial(Trial(Ending.COMPLETED, answer=side.value), results) for side in Side]
    made = [decide_pair(PairPlan(slot, 0, "a"), checks, *sides, None) for slot in range(3)]
    assert conclude(made)[1].cause == cause


def test_a_verdict_knows_when_it_rests_on_time_outs():
    late = {"ending": Ending.OUT_OF_TIME}
    assert verdict(pairs("TTT", candidate=late)) == "reject: time-limit"
    assert verdict(pairs("LLL", where=(0,), candidate=late)) == "reject: harm"
    assert verdict(pairs("TTT", candidate={"ending": Ending.OUT_OF_TURNS})) == "reject: harm"
    assert verdict(pairs("TTT", baseline=late, candidate=late)) == "inconclusive: time-limit"
    assert conclude(pairs("TTT", baseline=late))[1].rests_on_time_outs
    assert not conclude(pairs("WWW"))[1].rests_on_time_outs


@pytest.mark.parametrize(
    ("ending", "cause"), [(Ending.REFUSED, "too-few-valid"), (Ending.OUT_OF_TIME, "time-limit")]
)
def test_what_stops_both_sides_before_the_skill_loads_is_not_blamed_on_its_description(ending, cause):
    stopped = {"ending": ending}
    assert verdict(pairs("ttt", baseline=stopped, candidate=stopped)) == f"inconclusive: {cause}"


def test_an_unfinished_run_recommends_nothing():
    assert recommend(Goal(("a",)), None, pairs("WW"), Gates("C")).recommendation == "inconclusive"


@pytest.mark.parametrize(
    ("should", "should_not", "passed"),
    [("YYN", "YNN", True), ("YNN", "NNN", False), ("YYY", "YYN", False), ("YYY", "", True),
     ("???", "???", None), ("YYY", "N??", None), ("NNN", "???", False)],
)  # fmt: skip
def test_triggers_pass_at_two_thirds_and_one_third_of_what_was_observed(should, should_not, passed):
    fired = {"Y": True, "N": False, "?": None}
    seen = [
        Observation("r", kind, fired[x]) for kind, xs in ((True, should), (False, should_not)) for x in xs
    ]
    assert TriggerCheck(tuple(seen)).passed is passed


def test_the_wilson_interval():
    assert Rate(2, 3, 3).interval == pytest.approx((0.2077, 0.9385), abs=1e-4)
    assert Rate(0, 9, 9).interval == pytest.approx((0, 0.2991), abs=1e-4)
