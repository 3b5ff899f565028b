"""Running a command of ours in Claude Code's own sandbox, with no model and no login.

`claude mcp serve` offers the Bash tool over standard input. A command run that way is confined by the same
code as an agent's, on Linux and macOS alike: the same proxy for allowed hosts, and the same managed settings.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

from rashomon.errors import UserError
from rashomon.system.commands import KEPT_BYTES, CommandResult
from rashomon.system.process import Cancelled, Launch, run_process
from rashomon.terminal_text import one_line

_SECONDS_TO_START = 120.0
# On Linux a start fails if a hidden file is replaced at that moment, as other trials do with ~/.claude.json.
_MOST_STARTS = 4
_LONGEST_TIMER_MS = 2**31 - 1
_STATUS = re.compile(rb"status=(\d+)")


@dataclass(frozen=True)
class SandboxedShell:
    binary: str
    env: Mapping[str, str] = field(repr=False)
    settings_file: Path  # in a place that those settings make unreadable
    # Claude Code starts here and not in the project, where its sandbox would put placeholder files.
    empty_folder: Path

    def run(self, script: str, seconds: float, cancel: threading.Event) -> CommandResult:
        """The time limit begins once the sandbox is up."""
        return self._run(script, seconds, cancel, start=1)

    def _run(self, script: str, seconds: float, cancel: threading.Event, start: int) -> CommandResult:
        pipe, replies = self.empty_folder / f"output-{start}", []

        def is_last_reply(line: bytes) -> bool:
            if line.startswith(b"{") and json.loads(line).get("id") == "run":
                replies.append(line)
            return bool(replies)

        with _listening(pipe) as output:

            def has_time(waited: float) -> bool:
                return (
                    time.monotonic() - output.began < seconds if output.began else waited < _SECONDS_TO_START
                )

            launch = self._launch(self._wrap(script, pipe), seconds, has_time)
            ended = run_process(launch, cancel, is_last_reply)
        if ended.cancelled:
            raise Cancelled
        reply = b"".join(replies)
        if not output.began:
            if reply and start < _MOST_STARTS:  # none of the script has run
                return self._run(script, seconds, cancel, start + 1)
            said = one_line(reply.decode("utf-8", "replace") or ended.stderr or "no answer", 400)
            raise UserError(
                f"Claude Code's sandbox did not start for a check: {said}. "
                "Run `rashomon doctor`, or give the check `sandbox: false`."
            )
        status = _STATUS.search(reply)  # missing if the command killed its shell
        text = bytes(output.tail).decode("utf-8", "replace")
        return CommandResult(int(status[1]) if status else 1, ended.timed_out, text)

    def _wrap(self, script: str, pipe: Path) -> str:
        """The Bash tool shortens and rewords output, so that goes through a pipe of ours."""
        inner, outer = self.empty_folder / "command.sh", self.empty_folder / "start.sh"
        inner.write_bytes(os.fsencode(script))
        settings, command, output = (shlex.quote(str(path)) for path in (self.settings_file, inner, pipe))
        lines = (
            f"if cat {settings} >/dev/null 2>&1; then echo It does not confine files.; exit; fi",
            f"{{ printf .; sh {command}; }} </dev/null >{output} 2>&1",
            "echo status=$?",
        )
        outer.write_bytes(os.fsencode("\n".join(lines)))
        return f"sh {shlex.quote(str(outer))}"

    def _launch(self, command: str, seconds: float, has_time: Callable[[float], bool]) -> Launch:
        milliseconds = min(int(1000 * (seconds + _SECONDS_TO_START)), _LONGEST_TIMER_MS)
        client = {"name": "rashomon", "version": "1"}
        greeting = {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": client}
        call = {"name": "Bash", "arguments": {"command": command, "timeout": milliseconds}}
        messages: list[dict[str, object]] = [
            {"id": "greet", "method": "initialize", "params": greeting},
            {"method": "notifications/initialized"},
            {"id": "run", "method": "tools/call", "params": call},
        ]
        env = {
            **self.env,
            **dict.fromkeys(("TMPDIR", "CLAUDE_CODE_TMPDIR"), str(self.empty_folder)),
            "BASH_MAX_TIMEOUT_MS": str(milliseconds),
            "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1",
        }
        return Launch(
            [self.binary, "--setting-sources=", f"--settings={self.settings_file}", "mcp", "serve"],
            self.empty_folder,
            env,
            seconds=0,
            stdin="".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages).encode(),
            more_input=lambda: b"",  # keeps the connection open
            may_run_on=has_time,
        )


@dataclass
class _Output:
    began: float = 0.0  # when the byte came that the script sends ahead of the command's output
    tail: bytearray = field(default_factory=bytearray)

    def read(self, descriptor: int) -> None:
        with open(descriptor, "rb", buffering=0) as pipe:
            if pipe.read(1):
                self.began = time.monotonic()
            while data := pipe.read(KEPT_BYTES):
                self.tail.extend(data)
                del self.tail[:-KEPT_BYTES]


@contextmanager
def _listening(pipe: Path) -> Iterator[_Output]:
    os.mkfifo(pipe)
    output, descriptor = _Output(), os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    os.set_blocking(descriptor, True)
    reader = threading.Thread(target=output.read, args=(descriptor,), daemon=True)
    with pipe.open("wb"):  # a pipe with no writer would read as ended before the command has begun
        reader.start()
        yield output
    reader.join(3)  # a process that we could not find may still hold it
