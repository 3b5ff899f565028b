"""Finding the commands, options, suite keys and paths in a sentence, so that a page can set them as code."""

from __future__ import annotations

import re

# A sentence may quote a model, so outside a quoted path a command holds only plain characters.
_WORDS = r"""(?:[\w ./()\[\]{}*+,:=@~&%-]|'[^'`]*'|"'")+"""
_START = r"(?:rashomon|git|cd|claude plugin|[a-z_]+:) |--|(?='?/)"
_COMMAND = re.compile(rf"(?<!\S)`((?:{_START}){_WORDS}|[A-Za-z_]+:?)`(?!`)")


def split_commands(sentence: str) -> list[tuple[str, bool]]:
    """Each part of the sentence, and whether it is a command."""
    return [(part, index % 2 == 1) for index, part in enumerate(_COMMAND.split(sentence)) if part]
