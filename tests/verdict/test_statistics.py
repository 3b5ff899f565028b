"""The error rates and the power that docs/measurements.md gives. Simulations are seeded."""

import itertools
import json
import math
import random

import pytest

from devtools.made_trials import equal_versions, resumed_runs_of, runs_of, task
from devtools.simulate import misses, read_pass_rates, replays, shares
from devtools.simulate_blame import simulate_blame
from in_process import run, run_json
from made_pairs import pairs
from rashomon.verdict.costs import cost_interval
from rashomon.verdict.evidence import (
    MOST_PAIRS,
    Effect,
    Tally,
    can_settle,
    evidence_for_better,
    evidence_for_no_worse,
    luck,
    net_interval,
    pairs_to_settle,
    settle,
)
from rashomon.verdict.power import Rates, power

GOOD, EVEN = Rates(0.75, 0.1), Rates(0.5, 0.5)
SMALL_TALLIES = list(itertools.starmap(Tally, itertools.product(range(0, 30, 3), repeat=3)))


def five_percent(runs):
    """With room for the luck of so few runs."""
    return 0.05 + 2 * math.sqrt(0.05 * 0.95 / runs)


def test_equal_arms_are_called_better_at_most_one_time_in_twenty():
    assert 0.04 < power([EVEN], 60, 0.2).better <= 0.05
    assert power([Rates(0.2, 0.2)], 30, 0.2).better <= 0.05


@pytest.mark.parametrize(
    ("rates", "margin"), [(Rates(0.2, 0), 0.2), (Rates(0, 0.2), 0.2), (Rates(0.3, 0), 0.3)]
)
def test_a_net_rate_at_the_margin_is_called_same_at_most_one_time_in_twenty(rates, margin):
    assert 0.01 < power([rates], 60, margin).same <= 0.05


@pytest.mark.parametrize("margin", [0.05, 0.2, 0.3, 0.6])
def test_each_bet_is_fair_where_its_claim_is_only_just_false(margin):
    def expected(wealth, tally, win, loss):
        steps = {(1, 0, 0): win, (0, 1, 0): 1 - win - loss, (0, 0, 1): loss}
        return sum(chance * wealth(tally.plus(*step)) for step, chance in steps.items())

    def no_worse(tally):
        return evidence_for_no_worse(tally, margin)

    assert evidence_for_better(Tally()) == no_worse(Tally()) == 1
    for tally in SMALL_TALLIES[::7]:
        assert expected(evidence_for_better, tally, 0.3, 0.3) == pytest.approx(evidence_for_better(tally))
        assert expected(no_worse, tally, 0.1, 0.1 + margin) == pytest.approx(no_worse(tally))


def test_the_bets_are_those_under_which_stored_runs_began():
    assert evidence_for_better(Tally(7, 4, 2)) == pytest.approx((1.64**7 * 0.36**2 + 1.98**7 * 0.02**2) / 2)
    old = [(1 - 0.7 * s) ** 2 * (1 + 0.3 * s) ** 4 * (1 + 1.3 * s) ** 7 for s in (0.7, 1, 1.3)]
    assert evidence_for_no_worse(Tally(7, 4, 2), 0.3) == pytest.approx(sum(old) / 3)


@pytest.mark.slow
def test_two_equal_versions_that_load_seven_times_in_ten_are_seldom_called_better():
    assert shares(runs_of([equal_versions(0.7)] * 3, 200))["better"] <= five_percent(200)


@pytest.mark.parametrize(
    "tasks",
    [
        [task(Rates(0.75, 0.25)), task(Rates(0.25, 0.75), invalid=0.5)],
        [task(Rates(1, 0)), task(Rates(0, 1))] * 10,
    ],
)
@pytest.mark.slow
def test_gains_and_harms_that_cancel_make_no_win_even_if_losses_are_often_invalid(tasks):
    assert shares(runs_of(tasks, 150))["better"] <= five_percent(150)


