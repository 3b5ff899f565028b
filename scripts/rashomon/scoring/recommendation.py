"""The verdict table: from the effect and the gates to a recommendation and its cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from rashomon.scoring.effect import FEWEST_VALID, EffectFound, mostly_doubtful, tally
from rashomon.scoring.evidence import Effect
from rashomon.scoring.pair import Basis, Outcome, Pair
from rashomon.scoring.trial import Ending


class Recommendation(str, Enum):
    SHIP = "ship"
    REVISE = "revise"
    REJECT = "reject"
    INCONCLUSIVE = "inconclusive"
    USE_OPTIMIZED = "use-optimized"
    NEEDS_REFINEMENT = "needs-refinement"
    ORIGINAL_SUFFICIENT = "original-sufficient"
    COLLECT_MORE_EVIDENCE = "collect-more-evidence"


class Cause(str, Enum):
    UNFINISHED = "unfinished"
    HARM = "harm"
    GRADE = "grade"
    TRIGGERS = "triggers"
    NOT_LOADED = "not-loaded"
    TRADE_OFF = "trade-off"
    BENEFIT = "benefit"
    EITHER_VERSION = "either-version"
    NO_BENEFIT = "no-benefit"
    API_FAILED = "api-failed"
    JUDGE_FAILED = "judge-failed"
    TOO_FEW_VALID = "too-few-valid"
    DOUBTFUL_TIES = "murky-ties"
    UNSETTLED = "unsettled"


@dataclass(frozen=True)
class Gates:
    """What is known beside the pairs. None is "not run", which blocks nothing."""

    grade: str | None = None
    triggers_passed: bool | None = None


@dataclass(frozen=True)
class Verdict:
    recommendation: Recommendation
    cause: Cause


_RECOMMENDED = {
    Cause.HARM: Recommendation.REJECT,
    Cause.GRADE: Recommendation.REVISE,
    Cause.TRIGGERS: Recommendation.REVISE,
    Cause.NOT_LOADED: Recommendation.REVISE,
    Cause.TRADE_OFF: Recommendation.REVISE,
    Cause.BENEFIT: Recommendation.SHIP,
    Cause.NO_BENEFIT: Recommendation.REJECT,
}


def recommend(
    finding: EffectFound | None,
    pairs: Sequence[Pair],
    gates: Gates,
    *,
    revision: bool = False,
) -> Verdict:
    """`finding` is None while the run has work left."""
    cause = _cause(finding, pairs, gates, revision) if finding else Cause.UNFINISHED
    if cause is Cause.EITHER_VERSION and finding and finding.confirmed:
        return Verdict(Recommendation.SHIP, cause)
    return Verdict(_RECOMMENDED.get(cause, Recommendation.INCONCLUSIVE), cause)


def load_count(pairs: Sequence[Pair]) -> tuple[int, int]:
    """In how many of its otherwise sound trials the candidate loaded, and how many there were."""
    trials = [pair.candidate.trial for pair in pairs if pair.candidate]
    loads = [trial.loaded for trial in trials if not trial.ending.is_fault and trial.loaded is not None]
    return sum(loads), len(loads)


def _cause(finding: EffectFound, pairs: Sequence[Pair], gates: Gates, revision: bool) -> Cause:
    loaded, sound = load_count(pairs)
    rows = (
        (finding.effect is Effect.WORSE, Cause.HARM),
        (gates.grade == "C", Cause.GRADE),
        (2 * loaded < sound, Cause.NOT_LOADED),
        (gates.triggers_passed is False, Cause.TRIGGERS),
        (finding.effect is Effect.TRADE_OFF, Cause.TRADE_OFF),
        (finding.effect is Effect.BETTER, Cause.BENEFIT),
        (finding.effect is Effect.SAME, Cause.EITHER_VERSION if revision else Cause.NO_BENEFIT),
    )
    return next((cause for applies, cause in rows if applies), None) or _why_unknown(pairs)


def blocking_pairs(pairs: Sequence[Pair]) -> list[Pair]:
    """The failed attempts at the slots that never got a valid pair."""
    filled = {pair.plan.slot for pair in pairs if pair.valid}
    return [pair for pair in pairs if pair.plan.slot not in filled and pair.outcome is not Outcome.PENDING]


def _why_unknown(pairs: Sequence[Pair]) -> Cause:
    causes = Counter(_why_not_valid(pair) for pair in blocking_pairs(pairs))
    if causes:
        return causes.most_common(1)[0][0]
    if tally(pairs).pairs < FEWEST_VALID:
        return Cause.TOO_FEW_VALID
    return Cause.DOUBTFUL_TIES if mostly_doubtful(pairs) else Cause.UNSETTLED


def _why_not_valid(pair: Pair) -> Cause:
    if pair.basis is Basis.NO_ANSWER:
        return Cause.JUDGE_FAILED
    endings = [side.trial.ending for side in (pair.baseline, pair.candidate) if side]
    return Cause.API_FAILED if Ending.API in endings else Cause.TOO_FEW_VALID
