"""Commands in the report's sentences: spelling one for a shell, and finding what a page sets as code."""

from __future__ import annotations

import re
import shlex

# A sentence may quote a model, so outside a quoted path a command holds only plain characters.
_WORDS = r"""(?:[\w ./()\[\]{}*+,:=@~&%-]|\$?'[^'`]*'|"'")+"""
_START = r"(?:rashomon|git|cd|claude plugin|[a-z_]+:) |--|(?=(?:\$?')?/)"
_COMMAND = re.compile(rf"(?<!\S)`((?:{_START}){_WORDS}|[A-Za-z_]+:?)`(?!`)")


def command_line(*words: str, folder: str = "") -> str:
    """One line that a shell takes as it stands, whatever the words hold."""
    go_there = f"{shell_words('cd', folder)} && " if folder else ""
    return go_there + shell_words("rashomon", *words)


def shell_words(*words: str) -> str:
    return " ".join(map(_quoted, words))


def _quoted(word: str) -> str:
    # A sentence is one line with single spaces, and a backtick would end the command in it.
    if word.isprintable() and "  " not in word and "`" not in word:
        return shlex.quote(word)
    spelt = "".join(char if char.isprintable() and char not in "\\'`" else _in_hex(char) for char in word)
    return "$'" + spelt.replace("  ", r"\x20\x20") + "'"


def _in_hex(char: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in char.encode("utf-8", "surrogateescape"))


def split_commands(sentence: str) -> list[tuple[str, bool]]:
    """Each part of the sentence, and whether it is a command."""
    return [(part, index % 2 == 1) for index, part in enumerate(_COMMAND.split(sentence)) if part]
