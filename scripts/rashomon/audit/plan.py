"""The free part of an audit: what its plan says of the items, and of what the pairs can settle."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from rashomon.audit.item_table import free_json, of_each_kind
from rashomon.audit.probes import batches, probe_range
from rashomon.audit.screening import FEWEST_LOADS, wins_for_a_verdict
from rashomon.audit.study import Audit
from rashomon.model.item import Item, ItemKind, tokens
from rashomon.model.manifest import Manifest
from rashomon.report.sentences.wording import margin_in_words
from rashomon.terminal_text import counted, listed, one_line, table

_MOST_SKILLS_A_TASK_LOADS = 2


def free_part_text(items: Sequence[Item]) -> str:
    rows = [
        (item.name, f"{tokens(item.size):,}", f"{tokens(item.always_sent):,}", "; ".join(_remarks(item)))
        for item in items
    ]
    sent = tokens(sum(item.always_sent for item in items))
    lines = [
        table([("Item", "Tokens", "In every request", "Notes"), *rows]),
        f"In all, {of_each_kind(items)}: about {sent:,} tokens in every request, at four characters a token.",
    ]
    if bare := sum(item.no_room for item in items):
        lines.append(
            f"The skill list has no room for {counted(bare, 'description')}. "
            "The model sees only the name of such a skill, and may never load it."
        )
    return "\n".join(lines)


def free_part_json(items: Sequence[Item]) -> dict[str, Any]:
    return {"items": [free_json(item) for item in items]}


def reach(manifest: Manifest) -> Iterator[str]:
    """What the limits on pairs can and cannot settle."""
    study, pairs = Audit(manifest), manifest.settings.pairs
    search = study.planned_search(probe_range(manifest.items)[1])
    varied, tasks = search.varied, len(search.goal.tasks)
    yield from _about_rules(study)
    needed = wins_for_a_verdict(len(varied), tasks)
    spare = pairs - search.fewest_pairs()
    named = min(len(varied), spare // max(1, needed - FEWEST_LOADS))
    yield (
        f"The search has up to {pairs} pairs for {counted(len(varied), 'item')} on {counted(tasks, 'task')}. "
        f"To be called `helps` or `hurts`, an item must decide about {needed} pairs in a row on one task. "
        + (
            f"There is room for that on about {counted(min(named, tasks), 'task')}. "
            if named
            else "There is little room for that. "
        )
        + "A small or occasional effect cannot be told from none."
    )
    if len(search.tasks) < tasks:
        yield (
            f"That is enough for only {len(search.tasks)} of the tasks, drawn at random. The rest only "
            f"check the proposal. To search them all takes --pairs {FEWEST_LOADS * tasks}."
        )
    skills = sum(item.kind is ItemKind.SKILL for item in varied)
    if (reached := _MOST_SKILLS_A_TASK_LOADS * len(search.tasks)) < skills:
        yield (
            f"Only a skill that loads {FEWEST_LOADS} times is tested. If a task loads up to "
            f"{_MOST_SKILLS_A_TASK_LOADS} skills, at least {skills - reached} of the {skills} will be "
            "`untested`, and stay. Add tasks for them, or audit a part of the library at a time."
        )
    margin = margin_in_words(manifest)
    if ties := study.ties_to_confirm():
        yield (
            f"A smaller set can be confirmed as no worse, within {margin}. That takes {ties} pairs if "
            f"all tie, and may take more than the limit of {study.planned_test.most_pairs} if results vary. "
            "It is a claim about the set as a whole, and not about each item."
        )
    else:
        yield (
            f"{counted(study.planned_test.most_pairs, 'pair')} cannot confirm a smaller set that is only "
            f"as good, within {margin}. Raise --max-pairs or --margin."
        )


def _about_rules(study: Audit) -> Iterator[str]:
    manifest = study.manifest
    if not batches(manifest.items):
        rules = study.state([]).search.rules
        found = rules.quoted_whole
        if rules.guarded:
            yield f"These hold one of the suite's guards, and stay: {listed(sorted(rules.guarded), 10)}."
        for quote in rules.unfound_guards:
            yield f"No item holds this guard of the suite, so it keeps none: {one_line(quote, 100)}"
        yield "No probes are written, so no guard is looked for. A section goes only if it `hurts`" + (
            f", or if the suite's rule checks quote all of it and none is needed: {listed(sorted(found))}."
            if found
            else ", since no trial shows whether a task called for all of it."
        )
        return
    (fewest, most), (least_calls, most_calls) = probe_range(manifest.items), study.writer_calls()
    yield (
        f"First a model lists the items' rules and guards, and writes {fewest} to {most} tasks for them, in "
        f"{least_calls} to {most_calls} calls. The trials and the cost above include these."
    )
    if unread := [item.name for item in manifest.items if not (item.kept or item.batch)]:
        yield (
            f"It cannot read these, so they stay: {listed(unread, 10)}. Give what a section imports as a "
            "path too, and audit a large library a part at a time."
        )


def _remarks(item: Item) -> Iterator[str]:
    if item.kept:
        yield "stays (--keep-item)"
    if item.no_room:
        yield "no room for its description"
    yield from (f"lint error: {message}" for message in item.lint_errors)
