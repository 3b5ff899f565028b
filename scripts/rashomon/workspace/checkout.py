"""What the user sees in their checkout right now. Nothing here writes to their repository."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Callable, TypeVar

from rashomon.workspace.git import GitError, nul_joined, user_git

PLAIN, EXECUTABLE, SYMLINK, SUBMODULE = "100644", "100755", "120000", "160000"  # git's file modes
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
    return TreeEntry(EXECUTABLE if path.stat().st_mode & 0o100 else PLAIN, source=path)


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


def filtered_paths(checkout: Checkout) -> list[str]:
    """The files for which git stores something else than the user sees, such as LFS pointers."""
    if not any(name.endswith(".gitattributes") for name in checkout.entries):
        return []
    stored = nul_joined(name for name, entry in checkout.entries.items() if entry.blob)
    fields = user_git(checkout.root).records("check-attr", "--stdin", "-z", "filter", stdin=stored)
    return [name for name, value in zip(fields[::3], fields[2::3]) if value not in ("unspecified", "unset")]
