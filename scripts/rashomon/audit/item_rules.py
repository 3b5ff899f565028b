"""The rules in an audit's items. A rule belongs to every item in which its quote stands."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from rashomon.audit.probes import briefs, item_pages
from rashomon.model.check import CheckType
from rashomon.model.item import Item, ItemKind
from rashomon.model.manifest import Manifest
from rashomon.model.pair import Pair
from rashomon.model.steps import Answer, ModelQuestion
from rashomon.model.task import Task
from rashomon.model.trial import Side
from rashomon.probe.answers import Probes
from rashomon.probe.quotes import SHORTEST_QUOTE, comparable, unquoted
from rashomon.probe.rules import Rule, RuleResult, rule_result
from rashomon.probe.writer import next_question, writer_answers, written_probes


@dataclass(frozen=True)
class ItemRule:
    rule: Rule
    holders: tuple[Item, ...]
    tasks: frozenset[str]  # those that check it. Another task may give the same id to another rule

    def result(self, pairs: Sequence[Pair]) -> RuleResult:
        return rule_result(self.rule, [seen for pair in pairs for seen in self._as_a_probe(pair)])

    def _as_a_probe(self, pair: Pair) -> Iterator[Pair]:
        """The pair with the rule on the candidate's side, if it reached one side and the other lacked it."""
        for side in Side if pair.plan.task in self.tasks else ():
            having, lacking = pair.side(side), pair.side(side.other)
            if not (having and lacking):
                continue
            reached = any(
                item.part in having.trial.used and item.span not in pair.plan.removed_from(side)
                for item in self.holders
            )
            if reached and all(item.span in pair.plan.removed_from(side.other) for item in self.holders):
                # `loaded` is about that side's other items, which may have nothing to do with this task.
                lacking = replace(lacking, trial=replace(lacking.trial, loaded=None))
                yield replace(pair, baseline=lacking, candidate=having)


@dataclass(frozen=True)
class ItemRules:
    """Items go by their names here. An audit with no probes and no rule checks has none of this."""

    of_item: Mapping[str, Sequence[ItemRule]] = field(default_factory=dict)
    guarded: frozenset[str] = frozenset()
    unread: frozenset[str] = frozenset()  # the writer's search for guards missed these, or went wrong
    quoted_whole: frozenset[str] = frozenset()  # sections with no text outside their rules
    probes: frozenset[str] = frozenset()  # the ids of the tasks that were written for this audit
    unfound_guards: Sequence[str] = ()  # those of the suite that no item holds
    to_do: Sequence[ModelQuestion | Task] = ()  # before the first pair


def item_rules(manifest: Manifest, answers: Mapping[str, Answer]) -> ItemRules:
    asked = briefs(manifest)
    if questions := [question for brief in asked.values() if (question := next_question(brief, answers))]:
        return ItemRules(to_do=questions)
    written = {number: written_probes(brief, answers) for number, brief in asked.items()}
    read = {n for n, brief in asked.items() if _guards_are_known(written[n], writer_answers(brief, answers))}
    unread = (i.name for i in manifest.items if asked and not (i.kept or i.batch in read))
    probes, added = [task for n in sorted(read) for task in written[n].tasks], manifest.goal.tasks
    return replace(
        _tied_to_items(manifest, [rule for each in written.values() for rule in each.rules]),
        unread=frozenset(unread),
        probes=frozenset(task.id for task in probes),
        to_do=[task for task in probes if task.id not in added],
    )


def _guards_are_known(probes: Probes, answers: Sequence[Answer]) -> bool:
    """A guard whose quote was not found could be in any item of the batch."""
    return any(a.reply for a in answers) and not any(refusal.kind == "guard" for refusal in probes.refused)


def _tied_to_items(manifest: Manifest, written: Sequence[Rule]) -> ItemRules:
    tasks_of: dict[tuple[str, str], set[str]] = {(r.id, r.quote): set() for r in written if not r.guard}
    for task in manifest.suite.tasks:
        for check in task.checks:
            if check.type is CheckType.RULE:
                tasks_of.setdefault((check.id, check.quote), set()).add(task.id)
    guards = [*manifest.suite.guards, *(rule.quote for rule in written if rule.guard)]
    if not (tasks_of or guards):
        return ItemRules()
    texts = {item: "\n".join(item_pages(manifest.candidate, item).values()) for item in manifest.items}
    searchable = [(item, comparable(text)) for item, text in texts.items()]

    def holders(quote: str) -> tuple[Item, ...]:
        wanted = comparable(quote)
        return tuple(item for item, text in searchable if len(wanted) >= SHORTEST_QUOTE and wanted in text)

    of_item: dict[str, list[ItemRule]] = {}
    for (name, quote), tasks in tasks_of.items():
        tied = ItemRule(Rule(name, quote), holders(quote), frozenset(tasks))
        for item in tied.holders:
            of_item.setdefault(item.name, []).append(tied)
    whole = (
        item.name
        for item, text in texts.items()
        if item.kind is ItemKind.SECTION and item.name in of_item and not item.imports
        if not unquoted(text, [tied.rule.quote for tied in of_item[item.name]])
    )
    guarded = (item.name for quote in guards for item in holders(quote))
    lost = [quote for quote in manifest.suite.guards if not holders(quote)]
    return ItemRules(of_item, frozenset(guarded), quoted_whole=frozenset(whole), unfound_guards=lost)
