"""Asking the probe writer: once, and once more about whatever a script refused or found lacking."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping
from itertools import takewhile
from typing import Any

from rashomon.markdown import fenced
from rashomon.model.steps import Answer, ModelQuestion
from rashomon.probe.answers import Probes, checked_probes
from rashomon.probe.brief import Brief
from rashomon.probe.quotes import unquoted
from rashomon.probe.task_files import taken_paths
from rashomon.terminal_text import both_ends, one_line
from rashomon.verdict.diffs import fair_limit

AGENT = "probe-writer"
PAGES_ROOM = 120_000  # characters
_TEXT = {"type": "string"}


def _list_of(**fields: Mapping[str, Any]) -> dict[str, Any]:
    required = [name for name in fields if name != "files"]
    return {"type": "array", "items": {"type": "object", "properties": fields, "required": required}}


SCHEMA = {
    "type": "object",
    "properties": {
        "rules": _list_of(id=_TEXT, quote=_TEXT, guard={"type": "boolean"}),
        "tasks": _list_of(
            id=_TEXT,
            prompt=_TEXT,
            files=_list_of(path=_TEXT, text=_TEXT),
            criteria=_list_of(rule=_TEXT, text=_TEXT),
        ),
    },
    "required": ["rules", "tasks"],
}


def next_question(brief: Brief, answers: Mapping[str, Answer]) -> ModelQuestion | None:
    """None once the writer has had its turns. `answers` are all of the run's."""
    given = writer_answers(brief, answers)
    if len(given) > 1:
        return None
    mending = []
    if given and given[0].reply:
        if not (problems := list(_problems(brief, checked_probes(brief, given)))):
            return None
        earlier = json.dumps(given[0].reply, indent=1, ensure_ascii=False)
        mending = ["# Your first answer", fenced(earlier), "# What to mend", fenced("\n".join(problems))]
    prompt = "\n\n".join([*_request(brief), *mending])
    return ModelQuestion(_ids(brief)[len(given)], AGENT, SCHEMA, lambda _: prompt, taken_paths)


def written_probes(brief: Brief, answers: Mapping[str, Answer]) -> Probes:
    return checked_probes(brief, writer_answers(brief, answers))


def writer_answers(brief: Brief, answers: Mapping[str, Answer]) -> list[Answer]:
    """The second only mends the first, so it counts for nothing if the first is lost."""
    return [answers[name] for name in takewhile(answers.__contains__, _ids(brief))]


def _ids(brief: Brief) -> tuple[str, str]:
    return f"{brief.prefix}probes-1", f"{brief.prefix}probes-2"


def _request(brief: Brief) -> Iterator[str]:
    limit, given = fair_limit(list(brief.pages.values()), PAGES_ROOM), brief.defaults
    yield "# Instruction"
    yield from (fenced(f"[{name}]\n{both_ends(text, limit)}") for name, text in brief.pages.items())
    yield "# What to write"
    yield (
        f"Up to {brief.most_rules} rules, besides the guards, "
        f"and {brief.fewest_tasks} to {brief.most_tasks} tasks."
    )
    if brief.whole:
        yield (
            "The author will delete a section if none of its rules is needed. So list every rule, even an "
            "obvious one, in each text that has # in its name. A fact that the agent should act on is a rule "
            "too, and so is a heading that asks for something; one that names a topic needs no quote. "
            "Let each quote run on through the rule's reason and example, since a section stays if any "
            "of its text is in no quote. Leave out what no task could show. "
            "A section with a guard stays anyway, so list only its guards."
        )
    if given.cwd:
        yield f"The agent starts in the folder {given.cwd}."
    if given.allow.domains:
        yield f"The agent can reach these hosts: {', '.join(given.allow.domains)}."
    if given.user or given.replies:
        yield "A user answers the agent's questions."


def _problems(brief: Brief, probes: Probes) -> Iterator[str]:
    yield from (f"The {refusal.kind} {refusal.id} was refused. {refusal.why}" for refusal in probes.refused)
    if sum(not rule.guard for rule in probes.rules) < brief.most_rules:
        yield from _overlooked(brief, probes)
    if len(probes.tasks) < brief.most_tasks:
        yield from (f"No accepted task exercises the rule {rule.id}." for rule in probes.rules_without_a_task)
    if len(probes.tasks) < brief.fewest_tasks and not all(rule.guard for rule in probes.rules):
        yield f"Only {len(probes.tasks)} tasks were accepted, and {brief.fewest_tasks} are wanted."


def _overlooked(brief: Brief, probes: Probes) -> Iterator[str]:
    """A section with a guard stays whatever else it says, so its other rules are not asked for."""
    for name in brief.whole:
        rules = [rule for rule in probes.rules if rule.file == name]
        if not any(rule.guard for rule in rules):
            for piece in unquoted(brief.pages[name], [rule.quote for rule in rules])[:3]:
                yield f"This text of {name} is in no quote: {one_line(piece, 200)}"
