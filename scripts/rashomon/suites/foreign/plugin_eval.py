"""The cases of `claude plugin eval`, as tasks."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import read_text
from rashomon.instructions.documents import DOCUMENT_LIMIT
from rashomon.instructions.frontmatter import parse_strict_front_matter
from rashomon.instructions.skill import absolute
from rashomon.instructions.yaml_reader import parse_yaml_12
from rashomon.model.task import Allow, File, Suite, Task, Triggers
from rashomon.suites.fields import (
    SHOULD_NOT_NOTICE,
    Ids,
    Notices,
    child,
    inside,
    items,
    mapping,
    positive,
    refuse_too_many,
    text,
    texts,
    whole,
)
from rashomon.suites.foreign.graders import Grader, checks_of
from rashomon.suites.foreign.input_files import InputFiles

CASE_FILES = ("case.yaml", "prompt.md")
_NOT_CASES = ("results", "mocks", "node_modules")
_USED = (
    *("prompt", "max_turns", "timeout_seconds", "append_system_prompt", "disallowed_tools", "env"),
    *("scaffold_script", "add_dirs", "name", "schema_version", "description", "tags", "expected_outcome"),
    "allowed_tools",
)
_REPLACED = {
    "runs": "--pairs and --confirm set the number of trials",
    "model": "--model sets one model for the whole run",
    "plugins": "a trial loads only the plugin that is evaluated, or that holds the skill",
}
# A file tool or an MCP tool could reach the user's files, so another tool's suite cannot grant one.
_GRANTABLE = re.compile(r"WebSearch|WebFetch(\([^()]*\))?")


@dataclass(frozen=True)
class Case:
    folder: Path
    settings: dict[str, Any]  # flat, whichever file or section gave each
    graders: tuple[Grader, ...]


def find_cases(root: Path) -> Iterator[Path]:
    for folder, subfolders, files in os.walk(root):
        if any(name.lower() in CASE_FILES for name in files):
            subfolders.clear()  # what lies below a case belongs to it
            yield Path(folder)
        subfolders[:] = sorted(name for name in subfolders if name not in _NOT_CASES and name[0] != ".")


def read_cases(
    folders: Sequence[Path], scaffold: bool, skill: Path | None, ids: Ids, notices: Notices
) -> Suite:
    tasks, should_not, sources = [], [], []
    inputs = InputFiles(notices)
    for folder in folders:
        if not child(folder, "case.yaml", "graders"):
            notices.add(str(folder), "not read as a case: it has a prompt.md but no graders.")
            continue
        case = _load_case(folder)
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
                notices.add(
                    name, "MCP mocks are not served. A plugin's real servers run instead, if it has any."
                )
            tasks.append(_task(case, name, scaffold, inputs, notices))
    return Suite(tuple(tasks), Triggers(should_not=tuple(should_not)), sources=tuple(map(str, sources)))


def _load_case(folder: Path) -> Case:
    settings: dict[str, Any] = {}
    graders = []
    if path := child(folder, "case.yaml"):
        settings = mapping(parse_yaml_12(read_text(path, DOCUMENT_LIMIT), str(path)), str(path))
        for section in ("execution", "context"):
            settings |= mapping(settings.pop(section, None) or {}, f"{path}: {section}")
        for index, written in enumerate(items(settings.pop("graders", None), f"{path}: graders")):
            fields = mapping(written, where := f"{path}: graders[{index}]")
            graders.append(Grader(fields.get("name"), fields, "", where))
    if path := child(folder, "prompt.md"):
        fields, body = _read_markdown(path)
        settings |= {**fields, "prompt": body} if body else fields
    if path := child(folder, "graders"):
        files = sorted(file for file in path.glob("[!.]*") if file.suffix.lower() == ".md")
        refuse_too_many(len(files), str(path))
        for file in files:
            fields, body = _read_markdown(file)
            graders.append(Grader(fields.get("name", file.stem), fields, body, str(file)))
    return Case(folder, settings, tuple(graders))


def _read_markdown(path: Path) -> tuple[dict[str, Any], str]:
    fields, body = parse_strict_front_matter(read_text(path, DOCUMENT_LIMIT), str(path))
    return mapping(fields, f"{path}: front matter"), body.strip()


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


def _task(case: Case, name: str, scaffold: bool, inputs: InputFiles, notices: Notices) -> Task:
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

    tools = _tool_rules(settings.get("allowed_tools", ()))
    if not all(map(_GRANTABLE.fullmatch, tools)):
        notices.add(name, "allowed_tools grants only WebFetch and WebSearch, and takes no usual tool away.")
    return Task(
        id=name,
        prompt=_prompt(case),
        checks=tuple(checks_of(case.graders, name, notices)),
        files=tuple(_files(case, texts(*at("add_dirs")), name, inputs, notices)),
        scaffold=_scaffold(case.folder, text(*at("scaffold_script"))) if script and scaffold else "",
        max_turns=whole(*at("max_turns"), least=1) if "max_turns" in settings else None,
        timeout=positive(*at("timeout_seconds")) if "timeout_seconds" in settings else None,
        system_prompt=text(*at("append_system_prompt")) if "append_system_prompt" in settings else "",
        denied_tools=texts(*at("disallowed_tools")),
        env=tuple(_env(*at("env"), name, notices)),
        allow=Allow(tools=tuple(filter(_GRANTABLE.fullmatch, tools))),
    )


def _tool_rules(written: object) -> list[str]:
    """From a list, or from one line such as `Read, Bash(git *)`."""
    line = ",".join(map(str, written)) if isinstance(written, (list, tuple)) else str(written)
    return re.findall(r"[^\s,(]+(?:\([^)]*\))?", line)


def _files(
    case: Case, folders: Sequence[str], task: str, inputs: InputFiles, notices: Notices
) -> Iterator[File]:
    def objection(file: Path) -> str:
        top = file.resolve().relative_to(case.folder.resolve()).parts[0].lower()
        return "it holds the answers" if top in (*CASE_FILES, "graders", "mocks") else ""

    for folder in folders:
        notices.add(task, "the folders in add_dirs are copied into the worktree under the same names.")
        yield from inputs.find(task, folder, [case.folder], objection)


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
