"""Asking the grader about one trial: did our set-up keep the agent from needed work, and which of the task's
criteria did it meet?"""

from __future__ import annotations

import threading
from dataclasses import replace
from pathlib import Path
from typing import Any

from rashomon.model.manifest import Manifest
from rashomon.model.pair import Basis, Pair, scored_checks
from rashomon.model.task import Task
from rashomon.model.trial import CriterionResult, Grade, Mark, Side, criteria_of
from rashomon.runner.agent.call import paid
from rashomon.runner.agent.plain_call import CallRole, NoAnswer, plain_response, structured_reply
from rashomon.runner.obstacles.lacks import Lack, lacks_of, obstacle_for
from rashomon.runner.readers.grader_input import GraderInput, grader_input
from rashomon.runner.session import Session
from rashomon.store.trial_folder import TrialFolder
from rashomon.terminal_text import one_line

_MOST_OBSTACLES = 10
_SHORTEST_QUOTE = 8  # a word or two can be found in any trial
_grading: dict[Path, threading.Lock] = {}  # pairs that run at once can share a baseline


def grade(
    session: Session, task: Task, folder: TrialFolder, *, skip: bool = False, afresh: bool = False
) -> None:
    """See that a finished trial's folder holds a grade. With `skip`, a note that none is needed will do."""
    judging = session.manifest.judging
    with _grading.setdefault(folder.path, threading.Lock()):
        stored = None if afresh else folder.grade(judging)
        if stored is None or (stored.skipped and not skip):
            folder.write_grade(Grade(skipped=True) if skip else _ask(session, task, folder), judging)


def _ask(session: Session, task: Task, folder: TrialFolder) -> Grade:
    manifest, trial = session.manifest, folder.trial()
    assert trial
    shown = grader_input(manifest, task, trial, folder)
    role = CallRole("grader", "trial-grader", grade_schema(manifest, task))

    def once(allowance: float | None) -> Grade:
        with session.showing(f"{folder.path.parent.name} {task.id}: grader, {folder.path.name}"):
            try:
                reply = structured_reply(plain_response(session, role, shown.prompt, allowance))
            except NoAnswer as error:
                return Grade(failure=str(error))
        return checked_grade(reply, shown, manifest, task)

    first = paid(session, once)
    if not first.failure:
        return first
    second = paid(session, once)
    return first if second.failure and first.obstacles else second


def could_change_nothing(pair: Pair, side: Side, task: Task) -> bool:
    """This side met no refusal and passed every check, and the judge cannot make it the loser."""
    scored, other = pair.side(side), pair.side(side.other)
    assert scored and other
    checks = scored_checks(task.checks, scored, other)
    trial = scored.trial
    if criteria_of(task) or not checks or trial.refusals or trial.ending.ran_out or trial.loaded is False:
        return False
    passed, other_passed = (all(one.results[c.id].passed for c in checks) for one in (scored, other))
    return passed and (pair.basis is Basis.IDENTICAL or not other_passed)


def grade_schema(manifest: Manifest, task: Task) -> dict[str, Any]:
    def list_of(**fields: dict[str, Any]) -> dict[str, Any]:
        return {"type": "array", "items": {"type": "object", "properties": fields, "required": list(fields)}}

    text, ids = {"type": "string"}, [check.id for check in criteria_of(task)]
    kinds, results = [lack.value for lack in lacks_of(manifest, task)], [r.value for r in CriterionResult]
    return {
        "type": "object",
        "properties": {
            "obstacles": list_of(kind={**text, "enum": kinds}, name=text, quote=text),
            "stopped_to_ask": {"type": "boolean"},
            "criteria": list_of(
                id={**text, "enum": ids} if ids else text, evidence=text, result={**text, "enum": results}
            ),
        },
        "required": ["obstacles", "criteria"],
    }


def checked_grade(reply: dict[str, Any], shown: GraderInput, manifest: Manifest, task: Task) -> Grade:
    """`reply` has the schema's shape, since Claude Code accepts no other."""
    record, obstacles, failure = _comparable(shown.quotable), [], ""
    for claimed in reply["obstacles"][:_MOST_OBSTACLES]:
        quote = _comparable(claimed["quote"])
        if len(quote) < _SHORTEST_QUOTE or quote not in record:
            failure = "it quoted words that are not in the trial"
            continue
        # The name goes into advice on what to allow, so it cannot be one that the grader made up.
        name = claimed["name"] if _comparable(claimed["name"]).removeprefix("~") in record else ""
        if obstacle := obstacle_for(Lack(claimed["kind"]), name, manifest, task):
            obstacles.append(replace(obstacle, quote=one_line(claimed["quote"], 300)))
    answers = {answer["id"]: answer for answer in reply["criteria"]}
    marks = [
        Mark(check.description, CriterionResult(answer["result"]), one_line(answer["evidence"], 600))
        for check in criteria_of(task)
        if (answer := answers.get(check.id))
    ]
    return Grade(tuple(dict.fromkeys(obstacles)), tuple(marks), bool(reply.get("stopped_to_ask")), failure)


def _comparable(text: str) -> str:
    """Without what a model changes as it copies: spacing, letter case, Markdown's marks and escapes."""
    return "".join(text.translate(str.maketrans("‘’“”", "''\"\"", "\\`*")).casefold().split())
