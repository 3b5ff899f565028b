"""The verdict table: from the effect and the gates to a recommendation and its cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum

from rashomon.model.goal import Goal, Question
from rashomon.model.pair import Basis, Doubt, Outcome, Pair
from rashomon.model.trial import Ending, Obstacle, Side
from rashomon.verdict.doubt import commonest_doubt
from rashomon.verdict.effect import FEWEST_VALID, EffectFound, rests_on_rules, tally
from rashomon.verdict.evidence import Effect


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
    FOLLOWS_RULES = "follows-rules"
    EITHER_VERSION = "either-version"
    NO_BENEFIT = "no-benefit"
    API_FAILED = "api-failed"
    JUDGE_FAILED = "judge-failed"
    TOO_FEW_VALID = "too-few-valid"
    DOUBTFUL_TIES = "murky-ties"
    UNSETTLED = "unsettled"
    CHEAPER = "cheaper"
    DEARER = "dearer"
    NO_WORSE = "no-worse"
    TIME_LIMIT = "time-limit"
    NOT_MEASURED = "not-measured"
    FAILING_CHECKS = "failing-checks"


@dataclass(frozen=True)
class Gates:
    """What is known beside the pairs. None is "not run", which blocks nothing."""

    grade: str | None = None
    triggers_passed: bool | None = None


@dataclass(frozen=True)
class Verdict:
    recommendation: Recommendation
    cause: Cause
    obstacles: tuple[Obstacle, ...] = ()  # behind `not-measured`, once for each time that they were met
    rests_on_time_outs: bool = False


_RECOMMENDED = {
    Cause.HARM: Recommendation.REJECT,
    Cause.GRADE: Recommendation.REVISE,
    Cause.TRIGGERS: Recommendation.REVISE,
    Cause.NOT_LOADED: Recommendation.REVISE,
    Cause.TRADE_OFF: Recommendation.REVISE,
    Cause.BENEFIT: Recommendation.SHIP,
    Cause.FOLLOWS_RULES: Recommendation.SHIP,
    Cause.NO_WORSE: Recommendation.SHIP,
    Cause.CHEAPER: Recommendation.SHIP,
    Cause.DEARER: Recommendation.REJECT,
    Cause.NO_BENEFIT: Recommendation.REJECT,
}
_CAUSE_OF_DOUBT = {
    Doubt.OBSTACLE: Cause.NOT_MEASURED,
    Doubt.BOTH_FAILED: Cause.FAILING_CHECKS,
    Doubt.DISPUTED: Cause.DOUBTFUL_TIES,
    Doubt.SWAYED: Cause.DOUBTFUL_TIES,
}
_DECIDED_BY = {Cause.HARM: Outcome.LOSS, Cause.TRADE_OFF: Outcome.LOSS, Cause.BENEFIT: Outcome.WIN}


def recommend(goal: Goal, finding: EffectFound | None, pairs: Sequence[Pair], gates: Gates) -> Verdict:
    """`finding` is None while the run has work left."""
    if finding is None:
        return Verdict(Recommendation.INCONCLUSIVE, Cause.UNFINISHED)
    cause = _cause(goal, finding, pairs, gates)
    if cause is Cause.NOT_MEASURED:
        met = [obstacle for pair in finding.doubtful or pairs for obstacle in pair.obstacles]
        in_loading = [obstacle for pair in pairs for obstacle in _against_loading(pair)]
        return Verdict(Recommendation.INCONCLUSIVE, cause, tuple(met or in_loading))
    if cause is Cause.EITHER_VERSION and goal.confirm:
        return Verdict(Recommendation.SHIP, cause)
    on_time_outs = rests_on_time_outs(cause, pairs)
    recommendation = _RECOMMENDED.get(cause, Recommendation.INCONCLUSIVE)
    if on_time_outs and cause is Cause.HARM:
        cause = Cause.TIME_LIMIT
    return Verdict(recommendation, cause, rests_on_time_outs=on_time_outs)


def rests_on_time_outs(cause: Cause, pairs: Sequence[Pair]) -> bool:
    late = [bool(timed_out(pair)) for pair in pairs if pair.outcome is _DECIDED_BY.get(cause)]
    return cause is Cause.TIME_LIMIT or 2 * sum(late) >= len(late) > 0


def timed_out(pair: Pair) -> list[Side]:
    return [
        side for side in Side if (scored := pair.side(side)) and scored.trial.ending is Ending.OUT_OF_TIME
    ]


def load_count(pairs: Sequence[Pair]) -> tuple[int, int]:
    """In how many of its otherwise sound trials the candidate loaded, and how many there were."""
    trials = [
        pair.candidate.trial
        for pair in pairs
        # What stopped both sides, such as a refusal of the task, may have come before any chance to load.
        if pair.candidate and (pair.candidate.trial.loaded or pair.basis is not Basis.BOTH_RAN_OUT)
    ]
    loads = [trial.loaded for trial in trials if not trial.ending.is_fault and trial.loaded is not None]
    return sum(loads), len(loads)


def _cause(goal: Goal, finding: EffectFound, pairs: Sequence[Pair], gates: Gates) -> Cause:
    effect, is_gate = finding.effect, goal.question is Question.SAFE_TO_MERGE
    revision = is_gate or goal.question is Question.WORTH_SWITCHING
    unloaded = _loaded_too_seldom(effect, pairs)
    unhindered = [pair for pair in pairs if not _against_loading(pair)]
    kept_from_loading = unloaded and not _loaded_too_seldom(effect, unhindered)
    rows = (
        (effect is Effect.WORSE and not unloaded, Cause.HARM),
        (gates.grade == "C", Cause.GRADE),
        (kept_from_loading, Cause.NOT_MEASURED),
        (unloaded, Cause.NOT_LOADED),
        (gates.triggers_passed is False, Cause.TRIGGERS),
        (commonest_doubt(finding.doubtful) is Doubt.OBSTACLE, Cause.NOT_MEASURED),
        (effect is Effect.TRADE_OFF, Cause.TRADE_OFF),
        (effect is Effect.BETTER and rests_on_rules(goal, pairs, effect), Cause.FOLLOWS_RULES),
        (effect is Effect.BETTER, Cause.BENEFIT),
        (finding.cheaper, Cause.CHEAPER),
        (is_gate and finding.no_worse, Cause.NO_WORSE),
        (revision and finding.dearer, Cause.DEARER),
        (effect is Effect.SAME, Cause.EITHER_VERSION if revision else Cause.NO_BENEFIT),
    )
    return next((cause for applies, cause in rows if applies), None) or _why_unknown(finding, pairs)


def _loaded_too_seldom(effect: Effect, pairs: Sequence[Pair]) -> bool:
    """Whether the instruction loaded too seldom for the result to be about what it says."""
    if effect is Effect.BETTER:
        loaded, sound = load_count([pair for pair in pairs if pair.outcome is Outcome.WIN])
        return sound > 0 and not loaded
    loaded, sound = load_count(pairs)
    if effect is Effect.WORSE and 2 * loaded < sound:
        # One that seldom loads, and loses when it does, is not helped by loading more often.
        loaded, sound = load_count([pair for pair in pairs if pair.outcome is Outcome.LOSS])
    return 2 * loaded < sound


def _against_loading(pair: Pair) -> tuple[Obstacle, ...]:
    """What may have kept the candidate from loading."""
    return pair.candidate.obstacles if pair.candidate and pair.candidate.trial.loaded is False else ()


def blocking_pairs(pairs: Sequence[Pair]) -> list[Pair]:
    """The failed attempts at the slots that never got a valid pair."""
    filled = {pair.plan.slot for pair in pairs if pair.valid}
    return [pair for pair in pairs if pair.plan.slot not in filled and pair.outcome is not Outcome.PENDING]


def _why_unknown(finding: EffectFound, pairs: Sequence[Pair]) -> Cause:
    causes = Counter(_why_not_valid(pair) for pair in blocking_pairs(pairs))
    if causes:
        return causes.most_common(1)[0][0]
    if doubt := commonest_doubt(finding.doubtful if any(pair.sound for pair in pairs) else pairs):
        return _CAUSE_OF_DOUBT[doubt]
    return Cause.TOO_FEW_VALID if tally(pairs).pairs < FEWEST_VALID else Cause.UNSETTLED


def _why_not_valid(pair: Pair) -> Cause:
    if pair.basis is Basis.NO_ANSWER:
        return Cause.JUDGE_FAILED
    if pair.basis is Basis.BOTH_RAN_OUT and timed_out(pair):
        return Cause.TIME_LIMIT
    endings = [side.trial.ending for side in pair.sides]
    return Cause.API_FAILED if Ending.API in endings else Cause.TOO_FEW_VALID
