"""Pictures and PDFs: whether one is whole, since the API refuses a request that holds a damaged one."""

from __future__ import annotations

import hashlib
import re
import zlib

from rashomon.files import MEGABYTE
from rashomon.work.formats import Broken, Unshowable

PDF = "application/pdf"
MEDIA_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf")
MOST_PAGES = 50  # the API takes 100 in a request, and a request holds two results
_PNG = b"\x89PNG\r\n\x1a\n"
_PDF_PAGE = re.compile(rb"/Type\s*/Page\b")
_UNPACKED_LIMIT = 16 * MEGABYTE
_PDF_DATES = re.compile(rb"/(?:CreationDate|ModDate)\s*\([^)]{0,40}\)|/ID\s*\[[^\]]{0,200}\]")


def identify(data: bytes) -> tuple[str, str]:
    """The media type, by content as a viewer finds it, and a fingerprint that leaves dates out."""
    if data.startswith(_PNG):
        kind, whole, data = "image/png", True, _png_content(data)
    elif data.startswith(b"\xff\xd8\xff"):
        kind, whole = "image/jpeg", data.rfind(b"\xff\xd9") > data.rfind(b"\xff\xda") > 0
    elif data.startswith((b"GIF87a", b"GIF89a")):
        kind, whole = "image/gif", data.rstrip(b"\0\r\n").endswith(b";")
    elif data.startswith(b"RIFF") and data[8:12] == b"WEBP":
        kind, whole = "image/webp", int.from_bytes(data[4:8], "little") + 8 <= len(data)
    elif b"%PDF-" in data[:1024]:
        if re.search(rb"/Encrypt\s*(\d|<<)", data):
            raise Unshowable("it is encrypted")
        kind, whole, data = PDF, b"%%EOF" in data[-1024:] and b"/Root" in data, _PDF_DATES.sub(b"", data)
    else:
        raise Broken("it is neither a picture nor a PDF")
    if not whole:
        raise Broken("it is incomplete")
    return kind, hashlib.sha256(data).hexdigest()


def pages(data: bytes) -> int:
    """How many a PDF has. Since PDF 1.5 they may be described inside compressed object streams."""
    count, room = len(_PDF_PAGE.findall(data)), _UNPACKED_LIMIT
    for pdf_object in data.split(b"endobj"):
        header, _, packed = pdf_object.partition(b"stream")
        if b"/ObjStm" in header and b"/Filter" in header:
            try:
                unpacked = zlib.decompressobj().decompress(packed.lstrip(b"\r\n"), room)
            except zlib.error as error:
                raise Unshowable("its pages cannot be counted") from error
            count, room = count + len(_PDF_PAGE.findall(unpacked)), room - len(unpacked)
            if not room:
                raise Unshowable(f"it unpacks to more than {_UNPACKED_LIMIT // MEGABYTE} MB")
    if not count:
        raise Unshowable("its pages cannot be counted")
    return count


def _png_content(data: bytes) -> bytes:
    kept, seen, at = bytearray(), set(), len(_PNG)
    while b"IEND" not in seen:
        end = at + 8 + int.from_bytes(data[at : at + 4], "big")
        chunk = data[at + 4 : end]
        if len(data) < end + 4 or zlib.crc32(chunk) != int.from_bytes(data[end : end + 4], "big"):
            raise Broken("it is incomplete or damaged")
        seen.add(chunk[:4])
        if chunk[:4] not in (b"tIME", b"tEXt"):
            kept += chunk
        at = end + 4
    if not {b"IHDR", b"IDAT"} <= seen:
        raise Broken("it holds no picture")
    return bytes(kept)
