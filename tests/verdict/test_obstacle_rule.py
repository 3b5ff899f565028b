from dataclasses import replace
from functools import partial

import pytest

from devtools.made_trials import run_pairs
from made_pairs import conclude, pair, pairs
from rashomon.model.goal import Goal, Question
from rashomon.model.trial import Obstacle, ObstacleKind
from rashomon.verdict.pair_table import decide_pair
from rashomon.verdict.recommendation import Gates
from rashomon.verdict.schedule import next_pairs

DENIED = Obstacle(ObstacleKind.DENIED_TOOL, "the tool WebFetch was denied", "Allow it.")
OVERCOME = replace(DENIED, overcome=True)
UNREADABLE, BROKEN, UNLOADED = (
    replace(DENIED, kind=kind)
    for kind in (ObstacleKind.UNREADABLE_OUTPUT, ObstacleKind.BROKEN_BY_REMOVAL, ObstacleKind.FAILED_LOAD)
)


def met(obstacle, **fields):
    return {"obstacles": (obstacle,) if obstacle else (), **fields}


@pytest.mark.parametrize(
    ("letters", "baseline", "candidate", "cause"),
    [
        ("LLL", None, DENIED, "not-measured"),
        ("WWW", DENIED, None, "not-measured"),
        ("FFF", None, DENIED, "not-measured"),
        ("FFF", DENIED, DENIED, "not-measured"),  # it stopped both
        ("WWW", BROKEN, None, "not-measured"),
        ("TTT", None, UNREADABLE, "not-measured"),
        ("JJJ", UNREADABLE, None, "not-measured"),
        ("TTT", None, UNLOADED, "not-measured"),
        ("ttt", None, UNLOADED, "not-measured"),  # ahead of not-loaded
        ("lll", None, UNLOADED, "not-measured"),
        ("LFW", None, DENIED, "not-measured"),  # it says more than "unsettled"
        ("LLL", None, OVERCOME, "harm"),
        ("LLL", DENIED, None, "harm"),  # the winner met it
        ("WWW", None, DENIED, "benefit"),
        ("LLL", DENIED, DENIED, "harm"),
        ("TTT", DENIED, DENIED, "no-benefit"),  # both passed their checks
        ("TTT", None, DENIED, "not-measured"),  # the judge might have preferred what it was kept from
        ("JJJ", None, DENIED, "not-measured"),
        ("JJJ", DENIED, DENIED, "harm"),
        ("FFF", DENIED, None, "no-benefit"),
        ("WWW", None, UNREADABLE, "benefit"),  # the checks decided
        ("ttt", None, DENIED, "not-loaded"),
    ],
)
def test_an_obstacle_counts_only_where_it_could_have_decided(letters, baseline, candidate, cause):
    found, verdict = conclude(pairs(letters, baseline=met(baseline), candidate=met(candidate)))
    assert verdict.cause == cause
    if cause == "not-measured":
        assert (found.effect, verdict.recommendation) == ("unknown", "inconclusive")
        assert set(verdict.obstacles) == {baseline or candidate}


@pytest.mark.parametrize(
    ("letters", "cause"), [("LLL", "harm"), ("LLT", "not-measured"), ("FFF", "no-benefit")]
)
def test_a_verdict_that_stands_without_the_hindered_pair_stands(letters, cause):
    assert conclude(pairs(letters, where=(0,), candidate=met(DENIED)))[1].cause == cause


def test_with_no_judge_an_arm_that_passed_every_check_lost_nothing_to_an_obstacle():
    made = [decide_pair(p.plan, p.checks, *p.sides, None) for p in pairs("TTT", candidate=met(DENIED))]
    assert conclude(made)[1].cause == "no-benefit"


@pytest.mark.parametrize("confirm", [False, True])
@pytest.mark.parametrize(("others", "cause"), [("T", "not-measured"), ("W", "benefit")])
def test_the_other_tasks_can_show_a_gain_but_not_its_absence_on_a_blocked_one(confirm, others, cause):
    def play(plan):
        return pair("F", plan, candidate=met(DENIED)) if plan.task == "a" else pair(others, plan)

    goal = Goal(tuple("abc"), 60 if confirm else 3, confirm=confirm)
    played = run_pairs(partial(next_pairs, goal), partial(map, play))
    assert conclude(played, "abc", confirm=confirm)[1].cause == cause and len(played) <= 18


@pytest.mark.parametrize(("files", "cause"), [(1, "no-benefit"), (0, "not-measured")])
def test_with_no_checks_a_shared_obstacle_is_incidental_if_both_did_their_work(files, cause):
    both = met(DENIED, changed_files=files)
    assert conclude(pairs("TTT", baseline=both, candidate=both, checks=()))[1].cause == cause


def test_ties_with_a_hindered_baseline_do_not_ship_a_revision():
    options = {"confirm": True, "question": Question.WORTH_SWITCHING}
    assert conclude(pairs("F" * 18), **options)[1].recommendation == "ship"
    assert conclude(pairs("F" * 18, baseline=met(DENIED)), **options)[1].cause == "not-measured"


def test_a_candidate_that_is_cheap_because_it_was_stopped_does_not_ship():
    assert conclude(pairs("FFF", candidate=met(None, cost_usd=0.1)))[1].cause == "cheaper"
    assert conclude(pairs("FFF", candidate=met(DENIED, cost_usd=0.1)))[1].cause == "not-measured"


def test_a_grade_does_not_rest_on_the_trials():
    assert conclude(pairs("LLL", candidate=met(DENIED)), gates=Gates("C"))[1].cause == "grade"


@pytest.mark.parametrize(
    ("hindered", "length", "cause"), [({1}, 6, "benefit"), (range(60), 5, "not-measured")]
)
def test_confirming_outlasts_a_stray_obstacle_and_stops_for_a_steady_one(hindered, length, cause):
    def play(plan):
        return pair("W", plan, baseline=met(DENIED if plan.slot in hindered else None))

    played = run_pairs(partial(next_pairs, Goal(("a",), 60, confirm=True)), partial(map, play))
    assert [(made.outcome, made.plan.attempt) for made in played] == [("win", 0)] * length
    assert conclude(played, confirm=True)[1].cause == cause
