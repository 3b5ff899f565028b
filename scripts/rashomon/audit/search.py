"""The audit's search: a coin gives each item to one side of each pair, so every pair informs on all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from rashomon.audit.item_rules import ItemRules
from rashomon.audit.screening import FEWEST_LOADS, ItemVerdict, Record, effects
from rashomon.audit.suspects import Chances, chances
from rashomon.model.goal import Goal, draw
from rashomon.model.item import Item, ItemKind
from rashomon.model.pair import Outcome, Pair
from rashomon.model.steps import PairPlan
from rashomon.model.trial import Side
from rashomon.probe.rules import RuleResult, RuleVerdict
from rashomon.verdict.doubt import TRIES_FOR_A_SOUND_PAIR, on_unmeasured_tasks

SEARCH = "search"
_WAVE = 4
_PAIRS_ON_EACH_TASK = 3
_FEWEST_PAIRS = 8
_MOST_PAIRS_TO_SEE_A_LOAD = 8  # on one task
# A task has no more to tell after this many ties in a row, unless an item is still likely to decide it.
_QUIET, _STILL_LIKELY = 4, 0.2
# What a task that nothing explains yet is worth, and a verdict, beside doubt about what to keep.
_UNEXPLAINED, _FOR_A_VERDICT = 0.5, 0.3
# An item stays at either. Removing a helpful one costs more than keeping an idle one.
_KEEP_AT_CHANCE, _KEEP_AT_EVIDENCE = 0.15, 5.0
_SCORES = {Outcome.WIN: 1, Outcome.TIE: 0, Outcome.LOSS: -1}


def default_search_pairs(tasks: int) -> int:
    return min(max(64, 4 * tasks), 200)


def _wants_more_pairs(found: RuleResult) -> bool:
    if found.verdict is RuleVerdict.IGNORED:
        # Three trials make a rule that is followed 9 times in 10 look ignored about once in 40.
        return found.with_it.met > 0
    return found.shortfall > 0 and found.verdict is not RuleVerdict.UNTESTED


@dataclass(frozen=True)
class Search:
    items: Sequence[Item]
    goal: Goal  # its `pairs` is the most for the search
    pairs: Sequence[Pair]
    rules: ItemRules

    @cached_property
    def varied(self) -> list[Item]:
        """The rest are on both sides of every pair, so that no trial runs without a guard."""
        fixed = self.rules.guarded | self.rules.unread
        return [item for item in self.items if not item.kept and item.name not in fixed]

    @cached_property
    def _rule_results(self) -> dict[str, list[RuleResult]]:
        return {name: [rule.result(self.pairs) for rule in of] for name, of in self.rules.of_item.items()}

    def rules_of(self, item: Item, verdict: RuleVerdict | None = None) -> list[RuleResult]:
        return [found for found in self._rule_results.get(item.name, ()) if verdict in (None, found.verdict)]

    @cached_property
    def sound(self) -> list[Pair]:
        return [pair for pair in self.pairs if pair.sound]

    @property
    def not_measured(self) -> list[Pair]:
        """The doubtful pairs that keep the items from being judged, if any do."""
        return self._blocked or ([] if self.sound else [pair for pair in self.pairs if pair.doubt])

    @cached_property
    def _blocked(self) -> list[Pair]:
        """An item that is blocked on the task that it is meant for would look idle. Failed checks alone do
        not end the search, since each side lacks half of the items. Nor does a blocked probe: its rules
        stay untested."""
        valid = [pair for pair in self.pairs if pair.valid and pair.plan.task not in self.rules.probes]
        return [pair for pair in on_unmeasured_tasks(valid, TRIES_FOR_A_SOUND_PAIR) if pair.obstacles]

    @cached_property
    def records(self) -> dict[str, Record]:
        """A pair that an obstacle may have decided says nothing about the items."""
        return self._records([pair for pair in self.pairs if pair.valid and not pair.obstacles])

    def _records(self, pairs: Sequence[Pair]) -> dict[str, Record]:
        # An item that the user kept later, on resuming, still has the record of its pairs.
        lacked = {span for pair in self.pairs for side in Side for span in pair.plan.removed_from(side)}
        lacked.update(item.span for item in self.varied)
        varied = {item.span: (item, Record()) for item in self.items if item.span in lacked}
        for pair in pairs:
            baseline_lacks, candidate_lacks = (set(pair.plan.removed_from(side)) for side in Side)
            only_there = (candidate_lacks - baseline_lacks, baseline_lacks - candidate_lacks)
            for side, sign, spans in zip(pair.sides, (-1, 1), only_there):
                score = sign * _SCORES[pair.outcome]
                for item, record in map(varied.__getitem__, spans):
                    record.add(pair.plan.task, score, item.part in side.trial.used, pair.sound)
        return {item.name: record for item, record in varied.values()}

    @cached_property
    def verdicts(self) -> dict[str, ItemVerdict]:
        # A hindered side's wins are sound and its losses are not, so the sound pairs alone would flatter it.
        valid = [pair for pair in self.pairs if pair.valid]
        views = [self.records]
        if any(pair.obstacles for pair in valid):
            views.append(self._records(valid))
        found = effects(views, len(self.goal.tasks))
        return {
            item.name: found.get(
                item.name, ItemVerdict.NO_SIGN if self.exercised(item) else ItemVerdict.UNTESTED
            )
            for item in self.items
        }

    def exercised(self, item: Item) -> bool:
        """Whether trials put the item to the test, so that it means something if it showed no sign of help.

        A skill loads when the agent finds it relevant. A section reaches the agent with its whole file, on
        any task, so all of its text must be in rules that arose often enough.
        """
        if item.kind is ItemKind.SKILL:
            return self.records.get(item.name, Record()).sound_loads >= FEWEST_LOADS
        return item.name in self.rules.quoted_whole and not any(r.shortfall for r in self.rules_of(item))

    @cached_property
    def removable(self) -> list[Item]:
        """The rest stay, whatever any pair shows."""
        tested = (item for item in self.varied if self.verdicts[item.name] is not ItemVerdict.UNTESTED)
        return [item for item in tested if not self.rules_of(item, RuleVerdict.NEEDED)]

    @property
    def harmful_but_needed(self) -> list[Item]:
        harmful = (item for item in self.varied if self.verdicts[item.name] is ItemVerdict.HURTS)
        return [item for item in harmful if item not in self.removable]

    @cached_property
    def _chances(self) -> Chances:
        return chances(self.records, len(self.goal.tasks))

    def hints_at_help(self, item: Item) -> bool:
        """Far short of proof, and reason enough to keep it. Its own record counts too, since several items
        may help on one task."""
        evidence = self.records[item.name].evidence(ItemVerdict.HELPS, len(self.goal.tasks))
        chance = self._chances.overall.get((item.name, ItemVerdict.HELPS), 0.0)
        return chance >= _KEEP_AT_CHANCE or evidence >= _KEEP_AT_EVIDENCE

    def proposal(self) -> tuple[Item, ...]:
        """The items to remove."""
        return tuple(
            item
            for item in self.removable
            if self.verdicts[item.name] is ItemVerdict.HURTS
            or (
                self.verdicts[item.name] is ItemVerdict.NO_SIGN
                and not (self.hints_at_help(item) or self.rules_of(item, RuleVerdict.UNCLEAR))
            )
        )

    def next_pairs(self) -> list[PairPlan]:
        first = max((pair.plan.slot for pair in self.pairs), default=-1) + 1
        left = self.goal.pairs - sum(pair.valid for pair in self.pairs)
        tasks = self._next_tasks()[: max(left, 0)] if self._open and self.tasks and not self._blocked else []
        return [self._plan(slot, task) for slot, task in enumerate(tasks, first)]

    @cached_property
    def tasks(self) -> tuple[str, ...]:
        """All, or a random choice of as many as can have their pairs. Spread any thinner, the search would
        see no skill load often enough."""
        drawn = sorted(self.goal.tasks, key=lambda task: draw(self.goal.seed, SEARCH, task))
        chosen = set(drawn[: self.goal.pairs // _PAIRS_ON_EACH_TASK])
        return tuple(task for task in self.goal.tasks if task in chosen)

    def fewest_pairs(self) -> int:
        return min(self.goal.pairs, max(_FEWEST_PAIRS, _PAIRS_ON_EACH_TASK * len(self.tasks)))

    @cached_property
    def _open(self) -> list[Item]:
        """An item with a verdict is no longer varied, since it would drown out what the others do."""
        settled = (ItemVerdict.HELPS, ItemVerdict.HURTS)
        return [item for item in self.varied if self.verdicts[item.name] not in settled]

    def _next_tasks(self) -> list[str]:
        """Rounds of all tasks, and then the tasks that may still tell something."""
        played, rounds = len(self.pairs), replace(self.goal, tasks=self.tasks, confirm=False)
        if (missing := self.fewest_pairs() - sum(pair.valid for pair in self.pairs)) > 0:
            # Few at a time at first, so that a broken set-up is not paid for on every task.
            return [rounds.task_at(slot) for slot in range(played, played + min(missing, 2 * _WAVE))]
        worth = {task: self._worth_of_trying(task) for task in self.tasks}
        return (sorted(filter(worth.get, worth), key=worth.__getitem__, reverse=True) * 2)[:_WAVE]

    def _worth_of_trying(self, task: str) -> float:
        outcomes = [pair.outcome for pair in self.pairs if pair.valid and pair.plan.task == task]
        open_records = {item.name: self.records[item.name] for item in self._open}
        loading = [record for record in open_records.values() if record.loads.get(task)]
        if len(outcomes) < _MOST_PAIRS_TO_SEE_A_LOAD and (
            any(record.loaded < FEWEST_LOADS for record in loading) or self._could_settle_a_rule(task)
        ):
            return 1.0
        suspects = self._chances.by_task.get(task, {})
        likeliest = max((chance for (name, _), chance in suspects.items() if name in open_records), default=0)
        if not loading or (set(outcomes[-_QUIET:]) <= {Outcome.TIE} and likeliest < _STILL_LIKELY):
            return 0.0
        unexplained = 1 - sum(suspects.values())
        worth = self._chances.doubt(task) + _UNEXPLAINED * unexplained + _FOR_A_VERDICT * likeliest
        return worth / (1 + len(outcomes)) ** 2

    def _could_settle_a_rule(self, task: str) -> bool:
        return any(
            task in rule.tasks and _wants_more_pairs(found)
            for item in self._open
            for rule, found in zip(self.rules.of_item.get(item.name, ()), self.rules_of(item))
        )

    def _plan(self, slot: int, task: str) -> PairPlan:
        harmful = [item.span for item in self.removable if self.verdicts[item.name] is ItemVerdict.HURTS]
        lacks = {side: list(harmful) for side in Side}
        for item in self._open:
            lacks[list(Side)[draw(self.goal.seed, SEARCH, slot, item.name) % 2]].append(item.span)
        return PairPlan(
            slot, 0, task, SEARCH, tuple(lacks[Side.CANDIDATE]), None, tuple(lacks[Side.BASELINE])
        )
