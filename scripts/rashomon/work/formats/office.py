"""Word, PowerPoint and Excel files as lines of text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from pathlib import Path

from rashomon.work.formats import Broken, Unshowable
from rashomon.work.formats.archive import Archive, Tag, open_archive
from rashomon.work.formats.styles import all_styles, braced, style_words, word_styles
from rashomon.work.formats.workbook import sheets

TEXT_LIMIT = 60_000
OFFICE_SUFFIXES = (".docx", ".docm", ".dotx", ".xlsx", ".xlsm", ".xltx", ".pptx", ".pptm", ".potx")
_OLDER_CONTAINER = b"\xd0\xcf\x11\xe0"
_MARKS = {
    "tab": "\t",
    "br": " / ",
    "numPr": "- ",
    "drawing": "[drawing]",
    "blip": "[picture]",
    "chart": "[chart]",
}
_TRACKED = {"ins": "inserted", "del": "deleted"}
_WORDLESS = {"/bg": "[background]", "/spPr": "[shape]"}  # worth a line where they have a colour


def office_text(path: Path, room: int = TEXT_LIMIT) -> tuple[list[str], str]:
    """The lines, and a fingerprint that also covers what they leave out, such as layout."""
    with path.open("rb") as stream:
        if stream.read(4) == _OLDER_CONTAINER:
            raise Unshowable("it is encrypted, or in a format from before 2007")
    with open_archive(path) as archive:
        main = archive.linked("", "officeDocument")
        if not main or "[Content_Types].xml" not in archive.names:
            raise Broken("it is a zip archive, and no Office file")
        reader = {"d": _word, "p": _slides, "x": sheets}[path.suffix[1].lower()]
        parts = list(reader(archive, main[0]))
        lines: list[str] = []
        # A long first sheet must leave room for the summary that follows it.
        for left, (title, part) in zip(range(len(parts), 0, -1), parts):
            shown = _head(part, room // left)
            lines += [f"== {title}", *shown]
            room -= sum(map(len, shown))
            if room <= 0 and left > 1:
                lines.append(f"[cut: {left - 1:,} more parts]")
                break
        return lines, archive.fingerprint


def is_cut(lines: Iterable[str]) -> bool:
    return any("[cut: " in line for line in lines)


def _head(lines: Iterable[str], room: int) -> list[str]:
    shown: list[str] = []
    for line in lines:
        if len(line) > room:
            return [*shown, f"{line[:room]} [cut: the rest of this part]"]
        shown.append(" / ".join(line.splitlines()))
        room -= len(line) + 1
    return shown


def _word(archive: Archive, main: str) -> Iterator[tuple[str, Iterator[str]]]:
    for kind in ("header", "footer", "footnotes", "endnotes", "comments"):
        for part in archive.linked(main, kind):
            yield kind.capitalize(), _paragraphs(archive.tags(part))
    for part in archive.linked(main, "styles"):
        yield "Styles", word_styles(archive.tags(part))
    yield "Body", _paragraphs(archive.tags(main))  # last, so that it gets the room that those leave


def _slides(archive: Archive, main: str) -> Iterator[tuple[str, Iterator[str]]]:
    for kind, title in (("theme", "Theme"), ("slideMaster", "Slide master")):
        for part in archive.linked(main, kind):
            yield title, iter([all_styles(archive.tags(part)).strip()])
    links = archive.links(main)
    ids = [tag.attributes.get(":id", "") for tag in archive.tags(main) if tag.name == "sldId"]
    for number, link in enumerate(ids, 1):
        if link not in links:
            raise Broken(f"slide {number} is missing")
        slide = links[link][1]
        yield f"Slide {number}", _paragraphs(archive.tags(slide))
        for chart in archive.linked(slide, "chart"):
            if styles := all_styles(archive.tags(chart)):
                yield f"Chart on slide {number}", iter([styles.strip()])
        for notes in archive.linked(slide, "notesSlide"):
            yield f"Notes on slide {number}", _paragraphs(archive.tags(notes))


def _paragraphs(tags: Iterable[Tag]) -> Iterator[str]:
    """A line for each paragraph or table row. Word and PowerPoint give these the same names."""
    line: list[str] = []
    styles: list[str] = []
    rows = 0
    for tag in tags:
        rows += (tag.name == "tr") - (tag.name == "/tr")
        line += filter(None, [_words(tag, rows > 0)])
        styles += style_words(tag)
        if tag.name == "/style":  # a shape's fallback colours, which are not those of the text that follows
            styles = []
        elif tag.name in _WORDLESS and styles and not line:
            yield _WORDLESS[tag.name] + braced(styles)
            styles = []
        elif (tag.name in ("/p", "/pic", "/graphicFrame") and not rows) or tag.name == "/tr":
            if text := "".join(line).strip():
                yield text + braced(styles)
            line, styles = [], []


def _words(tag: Tag, in_table: bool) -> str:
    if tag.name in ("/t", "/delText"):
        return tag.text
    if tag.name == "pStyle":
        return f"[{tag.attributes.get(':val', '')}] "
    if tag.name == "/instrText":
        return f"[field: {tag.text.strip()}]"
    if tag.name in _TRACKED:
        return f"[{_TRACKED[tag.name]}: "
    if tag.name[1:] in _TRACKED:
        return "]"
    if in_table and tag.name in ("tc", "/p"):
        return "| " if tag.name == "tc" else " "
    is_tab_stop = tag.name == "tab" and tag.attributes
    return "" if is_tab_stop else _MARKS.get(tag.name, "")
