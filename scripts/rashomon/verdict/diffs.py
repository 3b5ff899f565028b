"""Fitting a trial's changes into limited room, so that no by-product pushes the source out of sight."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass

from rashomon.model.outputs import Change, ChangedFile, Form, source_first

JUDGED_ROOM = 80_000  # characters of one trial's changes that the judge is shown
_LEAST_A_FILE = 300
_MOST_A_GENERATED_FILE = 2_000
_REDUNDANT_HEADER = re.compile(r"(?m)^(index|---|\+\+\+) .*\n")


@dataclass(frozen=True)
class FileDiff:
    file: ChangedFile
    text: str


def split_diff(diff: str) -> dict[str, str]:
    """Each file's part, by its path. Blob hashes go, since they can differ with a trial's folder."""
    parts: dict[str, str] = {}
    for part in filter(None, re.split(r"(?m)^(?=diff --git )", diff)):
        header, hunk, body = part.partition("\n@@")
        path = _path(header.partition("\n")[0])
        header = _REDUNDANT_HEADER.sub("", header.removesuffix("\n") + "\n")
        parts[path] = parts.get(path, "") + header + hunk[1:] + body
    return parts


def files_in(diff: str) -> list[ChangedFile]:
    """For a diff that comes with no list of its files."""
    return source_first([ChangedFile(path, _change(part)) for path, part in split_diff(diff).items()])


def sections(files: Sequence[ChangedFile], diff: str) -> list[FileDiff]:
    """What can be read of `files`, in their order. A document's text takes the place of its bytes."""
    parts = split_diff(diff)
    found = []
    for file in files:
        if file.form is Form.DOCUMENT:
            found.append(FileDiff(file, f"diff --git a/{file.path} b/{file.path}\n{file.text}"))
        elif file.form is Form.TEXT and file.path in parts:
            found.append(FileDiff(file, parts[file.path]))
    return found


def fitted(parts: Sequence[FileDiff], room: int) -> str:
    """Source takes what it needs of the room, short of a quarter for ignored output. By-products get the
    rest, of which a lock file or the like needs little. Within each kind, the longest files are cut first."""
    source, output = ([p.text for p in parts if p.file.rank == rank] for rank in range(2))
    guessed = [p.text for p in parts if p.file.by_product and not p.file.generated]
    generated = [p.text for p in parts if p.file.by_product and p.file.generated]
    shown = _shared(source, room - min(sum(map(len, output)), room // 4), room)
    shown += _shared(output, room - len(shown), room)
    shown += _shared(guessed, room - len(shown), room)
    return shown + _shared(generated, min(room - len(shown), room // 8), _MOST_A_GENERATED_FILE)


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}\n[cut: {len(text) - limit:,} more characters]\n"


def fair_limit(texts: Sequence[str], room: int) -> int:
    """The length at which to cut the longest texts so that all fit."""
    for left, size in zip(range(len(texts), 0, -1), sorted(map(len, texts))):
        if size * left > room:
            return room // left
        room -= size
    return max(map(len, texts), default=0)


def _shared(texts: Sequence[str], room: int, most: int) -> str:
    limit = min(most, max(fair_limit(texts, room), _LEAST_A_FILE))
    shown: list[str] = []
    for text in texts:
        if room <= 0:
            return "".join(shown) + f"[cut: {len(texts) - len(shown):,} more files]\n"
        shown.append(cut(text, limit))
        room -= min(len(text), limit)
    return "".join(shown)


def _path(header: str) -> str:
    """Renames are never detected, so the header names one path twice."""
    names = header.removeprefix("diff --git ")
    name = names[: len(names) // 2]
    if name.startswith('"') and name.endswith('"'):
        unescaped = codecs.decode(name[1:-1].encode("utf-8", "replace"), "unicode_escape", "replace")
        name = unescaped.encode("latin-1", "replace").decode("utf-8", "replace")
    return name.removeprefix("a/")


def _change(part: str) -> Change:
    second_line = part.partition("\n")[2]
    if second_line.startswith("new file"):
        return Change.ADDED
    return Change.DELETED if second_line.startswith("deleted file") else Change.EDITED
