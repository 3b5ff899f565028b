"""The suite's own shell commands: set-up, scaffolds and `command` checks."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rashomon.system.process import Cancelled, Launch, run_process

NOT_FOUND = re.compile(r"(?m)([^\s:]+): (?:command )?not found$")  # what a shell says of a missing program
KEPT_BYTES = 64 * 1024
_NOT_RUNNABLE = (126, 127, 9009)  # the shell's codes, and cmd.exe's


@dataclass(frozen=True)
class CommandResult:
    code: int
    timed_out: bool
    output: str  # the end of it

    @property
    def succeeded(self) -> bool:
        return self.code == 0 and not self.timed_out

    @property
    def could_not_start(self) -> bool:
        return self.code in _NOT_RUNNABLE


def shell(command: str) -> list[str]:
    return [os.environ.get("COMSPEC", "cmd.exe"), "/c", command] if os.name == "nt" else ["sh", "-c", command]


def run_command(
    argv: Sequence[str],
    cwd: Path,
    env: Mapping[str, str],
    seconds: float,
    cancel: threading.Event,
    *,
    leave_children: bool = False,
) -> CommandResult:
    tail = bytearray()

    def keep(line: bytes) -> None:
        tail.extend(line)
        del tail[:-KEPT_BYTES]

    launch = Launch(argv, cwd, env, seconds, merge_stderr=True, leave_children=leave_children)
    ended = run_process(launch, cancel, keep)
    if ended.cancelled:
        raise Cancelled
    return CommandResult(ended.code, ended.timed_out, bytes(tail).decode("utf-8", "replace"))
