"""Checks, outcomes, evidence and the recommendation. Pure, standard library only."""
