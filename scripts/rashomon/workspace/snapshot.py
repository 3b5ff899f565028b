"""Freezing a checkout as a git tree. Committed files are read from the user's repository, the rest copied."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from rashomon.errors import UserError
from rashomon.model.snapshot import Snapshot
from rashomon.workspace.checkout import Checkout, TreeEntry
from rashomon.workspace.git import Git, GitError, private_git, user_git
from rashomon.workspace.repository import branch_names, is_partial


def init_repository(git: Git, an_id: str) -> None:
    """`an_id` is any object id of the user's, whose length tells the hash function."""
    # Unlike options, these variables are harmless to a git that does not know them.
    formats = {
        "GIT_DEFAULT_HASH": "sha256" if len(an_id) == 64 else "sha1",
        "GIT_DEFAULT_REF_FORMAT": "files",
    }
    git = git.with_env(**formats)
    git("init", "-q", "--template=")


def borrow(objects: Path, lenders: Iterable[object]) -> None:
    (objects / "info").mkdir(parents=True, exist_ok=True)
    (objects / "info" / "alternates").write_bytes(os.fsencode("".join(f"{path}\n" for path in lenders)))


def take_snapshot(checkout: Checkout, objects: Path, history: bool, start: str = "") -> Snapshot:
    """With `start`, the checkout's entries are those of a task that starts from that commit."""
    user, entries = user_git(checkout.root), checkout.entries
    objects.mkdir(parents=True, exist_ok=True)
    # Git would not write an object that it can borrow, and the user's `git gc` may prune that one.
    borrow(objects, ())
    if checkout.tree_pack:
        (objects / "pack").mkdir(exist_ok=True)
        with suppress(OSError):  # on a disk without hard links, git writes the trees anew
            for file in (*checkout.tree_pack.glob("*.pack"), *checkout.tree_pack.glob("*.idx")):
                os.link(file, objects / "pack" / file.name)
    with _repository_on(objects, start or user.line("hash-object", "--stdin")) as git:
        blobs = _store(git, entries)
        lines = (f"{e.mode} {e.blob or blobs[name]}\t{name}\0" for name, e in entries.items())
        git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)))
        tree = git.line("write-tree", "--missing-ok")
    borrow(objects, checkout.object_folders)
    if checkout.is_empty_project:
        return Snapshot(tree)
    current, default, default_tip = branch_names(user)
    snapshot = Snapshot(tree, start, default, default)
    if not history:
        return snapshot
    shallow = user.path("shallow")
    snapshot = replace(
        snapshot,
        parent=start or user.resolve("HEAD") or "",
        shallow=shallow.read_text(encoding="ascii") if shallow.exists() else "",
        partial=is_partial(checkout.object_folders[0]),
    )
    if start or current == default or not default_tip:
        return snapshot
    try:
        return replace(snapshot, branch=current, forked_at=user.line("merge-base", "HEAD", default_tip))
    except GitError:  # they share no commit
        return snapshot


@contextmanager
def with_packed_trees(checkout: Checkout, home: Path) -> Iterator[Checkout]:
    """For many snapshots of one checkout. Each would store a tree for every folder of the repository, so the
    committed trees are packed once, in `home`, and each snapshot gets a hard link to that pack."""
    head = None if checkout.is_empty_project else user_git(checkout.root).resolve("HEAD")
    if not head:
        yield checkout
        return
    trees = (record.split()[2] for record in user_git(checkout.root).records("ls-tree", "-rdz", head))
    with tempfile.TemporaryDirectory(dir=home) as folder:
        borrow(objects := Path(folder, "objects"), checkout.object_folders)
        with _repository_on(objects, head) as git:
            git("pack-objects", "-q", f"{folder}/pack", stdin="".join(f"{tree}\n" for tree in trees).encode())
        yield replace(checkout, tree_pack=Path(folder))


def require_objects(objects: Path, snapshots: Sequence[Snapshot], commits: Sequence[str]) -> None:
    """Find out, before a run is changed, that its snapshots and these commits can still be read."""
    trees = [snapshot.tree for snapshot in snapshots]
    tips = [*commits, *(snapshot.parent for snapshot in snapshots if snapshot.parent)]
    try:
        with _repository_on(objects, trees[0]) as git:
            git("rev-list", "--objects", "--quiet", *trees)
            if tips:
                git("rev-list", "--no-walk", "--quiet", *tips)
    except (GitError, OSError) as error:
        raise lost_objects(error) from error


def lost_objects(error: Exception) -> UserError:
    return UserError(
        f"Cannot check out the snapshot: {error}. If the disk has space, the repository has moved "
        "or lost objects since the run began: start a new run."
    )


@contextmanager
def _repository_on(objects: Path, an_id: str) -> Iterator[Git]:
    with tempfile.TemporaryDirectory(dir=objects.parent) as folder:
        git = private_git(Path(folder), Path(folder, ".git")).with_env(GIT_OBJECT_DIRECTORY=str(objects))
        init_repository(git, an_id)
        yield git


def _store(git: Git, entries: Mapping[str, TreeEntry]) -> dict[str, str]:
    """Write the blobs that no commit holds, in one process."""
    sources = {}
    for number, (name, entry) in enumerate(entries.items()):
        if entry.link_to:  # a link's blob is the text of its target
            sources[name] = git.folder / str(number)
            sources[name].write_bytes(os.fsencode(entry.link_to))
        elif entry.source:
            sources[name] = entry.source
    paths = b"".join(_quoted(path) + b"\n" for path in sources.values())
    hashed = git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=paths) if sources else b""
    return dict(zip(sources, hashed.decode().split()))


def _quoted(path: Path) -> bytes:
    """Git's C-style quoting, the only way to pass a name with a line break on standard input."""
    return (
        b'"'
        + b"".join(b"\\%03o" % c if c < 32 or c in b'"\\' else bytes([c]) for c in os.fsencode(path))
        + b'"'
    )
