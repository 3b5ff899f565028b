"""Building HTML so that a string is text unless it is marked as markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from html import escape, unescape
from typing import Callable, Union

from rashomon.report.sentences.commands import split_commands
from rashomon.terminal_text import plain


class Html(str):
    """Markup. Formatting or adding to it gives a plain `str` again, so a mistake shows tags as text."""


Content = Union[str, None, Iterable["Content"]]


def join(*contents: Content) -> Html:
    return Html("".join(map(_markup, contents)))


def _markup(content: Content) -> str:
    if not content:
        return ""
    if isinstance(content, Html):
        return content
    if isinstance(content, str):
        return escape(plain(content), quote=False)
    return "".join(map(_markup, content))


def tag(selector: str, *contents: Content, **attributes: object) -> Html:
    """`selector` is a name with its classes, as in `p.note`. An attribute that is False is left out."""
    name, _, classes = selector.partition(".")
    opening = f'{name} class="{classes.replace(".", " ")}"' if classes else name
    for key, value in attributes.items():
        if value is not False:
            opening += f' {key.replace("_", "-")}="{"" if value is True else escape(plain(str(value)))}"'
    return Html(f"<{opening}>{_markup(contents)}</{name}>")


def with_text_changed(markup: Html, change: Callable[[str], str]) -> Html:
    """All text is escaped, so whatever lies between two tags is text."""
    return Html(re.sub(r"(?<=>)[^<]+", lambda text: escape(change(unescape(text[0])), quote=False), markup))


def prose(sentence: str) -> Html:
    return join(tag("code", part) if command else part for part, command in split_commands(sentence))


def bullets(sentences: Iterable[str]) -> Html:
    return tag("ul.notes", (tag("li", prose(sentence)) for sentence in sentences))


def terms(rows: Iterable[tuple[str, Content]]) -> Html:
    return tag("dl", ((tag("dt", term), tag("dd", meaning)) for term, meaning in rows))


def table(kind: str, header: Sequence[str], rows: Iterable[Sequence[Content]]) -> Html:
    """The first cell names its row. The others carry their heading, for when a phone stacks them."""
    body = (
        tag(
            "tr",
            tag("th", row[0], scope="row"),
            (tag("td", cell, data_label=name) for name, cell in zip(header[1:], row[1:])),
        )
        for row in rows
    )
    head = tag("tr", (tag("th", name, scope="col") for name in header))
    return tag(f"table.{kind}", tag("thead", head), tag("tbody", body))


def fold(selector: str, title: Content, *contents: Content, **attributes: object) -> Html:
    return tag(f"details.{selector}", tag("summary", title), *contents, **attributes)
