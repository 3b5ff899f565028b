"""The files of one of the user's commits."""

from __future__ import annotations

import io
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from rashomon.errors import UserError
from rashomon.model.task import File
from rashomon.workspace.checkout import EXECUTABLE, SUBMODULE, SYMLINK, Checkout, TreeEntry
from rashomon.workspace.git import Git, user_git

_MOST_LINKS = 40


def list_files(git: Git, commit: str, paths: Sequence[str] = ()) -> dict[str, TreeEntry]:
    """All files, or those at or below `paths`."""
    records = (record.split("\t", 1) for record in git.records("ls-tree", "-r", "-z", commit, "--", *paths))
    return {name: TreeEntry(details.split()[0], details.split()[2]) for details, name in records}


def read_blobs(git: Git, entries: Mapping[str, TreeEntry]) -> dict[str, bytes]:
    """The content of each entry that git has, in one process."""
    query = "".join(f"{entry.blob}\n" for entry in entries.values()).encode()
    answer, found = io.BytesIO(git("cat-file", "--batch", stdin=query) if query else b""), {}
    for name in entries:
        if (size := answer.readline().split()[-1]).isdigit():
            found[name] = answer.read(int(size) + 1)[:-1]
    return found


def changed_paths(git: Git, first: str, second: str) -> set[str]:
    """The files that differ between two commits or trees."""
    return set(git.records("diff-tree", "--name-only", "-z", "-r", "--no-renames", first, second))


def checkout_at(root: Path, commit: str) -> Checkout:
    """Submodules become plain files, as in today's checkout, where the user has their old commits."""
    checkout = Checkout(root)
    for name, entry in list_files(user_git(root), commit).items():
        if entry.mode != SUBMODULE:
            checkout.entries[name] = entry
        elif (root / name / ".git").exists() and user_git(root / name).resolve(f"{entry.blob}^{{commit}}"):
            inner = checkout_at(root / name, entry.blob)
            checkout.entries.update({f"{name}/{path}": file for path, file in inner.entries.items()})
            checkout.empty_submodules += [f"{name}/{path}" for path in inner.empty_submodules]
        else:
            checkout.empty_submodules.append(name)
    return checkout


def files_at(root: Path, ref: str, path: str) -> list[File]:
    """The files below `path` at `ref`, with their paths from there. Symlinks inside the repository are
    followed, also those on the way to `path`. If `path` is a file, it comes with the path "" and as not
    executable."""
    git = user_git(root)
    tree = git.resolve(f"{ref}^{{tree}}")
    if not tree:
        raise UserError(
            f"--against {ref}: no such git ref, folder or file. Give `none`, a path, or a ref such as "
            "HEAD or main; a shallow clone may have to fetch it first."
        )
    return list(_walk(git, tree, "" if path == "." else path, 0))


def _walk(git: Git, tree: str, path: str, links: int) -> Iterator[File]:
    query = os.fsencode(f"{tree}:{path}\n")
    found = git.line("cat-file", "--batch-check", "--follow-symlinks", stdin=query).split()
    kind = found[1] if len(found) == 3 and links < 8 else ""
    if kind == "blob":
        # Git gives the content at the end of a link and not its mode, so that is found by the content.
        executable = links > 0 and TreeEntry(EXECUTABLE, found[0]) in list_files(git, tree).values()
        yield File.of("", git("cat-file", "blob", found[0]), executable)
    elif kind == "tree":
        for name, entry in list_files(git, found[0]).items():
            if entry.mode == SYMLINK:
                for file in _walk(git, tree, f"{path}/{name}".lstrip("/"), links + 1):
                    yield replace(file, path=f"{name}/{file.path}".rstrip("/"))
            elif entry.mode != SUBMODULE:
                yield File.of(name, git("cat-file", "blob", entry.blob), entry.mode == EXECUTABLE)


def links_leading_out(git: Git, entries: Mapping[str, TreeEntry]) -> list[str]:
    links = {name: entry for name, entry in entries.items() if entry.mode == SYMLINK}
    targets = {name: os.fsdecode(data) for name, data in read_blobs(git, links).items()}
    return [name for name in links if name not in targets or _leads_out(name, targets)]


def below(name: str, paths: Iterable[str]) -> bool:
    return any(f"{name}/".startswith(f"{path}/") for path in paths)


def _leads_out(name: str, targets: Mapping[str, str]) -> bool:
    """Walks the path as the system would, since `..` after a link leaves the link's target."""
    reached: list[str] = []
    ahead, followed = name.split("/"), 0
    while ahead:
        part = ahead.pop(0)
        target = targets.get("/".join([*reached, part]))
        if target is not None:
            followed += 1
            if os.path.isabs(target) or followed > _MOST_LINKS:
                return True
            ahead[:0] = target.split("/")
        elif part == "..":
            if not reached:
                return True
            reached.pop()
        elif part not in ("", "."):
            reached.append(part)
    return False