def test_lengthening_a_first_look_while_it_is_behind_makes_no_win():
    tasks = [task(Rates(0.9, 0.1)), task(Rates(0.1, 0.9))] * 3
    assert shares(resumed_runs_of(tasks, 150))["better"] <= five_percent(150)


@pytest.mark.parametrize(("tasks", "max_pairs", "runs"), [(2, 60, 150), (50, 300, 20)])
@pytest.mark.slow
def test_alike_tasks_are_no_trade_off(tasks, max_pairs, runs):
    assert shares(runs_of([task(EVEN)] * tasks, runs, pairs=max_pairs))["trade-off"] <= 0.05


def test_a_task_always_won_and_one_always_lost_are_a_trade_off():
    assert shares(runs_of([task(Rates(1, 0)), task(Rates(0, 1))], 3))["trade-off"] == 1


@pytest.mark.parametrize(
    ("ratio", "least", "most"), [(1, 0, 0.05), (0.9, 0, five_percent(150)), (0.5, 0.95, 1)]
)
def test_cheaper_needs_a_true_saving_beyond_a_tenth(ratio, least, most):
    assert least <= shares(runs_of([task(Rates(0, 0), cost_ratio=ratio)], 150))["cheaper"] <= most


@pytest.mark.slow
def test_no_end_of_an_interval_is_wrong_at_any_look_more_than_one_time_in_twenty():
    unlike = [Rates(0.9, 0), Rates(0, 0), Rates(0.3, 0.3), Rates(0, 0.6)]
    assert max(misses(unlike, 2.0, 120)) <= five_percent(120)


def test_the_interval_agrees_with_the_verdict():
    for tally in SMALL_TALLIES:
        (low, high), effect = net_interval(tally, 0.2, Tally()), settle(tally, 0.2)
        assert (low >= 0, high <= 0) == (effect is Effect.BETTER, effect is Effect.WORSE)
        assert (-0.2 <= low < 0 < high <= 0.2) == (effect is Effect.SAME)
        assert low <= (tally.net or 0) <= high


def test_doubtful_pairs_rule_out_nothing_that_they_speak_against():
    assert net_interval(Tally(ties=18), 0.2, doubtful=Tally(ties=18)) == (-1, 1)
    assert net_interval(Tally(wins=9), 0.2, doubtful=Tally(wins=9)).low == -1
    assert (
        net_interval(Tally(9, 0, 2), 0.2, Tally(losses=2)).low
        == net_interval(Tally(9, 0, 2), 0.2, Tally()).low
    )


@pytest.mark.parametrize("ratio", [0.05, 1, 8])
def test_the_cost_interval_is_open_at_first_and_then_closes_in(ratio):
    few, more = (cost_interval(pairs("T" * n, candidate={"cost_usd": ratio})) for n in (3, 30))
    assert few == (0, math.inf)
    assert 0.85 * ratio < more.low < ratio < more.high < ratio / 0.85


def test_an_unknown_cost_counts_against_a_saving():
    made = pairs("T" * 12, candidate={"cost_usd": 0.1})
    assert cost_interval(made[:6]).high < 0.9
    assert cost_interval(made[:6] + pairs("T" * 6, candidate={"cost_usd": None})).high == math.inf


@pytest.mark.slow
def test_a_good_skill_is_confirmed_about_as_soon_on_twenty_tasks_as_on_one():
    one = run_json("power", "--win", GOOD.win, "--loss", GOOD.loss)
    twenty = shares(runs_of([task(GOOD)] * 20, 300))
    assert min(one["better"], twenty["better"]) >= 0.95
    assert (one["expected_pairs"] <= 12.5, twenty["pairs"] <= 14) == (True, True)


@pytest.mark.slow
def test_the_exact_figures_agree_with_runs_through_the_pair_loop():
    exact, played = (
        power([Rates(0.4, 0.15)], 30, 0.2),
        shares(runs_of([task(Rates(0.4, 0.15))], 300, pairs=30)),
    )
    assert played["better"] == pytest.approx(exact.better, abs=0.07)
    assert played["pairs"] == pytest.approx(exact.expected_pairs, rel=0.06)


