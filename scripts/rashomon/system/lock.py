"""File locks that the operating system releases when their holder dies."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from rashomon.errors import UserError


class Busy(UserError):
    """Another process holds the lock."""


@contextmanager
def locked(path: Path, wait_seconds: float = 0, if_busy: str = "") -> Iterator[None]:
    """`if_busy` is the message for the user, should another process hold the lock beyond the wait."""
    deadline = time.monotonic() + wait_seconds
    with path.open("ab") as stream:
        while not _try_lock(stream):
            if time.monotonic() >= deadline:
                raise Busy(if_busy)
            time.sleep(0.02)
        yield


def _try_lock(stream: BinaryIO) -> bool:
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(stream.fileno(), msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        return False
    return True
