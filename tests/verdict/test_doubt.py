"""A claim must stand without the doubtful pairs that speak for it."""

import random
from dataclasses import replace
from functools import partial

import pytest

from devtools.made_trials import run_pairs, runs_of, task
from made_pairs import conclude, pair, pairs
from rashomon.model.goal import Goal, Question
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Obstacle, ObstacleKind
from rashomon.verdict.power import Rates
from rashomon.verdict.recommendation import Gates
from rashomon.verdict.schedule import next_pairs

DENIED = Obstacle(ObstacleKind.DENIED_TOOL, "the tool WebFetch was denied", "Allow it.")
UNREADABLE, BROKEN, UNLOADED = (
    replace(DENIED, kind=kind)
    for kind in (ObstacleKind.UNREADABLE_OUTPUT, ObstacleKind.BROKEN_BY_REMOVAL, ObstacleKind.FAILED_LOAD)
)


def met(obstacle, **fields):
    return {"obstacles": (obstacle,) if obstacle else (), **fields}


def test_each_kind_of_pair_has_its_doubt():
    doubts = [made.doubt for made in pairs("WLTJFESDIU")]
    assert doubts == [None] * 4 + ["both-failed", "both-failed", "swayed", "disputed", None, None]
    assert [made.sound for made in pairs("WTFI")] == [True, True, False, False]
    assert [made.doubt for made in pairs("WLFI", candidate=met(DENIED))] == [
        None,
        "obstacle",
        "obstacle",
        None,
    ]


@pytest.mark.parametrize(
    ("letters", "baseline", "candidate", "cause"),
    [
        ("LLL", None, DENIED, "not-measured"),
        ("LLL", DENIED, DENIED, "not-measured"),
        ("WWW", DENIED, None, "not-measured"),
        ("WWW", BROKEN, None, "not-measured"),
        ("JJJ", None, DENIED, "not-measured"),
        ("FFF", DENIED, DENIED, "not-measured"),  # it says more than "both failed"
        ("TTT", None, DENIED, "not-measured"),
        ("TTT", DENIED, None, "not-measured"),
        ("TTT", None, UNREADABLE, "not-measured"),
        ("JJJ", UNREADABLE, None, "not-measured"),  # the judge chose work that it could not see
        ("TTT", None, UNLOADED, "not-measured"),
        ("ttt", None, UNLOADED, "not-measured"),  # ahead of not-loaded
        ("lll", None, UNLOADED, "not-measured"),
        ("www", None, UNLOADED, "not-measured"),
        ("LFF", None, DENIED, "not-measured"),  # it says more than "unsettled"
        ("LLL", DENIED, None, "harm"),  # only the winner met it
        ("WWW", None, DENIED, "benefit"),
        ("WWW", UNREADABLE, UNREADABLE, "benefit"),  # the checks decided
        ("ttt", DENIED, None, "not-loaded"),
    ],
)
def test_an_obstacle_counts_only_where_it_could_have_decided(letters, baseline, candidate, cause):
    _, verdict = conclude(pairs(letters, baseline=met(baseline), candidate=met(candidate)))
    assert verdict.cause == cause
    if cause == "not-measured":
        assert (verdict.recommendation, set(verdict.obstacles)) == ("inconclusive", {baseline or candidate})


@pytest.mark.parametrize(
    ("letters", "cause"),
    [("LLL", "harm"), ("LLT", "not-measured"), ("TTT", "no-benefit"), ("LWW", "unsettled")],
)
def test_a_doubtful_pair_is_left_out_only_of_the_claims_that_it_speaks_for(letters, cause):
    assert conclude(pairs(letters, where=(0,), candidate=met(DENIED)))[1].cause == cause


@pytest.mark.parametrize("confirm", [False, True])
@pytest.mark.parametrize("obstacle", [DENIED, None])
@pytest.mark.parametrize("others", "TW")
def test_the_other_tasks_can_show_a_gain_but_not_its_absence_on_one_in_doubt(confirm, obstacle, others):
    def play(plan):
        return pair("F", plan, candidate=met(obstacle)) if plan.task == "a" else pair(others, plan)

    goal = Goal(tuple("abc"), 60 if confirm else 3, confirm=confirm)
    played = run_pairs(partial(next_pairs, goal), partial(map, play))
    cause = "benefit" if others == "W" else "not-measured" if obstacle else "failing-checks"
    assert conclude(played, "abc", confirm=confirm)[1].cause == cause and len(played) <= 18


@pytest.mark.parametrize("third", "FSI")
def test_a_saving_needs_a_sound_pair_on_every_task_that_was_tried(third):
    cheap = {"cost_usd": 0.1}
    assert conclude(pairs("TT", "abc", candidate=cheap), "abc")[0].cheaper
    assert not conclude(pairs("TT" + third, "abc", candidate=cheap), "abc")[0].no_worse


def test_a_saving_must_show_in_the_sound_pairs():
    made = [
        pair("TF"[slot % 2], PairPlan(slot, 0, "a"), candidate={"cost_usd": (1.0, 0.1)[slot % 2]})
        for slot in range(40)
    ]
    found, verdict = conclude(made, confirm=True)
    assert (found.effect, found.cheaper, verdict.cause) == ("same", False, "no-benefit")


def test_ties_with_a_hindered_baseline_do_not_ship_a_revision():
    options = {"confirm": True, "question": Question.WORTH_SWITCHING}
    assert conclude(pairs("T" * 18), **options)[1].recommendation == "ship"
    assert conclude(pairs("T" * 18, baseline=met(DENIED)), **options)[1].cause == "not-measured"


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


def test_doubt_only_ever_takes_claims_away_so_every_error_bound_holds():
    dice, claimed, withdrawn = random.Random(0), 0, 0
    for _ in range(300):
        letters = dice.choices("WTL", dice.choice([(8, 2, 1), (1, 30, 1), (1, 2, 8)]), k=dice.choice([6, 24]))
        hindered = dice.sample(range(len(letters)), dice.randrange(6))
        clean, _ = conclude(pairs(letters, "abc"), "abc", confirm=True)
        both = {"baseline": met(DENIED), "candidate": met(DENIED)}
        found, _ = conclude(pairs(letters, "abc", where=hindered, **both), "abc", confirm=True)
        assert found.effect in (clean.effect, "unknown") and found.no_worse <= clean.no_worse
        claimed += found.confirmed
        withdrawn += clean.confirmed and not found.confirmed
    assert min(claimed, withdrawn) > 10


def test_ties_stop_early_for_a_task_that_both_sides_fail_however_seldom_it_is_drawn():
    runs = list(runs_of([task(Rates(0, 0, 1)), *[task(Rates(0, 0))] * 19], 12))
    drawn = [run for run in runs if any(pair.plan.task == "0" for pair in run.pairs)]
    assert {(len(run.pairs), run.verdict.cause.value) for run in drawn} == {(18, "failing-checks")}
