"""An audit's proposal as a patch. `git apply` takes it, and `git apply -R` brings everything back."""

from __future__ import annotations

import base64
import hashlib
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace

from rashomon.instructions.plugin import DEPENDENCIES
from rashomon.model.item import Item, ItemKind
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.studies.paragraphs import without
from rashomon.studies.patches import unified_diff

PATCH = "audit.patch"
_LINK_MODE = "120000"


def audit_patch(manifest: Manifest, removed: Sequence[Item]) -> bytes:
    files, parts = manifest.candidate.named_files, []
    for name, source in dict.fromkeys((i.span.file, i.source) for i in removed if i.kind is ItemKind.SECTION):
        old, new = _quoted(f"a/{source}"), _quoted(f"b/{source}")
        shorter = without(name, files[name].text, [item.span for item in removed])
        parts.append(f"diff --git {old} {new}\n{unified_diff(files[name].text, shorter, old, new)}")
    # A binary file is named by its hash, which must be of the repository's own kind.
    digest = (
        "sha256" if len(manifest.snapshot.tree) == 64 and manifest.source == manifest.repository else "sha1"
    )
    for item in (item for item in removed if item.kind is ItemKind.SKILL):
        parts += [_deletion(link, _LINK_MODE, digest) for link in item.links]
        parts += [
            _deletion(f, "100755" if f.executable else "100644", digest) for f in _files(manifest, item)
        ]
    return "".join(parts).encode("utf-8", "surrogateescape")


def _files(manifest: Manifest, item: Item) -> Iterator[File]:
    """What the arm read through a link stays, since something else may use it. So do installed
    dependencies, whose links the item does not list."""
    linked = tuple(f"{link.path}/" for link in item.links)
    for file in manifest.candidate.files:
        inner = file.path.removeprefix(item.folder)
        stays = f"{item.source}{inner}/".startswith(linked) or set(inner.split("/")).intersection(
            DEPENDENCIES
        )
        if file.path.startswith(f"{item.folder}/") and not stays:
            yield replace(file, path=item.source + inner)
    yield from item.evals


def _deletion(file: File, mode: str, digest: str) -> str:
    old = _quoted(f"a/{file.path}")
    header = f"diff --git {old} {_quoted(f'b/{file.path}')}\ndeleted file mode {mode}\n"
    if "\0" not in file.text:
        return header + unified_diff(file.text, "", old, "/dev/null")
    blob = hashlib.new(digest, b"blob %d\0%b" % (len(file.data), file.data)).hexdigest()
    return f"{header}index {blob}..{'0' * len(blob)}\nGIT binary patch\n{_literal(b'')}{_literal(file.data)}"


def _literal(data: bytes) -> str:
    """Git's binary hunk: the compressed bytes in base 85, with a letter before each line for its length."""
    packed, lines = zlib.compress(data), []
    for start in range(0, len(packed), 52):
        chunk = packed[start : start + 52]
        letter = chr(len(chunk) + (ord("A") - 1 if len(chunk) <= 26 else ord("a") - 27))
        lines.append(f"{letter}{base64.b85encode(chunk, pad=True).decode()}\n")
    return f"literal {len(data)}\n{''.join(lines)}\n"


def _quoted(name: str) -> str:
    """As git writes a name that holds a quote, a backslash or a control character."""
    escaped = "".join(f"\\{ord(c):03o}" if c in '"\\' or c < " " else c for c in name)
    return name if escaped == name else f'"{escaped}"'
