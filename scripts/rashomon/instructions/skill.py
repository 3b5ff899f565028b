"""A skill: its folder, read byte for byte."""

from __future__ import annotations

import os
import stat
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Callable

from rashomon.errors import UserError
from rashomon.files import MEGABYTE, real_path
from rashomon.instructions.frontmatter import FrontMatter, parse_front_matter
from rashomon.model.task import File

SKILL_FILE = "SKILL.md"
EVALS = "evals"
LITTER = frozenset({".git", ".rashomon", ".venv", "__pycache__", ".DS_Store"})
SIZE_LIMIT = 50 * MEGABYTE
MOST_FILES = 5_000


@dataclass(frozen=True)
class Skill:
    name: str  # the folder's name as the user gave it, symlinks not resolved
    files: tuple[File, ...]  # paths relative to the skill's folder, sorted

    @cached_property
    def front_matter(self) -> FrontMatter:
        return parse_front_matter(next((file.data for file in self.files if file.path == SKILL_FILE), b""))

    @property
    def description(self) -> str:
        return self.front_matter.text("description")

    @property
    def user_only(self) -> bool:
        return self.front_matter.is_on("disable-model-invocation")

    @property
    def user_invocable(self) -> bool:
        return "user-invocable" not in self.front_matter.fields or self.front_matter.is_on("user-invocable")


def absolute(path: Path) -> Path:
    """The path in full. Its last part keeps the name that the user gave, even if it is a symlink."""
    path = Path(os.path.expanduser(path))
    if not path.parts:
        # Inside a linked folder only the shell remembers the link's name.
        logical = os.environ.get("PWD", "")
        if os.path.isabs(logical) and os.path.realpath(logical) == os.getcwd():
            return Path(os.path.normpath(logical))
    return path.resolve() if path.name == ".." else real_path(path.parent) / path.name


def path_text(path: str | Path) -> str:
    """A path as people read it. Names on the disk are UTF-8, whatever the locale says."""
    return os.fsencode(path).decode("utf-8", "replace")


def skill_file_name(folder: Path) -> str:
    """How the folder spells its SKILL.md, or "". A listing tells, where the disk ignores letter case."""
    spellings = [name for name in os.listdir(folder) if name.lower() == SKILL_FILE.lower()]
    return SKILL_FILE if SKILL_FILE in spellings else min(spellings, default="")


def skill_folder(path: Path) -> Path:
    """The skill's folder, given that folder or its SKILL.md."""
    names_the_file = path.name.lower() == SKILL_FILE.lower() and not path.is_dir()
    folder = absolute(path.parent if names_the_file else path)
    if not folder.is_dir():
        cause = "is not a folder" if folder.exists() else "does not exist"
        raise UserError(f"{path} {cause}. Give the folder that holds the skill's {SKILL_FILE}.")
    spelling = skill_file_name(folder)
    if not spelling:
        raise UserError(f"{folder} has no {SKILL_FILE}. Give the folder of one skill.")
    if spelling != SKILL_FILE:
        raise UserError(f"Claude Code does not find {folder / spelling} on Linux. Rename it to {SKILL_FILE}.")
    if not (folder / SKILL_FILE).is_file():
        raise UserError(f"{folder / SKILL_FILE} is a folder or a broken link. Make it a file.")
    return folder


def is_skill_content(relative_path: str) -> bool:
    """Whether an agent gets this file. `evals/` gives the answers away."""
    parts = relative_path.split("/")
    return parts[0] != EVALS and LITTER.isdisjoint(parts)


def read_skill(folder: Path) -> Skill:
    folder = skill_folder(folder)
    return Skill(folder.name, read_files(folder, is_skill_content))


def read_with_evals(folder: Path) -> tuple[File, ...]:
    return read_files(folder, lambda path: LITTER.isdisjoint(path.split("/")))


def read_files(folder: Path, wanted: Callable[[str], bool]) -> tuple[File, ...]:
    files: list[File] = []
    size = 0
    for count, (relative, status) in enumerate(_walk(folder, "", wanted, _ancestors(folder)), 1):
        size += status.st_size if stat.S_ISREG(status.st_mode) else 0
        if size > SIZE_LIMIT or count > MOST_FILES:
            limit = f"{SIZE_LIMIT // MEGABYTE} MB" if size > SIZE_LIMIT else f"{MOST_FILES:,} files"
            raise UserError(
                f"{folder} holds over {limit}, reached at {relative}. "
                "Move data and installed dependencies out of it."
            )
        if stat.S_ISREG(status.st_mode):
            executable = bool(status.st_mode & stat.S_IXUSR)
            files.append(File.of(relative, (folder / relative).read_bytes(), executable))
    return tuple(sorted(files, key=lambda file: file.path))


def _ancestors(folder: Path) -> frozenset[Path]:
    real = folder.resolve()
    return frozenset({real, *real.parents})


def _walk(
    folder: Path, prefix: str, wanted: Callable[[str], bool], above: frozenset[Path]
) -> Iterator[tuple[str, os.stat_result]]:
    """Every file and folder, through symlinks, except links that are broken or lead back up."""
    for name in sorted(os.listdir(folder)):
        path, relative = folder / name, prefix + name
        if not wanted(relative) or not path.exists():
            continue
        status = path.stat()
        yield relative, status
        if stat.S_ISDIR(status.st_mode) and path.resolve() not in above:
            yield from _walk(path, f"{relative}/", wanted, above | {path.resolve()})
