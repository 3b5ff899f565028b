"""Progress on stderr: a live display on a terminal, and plain lines elsewhere."""

from __future__ import annotations

import os
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from rashomon.cli.output import say
from rashomon.runner.session import Progress
from rashomon.terminal_text import one_line


class _Lines(Progress):
    def __init__(self) -> None:
        self._lock = threading.Lock()

    def ended(self, label: str, result: str) -> None:
        if result:
            with self._lock:
                say(one_line(f"{label}: {result}", 400))


class _Live(_Lines):
    """Finished work scrolls up as plain lines. Below them, what is running is redrawn in place."""

    def __init__(self) -> None:
        super().__init__()
        self._running: dict[str, float] = {}
        self._drawn = 0

    def started(self, label: str) -> None:
        with self._lock:
            self._running[label] = time.monotonic()

    def ended(self, label: str, result: str) -> None:
        with self._lock:
            self._running.pop(label, None)
            self._draw(f"{one_line(f'{label}: {result}', 400)}\n" if result else "")

    def refresh(self, until: threading.Event) -> None:
        while not until.wait(0.2):
            with self._lock:
                self._draw("")

    def _draw(self, finished: str) -> None:
        now, size = time.monotonic(), shutil.get_terminal_size()
        spinner = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"[int(now * 5) % 10]
        lines = [
            one_line(f"{spinner} {(now - since) // 60:.0f}:{int(now - since) % 60:02} {label}")
            for label, since in list(self._running.items())[: max(size.lines - 2, 1)]
        ]
        erase = f"\x1b[{self._drawn}F\x1b[J" if self._drawn else ""
        # Wrapping is off while the live lines are drawn, or they could not be counted to be erased.
        live = "\x1b[?7l" + "".join(f"{line}\n" for line in lines) + "\x1b[?7h"
        with suppress(OSError):
            sys.stderr.write(erase + finished + live)
            sys.stderr.flush()
        self._drawn = len(lines)


@contextmanager
def progress_display() -> Iterator[Progress]:
    if not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        yield _Lines()
        return
    live, done = _Live(), threading.Event()
    threading.Thread(target=live.refresh, args=(done,), daemon=True).start()
    try:
        yield live
    finally:
        done.set()
