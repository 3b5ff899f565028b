"""The suite's own shell commands: set-up, scaffolds and `command` checks."""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rashomon.system.process import Cancelled, Launch, run_process

KEPT_BYTES = 64 * 1024
NOT_RUNNABLE = (126, 127, 9009)  # the shell's codes, and cmd.exe's
# As bash, zsh and dash say it. A bare "not found" is also what pytest says of a missing test.
_NO_PROGRAM = re.compile(
    r"(?m)([^\s:]+): command not found$|command not found: (\S+)$|(?:sh|\d|exec|eval): ([^\s:]+): not found$"
)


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
        return self.code in NOT_RUNNABLE


def missing_programs(output: str) -> list[str]:
    """Those that a shell says it could not find."""
    return ["".join(groups) for groups in _NO_PROGRAM.findall(output)]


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
    kept_bytes: int = KEPT_BYTES,
) -> CommandResult:
    tail = bytearray()

    def keep(line: bytes) -> None:
        tail.extend(line)
        del tail[:-kept_bytes]

    launch = Launch(argv, cwd, env, seconds, merge_stderr=True, leave_children=leave_children)
    ended = run_process(launch, cancel, keep)
    if ended.cancelled:
        raise Cancelled
    return CommandResult(ended.code, ended.timed_out, bytes(tail).decode("utf-8", "replace"))
