"""Freezing a checkout as one git tree. New objects go to the run folder; the rest are borrowed."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from rashomon.host.checkout import Checkout, TreeEntry
from rashomon.host.git import Git, private_git, user_git


@dataclass(frozen=True)
class Snapshot:
    tree: str = ""
    object_folders: tuple[str, ...] = ()  # the user's, which the tree borrows from
    parent: str = ""  # the user's HEAD, when the suite asks for history
    shallow: str = ""  # where that history ends, as git's `shallow` file has it


def init_repository(git: Git, objects: Path, borrowed: Iterable[object], an_id: str) -> None:
    """`an_id` is any object id of the user's, whose length tells the hash function."""
    git("init", "-q", "--template=", *(["--object-format=sha256"] if len(an_id) == 64 else []))
    (objects / "info").mkdir(exist_ok=True)
    (objects / "info" / "alternates").write_bytes(os.fsencode("".join(f"{path}\n" for path in borrowed)))


def take_snapshot(checkout: Checkout, objects: Path, history: bool) -> Snapshot:
    user = user_git(checkout.root)
    objects.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=objects.parent) as folder:
        git = private_git(Path(folder), Path(folder, ".git"))
        git = replace(git, env={**git.env, "GIT_OBJECT_DIRECTORY": str(objects)})
        init_repository(git, objects, checkout.object_folders, user.line("hash-object", "--stdin"))
        blobs = _store(git, checkout.entries)
        lines = (f"{e.mode} {e.blob or blobs[name]}\t{name}\0" for name, e in checkout.entries.items())
        git("update-index", "-z", "--index-info", stdin=os.fsencode("".join(lines)))
        tree = git.line("write-tree")
    snapshot = Snapshot(tree, tuple(map(str, checkout.object_folders)))
    if not history:
        return snapshot
    shallow = user.path("shallow")
    ends = shallow.read_text(encoding="ascii") if shallow.exists() else ""
    return replace(snapshot, parent=user.resolve("HEAD") or "", shallow=ends)


def _store(git: Git, entries: dict[str, TreeEntry]) -> dict[str, str]:
    """Write the blobs that git does not have yet, in one process."""
    sources = {}
    for number, (name, entry) in enumerate(entries.items()):
        if entry.link_to:  # a link's blob is the text of its target
            sources[name] = git.folder / str(number)
            sources[name].write_bytes(os.fsencode(entry.link_to))
        elif entry.source:
            sources[name] = entry.source
    listing = b"".join(_quoted(path) + b"\n" for path in sources.values())
    hashed = git("hash-object", "-w", "--no-filters", "--stdin-paths", stdin=listing) if sources else b""
    return dict(zip(sources, hashed.decode().split()))


def _quoted(path: Path) -> bytes:
    """Git's C-style quoting, the only way to pass a name with a line break on standard input."""
    return (
        b'"'
        + b"".join(b"\\%03o" % c if c < 32 or c in b'"\\' else bytes([c]) for c in os.fsencode(path))
        + b'"'
    )