@pytest.mark.slow
def test_power_takes_each_tasks_pass_rates_and_runs_the_rules_on_tasks(tmp_path):
    rates = tmp_path / "rates.json"
    rates.write_text(
        "\ufeff" + json.dumps([{"baseline": 0, "candidate": 1}, {"baseline": 1, "candidate": 0}]), "utf-8"
    )
    found = run_json("power", "--rates", rates, "--max-pairs", 20)
    assert (found["trade_off"], found["better"], found["unknown"]) == (1, 0, 0)


@pytest.mark.parametrize(
    "text",
    ["[]", "{}", "[0.5]", '[{"baseline": 0.5}]', '[{"baseline": 50, "candidate": 1}]',
     '[{"baseline": true, "candidate": 1}]', '[{"baseline": NaN, "candidate": 1}]', "[{"],
)  # fmt: skip
def test_power_names_the_file_whose_rates_it_cannot_use(tmp_path, text):
    (tmp_path / "rates.json").write_text(text)
    refused = run_json("power", "--rates", tmp_path / "rates.json")
    assert refused["exit"] == 2 and "rates.json" in refused["error"]


@pytest.mark.parametrize(
    "options",
    ["--win=0.7 --loss=0.7", "--win=nan --loss=0", "--win=-0.1 --loss=0", "--win=75% --loss=0", "--win=0.5",
     "--win=0.5 --loss=0 --rates=rates.json"],
)  # fmt: skip
def test_power_refuses_rates_that_are_not_shares(options):
    try:
        code = run("power", *options.split())[0]
    except SystemExit as refusal:
        code = refusal.code
    assert code == 2


def test_power_knows_that_ties_in_which_both_sides_fail_show_nothing():
    both_pass, both_fail = (power([Rates.from_pass_rates(rate, rate)], 18, 0.2) for rate in (1, 0))
    assert (both_pass.same, both_fail.same, both_fail.unknown) == (1, 0, 1)


def test_a_replay_draws_only_suites_that_gain(tmp_path):
    rows = [f"m,t{n},0,3,{3 * (n == 0)},3" for n in range(8)]
    head = "model,task,passed_without,trials_without,passed_with,trials_with"
    (tmp_path / "trials.csv").write_text("\n".join([head, *rows]))
    assert shares(replays(read_pass_rates(tmp_path / "trials.csv"), 2, 10))["better"] == 1


def test_a_run_gives_up_exactly_when_no_future_could_settle_it():
    dice = random.Random(1)
    for _ in range(400):
        tally, left = Tally(dice.randrange(9), dice.randrange(40), dice.randrange(9)), dice.randrange(9)
        futures = (tally.plus(w, left - w - n, n) for w in range(left + 1) for n in range(left - w + 1))
        reachable = any(settle(future, 0.2) is not Effect.UNKNOWN for future in futures)
        assert can_settle(tally, tally.pairs + left, 0.2) == reachable


def test_luck_matches_the_values_worked_out_by_hand_and_holds_for_the_longest_run():
    assert luck(Tally(3, 0, 0)) == pytest.approx(1 / 8)
    assert luck(Tally(2, 1, 0)) == pytest.approx(3 * 0.4**2 - 5 * 0.4**3)
    assert luck(Tally(MOST_PAIRS, 0, 0)) == pytest.approx(0.5**MOST_PAIRS, abs=0)


def test_the_pairs_still_needed_follow_the_rates_so_far():
    assert [pairs_to_settle(tally, 0.2, tally) for tally in (Tally(3, 0, 0), Tally(0, 3, 0))] == [2, 15]


@pytest.mark.slow
def test_blame_finds_the_paragraph_through_noise():
    named, _ = simulate_blame(40)
    assert named["right"] >= 32
    assert named["wrong"] <= 2
    assert simulate_blame(40, planted=False)[0]["none"] >= 38
