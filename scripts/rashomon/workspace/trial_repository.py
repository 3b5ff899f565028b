"""The inside of a trial's git folder: objects of its own, and the refs and remote of a fresh clone."""

from __future__ import annotations

import os
import shutil
import tempfile
import threading
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from rashomon.model.snapshot import Snapshot
from rashomon.workspace.git import Git, private_git
from rashomon.workspace.snapshot import borrow, init_repository

_CONFIG = """\
[user]
\tname = Developer
\temail = developer@example.com
[commit]
\tgpgsign = false
[gc]
\tauto = 0
[core]
\tlogAllRefUpdates = true
\tbigFileThreshold = 8m
\tquotePath = false
[remote "origin"]
\turl = {origin}
\tfetch = +refs/heads/*:refs/remotes/origin/*
"""
_TRACKING = "[branch {name}]\n\tremote = origin\n\tmerge = {ref}\n"
ORIGIN = "origin.git"  # inside the git folder, so that `git push` works and reaches nobody
_packing: dict[Path, threading.Lock] = {}


def copy_objects(git: Git, git_dir: Path, snapshot: Snapshot, objects: Path, packed: Path) -> None:
    """Give the repository just what the snapshot reaches. Borrowing `objects` would open all of the
    user's history to the agent. `packed` keeps the pack for the next trial of this snapshot."""
    if snapshot.shallow:
        _write(git_dir, {"shallow": snapshot.shallow})
    with _packing.setdefault(packed, threading.Lock()):
        if not any(packed.glob("pack/*.idx")):
            _pack(git.with_env(GIT_OBJECT_DIRECTORY=str(packed)), snapshot, objects, packed)
    for file in packed.glob("pack/pack-*"):
        # Not a hard link, through which one agent could damage every trial's objects.
        shutil.copyfile(file, git_dir / "objects" / "pack" / file.name)


def create(git_dir: Path, snapshot: Snapshot, scratch: Path) -> None:
    """`scratch` is on the same file system."""
    (git_dir / "objects" / "pack").mkdir(parents=True)
    initial = _initial_config(scratch, len(snapshot.tree))
    tracking = (
        _TRACKING.format(name=_quoted(name), ref=_quoted(f"refs/heads/{name}"))
        for name in sorted({snapshot.branch, snapshot.default_branch})
    )
    files = {
        "config": initial + _CONFIG.format(origin=_quoted(str(git_dir / ORIGIN))) + "".join(tracking),
        "HEAD": f"ref: refs/heads/{snapshot.branch}\n",
        "refs/remotes/origin/HEAD": f"ref: refs/remotes/origin/{snapshot.default_branch}\n",
        f"{ORIGIN}/config": f"{initial}[core]\n\tbare = true\n\tlogAllRefUpdates = false\n",
        f"{ORIGIN}/HEAD": f"ref: refs/heads/{snapshot.default_branch}\n",
        f"{ORIGIN}/objects/info/alternates": "../../objects\n",
    }
    _write(git_dir, {**files, **({f"{ORIGIN}/shallow": snapshot.shallow} if snapshot.shallow else {})})


def point_refs(git_dir: Path, snapshot: Snapshot, commit: str) -> None:
    tips = {snapshot.default_branch: snapshot.forked_at or commit, snapshot.branch: commit}
    homes = ("refs/heads", "refs/remotes/origin", f"{ORIGIN}/refs/heads")
    _write(git_dir, {f"{home}/{name}": f"{tip}\n" for home in homes for name, tip in tips.items()})


def forget_reflogs(git_dir: Path) -> None:
    """They would list what the set-up did. The stash's stays, since that is the list of its entries."""
    (git_dir / "logs" / "HEAD").unlink(missing_ok=True)
    for kind in ("heads", "remotes"):
        shutil.rmtree(git_dir / "logs" / "refs" / kind, ignore_errors=True)


@cache
def _initial_config(scratch: Path, id_length: int) -> str:
    """What `git init` finds out about the file system, which is the same for every trial."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        init_repository(private_git(Path(folder), Path(folder, ".git")), "0" * id_length)
        return os.fsdecode(Path(folder, ".git", "config").read_bytes())


def _pack(git: Git, snapshot: Snapshot, objects: Path, packed: Path) -> None:
    (packed / "pack").mkdir(parents=True, exist_ok=True)
    borrow(packed, [objects])
    # The tree is listed apart, because only the history may have gaps.
    reachable = git("rev-list", "--objects", snapshot.tree)
    if snapshot.parent:
        gaps = ["--missing=allow-any"] if snapshot.partial else []
        reachable += git("rev-list", "--objects", *gaps, snapshot.parent)
    git("pack-objects", "-q", "--window=0", "--compression=1", str(packed / "pack" / "pack"), stdin=reachable)
    borrow(packed, ())


def _write(folder: Path, files: Mapping[str, str]) -> None:
    """Git's own commands would cost a process for each."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(os.fsencode(text))


def _quoted(value: str) -> str:
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n") + '"'
