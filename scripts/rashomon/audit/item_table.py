"""What an audit found for each item, as a table and as JSON."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from rashomon.audit.screening import FEWEST_LOADS, ItemVerdict, Record, rough_interval
from rashomon.audit.search import Search
from rashomon.audit.state import AuditState
from rashomon.model.item import Item, ItemKind, tokens
from rashomon.probe.rules import ENOUGH, RuleResult, RuleVerdict
from rashomon.report.blocks import Block, Estimate, Shape
from rashomon.terminal_text import counted, one_line

_TONES = {ItemVerdict.HELPS: "good", ItemVerdict.HURTS: "bad"}
_CAPTION = (
    "Each mark is how often the side that had the item won, less how often it lost, from −100% to +100%. Its "
    "line is a rough 95% interval. The search returns to the tasks where an item seems to matter, so this is "
    "not the suite's average, and an item that decides one task can have a verdict though its line crosses "
    "zero. “no-sign” means that the pairs gave no sign that it helps or hurts."
)


def of_each_kind(items: Sequence[Item], chosen: Sequence[Item] | None = None) -> str:
    """Such as "12 skills and 5 sections", or with a choice among them, "9 of 12 skills"."""
    phrases = []
    for kind in ItemKind:
        total = sum(item.kind is kind for item in items)
        if some := sum(item.kind is kind for item in (items if chosen is None else chosen)):
            phrases.append(("" if chosen is None else f"{some} of ") + counted(total, kind.value))
    return " and ".join(phrases)


def item_table(state: AuditState) -> Block:
    verdicts, order = state.search.verdicts, list(ItemVerdict)
    items = sorted(state.search.items, key=lambda i: (i not in state.remove, order.index(verdicts[i.name])))
    records = [_record(state, item) for item in items]
    rows = [
        (
            item.name,
            verdicts[item.name].value,
            f"{record.loaded} of {record.offered}" if record.offered else "",
            f"{tokens(item.size):,}",
            f"{tokens(item.always_sent):,}",
            _decision(state, item),
        )
        for item, record in zip(items, records)
    ]
    estimates = [_estimate(record, verdicts[item.name]) for item, record in zip(items, records)]
    header = ("Item", "Verdict", "Loaded", "Tokens", "In every request", "Proposal")
    return Block(Shape.TABLE, rows, "The items", header, estimates, _CAPTION)


def free_json(item: Item) -> dict[str, Any]:
    return {
        "name": item.name,
        "kind": item.kind.value,
        "kept": item.kept,
        "tokens": tokens(item.size),
        "tokens_in_every_request": tokens(item.always_sent),
        "no_room": item.no_room,
        "lint_errors": item.lint_errors,
    }


def item_json(state: AuditState, item: Item) -> dict[str, Any]:
    record, verdict = _record(state, item), state.search.verdicts[item.name]
    estimate = _estimate(record, verdict)
    return {
        **free_json(item),
        "verdict": verdict.value,
        "decision": _decision(state, item),
        "load_rate": record.loaded / record.offered if record.offered else None,
        "effect": estimate and {"estimate": estimate.value, "low": estimate.low, "high": estimate.high},
        "tasks": {task: tally._asdict() for task, tally in record.tasks.items() if record.loads[task]},
        "guard": item.name in state.search.rules.guarded,
        "rules": [found.json() for found in state.search.rules_of(item)],
    }


def _record(state: AuditState, item: Item) -> Record:
    return state.search.records.get(item.name) or Record()


def _estimate(record: Record, verdict: ItemVerdict) -> Estimate | None:
    if verdict is ItemVerdict.UNTESTED:
        return None
    return Estimate(record.total.net or 0.0, *rough_interval(record.total), _TONES.get(verdict, "even"))


def _decision(state: AuditState, item: Item) -> str:
    record, verdict = _record(state, item), state.search.verdicts[item.name]
    if item in state.remove:
        return f"remove: {_clearest(record, -1)}" if verdict is ItemVerdict.HURTS else _removal(state, item)
    if item.kept:
        return "keep: --keep-item"
    if reason := _kept_for_its_rules(state.search, item):
        return f"keep: {reason}"
    if item in state.put_back:
        return "keep: a task was lost without it"
    if verdict is ItemVerdict.HELPS:
        return f"keep: {_clearest(record, 1)}"
    if verdict is not ItemVerdict.UNTESTED:
        return (
            f"keep: it may help; {_clearest(record, 1)}"
            if state.search.hints_at_help(item)
            else "keep for now"
        )
    if not record.offered:
        return "keep"
    if not record.loaded:
        return "keep: never loaded" + (", and has no room for its description" if item.no_room else "")
    if item.kind is ItemKind.SECTION:
        return f"keep: {_not_exercised(state.search, item)}"
    return f"keep: loaded in fewer than {FEWEST_LOADS} sound pairs"


def _removal(state: AuditState, item: Item) -> str:
    words = {RuleVerdict.REDUNDANT: "followed anyway", RuleVerdict.IGNORED: "ignored"}
    counts = ((len(state.search.rules_of(item, verdict)), said) for verdict, said in words.items())
    found = ", ".join(f"{counted(count, 'rule')} {said}" for count, said in counts if count)
    return f"remove: {found}" if found else "remove"


def _kept_for_its_rules(search: Search, item: Item) -> str:
    if item.name in search.rules.guarded:
        return "it holds a guard"
    if item.name in search.rules.unread:
        return "it could not be checked for guards"
    if needed := search.rules_of(item, RuleVerdict.NEEDED):
        return f"the agent needs {_quoted(needed[0])}"
    unclear = search.rules_of(item, RuleVerdict.UNCLEAR)
    if unclear and search.verdicts[item.name] is ItemVerdict.NO_SIGN:
        return f"the agent may need {_quoted(unclear[0])}"
    return ""


def _not_exercised(search: Search, section: Item) -> str:
    if short := next((found for found in search.rules_of(section) if found.shortfall), None):
        return f"{_quoted(short)} did not arise {ENOUGH} times"
    return (
        "some of its text was not probed" if search.rules_of(section) else "no task is known to call for it"
    )


def _quoted(found: RuleResult) -> str:
    return f"“{one_line(found.rule.quote, 50)}”"


def _clearest(record: Record, sign: int) -> str:
    task, tally = max(record.tasks.items(), key=lambda entry: sign * (entry[1].wins - entry[1].losses))
    return f"{f'won {tally.wins}' if sign > 0 else f'lost {tally.losses}'} of {tally.pairs} on {task}"
