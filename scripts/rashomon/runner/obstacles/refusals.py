"""The refusals that can be found without reading: Claude Code's own signals, and the operating system's
errors in steps that failed. Whether one mattered takes the grader, so where it has not said, they all count.

A refusal by the project's own hooks or deny rules is none, since the agent's users would meet it too.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rashomon.claude.file_guard import REFUSAL
from rashomon.claude.stream import Stream
from rashomon.model.manifest import Manifest
from rashomon.model.task import Task
from rashomon.model.trial import Obstacle, Step
from rashomon.runner.obstacles.lacks import USER_TOOLS, Lack, lacks_of, obstacle_for
from rashomon.system.commands import missing_programs

_MOST_REFUSALS = 20
_ABSENT_TOOL = re.compile(rf"No such tool available: (mcp__[\w-]+|EnterWorktree|{'|'.join(USER_TOOLS)})")
_DENIED_PATH = re.compile(
    r"requested permissions to (?:write to|edit|read from) (.+?)(?:, but you| which is)"
    rf"|\]: (.+?) {re.escape(REFUSAL)}"
)
_PATH = re.compile(r"""(?<![\w:/.-])(?:[~.]?[\w.-]*/[\w./@+-]*\w|\.(?:mcp\.json|gitmodules|vscode|idea))""")
# Each tool has a sentence of its own around these, and Go writes them in lower case.
_UNWRITABLE = re.compile(
    r"(?i)read-only file system|operation not permitted|\bE(?:ROFS|PERM)\b|ENOENT.*mkdir"
)
_UNREACHABLE = re.compile(
    r"(?i)network is unreachable|name resolution|\bE(?:NETUNREACH|AI_AGAIN)\b"
    r"|; the sandbox blocked \d+ site"  # all that Claude Code says of a background command's hosts
)
_NOBODY_LISTENS = re.compile(r"(?i)connection refused|ECONNREFUSED|connect to (?:localhost|127\.0\.0\.1)")
# The sandbox covers these with an unwritable file, so the error depends on what the command tried.
_COVERED = re.compile(
    r"(?i)^(?!warning:)(?=.*(?:permission denied|file exists|not a directory|resource busy))"
    r".*(?:\.claude/|\.git/(?:hooks|config)|\.mcp\.json|\.vscode|\.idea|\.gitmodules)"
)


def find_refusals(
    stream: Stream, steps: Sequence[Step], manifest: Manifest, task: Task
) -> tuple[Obstacle, ...]:
    """`steps` are the stream's, with their paths scrubbed."""
    signs = [(Lack.HOST, host) for host in stream.blocked_hosts]
    denied = {denial.step for denial in stream.denials}
    for index, step in enumerate(steps):
        if index in denied:
            signs += _denied(step, index in stream.refused_by_rule, manifest.repository)
        elif step.failed:
            signs += _failed(step, manifest)
    lacks = lacks_of(manifest, task)
    found = (obstacle_for(lack, name, manifest, task) for lack, name in signs if lack in lacks)
    return tuple(dict.fromkeys(filter(None, found)))[:_MOST_REFUSALS]


def denied_path(said: str) -> str | None:
    found = _DENIED_PATH.search(said)
    return (found[1] or found[2]) if found else None


def _denied(step: Step, by_rule: bool, checkout: str) -> Iterator[tuple[Lack, str]]:
    if path := denied_path(step.output) or _path_in(checkout, step.input):
        yield Lack.PATH, path
    elif not by_rule and step.tool not in USER_TOOLS:
        yield Lack.TOOL, step.tool


def _failed(step: Step, manifest: Manifest) -> Iterator[tuple[Lack, str]]:
    if absent := _ABSENT_TOOL.search(step.output):  # any other name is one that the agent made up
        yield Lack.TOOL, absent[1]
    if step.tool != "Bash":
        return
    if programs := missing_programs(step.output):
        yield Lack.PROGRAM, programs[0].rpartition("/")[2]
    elif step.output.startswith("Exit code 127\n"):
        yield Lack.PROGRAM, ""
    lines = step.output.splitlines() if manifest.settings.sandbox else []
    for number, line in enumerate(lines):
        if _UNWRITABLE.search(line) or _COVERED.search(line):
            # Cargo names the path a few lines above the error.
            paths = _PATH.findall(line) or _PATH.findall("\n".join(lines[max(number - 3, 0) : number]))
            yield (Lack.PATH, paths[-1]) if paths else (Lack.SANDBOX, "")
        elif _UNREACHABLE.search(line):
            yield Lack.HOST, ""
        elif _NOBODY_LISTENS.search(line):
            yield Lack.SANDBOX, "localhost"
        elif "No such file" in line and (path := _path_in(manifest.repository, line)):
            yield Lack.PATH, path  # to a command, the user's checkout looks empty


def _path_in(folder: str, text: str) -> str:
    found = re.search(rf"""{re.escape(folder)}(?![\w.-])[^\s"':\\]*""", text)
    return found[0] if found else ""
