"""A prompt against a rewrite of it."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from rashomon.errors import UserError
from rashomon.files import read_bytes, read_text
from rashomon.model.arm import Arm
from rashomon.model.task import File, Suite, Task
from rashomon.subjects.subject import Subject, excluding, in_project
from rashomon.workspace.checkout import Checkout

_MENTIONED_TEXT_FILE = re.compile(r"[\w./-]+\.(?:md|markdown|txt|prompt)\b", re.IGNORECASE)


def file_or_text(given: str) -> str:
    is_file = os.path.isfile(given)
    if not is_file and _MENTIONED_TEXT_FILE.fullmatch(given):
        raise UserError(f"There is no file {given}. Give an existing file, or the text itself.")
    return (read_text(Path(given)) if is_file else given).strip()


def prompt_subject(
    checkout: Checkout,
    original: str,
    optimized: str,
    replacements: Sequence[Sequence[str]],
    context: str = "",
) -> Subject:
    root = checkout.root
    texts = [file_or_text(given) for given in (original, optimized)]
    drafts = [Path(given) for given in (original, optimized, context) if os.path.isfile(given)]
    if not all(texts):
        raise UserError("A prompt is empty. Give its text, or a file that holds it.")
    # Laid into the arms by name, a file that a prompt refers to is there even if git ignores it.
    before, after = (dict(_mentioned_files(root, text)) for text in texts)
    # Both sides have a file of the checkout, whichever prompt names it.
    shared = {name: file for name, file in {**before, **after}.items() if name in checkout.entries}
    before, after = {**before, **shared}, {**after, **shared}
    for path, draft in replacements:
        name = in_project(root, Path(path))
        if name is None:
            raise UserError(f"{path} is outside the repository, where trials cannot read. Copy it inside.")
        before[name], after[name] = (
            File.of(name, read_bytes(Path(path))),
            File.of(name, read_bytes(Path(draft))),
        )
        drafts.append(Path(draft))
    # A file that a prompt merely names is the project's own, and may be what the task is to change.
    replaced = tuple(name for name, file in after.items() if before.get(name, file) != file)
    baseline, candidate = (
        Arm(label, tuple(files[name] for name in sorted(files)), text, blind_paths=replaced)
        for label, files, text in zip(("the original", "the optimized prompt"), (before, after), texts)
    )
    return Subject("prompt", "prompt", baseline, excluding(candidate, drafts))


def prompt_task(suite: Suite, prompt: str) -> Task:
    """The prompt takes every check of the suite, and so must take what those checks were written for."""
    keys = ("start", "hidden_tests", "cwd", "replies", "user", "allow", "mcp_servers")
    shared = {}
    for key in keys if suite.tasks else ():
        values = {getattr(task, key) for task in suite.tasks}
        if len(values) > 1:
            raise UserError(
                f"A prompt is one task, and the suite's tasks differ in `{key}`. Keep one of them."
            )
        shared[key] = values.pop()
    return replace(suite.new_task("prompt", prompt), checks=suite.every_check(), **shared)


def _mentioned_files(root: Path, text: str) -> Iterator[tuple[str, File]]:
    for word in {word for word in text.split() if len(word) < 500}:
        for mention in _MENTIONED_TEXT_FILE.findall(word):
            name = in_project(root, root / mention)
            if name and os.path.isfile(root / name) and not name.startswith(".git/"):
                yield name, File.of(name, read_bytes(root / name))
