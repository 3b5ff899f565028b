"""Ending a group of our processes when together they hold too much memory.

A limit set with `ulimit` would not do. Node, Go and Java reserve far more than they use, and a test
that is refused memory looks like any other failing test.
"""

from __future__ import annotations

import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rashomon.system.process import capture
from rashomon.system.reaper import end_marked, marked

_SECONDS_BETWEEN_LOOKS = 0.2


@contextmanager
def memory_limit(marker: str, most_bytes: int) -> Iterator[threading.Event]:
    """Watches the processes with this marker. The event is set if they were ended for their size."""
    exceeded, done = threading.Event(), threading.Event()

    def watch() -> None:
        while not done.wait(_SECONDS_BETWEEN_LOOKS):
            if _resident_bytes(list(marked(marker))) > most_bytes:
                exceeded.set()
                end_marked(marker)

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield exceeded
    finally:
        done.set()
        watcher.join()


def _resident_bytes(pids: list[int]) -> int:
    if sys.platform == "darwin" and pids:
        kilobytes = capture(["ps", "-o", "rss=", "-p", ",".join(map(str, pids))]) or ""
        return 1024 * sum(map(int, kilobytes.split()))
    total = 0
    for pid in pids:
        with suppress(OSError):  # it has ended since
            total += int(Path(f"/proc/{pid}/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGE_SIZE")
    return total
