"""An Excel workbook's cells, with their formulas and number formats."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping

from rashomon.work.formats import Broken
from rashomon.work.formats.archive import Archive, Tag

# Formats that a workbook uses by number alone. Without them a date would read as 45292.
_BUILT_IN_FORMATS = {
    "1": "0",
    "2": "0.00",
    "3": "#,##0",
    "4": "#,##0.00",
    "9": "0%",
    "10": "0.00%",
    **dict.fromkeys(("14", "15", "16", "17"), "date"),
    **dict.fromkeys(("18", "19", "20", "21"), "time"),
    "22": "date and time",
}


def sheets(archive: Archive, main: str) -> Iterator[tuple[str, Iterator[str]]]:
    links = archive.links(main)
    strings = [
        text for part in archive.linked(main, "sharedStrings") for text in _strings(archive.tags(part))
    ]
    formats = {n: f for part in archive.linked(main, "styles") for n, f in _formats(archive.tags(part))}
    for sheet in [tag.attributes for tag in archive.tags(main) if tag.name == "sheet"]:
        name = sheet.get("name", "")
        if sheet.get(":id") not in links:
            raise Broken(f"the sheet {name} is missing")
        part = links[sheet[":id"]][1]
        drawn = [k for d in archive.linked(part, "drawing") for k, _ in archive.links(d).values()]
        notes = filter(None, (sheet.get("state", "").replace("visible", ""), *sorted(drawn)))
        yield (
            f"Sheet {name}" + "".join(f" [{n}]" for n in notes),
            _cells(archive.tags(part), strings, formats),
        )


def _strings(tags: Iterable[Tag]) -> Iterator[str]:
    pieces = []
    for tag in tags:
        if tag.name == "/t":
            pieces.append(tag.text)
        elif tag.name == "/si":
            yield "".join(pieces)
            pieces = []


def _formats(tags: Iterable[Tag]) -> Iterator[tuple[str, str]]:
    """Each cell style's number, with its number format if it has one."""
    codes, number, inside = dict(_BUILT_IN_FORMATS), 0, False
    for name, attributes, _ in tags:
        inside = name == "cellXfs" or (inside and name != "/cellXfs")
        if name == "numFmt":
            codes[attributes.get("numFmtId", "")] = attributes.get("formatCode", "")
        elif name == "xf" and inside:
            if code := codes.get(attributes.get("numFmtId", "0")):
                yield str(number), code
            number += 1


def _cells(tags: Iterable[Tag], strings: list[str], formats: Mapping[str, str]) -> Iterator[str]:
    cell: dict[str, str] = {}
    value: list[str] = []
    formula = ""
    for name, attributes, text in tags:
        if name == "c":
            cell, value, formula = attributes, [], ""
        elif name in ("/v", "/t"):
            value.append(text)
        elif name == "/f":
            formula = f"={text}" if text else "=(filled from an earlier cell's formula)"
        elif name == "/c" and (any(value) or formula):
            shown = _value("".join(value), cell.get("t", ""), strings)
            code = formats.get(cell.get("s", ""))
            shown = f"{formula} -> {shown}" if formula and shown else formula or shown
            yield f"{cell.get('r', 'cell')}: {shown}" + (f" [format {code}]" if code else "")


def _value(stored: str, kind: str, strings: list[str]) -> str:
    if kind == "s":
        if not stored.isdecimal() or int(stored) >= len(strings):
            raise Broken("a cell refers to text that the workbook lacks")
        return strings[int(stored)]
    return {"0": "FALSE", "1": "TRUE"}.get(stored, stored) if kind == "b" else stored
