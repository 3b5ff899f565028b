"""Regular expressions with a time limit.

Python cannot interrupt a match from another thread, so matching happens in a child process
that ends itself when a pattern takes too long.
"""

from __future__ import annotations

import json
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress

from rashomon.verdict.text_checks import Query

PATTERN_SECONDS = 2.0

# faulthandler's watchdog is a C thread, so it fires while the match holds the interpreter.
_WORKER = """
import faulthandler, itertools, json, re, sys
for line in sys.stdin:
    queries, text = json.loads(line)
    faulthandler.dump_traceback_later(float(sys.argv[1]), exit=True)
    counts = []
    for pattern, flags, enough in queries:
        matches = re.finditer(pattern, text, sum(getattr(re, flag.upper()) for flag in flags))
        counts.append(sum(1 for _ in itertools.islice(matches, enough)))
    faulthandler.cancel_dump_traceback_later()
    print(json.dumps(counts), flush=True)
"""


class TimedMatcher:
    """A `Matcher`. Use it in a `with` block, which ends its child process."""

    def __init__(self, seconds: float = PATTERN_SECONDS) -> None:
        self._seconds = seconds
        self._worker: subprocess.Popen[bytes] | None = None
        self._lock = threading.Lock()

    def __enter__(self) -> TimedMatcher:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def __call__(self, queries: Sequence[Query], text: str) -> list[int | None]:
        with self._lock:
            counts = self._ask(queries, text)
        if counts is not None:
            return counts
        if len(queries) == 1:
            return [None]
        return [self([query], text)[0] for query in queries]

    def _ask(self, queries: Sequence[Query], text: str) -> list[int | None] | None:
        self._worker = self._worker or subprocess.Popen(
            [sys.executable, "-I", "-S", "-c", _WORKER, str(self._seconds)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # Ctrl-C must not look like a pattern that ran out of time
        )
        assert self._worker.stdin and self._worker.stdout
        with suppress(BrokenPipeError):
            self._worker.stdin.write(json.dumps([queries, text]).encode() + b"\n")
            self._worker.stdin.flush()
        if reply := self._worker.stdout.readline():
            return list(json.loads(reply))
        self._close()
        return None

    def _close(self) -> None:
        if self._worker:
            with suppress(BrokenPipeError), self._worker:
                self._worker.kill()
            self._worker = None
