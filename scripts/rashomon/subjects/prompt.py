"""A prompt against a rewrite of it."""

from __future__ import annotations

from rashomon.scoring.recommendation import Cause, Recommendation, Verdict


def for_prompt(verdict: Verdict) -> Verdict:
    """The same decision in the words that suit a prompt."""
    if verdict.recommendation is Recommendation.SHIP:
        return Verdict(Recommendation.USE_OPTIMIZED, verdict.cause)
    if verdict.recommendation is Recommendation.INCONCLUSIVE:
        return Verdict(Recommendation.COLLECT_MORE_EVIDENCE, verdict.cause)
    if verdict.recommendation is Recommendation.REJECT and verdict.cause is not Cause.HARM:
        return Verdict(Recommendation.ORIGINAL_SUFFICIENT, verdict.cause)
    return Verdict(Recommendation.NEEDS_REFINEMENT, verdict.cause)
