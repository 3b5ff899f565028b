"""Drafts of skills, and installing one without losing the version that it replaces."""

from __future__ import annotations

import os
import re
import shutil
import stat
import tempfile
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from rashomon.errors import UserError
from rashomon.files import write_atomic
from rashomon.instructions.skill import SKILL_FILE, is_skill_content, read_with_evals, skill_file_name
from rashomon.model.task import File
from rashomon.store.home import HOME, home_lock, rashomon_home

_FOLDER_NAME = re.compile(r"[^./\\\x00-\x1f][^/\\\x00-\x1f]*")
Files = Mapping[str, File]


@dataclass(frozen=True)
class Installed:
    changed: tuple[str, ...]  # the files written or removed
    replaced: Path | None  # the copy of the earlier version


def drafts_folder(root: Path) -> Path:
    return root / HOME / "drafts"


def make_draft(root: Path, name: str, source: Path | None) -> tuple[Path, Path | None]:
    """The new draft's folder, and where an earlier draft of that name has gone."""
    if not _FOLDER_NAME.fullmatch(name) or name != name.strip():
        raise UserError(f"{name!r} cannot name a skill's folder. Use a name such as tide-table.")
    files = read_with_evals(source) if source else ()
    draft, earlier = drafts_folder(root) / name, None
    with home_lock(root, "drafts"), tempfile.TemporaryDirectory(dir=rashomon_home(root)) as scratch:
        staged = Path(scratch) / name
        _write_all(staged, files)
        if draft.is_dir() and os.listdir(draft):
            earlier = draft.rename(_new_shelf(root, "draft") / name)
        draft.parent.mkdir(exist_ok=True)
        os.replace(staged, draft)
    return draft, earlier


def install(root: Path, draft: Path, destination: Path) -> Installed:
    """Make the destination equal to the draft, apart from evals/ files that only the destination has.

    The folder is updated in place, since it may be a link, a Git clone or someone's working directory.
    """
    with home_lock(root, "drafts"):
        _check_destination(draft, destination)
        old = _files(destination) if destination.exists() else {}
        new = {path: file for path, file in old.items() if not is_skill_content(path)} | _files(draft)
        changed = sorted(path for path in {*old, *new} if old.get(path) != new.get(path))
        _refuse_other_folders(destination, draft.name, old.keys() & changed)
        _refuse_links(destination, changed)
        replaced = _keep(root, destination.name, old.values()) if old and changed else None
        try:
            _apply(destination, changed, new)
        except BaseException:
            _undo(destination, changed, old, replaced)
            raise
    return Installed(tuple(changed), replaced)


def _files(folder: Path) -> dict[str, File]:
    return {file.path: file for file in read_with_evals(folder)}


def _check_destination(draft: Path, destination: Path) -> None:
    if os.path.lexists(destination) and not destination.is_dir():
        raise UserError(f"{destination} is a file or a broken link. Remove it, or choose a folder with --to.")
    if draft.resolve() in destination.resolve().parents:
        raise UserError(f"{destination} is inside the draft. Choose another folder with --to.")


def _refuse_other_folders(destination: Path, name: str, at_risk: Iterable[str]) -> None:
    """Without a SKILL.md it may hold a suite, or what an interrupted install wrote, and nothing else."""
    if any(map(is_skill_content, at_risk)) and not skill_file_name(destination):
        raise UserError(
            f"{destination} holds files but no {SKILL_FILE}, so it is not replaced. "
            f"--to names the skill's own folder, such as {destination / name}."
        )


def _refuse_links(destination: Path, changed: Iterable[str]) -> None:
    """A link inside a skill usually leads to files that other skills share."""
    for path in changed:
        for part in (Path(path), *list(Path(path).parents)[:-1]):
            if (destination / part).is_symlink():
                raise UserError(
                    f"The draft changes {path}, but {destination / part} is a link to "
                    f"{os.readlink(destination / part)}, which others may share. "
                    "Make that change there yourself, or replace the link with a copy; then install again."
                )


def _new_shelf(root: Path, kind: str) -> Path:
    shelves = rashomon_home(root) / "replaced"
    shelves.mkdir(exist_ok=True)
    return Path(tempfile.mkdtemp(prefix=f"{time.strftime('%Y%m%d-%H%M%S')}-{kind}-", dir=shelves))


def _keep(root: Path, name: str, files: Iterable[File]) -> Path:
    """Under the skill's own name, so that installing the copy restores it."""
    shelf = _new_shelf(root, "skill")
    try:
        _write_all(shelf / name, files)
    except BaseException:
        shutil.rmtree(shelf, ignore_errors=True)  # half a copy would pass for a whole one
        raise
    return shelf / name


def _apply(folder: Path, paths: list[str], wanted: Files) -> None:
    # Removals go first, since a file may be giving way to a folder of the same name.
    for path in paths:
        if path not in wanted and (folder / path).is_file():
            (folder / path).unlink()
            with suppress(OSError):
                for parent in list(Path(path).parents)[:-1]:
                    (folder / parent).rmdir()
    # SKILL.md goes last, so that it never refers to a file that is still to come.
    ordered = sorted(paths, key=lambda path: path == SKILL_FILE)
    _write_all(folder, [wanted[path] for path in ordered if path in wanted])


def _undo(destination: Path, changed: list[str], old: Files, replaced: Path | None) -> None:
    try:
        now = _files(destination) if destination.exists() else {}
        _apply(destination, [path for path in changed if now.get(path) != old.get(path)], old)
    except OSError as error:
        copy = f" The earlier version is whole in {replaced}." if replaced else ""
        raise UserError(
            f"{destination} is half installed: {error.strerror}.{copy} "
            "Check the disk's free space and permissions, and install again."
        ) from error


def _write_all(folder: Path, files: Iterable[File]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for file in files:
        path = folder / file.path
        write_atomic(path, file.data)
        if file.executable:
            path.chmod(path.stat().st_mode | stat.S_IXUSR | stat.S_IXGRP | stat.S_IXOTH)
