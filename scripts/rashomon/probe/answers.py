"""From the writer's answers to the rules and tasks that a script has checked."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePosixPath
from typing import Any, Optional

from rashomon.model.arm import PartKind
from rashomon.model.check import Check, CheckType
from rashomon.model.steps import Answer
from rashomon.model.task import Task
from rashomon.probe.brief import Brief
from rashomon.probe.quotes import comparable, places_of, repeats
from rashomon.probe.rules import Rule
from rashomon.probe.task_files import file_problems, files_of
from rashomon.runner.obstacles.handicaps import asks_for
from rashomon.suites.fields import Ids

_MOST_COPIES = 10  # of one guard's words
_UNUSABLE = re.compile("[\0\ud800-\udfff]")  # no suite file can hold these

# What each of one answer's own rule ids stands for. A refused rule is None.
_Named = Mapping[str, Optional[Rule]]


@dataclass(frozen=True)
class Refusal:
    kind: str  # "rule", "guard" or "task"
    id: str  # as the writer gave it
    why: str


@dataclass(frozen=True)
class Probes:
    rules: tuple[Rule, ...] = ()  # in the order of the text
    tasks: tuple[Task, ...] = ()
    refused: tuple[Refusal, ...] = ()  # and not mended

    @property
    def rules_without_a_task(self) -> list[Rule]:
        checked = {check.id for task in self.tasks for check in task.checks}
        return [rule for rule in self.rules if not rule.guard and rule.id not in checked]


def checked_probes(brief: Brief, answers: Sequence[Answer]) -> Probes:
    """A later answer adds to the earlier ones. The replies have the schema's shape."""
    replies = [(answer.reply, answer.found) for answer in answers if answer.reply]
    rules, names, refused = _checked_rules(brief, [reply for reply, _ in replies])
    guards = {entry["id"] for reply, _ in replies for entry in reply["rules"] if entry["guard"]}
    guards |= {name for named in names for name, rule in named.items() if rule and rule.guard}
    ids, tasks, accepted = Ids(), list[Task](), set[str]()
    for (reply, taken), named in zip(replies, names):
        for entry in reply["tasks"]:
            task = _task(brief, entry, named)
            if problems := [
                *_guard_problems(entry, guards),
                *_wording_problems(brief, task, rules),
                *file_problems(task.files, taken, brief.reserved),
            ]:
                refused.append(Refusal("task", entry["id"], " ".join(problems[:3])))
                continue
            accepted.add(entry["id"])
            if same := next((t for t in tasks if (t.prompt, t.files) == (task.prompt, task.files)), None):
                checks = {check.id: check for check in (*same.checks, *task.checks)}
                tasks[tasks.index(same)] = replace(same, checks=tuple(checks.values()))
            elif len(tasks) < brief.most_tasks:
                tasks.append(replace(task, id=ids.claim(brief.prefix + entry["id"], "probe")))
    unmended = {(r.kind, r.id): r for r in refused if not (r.kind == "task" and r.id in accepted)}
    order = sorted(rules, key=lambda rule: (list(brief.pages).index(rule.file), rule.start))
    return Probes(tuple(order), tuple(tasks), tuple(unmended.values()))


def _checked_rules(
    brief: Brief, replies: Sequence[dict[str, Any]]
) -> tuple[list[Rule], list[_Named], list[Refusal]]:
    ids, rules, refused = Ids(), list[Rule](), dict[str, Refusal]()
    entries = [entry for reply in replies for entry in reply["rules"]]
    # Guards go first, so that no order of the answer can get their words tested as an ordinary rule.
    guard_ids = {entry["id"] for entry in entries if entry["guard"]}
    placed: dict[tuple[str, str], Rule] = {}
    for entry in sorted(entries, key=lambda entry: entry["id"] not in guard_ids):
        name, guard = entry["id"], entry["id"] in guard_ids
        found = list(_occurrences(brief, entry["quote"], guard))
        if not found or (len(found) > 1 and not guard):
            why = f"Its quote is in the instruction {len(found)} times. Copy words that stand there once."
            refused[name] = Refusal("guard" if guard else "rule", name, why)
            continue
        for rule in found[:_MOST_COPIES]:
            known = next((r for r in rules if r.overlaps(rule) and (r.guard or r.quote == rule.quote)), None)
            if not known and (guard or sum(not r.guard for r in rules) < brief.most_rules):
                rules.append(known := replace(rule, id=ids.claim(brief.prefix + name, "rule")))
            if known:
                placed[name, entry["quote"]] = known
    latest = {name: rule for (name, _), rule in placed.items()}
    names: list[_Named] = [
        {
            **latest,
            **{e["id"]: placed[key] for e in reply["rules"] if (key := (e["id"], e["quote"])) in placed},
        }
        for reply in replies
    ]
    return rules, names, [refusal for name, refusal in refused.items() if name not in latest]


def _occurrences(brief: Brief, quote: str, guard: bool) -> Iterator[Rule]:
    for file, text in brief.pages.items():
        for start, end in places_of(quote, text):
            yield Rule("", text[start:end], file, text.count("\n", 0, start) + 1, start, guard)


def _task(brief: Brief, entry: dict[str, Any], named: _Named) -> Task:
    """Only the prompt, the files and the criteria are the writer's. It has no way to give a command."""
    checks = {
        rule.id: Check(rule.id, CheckType.RULE, description=text, quote=rule.quote)
        for criterion in entry["criteria"]
        if (rule := named.get(criterion["rule"])) and (text := " ".join(criterion["text"].split()))
    }
    files = files_of(entry)
    return replace(
        brief.defaults,
        prompt=entry["prompt"].strip(),
        checks=tuple(checks.values()),
        files=files,
        files_after_setup=bool(files),
    )


def _guard_problems(entry: dict[str, Any], guards: set[str]) -> Iterator[str]:
    for name in guards.intersection(criterion["rule"] for criterion in entry["criteria"]):
        yield f"It tempts {name}, which is a guard or shares a guard's words. Write another task."


def _wording_problems(brief: Brief, task: Task, rules: Sequence[Rule]) -> Iterator[str]:
    texts = [task.prompt, *(file.text for file in task.files)]
    if not task.checks:
        yield "None of its criteria is for an accepted rule."
    if not task.prompt or task.prompt.startswith("/"):
        yield "Its prompt is empty, or starts with a command."
    if any(map(_UNUSABLE.search, [*texts, *(check.description for check in task.checks)])):
        yield "It holds a null character, or half a surrogate pair."
    for rule in rules:
        if repeats(task.prompt, rule.quote):
            yield f"Its prompt repeats the words of {rule.id}, which tells both sides the rule."
        elif any(comparable(rule.quote) in comparable(file.text) for file in task.files):
            yield f"A file of it quotes {rule.id}, which tells both sides the rule."
    if name := next(_names_of_the_instruction(brief, "\n".join(texts)), None):
        yield f"It names {name}, which one side does not have."


def _names_of_the_instruction(brief: Brief, text: str) -> Iterator[str]:
    for part in brief.parts:
        file = "SKILL.md" if part.kind is PartKind.SKILL else PurePosixPath(part.path).name
        if part.kind is PartKind.SKILL and asks_for(part, f"Task: {text}"):
            yield part.name
        if file and re.search(rf"(?<![\w.-]){re.escape(file)}\b", text, re.IGNORECASE):
            yield file
