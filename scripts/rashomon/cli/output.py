"""Results go to stdout and progress to stderr, with control characters spelled out."""

from __future__ import annotations

import json
import os
import sys
from enum import IntEnum
from typing import TextIO

from rashomon.terminal_text import plain


class ExitCode(IntEnum):
    OK = 0
    NEGATIVE = 1
    ERROR = 2
    INCONCLUSIVE = 3
    INTERRUPTED = 130


def show(text: str) -> None:
    write(plain(text) + "\n")


def write(text: str) -> None:
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:  # a reader such as `head` has all that it wants, which is no error
        _discard(sys.stdout)


def say(text: str) -> None:
    # A terminal that has gone away is no reason to lose a run.
    try:
        print(plain(text), file=sys.stderr, flush=True)
    except OSError:
        _discard(sys.stderr)


def print_json(document: object) -> None:
    write(json.dumps(document, indent=2, allow_nan=False) + "\n")


def _discard(stream: TextIO) -> None:
    """Python flushes the stream again as it exits, and would fail then with a code of its own."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
