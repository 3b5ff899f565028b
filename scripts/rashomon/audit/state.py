"""Where an audit stands, as a function of its rules and its pairs so far: search, propose, confirm."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from itertools import count

from rashomon.audit.confirm import RETEST, Confirmation, in_round
from rashomon.audit.item_rules import ItemRules
from rashomon.audit.recheck import LAST_CHECK, RECHECK, Recheck
from rashomon.audit.search import SEARCH, Search
from rashomon.model.goal import Goal, draw
from rashomon.model.item import Item
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import EVIDENCE, PairPlan
from rashomon.verdict.doubt import will_last
from rashomon.verdict.recommendation import blocking_pairs
from rashomon.verdict.rule_checks import on_the_work_alone

MOST_INVALID = 8


class AuditStatus(str, Enum):
    UNFINISHED = "unfinished"
    CONFIRMED = "confirmed"
    NOTHING_TO_REMOVE = "nothing-to-remove"
    NOT_CONFIRMED = "not-confirmed"
    REFUTED = "refuted"
    NOT_MEASURED = "not-measured"
    TOO_MANY_INVALID = "too-many-invalid"


@dataclass(frozen=True)
class AuditState:
    status: AuditStatus
    search: Search
    next: list[PairPlan] = field(default_factory=list)
    test: Confirmation | None = None  # of the latest proposal
    put_back: frozenset[Item] = frozenset()  # of the first proposal, after it lost a task
    also_lost: tuple[str, ...] = ()  # tasks that it lost outside its test
    withdrawn: tuple[Item, ...] = ()  # from proposals that were tested, because they have to stay

    @property
    def remove(self) -> tuple[Item, ...]:
        standing = self.status in (AuditStatus.CONFIRMED, AuditStatus.NOT_CONFIRMED, AuditStatus.UNFINISHED)
        return self.test.removed if self.test and standing else ()


def audit_state(
    items: Sequence[Item], rules: ItemRules, goal: Goal, search_pairs: int, pairs: Sequence[Pair]
) -> AuditState:
    """`goal` is that of the first confirmation. Once a proposal has pairs, it is read from their plans, so
    that a rescored search cannot change what was tested."""
    staged: dict[str, list[Pair]] = defaultdict(list)
    for pair in pairs:
        # Each rule of a probe counts for its own item. As a tie-break it would credit all on that side.
        searched_probe = pair.plan.stage == SEARCH and pair.plan.task in rules.probes
        staged[pair.plan.stage] += on_the_work_alone([pair]) if searched_probe else [pair]
    search = Search(items, replace(goal, pairs=search_pairs), staged[SEARCH], rules)
    if rules.to_do:
        return AuditState(AuditStatus.UNFINISHED, search)
    goal = _without_unusable_probes(goal, search)
    if not staged[EVIDENCE]:
        if ended := _stopped(AuditState(AuditStatus.UNFINISHED, search), staged[SEARCH], search.next_pairs()):
            return ended
        if search.not_measured or (not search.pairs and (search.varied or rules.unread)):
            return AuditState(AuditStatus.NOT_MEASURED, search)
        return _round(search, goal, 1, search.proposal(), staged)
    rounds = next(number for number in count(1) if not staged[in_round(EVIDENCE, number + 1)])
    tested = _removed_in(search, staged[in_round(RETEST, rounds)] or staged[in_round(EVIDENCE, rounds)])
    # The pairs speak only for the set that they tested, so a smaller proposal begins a new round.
    proposal = tuple(item for item in tested if item in search.removable)
    state = _round(search, goal, rounds if proposal == tested else rounds + 1, proposal, staged)
    withdrawn = tuple(item for item in _removed_in(search, staged[EVIDENCE]) if item not in search.removable)
    return replace(state, withdrawn=withdrawn)


def _without_unusable_probes(goal: Goal, search: Search) -> Goal:
    """A probe that had no sound pair would only keep the test from confirming anything."""
    unusable = search.rules.probes - {pair.plan.task for pair in search.sound}
    return replace(goal, tasks=tuple(task for task in goal.tasks if task not in unusable) or goal.tasks)


def _removed_in(search: Search, test: Sequence[Pair]) -> tuple[Item, ...]:
    return tuple(item for item in search.items if item.span in test[0].plan.removed)


def _round(
    search: Search, goal: Goal, number: int, proposal: tuple[Item, ...], staged: Mapping[str, list[Pair]]
) -> AuditState:
    def played(stage: str) -> list[Pair]:
        return staged[in_round(stage, number)]

    def confirmation(stage: str, proposed: tuple[Item, ...]) -> Confirmation:
        removed = _removed_in(search, played(stage)) if played(stage) else proposed
        return Confirmation(_goal_of(goal, in_round(stage, number)), stage, number, removed, played(stage))

    if not proposal:
        return AuditState(AuditStatus.NOTHING_TO_REMOVE, search)
    first = confirmation(EVIDENCE, proposal)
    if played(RETEST):
        second = confirmation(RETEST, ())
        state = _testing(search, second, frozenset(first.removed) - set(second.removed))
        confirmed = state.status is AuditStatus.CONFIRMED
        return _last_checked(state, second, played(LAST_CHECK)) if confirmed else state
    state = _testing(search, first)
    if state.status not in (AuditStatus.CONFIRMED, AuditStatus.NOT_CONFIRMED, AuditStatus.REFUTED):
        return state
    recheck = Recheck(search, first, played(RECHECK))
    if ended := _stopped(state, played(RECHECK), recheck.wave):
        return ended
    if not (needed := recheck.put_back):
        return state
    if careful := tuple(item for item in first.removed if item not in needed):
        return _testing(search, confirmation(RETEST, careful), needed)
    if all(len(found) == 1 for _, found in recheck.found):
        return AuditState(AuditStatus.NOTHING_TO_REMOVE, search, test=first, put_back=needed)
    return AuditState(
        AuditStatus.REFUTED, search, test=first, also_lost=tuple(task for task, _ in recheck.found)
    )


def _last_checked(state: AuditState, test: Confirmation, pairs: Sequence[Pair]) -> AuditState:
    check = Recheck(state.search, test, pairs)
    lost = tuple(task for task, _ in check.found)
    return _stopped(state, pairs, check.wave) or (
        replace(state, status=AuditStatus.REFUTED, also_lost=lost) if lost else state
    )


def _goal_of(goal: Goal, stage: str) -> Goal:
    """A later test draws its tasks afresh, since the first one's shaped the proposal."""
    return goal if stage == EVIDENCE else replace(goal, seed=draw(goal.seed, stage) % 1_000_000)


