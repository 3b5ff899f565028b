import pytest

from made_pairs import pairs
from rashomon.scoring.effect import EffectFound, find_effect
from rashomon.scoring.evidence import Effect
from rashomon.scoring.recommendation import Gates, recommend
from rashomon.scoring.triggers import Observation, Rate, TriggerCheck
from rashomon.studies.compare import for_prompt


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
        ("WLWL", "ab", "trade-off"),
        ("WWWWL" * 2, "abcde", "trade-off"),
        ("WWWWL", "abcde", "unknown"),
        ("LLLLW" * 2, "abcde", "worse"),
    ],
)
def test_the_indicative_effect(letters, tasks, effect):
    assert find_effect(tasks, pairs(letters, tasks), confirm=False) == EffectFound(Effect(effect))


@pytest.mark.parametrize(
    ("letters", "tasks", "effect"),
    [
        ("WWWW", "a", "unknown"),
        ("WWWWW", "a", "better"),
        ("LLLLL", "a", "worse"),
        ("T" * 10, "a", "unknown"),
        ("T" * 11, "a", "same"),
        ("S" * 11, "a", "unknown"),
        ("WWWWW", "abc", "unknown"),  # part of a round
        ("WWWWWW", "abc", "better"),
        ("WWWWWWI", "abcdefg", "unknown"),  # a task with no valid pair
        ("WWIWWWWW", "a", "unknown"),  # later pairs wait for an earlier slot
        ("W" * 9 + "L", "abcdefghij", "unknown"),  # the lost task gets a second pair
        (("W" + "T" * 9) * 3, "abcdefghij", "unknown"),
    ],
)
def test_the_confirmed_effect(letters, tasks, effect):
    found = find_effect(tasks, pairs(letters, tasks), confirm=True)
    assert found == EffectFound(Effect(effect), confirmed=effect != "unknown")


@pytest.mark.parametrize(
    ("effect", "options", "skill", "prompt"),
    [
        ("worse", {"gates": Gates("C", False)}, "reject", "needs-refinement"),
        ("better", {"gates": Gates("C")}, "revise", None),
        ("better", {"gates": Gates("A", False)}, "revise", None),
        ("better", {"letters": "WWNNN"}, "revise", None),
        ("better", {"letters": "WWNNI"}, "ship", None),
        ("trade-off", {}, "revise", "needs-refinement"),
        ("better", {}, "ship", "use-optimized"),
        ("better", {"gates": Gates("B", True)}, "ship", None),
        ("same", {"revision": True, "confirmed": True}, "ship", None),
        ("same", {"revision": True}, "inconclusive", None),
        ("same", {}, "reject", "original-sufficient"),
        ("unknown", {}, "inconclusive", "collect-more-evidence"),
    ],
)
def test_the_recommendation(effect, options, skill, prompt):
    finding = EffectFound(Effect(effect), options.get("confirmed", False))
    known = finding, pairs(options.get("letters", "TTT")), options.get("gates", Gates())
    assert recommend(*known, revision=options.get("revision", False)).recommendation == skill
    if prompt:
        assert for_prompt(recommend(*known)).recommendation == prompt


@pytest.mark.parametrize(
    ("letters", "cause"),
    [("NNN", "not-loaded"), ("III", "api-failed"), ("UUU", "judge-failed"), ("SSS", "murky-ties"),
     ("WLT", "unsettled"), ("TTT", "no-benefit"), ("W", "too-few-valid")],
)  # fmt: skip
def test_different_failures_get_different_causes(letters, cause):
    assert recommend(find_effect("a", pairs(letters), False), pairs(letters), Gates()).cause == cause


def test_an_unfinished_run_recommends_nothing():
    assert recommend(None, pairs("WW"), Gates("C")).recommendation == "inconclusive"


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
