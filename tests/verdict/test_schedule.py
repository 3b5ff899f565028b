import random
from collections import Counter
from dataclasses import replace
from functools import partial

import pytest

from devtools.made_trials import run_pairs
from made_pairs import pair
from rashomon.model.goal import Goal, Question
from rashomon.verdict.effect import find_effect, intervals
from rashomon.verdict.schedule import next_pairs

TEN = tuple("abcdefghij")


def play(goal, letter_of, earlier=(), order=list, **fields):
    return run_pairs(
        partial(next_pairs, goal),
        lambda wave: order([pair(letter_of(p), p, **fields) for p in wave]),
        earlier,
    )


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
    extended = play(Goal(("a",), 30, True, slots_in_rounds=3), lambda plan: "W", first)
    assert (extended[:3], len(extended)) == (first, 5)


def test_a_batch_has_distinct_tasks_and_owes_nothing_to_the_pairs_before_it():
    repeats, firsts = 0, Counter()
    for seed in range(1000):
        goal = Goal(TEN, 60, True, seed, slots_in_rounds=4)
        before, batch = ({goal.task_at(slot) for slot in slots} for slots in (range(4), range(4, 7)))
        assert (len(before), len(batch)) == (4, 3)
        repeats += len(before & batch)
        firsts.update(batch)
    assert repeats / 1000 == pytest.approx(3 * 4 / 10, abs=0.08)
    assert all(250 < firsts[task] < 350 for task in TEN)


def test_a_round_that_was_begun_is_finished_before_the_test_looks():
    goal = Goal(TEN, 60, True, slots_in_rounds=10)
    whole = play(goal, lambda plan: "W")
    assert sorted(made.plan.task for made in whole) == list(TEN)
    assert find_effect(goal, whole).effect == "better"
    assert find_effect(goal, whole[:6]).effect == "unknown"
    assert intervals(goal, whole[:6])[0] == (-1, 1)


def test_the_limit_is_rounded_down_to_a_whole_batch():
    assert [Goal(TEN, 60, True, slots_in_rounds=n).most_pairs for n in (0, 4, 30)] == [60, 58, 60]


@pytest.mark.parametrize(
    ("question", "cost", "length"),
    [
        (Question.NO_WORSE, 1.0, 8),
        (Question.WORTH_ADDING, 0.2, 8),
        (Question.WORTH_ADDING, 1.0, 13),
        (Question.BETTER, 0.2, 13),  # a saving is no answer to this question
    ],
)
def test_a_run_stops_as_soon_as_its_question_is_answered(question, cost, length):
    goal = Goal(("a",), 60, True, question=question)
    played = play(goal, lambda plan: "WTT"[plan.slot % 3], candidate={"cost_usd": cost})
    assert (len(played), find_effect(goal, played).confirmed) == (length, True)


def test_no_worse_is_still_sought_when_same_and_better_are_out_of_reach():
    goal = Goal(("a",), 16, True, question=Question.NO_WORSE)
    letters = "TTTTTTTTTTTTWWWW"
    assert find_effect(goal, play(goal, lambda plan: letters[plan.slot])).no_worse
    assert len(play(replace(goal, question=Question.WORTH_ADDING), lambda plan: letters[plan.slot])) == 12


@pytest.mark.parametrize(
    ("question", "cost", "goes_on"),
    [
        (Question.WORTH_ADDING, 0.8, True),
        (Question.WORTH_SWITCHING, 1.12, True),
        (Question.WORTH_ADDING, 1.12, False),
    ],
)
def test_same_waits_for_a_difference_in_cost_that_is_about_to_show_and_would_matter(question, cost, goes_on):
    goal = Goal(("a",), 60, True, question=question)
    played = play(goal, lambda plan: "T", candidate={"cost_usd": cost})
    found = find_effect(goal, played)
    assert (len(played) > 18, found.cheaper or found.dearer) == (goes_on, goes_on)


def test_a_small_suite_is_not_called_the_same_before_its_one_helped_task_is_tried():
    for seed in range(20):
        goal = Goal(TEN, 60, True, seed)
        assert find_effect(goal, play(goal, lambda plan: "W" if plan.task == "a" else "T")).effect != "same"


@pytest.mark.parametrize("letter", "EFS")
def test_a_run_with_no_sound_pair_does_not_use_up_its_limit(letter):
    assert len(play(Goal(TEN, 60, True), lambda plan: letter)) == 18


@pytest.mark.parametrize(("tasks", "length"), [("a", 6), ("abc", 6), (TEN, 12)])
def test_confirming_stops_early_for_an_instruction_that_never_loads(tasks, length):
    goal = Goal(tuple(tasks), 60, True)
    assert length <= len(play(goal, lambda plan: "t", candidate={"cost_usd": 0.8})) <= length + 4
    assert len(play(goal, lambda plan: "t" if plan.slot else "T")) >= 18
