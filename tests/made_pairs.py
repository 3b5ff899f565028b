"""Pairs for the tests of the pure scoring code."""

from rashomon.scoring.pair import Basis, Outcome, Pair, PairPlan
from rashomon.scoring.trial import Ending, ScoredTrial, Trial

_LETTERS = {
    "W": (Outcome.WIN, Basis.CHECKS),
    "T": (Outcome.TIE, Basis.EVEN),
    "L": (Outcome.LOSS, Basis.CHECKS),
    "S": (Outcome.TIE, Basis.SWAYED),
    "D": (Outcome.TIE, Basis.DISPUTED),
    "I": (Outcome.INVALID, Basis.FAULT),
    "N": (Outcome.INVALID, Basis.NOT_LOADED),
    "U": (Outcome.UNJUDGED, Basis.NO_ANSWER),
}


def pair(letter, plan):
    trial = ScoredTrial(Trial(Ending.API if letter == "I" else Ending.COMPLETED, loaded=letter != "N"))
    return Pair(plan, *_LETTERS[letter], "", trial, trial)


def pairs(letters, tasks="a"):
    """One pair a letter, with the one-letter tasks taken in turn."""
    return [pair(letter, PairPlan(slot, 0, tasks[slot % len(tasks)])) for slot, letter in enumerate(letters)]
