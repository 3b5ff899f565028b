"""The user's test command, and filling in a commit's test files."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

_PLACEHOLDER = re.compile(r"(?<!\$)\{(tests|dirs|names)\}")


@dataclass(frozen=True)
class CommandTemplate:
    text: str

    def filled(self, tests: Sequence[str]) -> str:
        return _PLACEHOLDER.sub(lambda found: shlex.join(_words(found[1], tests)), self.text)

    def without_placeholders(self) -> str:
        """For most runners, this runs every test."""
        return _PLACEHOLDER.sub("", self.text).strip()

    def can_take(self, tests: Sequence[str]) -> bool:
        """Our quotes protect nothing inside the user's own, nor in cmd.exe. Only plain names can go there."""
        return all(
            shlex.quote(word) == word
            for found in _PLACEHOLDER.finditer(self.text)
            if os.name == "nt" or _leaves_quote_open(self.text[: found.start()])
            for word in _words(found[1], tests)
        )


def _words(placeholder: str, tests: Sequence[str]) -> list[str]:
    paths = list(map(PurePosixPath, tests))
    words = {
        "tests": tests,
        "dirs": [f"./{path.parent}" if path.parent.name else "." for path in paths],
        "names": [path.stem for path in paths],
    }[placeholder]
    # A runner would take these for an option, or for a file of options.
    return [f"./{word}" if word.startswith(("-", "@")) else word for word in dict.fromkeys(words)]


def _leaves_quote_open(start: str) -> bool:
    try:
        shlex.split(start)
    except ValueError:
        return True
    return start.count("`") % 2 == 1
