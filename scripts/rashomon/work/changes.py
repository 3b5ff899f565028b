"""What a trial changed, read from git so that shell edits, commits and new files all count."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rashomon.files import MEGABYTE
from rashomon.model.outputs import Change, ChangedFile, Form, source_first
from rashomon.workspace.git import Git, GitError
from rashomon.workspace.worktree import Worktree

DIFF_LIMIT = 5 * MEGABYTE
LONG_DIFF = 400_000
MOST_NAMES = 10_000
_MOST_ORDERED = 1_000  # git compares every changed file with every line of an order file
_CHANGES = {"A": Change.ADDED, "D": Change.DELETED}


@dataclass(frozen=True)
class Changes:
    diff: bytes = b""
    cut: bool = False
    # The diff with its binary files, if it has any: empty when they are too large to keep.
    binary_patch: bytes | None = None
    files: tuple[ChangedFile, ...] = ()
    lines: int = 0


def read_changes(git: Git, base_tree: str, tree: str) -> Changes:
    if tree == base_tree:
        return Changes()
    trees = ("-r", "--no-renames", base_tree, tree)
    files, lines = changed_files(git, base_tree, tree)
    diff, cut = ordered_diff(git, files, *trees)
    binary_patch = None
    if binary := [file for file in files if file.form is not Form.TEXT]:
        too_large = cut or sum(size_of(git, file) for file in binary) > DIFF_LIMIT
        patch, too_large = (b"", True) if too_large else diff_head(git, "--binary", *trees)
        binary_patch = b"" if too_large else patch
    return Changes(diff, cut, binary_patch, tuple(files), lines)


def changed_files(git: Git, base_tree: str, tree: str) -> tuple[list[ChangedFile], int]:
    """With the number of lines that changed."""
    fields = git.records("diff-tree", "--raw", "--numstat", "-z", "-r", "--no-renames", base_tree, tree)
    count = len(fields) // 3  # each file has a status and a name, and later a line of counts
    files, lines = [], 0
    for status, name, numbers in zip(fields[: 2 * count : 2], fields[1::2], fields[2 * count :]):
        *_, blob, letter = status.split()
        added, removed, _ = numbers.split("\t", 2)
        file = ChangedFile(name, _CHANGES.get(letter, Change.EDITED), fingerprint=blob)
        if added == "-":
            file = replace(file, form=Form.UNSHOWN, text="it is binary, or over 8 MB")
        else:
            lines += int(added) + int(removed)
        files.append(file)
    return files, lines


def apply_patch(worktree: Worktree, patch: bytes, *options: str) -> None:
    if patch:
        worktree.observer("apply", "--whitespace=nowarn", *options, stdin=patch)


def with_empty_index(git: Git) -> Git:
    """The same repository with an empty index, to build a tree that is not the project's."""
    index = os.path.join(git.env["GIT_DIR"], "other-index")
    if os.path.exists(index):
        os.unlink(index)
    return replace(git, env={**git.env, "GIT_INDEX_FILE": index})


def size_of(git: Git, file: ChangedFile) -> int:
    path = git.folder / file.path
    return path.lstat().st_size if os.path.lexists(path) else 0


def ordered_diff(git: Git, files: Sequence[ChangedFile], *args: str) -> tuple[bytes, bool]:
    """A long patch starts with what matters most, since it may be cut, or read only in part."""
    diff, cut = diff_head(git, *args)
    if len(files) > 1 and (cut or len(diff) > LONG_DIFF):
        return diff_head(git, f"-O{_order_file(git, files)}", *args)
    return diff, cut


def diff_head(git: Git, *args: str) -> tuple[bytes, bool]:
    """A patch's whole lines up to the limit, and whether there was more."""
    output, cut = output_head(git, "diff-tree", "--patch", *args)
    return output[: output.rfind(b"\n") + 1], cut


def output_head(git: Git, *args: str) -> tuple[bytes, bool]:
    with subprocess.Popen(
        ["git", *args],
        cwd=git.folder,
        env=git.env,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as child:
        assert child.stdout
        output = child.stdout.read(DIFF_LIMIT + 1)
        if len(output) > DIFF_LIMIT:
            child.kill()
            return output, True
    if child.returncode:
        raise GitError(f"git {args[0]} failed with exit {child.returncode}")
    return output, False


def _order_file(git: Git, files: Sequence[ChangedFile]) -> str:
    """Source first, and short files before long ones."""
    ordered = sorted(source_first(files), key=lambda file: (file.rank, size_of(git, file)))[:_MOST_ORDERED]
    patterns = (re.sub(r"[*?\[\\#\n]", "?", file.path) + "\n" for file in ordered)
    path = os.path.join(git.env["GIT_DIR"], "diff-order")
    with open(path, "wb") as stream:
        stream.writelines(map(os.fsencode, patterns))
    return path