def _stopped(state: AuditState, pairs: Sequence[Pair], wave: list[PairPlan]) -> AuditState | None:
    """None once an exploring stage is complete."""
    if any(pair.outcome is Outcome.PENDING for pair in pairs):
        return replace(state, status=AuditStatus.UNFINISHED)
    invalid = sum(not pair.valid and pair.plan.id not in state.search.goal.forgiven for pair in pairs)
    if wave and invalid >= max(MOST_INVALID, sum(pair.valid for pair in pairs) // 2):
        return replace(state, status=AuditStatus.TOO_MANY_INVALID)
    return replace(state, status=AuditStatus.UNFINISHED, next=wave) if wave else None


def _testing(search: Search, test: Confirmation, put_back: frozenset[Item] = frozenset()) -> AuditState:
    pending = any(pair.outcome is Outcome.PENDING for pair in test.pairs)
    wave = [] if pending else test.next_pairs()
    rows = (
        (pending or wave, AuditStatus.UNFINISHED),
        (test.passed, AuditStatus.CONFIRMED),
        (test.refuted, AuditStatus.REFUTED),
        (blocking_pairs(test.pairs), AuditStatus.TOO_MANY_INVALID),
        (will_last(test.found.doubtful, test.pairs), AuditStatus.NOT_MEASURED),
    )
    status = next((status for applies, status in rows if applies), AuditStatus.NOT_CONFIRMED)
    return AuditState(status, search, wave, test, put_back)
