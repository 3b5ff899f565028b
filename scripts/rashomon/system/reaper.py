"""Ending the processes that we started, including those that left their parent and process group.

They are found by a variable that they inherit. Run as a script, this waits for its parent to die and
then ends them all: Claude Code would otherwise keep spending after we are killed, with no clock on it.
"""

from __future__ import annotations

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

MARKER = "RASHOMON_PROCESS"


def end_marked(prefix: str) -> None:
    # A process may fork between the listing and its end, so list again until none is left.
    for _ in range(5):
        found = list(marked(prefix))
        if not found:
            return
        for pid in found:
            with suppress(ProcessLookupError, PermissionError):
                os.kill(pid, signal.SIGKILL)


def marked(prefix: str) -> Iterator[int]:
    needle = os.fsencode(f"{MARKER}={prefix}")
    if sys.platform == "darwin":
        processes = subprocess.run(["ps", "-AEww", "-o", "pid=,command="], capture_output=True).stdout
        yield from (int(line.split()[0]) for line in processes.splitlines() if needle in line)
    elif os.path.isdir("/proc"):
        for name in filter(str.isdigit, os.listdir("/proc")):
            with suppress(OSError), open(f"/proc/{name}/environ", "rb") as environment:
                if needle in environment.read():
                    yield int(name)


@contextmanager
def reaping(prefix: str) -> Iterator[None]:
    """End every process with this marker when the block is left, even by our own death."""
    argv = [sys.executable, "-I", "-S", __file__, prefix]
    silent = subprocess.DEVNULL
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=silent, stderr=silent, start_new_session=True):
        yield


if __name__ == "__main__":
    sys.stdin.buffer.read()
    end_marked(sys.argv[1])
