"""Which files a written task may bring. The writer has read untrusted text, so they must be plain data:
nothing that Claude Code, git or a hook would act on, and nothing in the place of what the project has."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

from rashomon.model.task import File
from rashomon.suites.fields import relative_path

MOST_FILES, MOST_CHARACTERS = 10, 20_000
_PLAIN_NAME = re.compile(r"[\w@+(\[][\w@+()\[\] .,-]{0,59}(?<![ .])")
_HARMLESS_DOT_FOLDER = ".github"  # nothing in a trial acts on it
_AGENT_FILES = ("claude.md", "claude.local.md", "agents.md", "skill.md", "hooks.json", "hooks")
_DEEPEST = 10


def files_of(task: dict[str, Any]) -> tuple[File, ...]:
    """None of them is executable."""
    given = task.get("files") or ()
    return tuple(File(relative_path(file["path"]) or file["path"], file["text"]) for file in given)


def file_problems(files: Sequence[File], taken: Collection[str], reserved: Collection[str]) -> Iterator[str]:
    """`taken` is from `taken_paths`. `reserved` are the paths of the instruction and its copies."""
    if len(files) > MOST_FILES:
        yield f"It brings more than {MOST_FILES} files."
    for index, file in enumerate(files):
        if not _is_plain(file.path):
            yield (
                f"{file.path!r} is not an ordinary file's path from the project's root. Hidden files, hooks "
                "and instructions for an agent are not allowed."
            )
        elif file.path in taken or any(_collide(file.path, path) for path in reserved):
            yield f"The project has or uses {file.path!r} already. Bring only new files."
        elif any(_collide(file.path, earlier.path) for earlier in files[:index]):
            yield f"{file.path!r} collides with another of its files."
        elif len(file.text) > MOST_CHARACTERS:
            yield f"{file.path!r} is over {MOST_CHARACTERS:,} characters."


def _is_plain(path: str) -> bool:
    parts = path.casefold().removeprefix(f"{_HARMLESS_DOT_FOLDER}/").split("/")
    # A folder named hooks is ordinary source code anywhere but at the top.
    configures = parts[0] in _AGENT_FILES or parts[-1] in _AGENT_FILES
    return len(parts) <= _DEEPEST and all(map(_PLAIN_NAME.fullmatch, parts)) and not configures


def _collide(one: str, other: str) -> bool:
    one, other = f"{one.casefold()}/", f"{other.casefold()}/"
    return one.startswith(other) or other.startswith(one)


def taken_paths(reply: dict[str, Any], project: Path) -> tuple[str, ...]:
    """Of the reply's files, those that cannot be added to this copy of the project: the name is in use, the
    way there leads through a link or a file, or the agent's settings name it, as they name a hook."""
    settings = (path for path in project.glob(".claude/settings*.json") if path.is_file())
    named = "\n".join(path.read_bytes().decode("utf-8", "replace") for path in settings)

    def is_taken(path: str) -> bool:
        folders = (project / folder for folder in PurePosixPath(path).parents)
        blocked = any(folder.is_symlink() or folder.is_file() for folder in folders)
        return blocked or os.path.lexists(project / path) or path in named

    paths = (file.path for task in reply["tasks"] for file in files_of(task))
    return tuple(path for path in dict.fromkeys(paths) if _is_plain(path) and is_taken(path))
