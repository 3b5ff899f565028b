"""Pairs for the tests of the pure scoring code."""

from dataclasses import replace

from rashomon.model.check import Check, CheckType, result
from rashomon.model.goal import Goal
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Classification, Ending, Judgment, ScoredTrial, Side, Trial
from rashomon.verdict.effect import find_effect
from rashomon.verdict.pair_table import decide_pair
from rashomon.verdict.recommendation import Gates, recommend

CHECKS = (Check("tests", CheckType.COMMAND),)
_FAILS = {Side.BASELINE: "WDFE", Side.CANDIDATE: "LFE"}


def pair(letter, plan, baseline=None, candidate=None, checks=CHECKS):
    """Win, Tie, Loss, Swayed, Disputed, Invalid or Unjudged. J is a loss by the judge, F a tie in which both
    sides fail, and E the same with no judge. In lower case the candidate did not load, and N is such a pair
    that was left out. `baseline` and `candidate` are fields of their trials."""
    kind = letter.upper()

    def scored(side, fields):
        trial = Trial(Ending.API if kind == "I" else Ending.COMPLETED, answer=side.value, cost_usd=1.0)
        if side is Side.CANDIDATE:
            trial = replace(trial, loaded=letter not in "wtlN")
        return ScoredTrial(replace(trial, **fields or {}), {"tests": result(kind not in _FAILS[side], "")})

    def judgment(first):
        winner = {"S": first, "D": Side.BASELINE, "J": Side.BASELINE}.get(kind)
        return Judgment(first, winner, None if kind == "U" else Classification.STRUCTURAL)

    sides = map(scored, Side, (baseline, candidate))
    judgments = None if kind == "E" else [judgment(first) for first in Side]
    return decide_pair(plan, checks, *sides, judgments, left_out=kind == "N")


def pairs(letters, tasks="a", *, where=None, **fields):
    """One pair a letter, with the one-letter tasks taken in turn. `where` limits `fields` to slots."""
    return [
        pair(
            letter,
            PairPlan(slot, 0, tasks[slot % len(tasks)]),
            **(fields if where is None or slot in where else {}),
        )
        for slot, letter in enumerate(letters)
    ]


def conclude(made, tasks="a", gates=None, **options):
    goal = Goal(tuple(tasks), 60 if options.get("confirm") else len(made), **options)
    found = find_effect(goal, made)
    return found, recommend(goal, found, made, gates or Gates())
