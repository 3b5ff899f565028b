"""An instruction's Markdown, one edit to it, and several edits merged into one version."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from rashomon.instructions.frontmatter import clean_text, parse_front_matter
from rashomon.instructions.passages import lines_of
from rashomon.model.arm import Arm
from rashomon.subjects.pages import Pages, page_files, pages_of

_LIST_MARK = re.compile(r"^([-*+]|\d+[.)]) ")


class Refused(Exception):
    """Why an edit cannot be used, in words for the mender and the report: "It ..."."""


@dataclass(frozen=True)
class Edit:
    old: str  # empty to add to the end of the main page
    new: str
    why: str = ""

    @property
    def only_adds(self) -> bool:
        return not self.old or self.new.startswith(f"{self.old}\n")

    @property
    def lesson(self) -> str:
        """Equal for two edits that put the same words in, wherever they put them."""
        return _words(self.new.removeprefix(self.old) if self.only_adds else f"{self.old} -> {self.new}")


def with_pages(arm: Arm, pages: Pages, label: str) -> Arm:
    edited = {text: pages[name] for name, text in pages_of(arm).items()}
    texts = {file.path: edited[file.text] for file in page_files(arm).values()}
    files = tuple(replace(file, text=texts.get(file.path, file.text)) for file in arm.files)
    return replace(arm, label=label, files=files)


def applied(pages: Pages, edit: Edit) -> Pages:
    main, text = next(iter(pages.items()))
    if not edit.old:
        gap = "\n" * (2 - min(2, _final_newlines(text))) if text else ""
        return {**pages, main: text + _with_line_ends_of(text, f"{gap}{edit.new}\n")}
    found = [
        (name, spelling)
        for name, page in pages.items()
        for spelling in {edit.old, edit.old.replace("\n", "\r\n")}
        for _ in range(page.count(spelling))
    ]
    if len(found) <= 1 and (described := _with_description(text, edit)):
        return {**pages, main: described}
    if len(found) != 1:
        raise Refused(
            f"The text under `old` is in the instruction {len(found)} times, and must be there once."
        )
    name, spelling = found[0]
    return {**pages, name: pages[name].replace(spelling, _with_line_ends_of(pages[name], edit.new))}


def _final_newlines(text: str) -> int:
    return text[len(text.rstrip("\r\n")) :].count("\n")


def _with_line_ends_of(page: str, text: str) -> str:
    return text.replace("\n", "\r\n") if "\r\n" in page else text


def _with_description(text: str, edit: Edit) -> str | None:
    """The page with its description rewritten, if that is what the edit quotes. The value is written anew,
    since a colon or a quote put into it as it stands could break the YAML."""
    front = parse_front_matter(text)
    description = " ".join(front.text("description").split())
    old, new = (_description_in(words) for words in (edit.old, edit.new))
    if not old or old not in description or edit.old in front.body or "\ndescription:" not in text:
        return None
    value = description.replace(old, new, 1)
    plain = parse_front_matter(f"---\ndescription: {value}\n---\n")
    is_plain = plain.text("description") == value and not plain.problem
    line = f"description: {value if is_plain else json.dumps(value, ensure_ascii=False)}\n"
    first, lines = front.line_of("description"), lines_of(text)
    after = min((number for _, number in front.keys if number > first), default=front.body_line - 1)
    return "".join([*lines[: first - 1], _with_line_ends_of(text, line), *lines[after - 1 :]])


def _description_in(words: str) -> str:
    """A mender may quote the key along with the value."""
    if words.startswith("description:"):
        words = parse_front_matter(f"---\n{clean_text(words)}\n---\n").text("description") or words
    return " ".join(words.split())


def all_applied(pages: Pages, edits: Sequence[Edit]) -> Pages:
    """Each edit was tried alone, so it may repeat a line of another. That line is added once."""
    original = _lines(pages)
    for edit in edits:
        # A line with no word, such as the one below a table's head, is layout and no lesson.
        added = {_words(line) for line in _lines(pages) - original if re.search(r"\w", line)}
        lines = (line for line in edit.new.split("\n") if line in edit.old or _words(line) not in added)
        if (new := "\n".join(lines).strip("\n")) != edit.old:
            pages = applied(pages, replace(edit, new=new))
    return pages


def _lines(pages: Pages) -> set[str]:
    return {line for text in pages.values() for line in clean_text(text).split("\n")}


def _words(text: str) -> str:
    return _LIST_MARK.sub("", " ".join(text.casefold().split()))


def without_replaced(earlier: Sequence[Edit], edit: Edit) -> list[Edit]:
    """A rewording of a passage replaces the earlier rewordings of it, whose lessons the mender is told to
    carry over. Additions after a passage all stay."""
    if edit.only_adds:
        return list(earlier)
    return [e for e in earlier if e.only_adds or not (e.old in edit.old or edit.old in e.old)]
