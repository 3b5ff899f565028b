"""A zip archive of XML parts, read as a stream so that neither its size nor its shape can fill memory."""

from __future__ import annotations

import hashlib
import io
import posixpath
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple
from xml.parsers import expat

from rashomon.files import MEGABYTE
from rashomon.work.formats import Broken, Unshowable

XML_LIMIT = 16 * MEGABYTE  # unpacked, for all the parts that are read of one archive
_DIRECTORY_LIMIT = 2 * MEGABYTE
_DEEPEST = 200
_CHUNK = 64 * 1024
_DATED_PARTS = ("docProps/core.xml", "docProps/app.xml")


class Tag(NamedTuple):
    """A start tag, or an end tag as `/name`, which carries the text before it. Prefixes are dropped."""

    name: str
    attributes: dict[str, str]
    text: str = ""


class _ShortReads(io.FileIO):
    def read(self, size: int | None = -1) -> bytes:
        """zipfile reads an archive's directory in one piece, and makes an object of every entry."""
        if size and size > _DIRECTORY_LIMIT:
            raise Unshowable("the archive has too many parts")
        return super().read(-1 if size is None else size)


class Archive:
    def __init__(self, opened: zipfile.ZipFile) -> None:
        self._zip, self._room = opened, XML_LIMIT
        self.names = sorted(opened.namelist())

    @property
    def fingerprint(self) -> str:
        parts = sorted((part.filename, part.CRC, part.file_size) for part in self._zip.infolist())
        return hashlib.sha256(ascii([p for p in parts if p[0] not in _DATED_PARTS]).encode()).hexdigest()

    def links(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the name of each part that this one refers to, by the id that it uses."""
        folder, name = posixpath.split(part)
        relations = posixpath.join(folder, "_rels", f"{name}.rels")
        tags = self.tags(relations) if relations in self.names else ()
        return {
            link.get("Id", ""): (
                link.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join(folder, link.get("Target", ""))).lstrip("/"),
            )
            for link in (tag.attributes for tag in tags if tag.name == "Relationship")
        }

    def linked(self, part: str, *kinds: str) -> list[str]:
        return sorted(name for kind, name in self.links(part).values() if kind in kinds)

    def tags(self, part: str) -> Iterator[Tag]:
        if part not in self.names:
            raise Broken(f"its part {part} is missing")
        # Office knows no other method, and zipfile unpacks the others without a bound.
        if self._zip.getinfo(part).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Broken(f"its part {part} is packed in a way that Office cannot read")
        reader = _TagReader(part)
        with self._zip.open(part) as stream:
            while chunk := stream.read(_CHUNK):
                self._room -= len(chunk)
                if self._room < 0:
                    raise Unshowable(f"it unpacks to more than {XML_LIMIT // MEGABYTE} MB")
                yield from reader.feed(chunk)
        yield from reader.feed(b"")


class _TagReader:
    def __init__(self, part: str) -> None:
        self._part, self._depth = part, 0
        self._tags: list[Tag] = []
        self._text: list[str] = []
        self._parser = expat.ParserCreate()
        self._parser.buffer_text = True
        self._parser.StartElementHandler = self._start
        self._parser.EndElementHandler = self._end
        self._parser.CharacterDataHandler = self._text.append
        self._parser.StartDoctypeDeclHandler = self._refuse_entities

    def feed(self, chunk: bytes) -> list[Tag]:
        try:
            self._parser.Parse(chunk, not chunk)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise Broken(f"its part {self._part} is not valid XML ({error})") from error
        tags, self._tags = self._tags, []
        return tags

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        if self._depth > _DEEPEST:
            raise Unshowable("its XML is nested too deeply")
        self._text.clear()
        # A slide has both `id` and `r:id`, so a prefixed attribute keeps its colon.
        self._tags.append(
            Tag(_local(name), {key[max(key.find(":"), 0) :]: v for key, v in attributes.items()})
        )

    def _end(self, name: str) -> None:
        self._depth -= 1
        self._tags.append(Tag(f"/{_local(name)}", {}, "".join(self._text)))
        self._text.clear()

    def _refuse_entities(self, *_: object) -> None:
        raise Broken(f"its part {self._part} has a DOCTYPE, which Office refuses")


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    try:
        with _ShortReads(path) as stream, zipfile.ZipFile(stream) as opened:
            yield Archive(opened)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError) as error:
        raise Broken("it is not a whole zip archive") from error


def _local(name: str) -> str:
    return name.rpartition(":")[2]
