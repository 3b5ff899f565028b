"""Running a child by a clock of our own, with bounded memory and nothing left behind."""

from __future__ import annotations

import os
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Callable

from rashomon.errors import UserError
from rashomon.files import MEGABYTE
from rashomon.system.reaper import MARKER, end_marked

LONGEST_LINE = 8 * MEGABYTE
_GRACE_SECONDS = 3.0


class Cancelled(Exception):
    """The user stopped the run."""


@dataclass(frozen=True)
class Launch:
    argv: Sequence[str]
    cwd: Path
    env: Mapping[str, str]  # must hold the reaper's marker
    seconds: float
    stdin: bytes = b""
    merge_stderr: bool = False
    leave_children: bool = False  # a set-up command may start a service for the trial
    # Asked at every tick for more input, until it gives None. Its own time is not the child's.
    more_input: Callable[[], bytes | None] | None = None
    may_run_on: Callable[[float], bool] = lambda seconds: False  # asked once `seconds` have passed
    is_done: Callable[[], bool] = lambda: False  # it is then stopped, as at the end of its time


@dataclass(frozen=True)
class Exit:
    code: int
    timed_out: bool
    cancelled: bool
    stderr: str
    waited: float = 0.0  # seconds spent in `more_input`


def run_process(launch: Launch, cancel: threading.Event, on_line: Callable[[bytes], bool | None]) -> Exit:
    """`on_line` gets the output in lines of at most LONGEST_LINE, and returns True to stop the child."""
    marker = f"{launch.env[MARKER]}/{uuid.uuid4().hex}"
    wake = threading.Event()
    with tempfile.TemporaryFile() as stderr:
        child = subprocess.Popen(
            launch.argv,
            cwd=launch.cwd,
            env={**launch.env, MARKER: marker},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT if launch.merge_stderr else stderr,
            start_new_session=True,
        )
        failures: list[Exception] = []
        reader = _start(lambda: _read(child.stdout, on_line, wake, failures))
        waiter = _start(lambda: _await_exit(child, wake))
        inputs: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        _start(lambda: _write(child.stdin, inputs))
        try:
            waited = _attend(launch, inputs.put, wake, cancel)
        finally:
            cut_short = not wake.is_set()
            inputs.put(None)
            _stop(child, waiter)
            if cut_short or not launch.leave_children:
                _signal_group(child, "SIGKILL")
                end_marked(marker)
            # A child that we could not find may still hold the pipe, so this wait has an end.
            reader.join(0.3 if launch.leave_children else _GRACE_SECONDS)
        if failures:
            raise failures[0]
        stderr.seek(0)
        cancelled = cut_short and cancel.is_set()
        complaint = stderr.read(MEGABYTE).decode("utf-8", "replace")
        return Exit(child.returncode, cut_short and not cancelled, cancelled, complaint, waited)


def _attend(
    launch: Launch, send: Callable[[bytes | None], None], wake: threading.Event, cancel: threading.Event
) -> float:
    """Wait until the child ends or must be stopped. Returns the seconds that it waited for input."""
    began, waited, more_input = time.monotonic(), 0.0, launch.more_input
    send(launch.stdin)
    if not more_input:
        send(None)
    while not wake.wait(0.05) and not cancel.is_set() and not launch.is_done():
        now = time.monotonic()
        if (seconds := now - began - waited) >= launch.seconds and not launch.may_run_on(seconds):
            break
        if more_input:
            send(data := more_input())
            more_input = None if data is None else more_input
            waited += time.monotonic() - now
    return waited


def _write(pipe: IO[bytes] | None, inputs: queue.SimpleQueue[bytes | None]) -> None:
    assert pipe
    with suppress(OSError), pipe:  # a child may end without reading
        for data in iter(inputs.get, None):
            pipe.write(data)
            pipe.flush()


def _start(work: Callable[[], object]) -> threading.Thread:
    thread = threading.Thread(target=work, daemon=True)
    thread.start()
    return thread


def _await_exit(child: subprocess.Popen[bytes], wake: threading.Event) -> None:
    child.wait()
    wake.set()


def _read(
    pipe: IO[bytes] | None,
    on_line: Callable[[bytes], bool | None],
    wake: threading.Event,
    failures: list[Exception],
) -> None:
    assert pipe
    with pipe:
        while line := pipe.readline(LONGEST_LINE):
            try:
                if on_line(line):
                    wake.set()
            except Exception as error:  # such as a full disk; raised again by the caller's thread
                failures[:] = [error]
                wake.set()


def _stop(child: subprocess.Popen[bytes], waiter: threading.Thread) -> None:
    # On SIGINT Claude Code ends its shell commands and still reports what it spent.
    for name in ("SIGINT", "SIGTERM", "SIGKILL"):
        if waiter.is_alive():
            _signal_group(child, name)
            waiter.join(_GRACE_SECONDS)


def _signal_group(child: subprocess.Popen[bytes], name: str) -> None:
    with suppress(ProcessLookupError, PermissionError):
        if sys.platform == "win32":
            child.kill()
        else:
            os.killpg(child.pid, getattr(signal, name))


def capture(argv: Sequence[str], env: Mapping[str, str] | None = None, cwd: Path | None = None) -> str | None:
    """What a quick probe prints, whatever its exit code; None if it cannot start or does not end."""
    try:
        done = subprocess.run(argv, env=env, cwd=cwd, input=b"", capture_output=True, timeout=30)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return done.stdout.decode("utf-8", "replace").strip()


def detach(argv: Sequence[str], log: Path) -> Callable[[], bool]:
    """Start a process that outlives this one. Returns a test of whether it still runs."""
    if sys.platform == "linux" and os.environ.get("SANDBOX_RUNTIME"):
        raise UserError(
            "Nothing is running: this command is inside Claude Code's sandbox, which ends a background "
            "process with the command that started it. Run it outside the sandbox, or in your own terminal."
        )
    with log.open("wb") as output:
        child = subprocess.Popen(
            argv, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
    return lambda: child.poll() is None
