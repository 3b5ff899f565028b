"""Fonts, sizes and colours in Office files, as words."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from rashomon.work.formats.archive import Tag

# Each tag's word, and the attributes that may hold its value. Word's attributes have a prefix.
_VALUED = {
    "rFonts": ("font", ":ascii", ":asciiTheme"),
    "latin": ("font", "typeface"),
    "name": ("font", "val"),
    "color": ("colour", ":val", "rgb", "theme", "indexed"),
    "srgbClr": ("colour", "val"),
    "schemeClr": ("colour", "val"),
    "highlight": ("highlight", ":val"),
    "shd": ("fill", ":fill"),
    "fgColor": ("fill", "rgb", "theme", "indexed"),
    "bgColor": ("fill", "rgb", "theme"),
}
_SWITCHES = {"b": "bold", "i": "italic", "u": "underlined"}
_OFF = ("0", "false", "none")
_SLIDE_TEXT = ("rPr", "defRPr")  # PowerPoint keeps the size and the switches in these tags' attributes
_MAIN_STYLE = re.compile("normal|(sub)?title|heading [1-3]", re.IGNORECASE)


def style_words(tag: Tag) -> Iterator[str]:
    name, attributes, _ = tag
    if name in _VALUED:
        word, *keys = _VALUED[name]
        if key := next((key for key in keys if attributes.get(key, "auto") not in ("", "auto")), ""):
            yield (
                f"{word} {key} {attributes[key]}"
                if key in ("theme", "indexed")
                else f"{word} {attributes[key]}"
            )
    elif name in _SWITCHES and attributes.get(":val", attributes.get("val")) not in _OFF:
        yield _SWITCHES[name]
    elif name == "sz":
        yield from _size(attributes.get(":val"), per_point=2)
        yield from _size(attributes.get("val"), per_point=1)
    elif name in _SLIDE_TEXT:
        yield from _size(attributes.get("sz"), per_point=100)
        yield from (word for key, word in _SWITCHES.items() if attributes.get(key, "0") not in _OFF)


def braced(words: Iterable[str]) -> str:
    """The distinct words, to follow the text that they describe."""
    listed = ", ".join(dict.fromkeys(words))
    return f" {{{listed}}}" if listed else ""


def all_styles(tags: Iterable[Tag]) -> str:
    return braced(word for tag in tags for word in style_words(tag))


def word_styles(tags: Iterable[Tag]) -> Iterator[str]:
    """The default, the main styles and the author's paragraph styles. Word defines many unused ones."""
    label, wanted = "default", True
    words: list[str] = []
    for tag in tags:
        words += style_words(tag)
        if tag.name == "style":
            label, words = tag.attributes.get(":styleId", ""), []
            wanted = ":customStyle" in tag.attributes and tag.attributes.get(":type") == "paragraph"
        elif tag.name == "name" and _MAIN_STYLE.fullmatch(tag.attributes.get(":val", "")):
            wanted = True
        elif tag.name in ("/docDefaults", "/style") and wanted and words:
            yield f"[{label}]{braced(words)}"


def _size(stored: str | None, per_point: int) -> Iterator[str]:
    if stored and re.fullmatch(r"[0-9]{1,6}(\.[0-9]+)?", stored):
        yield f"{float(stored) / per_point:g} pt"
