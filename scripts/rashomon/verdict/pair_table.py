"""The pair table: from two trials and the judge's two answers to one outcome."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from rashomon.model.check import Check, CheckStatus, CheckType
from rashomon.model.pair import Basis, Outcome, Pair, scored_checks
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Classification, Judgment, ScoredTrial, Side
from rashomon.verdict.rule_checks import follows_more

_SUBSTANTIAL = (Classification.STRUCTURAL, Classification.CONTEXT_ADDITION)
_FOR = {Side.CANDIDATE: Outcome.WIN, Side.BASELINE: Outcome.LOSS}


def decide_pair(
    plan: PairPlan,
    checks: Sequence[Check],
    baseline: ScoredTrial | None,
    candidate: ScoredTrial | None,
    judgments: Sequence[Judgment] | None,
    *,
    left_out: bool = False,
) -> Pair:
    """`judgments` holds the answers so far, or is None when the run has no judge."""
    pending = Pair(plan, Outcome.PENDING, Basis.UNFINISHED, "", baseline, candidate)
    if baseline is None or candidate is None:
        return pending
    sides = {Side.BASELINE: baseline, Side.CANDIDATE: candidate}
    invalid = (Basis.LEFT_OUT, "the candidate did not load") if left_out else _invalid(checks, sides)
    if invalid:
        return replace(pending, outcome=Outcome.INVALID, basis=invalid[0], detail=invalid[1])
    first, second = baseline.trial, candidate.trial
    identical = (first.diff_digest, first.answer.strip()) == (second.diff_digest, second.answer.strip())
    asked = () if identical or judgments is None else tuple(judgments)
    if not identical and judgments is not None and len(asked) < 2:
        return replace(pending, judgments=asked)
    scored = scored_checks(checks, baseline, candidate)
    # Only a command can give two results for one piece of work. Any other check that differs saw a
    # difference in the steps taken.
    flaky = tuple(
        check.id
        for check in scored
        if identical
        and check.type is CheckType.COMMAND
        and baseline.results[check.id].passed != candidate.results[check.id].passed
    )
    counted = [] if identical else scored
    outcome, basis, detail = _by_measure(counted, sides, asked) or _by_judge(asked, identical)
    if basis is Basis.EVEN:
        outcome, basis, detail = _by_rules(checks, sides, asked) or (outcome, basis, detail)
    if basis is Basis.NO_JUDGE and scored_checks(checks) and not scored:
        outcome, basis, detail = Outcome.INVALID, Basis.CHECK_BROKEN, "no check could be scored, and no judge"
    return Pair(plan, outcome, basis, detail, baseline, candidate, asked, tuple(scored), flaky)


def _invalid(checks: Sequence[Check], sides: dict[Side, ScoredTrial]) -> tuple[Basis, str] | None:
    trials = {side: scored.trial for side, scored in sides.items()}
    for side, trial in trials.items():
        if trial.ending.is_fault:
            return Basis.FAULT, f"{side.value}: {trial.detail}"
    if len(models := {trial.model for trial in trials.values() if not trial.own_model}) > 1:
        return Basis.FAULT, f"the sides ran on different models: {' and '.join(sorted(models))}"
    if all(trial.ending.ran_out for trial in trials.values()):
        ways = sorted({trial.ending.how_it_stopped for trial in trials.values()})
        return Basis.BOTH_RAN_OUT, f"both sides {' or '.join(ways)}"
    for check in (check for check in checks if check.type is CheckType.COMMAND):
        statuses = {scored.results[check.id].status for scored in sides.values()}
        if statuses <= {CheckStatus.NOT_STARTED, CheckStatus.HUNG}:
            verb = "finish" if CheckStatus.HUNG in statuses else "start"
            return Basis.CHECK_BROKEN, f"the check '{check.id}' could {verb} on neither side"
    return None


def _by_measure(
    counted: Sequence[Check], sides: dict[Side, ScoredTrial], asked: Sequence[Judgment]
) -> tuple[Outcome, Basis, str] | None:
    score = {
        side: math.fsum(check.weight for check in counted if scored.results[check.id].passed)
        for side, scored in sides.items()
    }
    if late := next((side for side in Side if sides[side].trial.ending.ran_out), None):
        winner, basis = late.other, Basis.RAN_OUT
        detail = f"the {late.value} {sides[late].trial.ending.how_it_stopped}"
    elif not math.isclose(*score.values(), rel_tol=1e-14):  # 0.1 + 0.2 must equal 0.3
        winner, basis = max(Side, key=score.__getitem__), Basis.CHECKS
        total = math.fsum(check.weight for check in counted)
        detail = (
            f"checks: candidate {score[Side.CANDIDATE]:g}, baseline {score[Side.BASELINE]:g} of {total:g}"
        )
    else:
        return None
    if _preferred(asked, (Classification.STRUCTURAL,)) is winner.other:
        return (
            Outcome.TIE,
            Basis.DISPUTED,
            f"disputed: {detail}, but the judge prefers the {winner.other.value}",
        )
    return _FOR[winner], basis, detail


def _by_judge(asked: Sequence[Judgment], identical: bool) -> tuple[Outcome, Basis, str]:
    if identical:
        return Outcome.TIE, Basis.IDENTICAL, "identical work"
    if not asked:
        return Outcome.TIE, Basis.NO_JUDGE, "equal checks, and no judge"
    if winner := _preferred(asked, _SUBSTANTIAL):
        return _FOR[winner], Basis.JUDGE, f"the judge prefers the {winner.value} in both orders"
    if failed := next((judgment for judgment in asked if not judgment.usable), None):
        return Outcome.UNJUDGED, Basis.NO_ANSWER, f"no usable answer from the judge: {failed.reason}"
    if {judgment.winner for judgment in asked} == set(Side):
        return Outcome.TIE, Basis.SWAYED, "swayed: the judge's pick changed with the order"
    return Outcome.TIE, Basis.EVEN, "no substantial difference"


def _by_rules(
    checks: Sequence[Check], sides: dict[Side, ScoredTrial], asked: Sequence[Judgment]
) -> tuple[Outcome, Basis, str] | None:
    """Following rules makes no win of work that fails a check, or that the judge found worse in one order."""
    if not (ahead := follows_more(checks, sides)):
        return None
    winner, detail = ahead
    failed = not all(sides[winner].results[c.id].passed for c in scored_checks(checks, *sides.values()))
    if failed or any(_preferred([judgment], _SUBSTANTIAL) is winner.other for judgment in asked):
        return None
    return _FOR[winner], Basis.RULES, detail


def _preferred(asked: Sequence[Judgment], kinds: Sequence[Classification]) -> Side | None:
    winners = {judgment.winner if judgment.classification in kinds else None for judgment in asked}
    return winners.pop() if len(winners) == 1 else None
