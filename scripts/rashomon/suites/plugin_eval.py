"""The cases of `claude plugin eval`, as tasks."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from pathlib import Path

from rashomon.authoring.skill import absolute
from rashomon.errors import UserError
from rashomon.files import read_text
from rashomon.scoring.checks import Check
from rashomon.store.task import File, Suite, Task, Triggers
from rashomon.suites.case_folders import CASE_FILES, Case, load_case
from rashomon.suites.fields import (
    SHOULD_NOT_NOTICE,
    Ids,
    Notices,
    child,
    inside,
    positive,
    text,
    texts,
    whole,
)
from rashomon.suites.fixtures import Fixtures
from rashomon.suites.graders import Unsupported, parse_grader

_USED = (
    *("prompt", "max_turns", "timeout_seconds", "append_system_prompt", "disallowed_tools", "env"),
    *("scaffold_script", "add_dirs", "name", "schema_version", "description", "tags", "expected_outcome"),
)
_REPLACED = {
    "runs": "--pairs and --confirm set the number of trials",
    "model": "--model sets one model for the whole run",
    "allowed_tools": "trials have Claude Code's usual tools",
    "plugins": "trials load no plugin",
}


def read_cases(
    folders: Sequence[Path], scaffold: bool, skill: Path | None, ids: Ids, notices: Notices
) -> Suite:
    tasks, should_not, sources = [], [], []
    fixtures = Fixtures(notices)
    for folder in folders:
        if not child(folder, "case.yaml", "graders"):
            notices.add(str(folder), "not read as a case: it has a prompt.md but no graders.")
            continue
        case = load_case(folder)
        name = ids.claim(case.settings.get("name") or absolute(folder).name, "case")
        mocks = _shared(folder, "mocks")
        sources += [folder, *mocks, *_shared(folder, "results")]
        if case.settings.get("history_file"):
            notices.add(name, "left out: a trial cannot continue the conversation in history_file.")
        elif skill and _forbids(case, skill):
            # As a task it would count against the skill's load rate for doing the right thing.
            notices.add(name, SHOULD_NOT_NOTICE)
            should_not.append(_prompt(case))
        else:
            if mocks:
                notices.add(name, "MCP mocks are not served, so the agent will not find those tools.")
            tasks.append(_task(case, name, scaffold, fixtures, notices))
    return Suite(tuple(tasks), Triggers(should_not=tuple(should_not)), sources=tuple(map(str, sources)))


def _shared(folder: Path, name: str) -> list[Path]:
    """The folders of this name in the case, beside it, and further up as far as `evals`."""
    levels = [absolute(folder), *absolute(folder).parents]
    top = next((index for index, level in enumerate(levels) if level.name == "evals"), 1)
    return [level / name for level in levels[: top + 1] if (level / name).is_dir()]


def _forbids(case: Case, skill: Path) -> bool:
    named = re.compile(rf"(?<![\w-]){re.escape(absolute(skill).name)}(?![\w-])")
    return any(
        grader.fields.get("tool") == "Skill"
        and grader.fields.get("max") == 0
        and (not grader.fields.get("input_match") or named.search(str(grader.fields["input_match"])))
        for grader in case.graders
    )


def _prompt(case: Case) -> str:
    if not case.settings.get("prompt"):
        raise UserError(
            f"{case.folder} has no prompt. Looked for prompt.md's body and execution.prompt in case.yaml."
        )
    return text(case.settings["prompt"], f'{case.folder}: "prompt"')


def _task(case: Case, name: str, scaffold: bool, fixtures: Fixtures, notices: Notices) -> Task:
    settings = {key: value for key, value in case.settings.items() if value not in (None, "")}
    for key in settings:
        if key not in _USED:
            notices.add(name, f"{key} is ignored: {_REPLACED.get(key, 'Rashomon has no such setting')}.")
    script = settings.get("scaffold_script")
    if script and not scaffold:
        notices.add(
            name, "the scaffold script is not run, so its files are missing. Pass --scaffold to run it."
        )

    def at(key: str) -> tuple[object, str]:
        return settings.get(key), f'{case.folder}: "{key}"'

    return Task(
        id=name,
        prompt=_prompt(case),
        checks=tuple(_checks(case, name, notices)),
        files=tuple(_files(case, texts(*at("add_dirs")), name, fixtures, notices)),
        scaffold=_scaffold(case.folder, text(*at("scaffold_script"))) if script and scaffold else "",
        max_turns=whole(*at("max_turns"), least=1) if "max_turns" in settings else None,
        timeout=positive(*at("timeout_seconds")) if "timeout_seconds" in settings else None,
        system_prompt=text(*at("append_system_prompt")) if "append_system_prompt" in settings else "",
        denied_tools=texts(*at("disallowed_tools")),
        env=tuple(_env(*at("env"), name, notices)),
    )


def _checks(case: Case, task: str, notices: Notices) -> Iterator[Check]:
    ids = Ids()
    for index, grader in enumerate(case.graders):
        name = ids.claim(grader.name, f"grader-{index + 1}")
        subject = f"{task}/{name}"
        if not grader.fields:
            notices.add(subject, "not scored: the file has no front matter, so it is not a grader.")
            continue
        try:
            check = parse_grader(grader.fields, grader.body, name, grader.where)
        except Unsupported as reason:
            notices.add(subject, f"not scored: {reason}.")
            continue
        if check.at_most is not None and check.at_most < check.at_least:
            notices.add(subject, "can never pass: max is below min, which is 1 unless you set it.")
        elif check.at_least and "Skill" in (t.tool for t in check.tools):
            notices.add(subject, "needs a Skill call, so an arm without the skill fails it whatever it does.")
        yield check


def _files(
    case: Case, folders: Sequence[str], task: str, fixtures: Fixtures, notices: Notices
) -> Iterator[File]:
    def objection(file: Path) -> str:
        top = file.resolve().relative_to(case.folder.resolve()).parts[0].lower()
        return "it holds the answers" if top in (*CASE_FILES, "graders", "mocks") else ""

    for folder in folders:
        notices.add(task, "the folders in add_dirs are copied into the worktree under the same names.")
        yield from fixtures.find(task, folder, [case.folder], objection)


def _scaffold(folder: Path, name: str) -> str:
    path = folder / name
    if not inside(path, folder):
        raise UserError(f"{folder}: the scaffold script {name} is outside the case's folder. Move it in.")
    script = read_text(path)
    # A script that copies files from beside itself has to be run where it lies.
    finds_itself = re.search(r"\$\{?0|BASH_SOURCE", script)
    return f"exec bash {shlex.quote(os.path.abspath(path))}\n" if finds_itself else script


def _env(written: object, where: str, task: str, notices: Notices) -> Iterator[tuple[str, str]]:
    if not isinstance(written, (dict, type(None))):
        raise UserError(f"{where} must map names to text.")
    for key, value in (written or {}).items():
        # Any other name could change the model, the endpoint or what the shell runs.
        if re.fullmatch(r"EVAL_[A-Z0-9_]*", str(key)):
            yield key, value if value == "" else text(value, f"{where}: {key}")
        else:
            notices.add(task, f"the variable {key} is not set: a case may set only EVAL_* variables.")
