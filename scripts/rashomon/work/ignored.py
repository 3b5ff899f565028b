"""The git-ignored files that a trial made or changed, such as a page in dist/."""

from __future__ import annotations

import os
import stat
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from rashomon.claude.sandbox import PLACEHOLDERS
from rashomon.model.outputs import Change, ChangedFile, Form, source_first
from rashomon.system.secret_shapes import CREDENTIALS_FILE
from rashomon.work.changes import DIFF_LIMIT, changed_files, ordered_diff, size_of, with_empty_index
from rashomon.workspace.git import Git, nul_joined

Listing = Mapping[str, tuple[int, int]]  # each file's size and the time of its last change

_MOST_SAVED = 1_000
_SAVED_LIMIT = DIFF_LIMIT // 2  # a patch is longer than its files
DEPENDENCY_FOLDERS = frozenset(
    ("node_modules", "bower_components", "vendor", "Pods", ".bundle", ".venv", "venv")
)
_CACHES_AND_DEPENDENCIES = frozenset(
    (
        *("node_modules", "bower_components", ".pnpm-store", ".yarn", ".npm", "vendor", "Pods", ".bundle"),
        *(".venv", ".tox", ".nox", ".eggs", "site-packages", ".gradle", ".m2", ".terraform", ".dart_tool"),
        *("__pycache__", ".hypothesis", ".ipynb_checkpoints", ".turbo", ".next", ".nuxt", ".svelte-kit"),
        *(".nyc_output", ".coverage", ".DS_Store", ".cc-writes", ".git", "CMakeFiles"),
    )
)
_CACHE_ENDINGS = (".cache", "_cache", "-cache", ".eslintcache", ".egg-info", ".pyc", ".tsbuildinfo")
_CACHE_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")  # a folder that holds one says what it is


def list_ignored(git: Git, tops: Sequence[str], skipped: Collection[Path] = ()) -> dict[str, tuple[int, int]]:
    """Apart from caches, dependencies and the folders in `skipped`."""
    files = {}
    for top in tops:
        for path in () if _is_in_cache(top) else uncached_files(git.folder / top, skipped):
            name = path.relative_to(git.folder).as_posix()
            with suppress(OSError):
                found = path.lstat()
                if stat.S_ISREG(found.st_mode) and (found.st_size or name not in PLACEHOLDERS):
                    files[name] = found.st_size, found.st_mtime_ns
    return files


def dependency_folders(tops: Sequence[str]) -> tuple[str, ...]:
    return tuple(top for top in tops if DEPENDENCY_FOLDERS.intersection(top.split("/")[-3:-1]))


def ignored_changes(git: Git, before: Listing, after: Listing) -> tuple[list[ChangedFile], bytes]:
    """The files, and a patch that creates them: what an edited one held before was never recorded."""
    gone = [name for name in before if not os.path.lexists(git.folder / name)]
    written = [
        ChangedFile(name, Change.EDITED if name in before else Change.ADDED, ignored=True)
        for name in after
        if after[name] != before.get(name)
    ]
    # Set-up may have copied the user's own credentials.
    harmless = [file for file in written if not CREDENTIALS_FILE.search(file.path)]
    saved, patch = _save(git, source_first(harmless)) if harmless else ({}, b"")
    files = [ChangedFile(name, Change.DELETED, ignored=True) for name in gone]
    for file in written:
        reason = (
            "it may hold credentials"
            if CREDENTIALS_FILE.search(file.path)
            else "too much ignored output was written"
        )
        # Content that was not read may differ, so it must never look identical.
        unread = replace(file, form=Form.UNSHOWN, text=reason, fingerprint=os.urandom(8).hex())
        files.append(replace(saved.get(file.path, unread), change=file.change, ignored=True))
    return files, patch


def _save(git: Git, files: Sequence[ChangedFile]) -> tuple[dict[str, ChangedFile], bytes]:
    names: list[str] = []
    room = _SAVED_LIMIT
    for file in files:
        size = size_of(git, file)
        if size <= room and len(names) < _MOST_SAVED and os.access(git.folder / file.path, os.R_OK):
            names.append(file.path)
            room -= size
    git = with_empty_index(git)
    empty = git.line("write-tree")
    git("update-index", "--add", "--remove", "-z", "--stdin", stdin=nul_joined(names))
    tree = git.line("write-tree")
    patch, cut = ordered_diff(git, files, "--binary", "-r", empty, tree)
    return ({}, b"") if cut else ({file.path: file for file in changed_files(git, empty, tree)[0]}, patch)


def uncached_files(top: Path, skipped: Collection[Path] = ()) -> Iterator[Path]:
    if top.is_symlink() or not top.is_dir():
        yield top
        return
    for folder, inner, names in os.walk(top):
        if Path(folder) in skipped or any(marker in names for marker in _CACHE_MARKERS):
            inner.clear()
            continue
        inner[:] = [name for name in inner if not is_cache(name)]
        yield from (Path(folder, name) for name in names if not is_cache(name))


def _is_in_cache(top: str) -> bool:
    """A tracked folder is source whatever its name, such as packages/http-cache. The exceptions are a
    tool's own folders of which a project tracks a part, such as .yarn and vendor."""
    *tracked, name = top.rstrip("/").split("/")
    of_a_tool = any(folder.startswith(".") and is_cache(folder) for folder in tracked)
    return is_cache(name) or of_a_tool or tracked[-1:] == ["vendor"]


def is_cache(name: str) -> bool:
    return name in _CACHES_AND_DEPENDENCIES or name.endswith(_CACHE_ENDINGS)
