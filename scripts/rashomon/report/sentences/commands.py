"""Finding the commands in the report's sentences, so that a page can set them as code."""

from __future__ import annotations

import re

# A sentence may quote a model, so outside a quoted path a command holds only plain characters.
_WORDS = r"""(?:[\w ./()+,:=@~&%-]|'[^'`]*'|"'")+"""
_COMMAND = re.compile(rf"(?<!\S)`((?:rashomon|git) {_WORDS}|[a-z_]+:?)`(?!`)")


def split_commands(sentence: str) -> list[tuple[str, bool]]:
    """Each part of the sentence, and whether it is a command."""
    return [(part, index % 2 == 1) for index, part in enumerate(_COMMAND.split(sentence)) if part]
