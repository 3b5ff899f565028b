import itertools
import random
from functools import partial

import pytest

from devtools.simulate import Rates, simulate_blame, simulate_confirm, simulate_run
from in_process import run, run_json
from made_pairs import pair
from rashomon.runner.loop import run_pairs
from rashomon.scoring.effect import find_effect
from rashomon.scoring.evidence import (
    Effect,
    Tally,
    can_settle,
    evidence_for_better,
    evidence_for_same,
    luck,
    pairs_to_settle,
    settle,
)
from rashomon.scoring.power import power
from rashomon.scoring.schedule import Goal, next_pairs


def play(goal, letter_of, earlier=(), order=list):
    return run_pairs(
        partial(next_pairs, goal), lambda wave: order([pair(letter_of(p), p) for p in wave]), earlier
    )


@pytest.mark.parametrize("max_pairs", [30, 60])
def test_equal_arms_are_called_better_at_most_one_time_in_twenty(max_pairs):
    assert max(power(rate, rate, max_pairs).better for rate in (0.1, 0.3, 0.45, 0.5)) <= 0.05


@pytest.mark.parametrize(("win", "loss"), [(0.3, 0), (0.4, 0.1), (0.65, 0.35), (0, 0.3)])
def test_a_net_rate_at_the_margin_is_called_same_at_most_one_time_in_twenty(win, loss):
    assert power(win, loss, 30).same <= 0.05


@pytest.mark.parametrize(
    ("win", "loss", "effect", "chance", "most"),
    [(0.9, 0.03, "better", 0.99, 7.5), (0.75, 0.1, "better", 0.95, 12.5), (0.1, 0.75, "worse", 0.95, 12.5),
     (0, 0, "same", 1, 12)],
)  # fmt: skip
def test_power_and_the_real_loop_agree_and_reach_the_targets(win, loss, effect, chance, most):
    exact = run_json("power", "--win", win, "--loss", loss)
    assert exact[effect] >= chance
    assert exact["expected_pairs"] <= most
    assert sum(exact[name] for name in ("better", "worse", "same", "unknown")) == pytest.approx(1)
    effects, mean_pairs = simulate_confirm([Rates(win, loss)], 400)
    assert effects[effect] / 400 == pytest.approx(exact[effect], abs=0.025)
    assert mean_pairs == pytest.approx(exact["expected_pairs"], rel=0.08)


@pytest.mark.parametrize("invalid", [0, 0.5])
def test_tasks_that_pull_opposite_ways_do_not_make_a_win_even_if_losses_are_often_invalid(invalid):
    effects, _ = simulate_confirm([Rates(0.75, 0.25), Rates(0.25, 0.75, invalid)], 300)
    assert effects["better"] <= 15


def test_four_tasks_always_won_and_one_always_lost_is_a_trade_off():
    assert simulate_confirm([Rates(1, 0)] * 4 + [Rates(0, 1)], 10)[0] == {"trade-off": 10}
    assert simulate_confirm([Rates(1, 0)] * 9 + [Rates(0, 1)], 10)[0] == {"trade-off": 10}


@pytest.mark.parametrize("options", [{}, {"pairs": 10}, {"pairs": 30, "confirm": True}])
def test_one_task_in_ten_always_won_is_never_the_same(options):
    tasks = {str(n): Rates(n == 0, 0) for n in range(10)}
    for seed in range(10):
        goal = Goal(tuple(tasks), seed=seed, **options)
        played = simulate_run(tasks, goal, random.Random(seed))
        assert find_effect(goal.tasks, played, goal.confirm).effect is Effect.UNKNOWN


def test_no_bet_gains_on_average_when_its_claim_is_false():
    for tally in itertools.starmap(Tally, itertools.product(range(6), repeat=3)):
        after = evidence_for_better(tally.plus(wins=1)) + evidence_for_better(tally.plus(losses=1))
        assert after / 2 == pytest.approx(evidence_for_better(tally))
        assert evidence_for_same(tally) == evidence_for_same(tally.mirrored)


def test_a_run_gives_up_exactly_when_no_future_could_settle_it():
    dice = random.Random(1)
    for _ in range(400):
        tally, left = Tally(*(dice.randrange(14) for _ in range(3))), dice.randrange(9)
        futures = (tally.plus(w, left - w - n, n) for w in range(left + 1) for n in range(left - w + 1))
        assert can_settle(tally, tally.pairs + left) == any(settle(f) is not Effect.UNKNOWN for f in futures)


def test_luck_matches_the_values_worked_out_by_hand():
    assert luck(Tally(3, 0, 0)) == pytest.approx(1 / 8)
    assert luck(Tally(2, 1, 0)) == pytest.approx(3 * 0.4**2 - 5 * 0.4**3)


def test_the_pairs_still_needed_follow_the_rates_so_far():
    assert pairs_to_settle(Tally(3, 0, 0)) == 2
    assert pairs_to_settle(Tally(0, 3, 0)) == 8


def test_a_default_run_makes_three_pairs_and_at_most_five_attempts():
    goal = Goal(("a", "b", "c"))
    assert len(play(goal, lambda plan: "W")) == 3
    assert len(play(goal, lambda plan: "I")) == 5


def test_an_invalid_pair_is_replaced_on_the_same_task():
    played = play(Goal(("a", "b", "c")), lambda plan: "U" if plan.task == "b" and plan.attempt < 2 else "W")
    assert sorted(made.plan.task for made in played) == ["a", "b", "b", "b", "c"]


def test_confirming_stays_within_two_thirds_more_attempts():
    played = play(Goal(("a",), 30, True), lambda plan: "I" if plan.attempt < 1 else "WWL"[plan.slot % 3])
    assert sum(not made.valid for made in played) <= 21
    assert len(played) <= 50


def test_tasks_come_in_rounds_shuffled_by_the_seed():
    orders = {seed: [Goal(tuple("abcd"), seed=seed).task_at(slot) for slot in range(12)] for seed in (1, 2)}
    assert all(sorted(order[n : n + 4]) == list("abcd") for order in orders.values() for n in (0, 4, 8))
    assert orders[1] != orders[2]
    assert orders[1][:4] != orders[1][4:8]


def test_the_order_in_which_pairs_finish_changes_nothing():
    def letter(plan):
        return random.Random(plan.id).choice("WWWTLI")

    goal = Goal(("a", "b"), 30, True)
    assert play(goal, letter) == play(goal, letter, order=lambda done: done[::-1])


def test_confirming_goes_on_from_the_pairs_already_paid_for():
    first = play(Goal(("a",)), lambda plan: "W")
    extended = play(Goal(("a",), 30, True), lambda plan: "W", first)
    assert (extended[:3], len(extended)) == (first, 5)


@pytest.mark.parametrize("rates", [("0.7", "0.7"), ("nan", "0"), ("-0.1", "0"), ("75%", "0")])
def test_power_refuses_rates_that_are_not_shares(rates):
    try:
        code = run("power", f"--win={rates[0]}", f"--loss={rates[1]}")[0]
    except SystemExit as refusal:
        code = refusal.code
    assert code == 2


@pytest.mark.slow
def test_blame_finds_the_paragraph_through_noise():
    named, _ = simulate_blame(40)
    assert named["right"] >= 32
    assert named["wrong"] <= 2
    assert simulate_blame(40, planted=False)[0]["none"] >= 38
