"""What a trial changed, read from git so that shell edits, commits and new files all count."""

from __future__ import annotations

import subprocess
from dataclasses import dataclass

from rashomon.files import MEGABYTE
from rashomon.host.git import Git, GitError
from rashomon.host.worktree import Worktree, stage_all

DIFF_LIMIT = 5 * MEGABYTE
MOST_NAMES = 10_000


@dataclass(frozen=True)
class Changes:
    diff: bytes = b""
    cut: bool = False
    # The diff with its binary files, if it has any: empty when they are too large to keep.
    binary_patch: bytes | None = None
    files: int = 0
    lines: int = 0
    created: tuple[str, ...] = ()


def read_changes(worktree: Worktree, base_tree: str) -> Changes:
    worktree.path.mkdir(exist_ok=True)  # the agent may have deleted everything
    git = worktree.observer
    tree = stage_all(git)
    if tree == base_tree:
        return Changes()
    trees = ("-r", "--no-renames", base_tree, tree)
    fields = git.records("diff-tree", "--raw", "--numstat", "-z", *trees)
    files = len(fields) // 3  # each file has a status and a name, and later a line of counts
    names = fields[1 : 2 * files : 2]
    created = [name for status, name in zip(fields[: 2 * files : 2], names) if status.endswith("A")]
    counts = [record.split("\t")[:2] for record in fields[2 * files :]]
    diff, cut = _head(git, "diff-tree", "--patch", *trees)
    binary_patch = None
    if ["-", "-"] in counts:
        paths = [worktree.path / name for name, count in zip(names, counts) if count == ["-", "-"]]
        too_large = cut or sum(path.lstat().st_size for path in paths if path.exists()) > DIFF_LIMIT
        patch, too_large = (
            (b"", True) if too_large else _head(git, "diff-tree", "--patch", "--binary", *trees)
        )
        binary_patch = b"" if too_large else patch
    lines = sum(int(number) for count in counts for number in count if number != "-")
    return Changes(diff, cut, binary_patch, files, lines, tuple(created[:MOST_NAMES]))


def apply_patch(worktree: Worktree, patch: bytes) -> None:
    if patch:
        worktree.observer("apply", "--whitespace=nowarn", stdin=patch)


def _head(git: Git, *args: str) -> tuple[bytes, bool]:
    """The output's whole lines up to the limit, and whether there was more."""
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
            return output[: output.rfind(b"\n") + 1], True
    if child.returncode:
        raise GitError(f"git {args[0]} failed with exit {child.returncode}")
    return output, False
