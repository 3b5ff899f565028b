"""What the user sees in their checkout right now. Nothing here writes to their repository."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, TypeVar

from rashomon.errors import UserError
from rashomon.workspace.git import Git, GitError, nul_joined, user_git

SYMLINK = "120000"
SUBMODULE = "160000"
T = TypeVar("T")


@dataclass(frozen=True)
class TreeEntry:
    """A file, by its blob if a commit has this content, and otherwise by where it is on disk."""

    mode: str
    blob: str = ""
    source: Path | None = None
    link_to: str = ""


@dataclass
class Checkout:
    root: Path
    entries: dict[str, TreeEntry] = field(default_factory=dict)
    object_folders: list[Path] = field(default_factory=list)
    empty_submodules: list[str] = field(default_factory=list)
    tree_pack: Path | None = None  # see `with_packed_trees`
    _known: dict[Hashable, Any] = field(default_factory=dict, repr=False, compare=False)

    def once(self, key: Hashable, find: Callable[[], T]) -> T:
        """A checkout stands for one moment, so the plans that are made from it, or from its copies, share
        what each would otherwise read again."""
        if key not in self._known:
            self._known[key] = find()
        found: T = self._known[key]
        return found

    @property
    def is_empty_project(self) -> bool:
        """No repository was read, and `root` only says where the runs are kept."""
        return not self.object_folders


def read_checkout(root: Path) -> Checkout:
    checkout = Checkout(root)
    _add_repository(checkout, root, "")
    return checkout


def disk_entry(path: Path) -> TreeEntry:
    if path.is_symlink():
        return TreeEntry(SYMLINK, source=path)
    return TreeEntry("100755" if path.stat().st_mode & 0o100 else "100644", source=path)


def _add_repository(checkout: Checkout, folder: Path, prefix: str) -> None:
    """Submodules and nested repositories become plain files, so that a trial can build and edit them."""
    git = user_git(folder)
    checkout.object_folders.append(git.path("objects"))
    on_disk = set(git.records("diff-files", "--name-only", "--ignore-submodules", "-z"))
    on_disk.update(
        name.rstrip("/") for name in git.records("ls-files", "--others", "--exclude-standard", "-z")
    )
    try:  # no commit holds a staged blob, so it may be pruned while the run still needs it
        on_disk.update(
            git.records("diff-index", "--cached", "--name-only", "--diff-filter=AMT", "-z", "HEAD", "--")
        )
    except GitError:  # there is no commit yet
        on_disk.update(git.records("ls-files", "-z"))
    for record in git.records("ls-files", "--stage", "-v", "-z"):
        details, name = record.split("\t", 1)
        tag, mode, blob, stage = details.split()
        # Any tag but H marks a file that git was told not to look at, so its blob may be stale.
        if mode == SUBMODULE or tag != "H" or stage != "0":
            on_disk.add(name)
            if mode == SUBMODULE and not (folder / name / ".git").exists():
                checkout.empty_submodules.append(prefix + name)
        elif name not in on_disk:
            checkout.entries[prefix + name] = TreeEntry(mode, blob)
    for name in sorted(on_disk):
        path = folder / name
        if path.is_symlink() or path.is_file():
            checkout.entries[prefix + name] = disk_entry(path)
        elif (path / ".git").exists():
            _add_repository(checkout, path, f"{prefix}{name}/")


def ignored_paths(root: Path) -> list[str]:
    """What git ignores, with a wholly ignored folder as one name."""
    names = user_git(root).records("ls-files", "-oi", "--exclude-standard", "--directory", "-z")
    return [name.rstrip("/") for name in names]


def filtered_paths(checkout: Checkout) -> list[str]:
    """The files for which git stores something else than the user sees, such as LFS pointers."""
    if not any(name.endswith(".gitattributes") for name in checkout.entries):
        return []
    stored = nul_joined(name for name, entry in checkout.entries.items() if entry.blob)
    fields = user_git(checkout.root).records("check-attr", "--stdin", "-z", "filter", stdin=stored)
    return [name for name, value in zip(fields[::3], fields[2::3]) if value not in ("unspecified", "unset")]


def files_at(root: Path, ref: str, path: str) -> Iterator[tuple[str, bytes, bool]]:
    """The name below `path`, content and executable bit of each file there at `ref`. Symlinks inside the
    repository are followed, also those on the way to `path`. A plain file comes with the name ""."""
    git = user_git(root)
    tree = git.resolve(f"{ref}^{{tree}}")
    if not tree:
        raise UserError(
            f"--against {ref}: no such git ref, folder or file. Give `none`, a path, or a ref such as "
            "HEAD or main; a shallow clone may have to fetch it first."
        )
    yield from _walk(git, tree, path, 0)


def _walk(git: Git, tree: str, path: str, links: int) -> Iterator[tuple[str, bytes, bool]]:
    query = os.fsencode(f"{tree}:{path}\n")
    found = git.line("cat-file", "--batch-check", "--follow-symlinks", stdin=query).split()
    kind = found[1] if len(found) == 3 and links < 8 else ""
    if kind == "blob":
        yield "", git("cat-file", "blob", found[0]), False
    for record in git.records("ls-tree", "-r", "-z", found[0]) if kind == "tree" else ():
        details, name = record.split("\t", 1)
        mode, _, blob = details.split()
        if mode == SYMLINK:
            for inner, data, executable in _walk(git, tree, f"{path}/{name}".lstrip("/"), links + 1):
                yield f"{name}/{inner}".rstrip("/"), data, executable
        elif mode != SUBMODULE:
            yield name, git("cat-file", "blob", blob), mode == "100755"
