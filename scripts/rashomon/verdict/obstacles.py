"""Which pairs may owe their outcome to Rashomon's own set-up. Real agents meet stray denials all the time,
so an obstacle counts only where it could have decided."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rashomon.model.pair import Basis, Outcome, Pair
from rashomon.model.trial import Obstacle, ObstacleKind, Side
from rashomon.verdict.check_health import both_passed

# With these an arm was not what it was meant to be, whatever its checks say.
_CHANGES_THE_ARM = (ObstacleKind.FAILED_LOAD, ObstacleKind.BROKEN_BY_REMOVAL)
_NEARLY_ALL = 0.75


def open_obstacles(pair: Pair, side: Side) -> list[Obstacle]:
    scored = pair.side(side)
    return list(scored.obstacles) if scored else []


def has_obstacles(pairs: Sequence[Pair]) -> bool:
    return any(side.trial.obstacles for pair in pairs for side in pair.sides)


def deciding_obstacles(pair: Pair, *, ties_favour_candidate: bool = False) -> list[Obstacle]:
    """Those without which the pair might have ended otherwise. Where a tie is enough for the candidate to
    ship, a hindered baseline matters too."""
    if not pair.valid:
        return []
    in_a_tie = list(Side) if ties_favour_candidate else [Side.CANDIDATE]
    hindered = [pair.winner.other] if pair.winner else in_a_tie
    by_eye = pair.basis is Basis.JUDGE or (pair.outcome is Outcome.TIE and pair.basis is not Basis.IDENTICAL)
    return [
        obstacle
        for side in Side
        for obstacle in open_obstacles(pair, side)
        if (
            by_eye
            if obstacle.kind is ObstacleKind.UNREADABLE_OUTPUT
            else side in hindered and not _incidental(obstacle, pair, side)
        )
    ]


def blocked_pairs(pairs: Sequence[Pair], *, fewest: int, ties_favour_candidate: bool) -> list[Pair]:
    """The hindered pairs of each task that has `fewest` of them, and next to no others."""
    hindered = [p for p in pairs if deciding_obstacles(p, ties_favour_candidate=ties_favour_candidate)]
    met, valid = Counter(p.plan.task for p in hindered), Counter(p.plan.task for p in pairs if p.valid)
    return [p for p in hindered if met[p.plan.task] >= max(fewest, _NEARLY_ALL * valid[p.plan.task])]


def _incidental(obstacle: Obstacle, pair: Pair, side: Side) -> bool:
    if obstacle.kind in _CHANGES_THE_ARM:
        return False
    if obstacle not in open_obstacles(pair, side.other):
        # With every check passed, it matters only if a judge could have liked the instruction's work better.
        own = pair.side(side)
        unloaded = own is not None and own.trial.loaded is False
        return both_passed(pair) and (pair.basis is Basis.NO_JUDGE or unloaded)
    if pair.outcome is not Outcome.TIE or both_passed(pair):
        return True  # the winner met it too, or it stopped neither
    # One obstacle can stop both sides, which then tie. Failed checks show that, or else the lack of any work.
    return not pair.checks and all(scored.trial.changed_files for scored in pair.sides)


def failed_loads(pairs: Sequence[Pair]) -> list[Obstacle]:
    """What kept the candidate from loading, one for each trial in which something did."""
    found = (
        next((o for o in open_obstacles(pair, Side.CANDIDATE) if o.kind is ObstacleKind.FAILED_LOAD), None)
        for pair in pairs
    )
    return [obstacle for obstacle in found if obstacle]
