"""What the mender is shown. It holds one learning task, and nothing of any other."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rashomon.improve.edits import Edit
from rashomon.improve.failures import Failure, Reading
from rashomon.instructions.frontmatter import clean_text
from rashomon.markdown import fenced
from rashomon.model.manifest import Manifest
from rashomon.model.steps import Answer, TrialPlan
from rashomon.model.task import Task
from rashomon.model.trial import Step
from rashomon.report.privacy import Privacy
from rashomon.runner.readers.grader_input import grader_input
from rashomon.store.run import RunFolder
from rashomon.subjects.pages import pages_of
from rashomon.terminal_text import both_ends
from rashomon.verdict.diffs import fair_limit
from rashomon.workspace.commits import files_at

AGENT = "skill-mender"
SCHEMA = {
    "type": "object",
    "properties": {name: {"type": "string"} for name in ("why", "old", "new")},
    "required": ["why", "old", "new"],
}
# In characters.
_PAGES_ROOM = 80_000
_OUTPUT_ROOM = 3_000
_MOST_FAILURES = 8
_SHORTEST_LINE = 12  # a shorter line, such as `try:`, is in every file


@dataclass(frozen=True)
class Case:
    task: Task
    plan: TrialPlan
    failed: Reading
    kept: tuple[Edit, ...]
    # Of the first try, for the second.
    earlier: Edit | None = None
    outcome: str = ""
    retried: Reading = Reading()


def edit_in(answer: Answer) -> Edit | None:
    if answer.reply is None:
        return None
    return Edit(*(clean_text(answer.reply[name]).strip() for name in ("old", "new", "why")))


def mender_prompt(manifest: Manifest, case: Case, run: Path) -> str:
    folder, pages = RunFolder(run).single(case.plan), pages_of(manifest.candidate)
    trial, hidden = folder.trial(), _hidden_lines(manifest, case.task)
    assert trial
    limit = fair_limit(list(pages.values()), _PAGES_ROOM)
    parts = [
        "# Instruction",
        *(fenced(f"[{name}]\n{both_ends(clean_text(text), limit)}") for name, text in pages.items()),
        "# Edits kept so far",
        *([_edit(edit) for edit in dict.fromkeys(case.kept)] or ["(none)"]),
        "# The failed trial",
    ]
    if not case.failed.loaded:
        parts.append("The instruction did not load in this trial, so the agent never read its body.")
    withheld = _showing_held_out_tasks(manifest, case.task, folder.steps() or ())
    record = [grader_input(manifest, case.task, trial, folder, withheld).prompt, "# What failed"]
    record += _failures(case.failed.failures, hidden)
    if case.earlier:
        record += ["# An earlier try", _edit(case.earlier), case.outcome]
        record += _failures(case.retried.failures, hidden)
    # Out of its setting, a password that the mender repeats would no longer look like one to the guard.
    return "\n\n".join([*parts, *map(Privacy(manifest).text, record)])


def _showing_held_out_tasks(manifest: Manifest, task: Task, steps: Sequence[Step]) -> list[Step]:
    """An agent can come upon the suite, as in the project's history. Each held-out task is known by the
    longest line that `task` does not share."""
    signs, shared = [], _words(task.prompt)
    for other in (other for other in manifest.suite.tasks if other.id in manifest.suite.held_out):
        lines = (line for line in map(_words, other.prompt.splitlines()) if line not in shared)
        if len(longest := max(lines, key=len, default="")) >= _SHORTEST_LINE:
            signs.append(longest)
    return [step for step in steps if any(map(_words(step.output).__contains__, signs))]


def _words(text: str) -> str:
    """Without the quotes, line breaks and margins that a suite's file or a diff adds."""
    return " ".join(re.findall(r"\w+", text))


def _edit(edit: Edit) -> str:
    return fenced(f"[old]\n{edit.old}\n[new]\n{edit.new}")


def _failures(failures: Sequence[Failure], hidden: set[str]) -> list[str]:
    shown = []
    for failure in failures[:_MOST_FAILURES]:
        lines = failure.output[-4 * _OUTPUT_ROOM :].splitlines()
        output = "\n".join(line for line in lines if not any(secret in line for secret in hidden))
        shown.append(fenced(f"[{failure.check}] {failure.asked}\n{output[-_OUTPUT_ROOM:]}"))
    return shown


def _hidden_lines(manifest: Manifest, task: Task) -> set[str]:
    """A test runner quotes the source of a test that fails, and the mender must not see hidden tests."""
    if not (tests := task.hidden_tests):
        return set()
    root = Path(manifest.repository)
    texts = (file.data for path in tests.paths for file in files_at(root, tests.commit, path))
    lines = (line.strip() for data in texts for line in data.decode("utf-8", "replace").splitlines())
    return {line for line in lines if len(line) >= _SHORTEST_LINE}
