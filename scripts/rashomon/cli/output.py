"""Results go to stdout and progress to stderr, with control characters spelled out."""

from __future__ import annotations

import json
import sys
from contextlib import suppress
from enum import IntEnum

from rashomon.terminal_text import plain


class ExitCode(IntEnum):
    OK = 0
    NEGATIVE = 1
    ERROR = 2
    INCONCLUSIVE = 3
    INTERRUPTED = 130


def show(text: str) -> None:
    print(plain(text), flush=True)


def say(text: str) -> None:
    # A terminal that has gone away is no reason to lose a run.
    with suppress(OSError):
        print(plain(text), file=sys.stderr, flush=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=2, allow_nan=False), flush=True)
