"""An Excel workbook's cells, with their formulas, number formats, fonts and colours."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

from rashomon.work.formats import Broken
from rashomon.work.formats.archive import Archive, Tag
from rashomon.work.formats.styles import all_styles, braced, style_words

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
# The lists in a workbook's styles, each with the tag at which one of its entries is complete.
_SECTIONS = {"fonts": "/font", "fills": "/fill", "dxfs": "/dxf", "cellXfs": "xf"}
# A line of `_cells` up to its notes: a formula, and the result that is stored with it.
_FORMULA_AND_RESULT = re.compile(r"^(\w+: =.*?) -> .*?(?= \[format | \{|$)")


def sheets(archive: Archive, main: str) -> Iterator[tuple[str, Iterator[str]]]:
    links = archive.links(main)
    strings = [
        text for part in archive.linked(main, "sharedStrings") for text in _strings(archive.tags(part))
    ]
    formats, conditional = _formats(
        tag for part in archive.linked(main, "styles") for tag in archive.tags(part)
    )
    for sheet in [tag.attributes for tag in archive.tags(main) if tag.name == "sheet"]:
        name = sheet.get("name", "")
        if sheet.get(":id") not in links:
            raise Broken(f"the sheet {name} is missing")
        part = links[sheet[":id"]][1]
        drawn = [
            kind + (all_styles(archive.tags(target)) if kind == "chart" else "")
            for drawing in archive.linked(part, "drawing")
            for kind, target in archive.links(drawing).values()
        ]
        notes = filter(None, (sheet.get("state", "").replace("visible", ""), *sorted(drawn)))
        yield (
            f"Sheet {name}" + "".join(f" [{n}]" for n in notes),
            _cells(archive.tags(part), strings, formats, conditional),
        )


def without_result(line: str) -> str:
    """The line as it reads once a library such as openpyxl has saved the workbook."""
    return _FORMULA_AND_RESULT.sub(r"\1", line)


def _strings(tags: Iterable[Tag]) -> Iterator[str]:
    pieces = []
    for tag in tags:
        if tag.name == "/t":
            pieces.append(tag.text)
        elif tag.name == "/si":
            yield "".join(pieces)
            pieces = []


def _formats(tags: Iterable[Tag]) -> tuple[dict[str, str], dict[str, str]]:
    """The notes for each cell style and for each conditional format, by their numbers. Of a cell's font
    they say only how it differs from the default."""
    codes, section = dict(_BUILT_IN_FORMATS), ""
    defined: dict[str, dict[str, list[str]]] = {name: {} for name in _SECTIONS}
    words: list[str] = []
    for tag in tags:
        words += style_words(tag)
        if tag.name in (*_SECTIONS, "cellStyleXfs"):
            section, words = tag.name, []
        elif tag.name == "numFmt":
            codes[tag.attributes.get("numFmtId", "")] = tag.attributes.get("formatCode", "")
        elif tag.name == _SECTIONS.get(section):
            ids = [tag.attributes.get(key, "0") for key in ("numFmtId", "fontId", "fillId")]
            defined[section][str(len(defined[section]))], words = ids if tag.name == "xf" else words, []
    fonts, notes = defined["fonts"], {}
    for number, (code, font, fill) in defined["cellXfs"].items():
        looks = [word for word in fonts.get(font, ()) if word not in fonts["0"]]
        looks += defined["fills"].get(fill, [])[:1]  # a solid fill does not show its second colour
        notes[number] = (f" [format {codes[code]}]" if codes.get(code) else "") + braced(looks)
    return notes, {number: braced(looks) for number, looks in defined["dxfs"].items()}


def _cells(
    tags: Iterable[Tag], strings: list[str], formats: Mapping[str, str], conditional: Mapping[str, str]
) -> Iterator[str]:
    cell: dict[str, str] = {}
    value: list[str] = []
    formula = area = ""
    colours: list[str] = []  # of a colour scale or a data bar
    filled: dict[str, list[str]] = {}  # the empty cells of each look, such as the bars of a timetable
    for tag in tags:
        name, attributes, text = tag
        if name == "c":
            cell, value, formula = attributes, [], ""
        elif name in ("/v", "/t"):
            value.append(text)
        elif name == "/f":
            formula = f"={text}" if text else "=(filled from an earlier cell's formula)"
        elif name == "/c" and (any(value) or formula):
            shown = _value("".join(value), cell.get("t", ""), strings)
            shown = f"{formula} -> {shown}" if formula and shown else formula or shown
            yield f"{cell.get('r', 'cell')}: {shown}" + formats.get(cell.get("s", ""), "")
        elif name == "/c" and "fill " in (look := formats.get(cell.get("s", ""), "")):
            filled.setdefault(look, []).append(cell.get("r", "cell"))
        elif name == "conditionalFormatting":
            area = attributes.get("sqref", "")
        elif name == "cfRule":
            cell, value, colours = attributes, [], []
        elif name == "color":
            colours += style_words(tag)
        elif name == "/formula":
            value.append(text)
        elif name == "/cfRule":
            rule = " ".join(filter(None, (cell.get("type"), cell.get("operator"), *value)))
            look = conditional.get(cell.get("dxfId", ""), braced(colours))
            yield f"{area}: conditional format, {rule}{look}"
    # These come last, so that a sheet with a coloured background still has room for its values.
    yield from (f"Empty cells{look}: {' '.join(cells)}" for look, cells in filled.items())


def _value(stored: str, kind: str, strings: list[str]) -> str:
    if kind == "s":
        if not stored.isdecimal() or int(stored) >= len(strings):
            raise Broken("a cell refers to text that the workbook lacks")
        return strings[int(stored)]
    return {"0": "FALSE", "1": "TRUE"}.get(stored, stored) if kind == "b" else stored
