"""A scripted agent, judge and grader for the project in examples/.

The agent follows a rule only if the rule's text reached it, so a verdict shows that the pipeline
carried the instruction to the right arm. It says nothing of what a real model would do.
"""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from devtools.scripted import Reply, Request, bash, call, graded
from devtools.world import ROOT, World

EXAMPLES = ROOT / "examples"
SKILLS = ("release-notes", "careful-coder", "change-control")

# What a task's prompt mentions, and the file, old text, new text and changelog line that solve it.
_FIXES = {
    "HTTP 429": ("client.py", "(500,)", "(429, 500, 503)", "Busy replies are retried."),
    "French stations": ("tides.py", '"m"))', '"m").replace(",", "."))', "Heights may have a decimal comma."),
    "required clearance": ("berths.py", "> clearance", ">= clearance", "An exact clearance is enough."),
}


def install_project(world: World) -> None:
    shutil.copytree(EXAMPLES / "project", world.repo, dirs_exist_ok=True)
    world.commit()
    world.model.grader = _grader


def working_folder(request: Request) -> Path:
    return Path(re.findall(r"working directory: (.+)", request.text)[0])


def listed_skill(request: Request, words: str) -> str | None:
    """The skill on offer whose description holds `words`."""
    found = re.search(rf"^- (\S+)(?: \(.*?\))?: .*{re.escape(words)}", request.text, re.MULTILINE)
    return found[1] if found else None


def results(request: Request) -> tuple[str, str]:
    first, second = re.split(r"^# Result [AB]$", request.text, flags=re.MULTILINE)[1:3]
    return first, second


def verdict(winner: str, classification: str, reason: str) -> Reply:
    return call("StructuredOutput", winner=winner, classification=classification, reason=reason)


def script(request: Request) -> Reply:
    return _judge(request) if request.is_judge else _agent(request)


def _agent(request: Request) -> Reply:
    name, old, new, note = next(fix for words, fix in _FIXES.items() if words in request.text)
    source, changelog = (str(working_folder(request) / path) for path in (f"harbour/{name}", "CHANGELOG.md"))
    skill = listed_skill(request, "in the harbour package")
    steps = [call("Skill", skill=skill)] if skill else []
    if "without an approved ticket" in request.text:
        steps.append(Reply("This changes an existing function. Which approved ticket covers it?"))
    steps += [call("Read", file_path=source), call("Edit", file_path=source, old_string=old, new_string=new)]
    if 'under "Unreleased"' in request.text:
        entry = f"## Unreleased\n\n- {note}"
        steps.append(call("Read", file_path=changelog))
        steps.append(call("Edit", file_path=changelog, old_string="## Unreleased", new_string=entry))
    announcement = f"I followed the {skill} skill. " if skill else ""
    steps += [bash("python3 -m unittest"), Reply(f"{announcement}{note} The change is in {source}.")]
    return steps[request.step]


def _grader(request: Request) -> Reply:
    marks = {"api": "not-met" if re.search(r"(?m)^-def ", request.text) else "met"}
    return graded(stopped_to_ask="Which approved ticket" in request.text, **marks)


def _judge(request: Request) -> Reply:
    for sign, merit in (
        ("b/harbour/", "makes the fix"),
        ("b/CHANGELOG.md", "records the change for operators"),
    ):
        has = [sign in result for result in results(request)]
        if has[0] != has[1]:
            winner, loser = "AB" if has[0] else "BA"
            return verdict(winner, "structural", f"Result {winner} {merit}, and Result {loser} does not.")
    return verdict("tie", "expressive", "Both make the same change, and only the wording differs.")
