"""Rule checks. An instruction must not grade itself, so they only break ties, and outweigh no real loss."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace

from rashomon.model.check import Check, CheckType
from rashomon.model.pair import Basis, Outcome, Pair
from rashomon.model.trial import CriterionResult, ScoredTrial, Side


def follows_more(checks: Sequence[Check], sides: dict[Side, ScoredTrial]) -> tuple[Side, str] | None:
    """The side that met more of the rules that arose on both, and the score in words."""
    marked = {
        check: {side: scored.criteria[check.id].result for side, scored in sides.items()}
        for check in checks
        if check.type is CheckType.RULE and all(check.id in scored.criteria for scored in sides.values())
    }
    arose = [check for check, marks in marked.items() if CriterionResult.NOT_EXERCISED not in marks.values()]
    score = {s: math.fsum(c.weight for c in arose if marked[c][s] is CriterionResult.MET) for s in Side}
    if math.isclose(*score.values(), rel_tol=1e-14):
        return None
    total = math.fsum(check.weight for check in arose)
    detail = (
        f"rules followed: candidate {score[Side.CANDIDATE]:g}, baseline {score[Side.BASELINE]:g} of {total:g}"
    )
    return max(Side, key=score.__getitem__), detail


def decided_by_rules(pairs: Sequence[Pair]) -> int:
    return sum(pair.basis is Basis.RULES for pair in pairs)


def on_the_work_alone(pairs: Sequence[Pair]) -> list[Pair]:
    """As the pairs would have ended with no rule checks."""
    return [replace(p, outcome=Outcome.TIE, basis=Basis.EVEN) if p.basis is Basis.RULES else p for p in pairs]
