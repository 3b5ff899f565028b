"""Reading a refused tool call as an obstacle: what Rashomon's set-up withheld, and what would grant it.

A refusal by the project's own hooks or deny rules is none, since the agent's users would meet it too.
"""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path

from rashomon.claude.file_guard import READING_TOOLS, REFUSAL, SEARCHING_TOOLS
from rashomon.claude.stream import NO_NETWORK
from rashomon.model.trial import Obstacle, ObstacleKind, Step
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.system.commands import NOT_FOUND

_ABSENT_TOOL = re.compile(r"No such tool available: ([\w-]+)")
_DENIED_PATH = re.compile(
    r"requested permissions to (?:write to|edit|read from) (.+?)(?:, but you| which is)"
    rf"|\]: (.+?) {re.escape(REFUSAL)}"
)
_DENIED_TOOL = re.compile(r"requested permissions to use ([\w-]+)")
_DENIED_BY_OUR_RULE = re.compile(
    "denied by your permission settings|deny rule (from the options given|in your permission)"
)
_READ_ONLY = re.compile(
    r"""Read-only file system: ['"]([^'"]+)|([^\s'"‘’]*/[^\s'"‘’:]+)['"’]?: Read-only file system"""
    r"""|EROFS: read-only file system, \w+ '([^']+)"""
)
# The sandbox covers these with an unwritable file, so the error depends on what the command tried.
_PROTECTED = re.compile(
    r"(?m)^(?!warning:)(?=.*(?:Permission denied|File exists|Not a directory|Read-only file system|busy))"
    r".*?(?<![\w.-])((?:\.claude/|\.git/(?:hooks|config)|\.mcp\.json|\.vscode|\.idea|\.gitmodules)[\w./-]*)"
)
_BLOCKED_HOST = re.compile(r"deny network-outbound (\S+?)(?::\d+)? |Could not resolve host:? ([\w.-]+)")
_FAILED_LOAD = re.compile(r'Shell command (?:permission check )?failed for pattern "(.+?)":', re.DOTALL)
_NEEDS_A_USER = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")


@dataclass(frozen=True)
class Refusal:
    obstacle: Obstacle
    target: str  # a word by which an instruction, or a later step, would name the same thing
    often_stray: bool = False  # agents try such things unasked, even as their last step
    any_tool: bool = False  # another tool may reach it as well as the refused one


def failed_load(said: str) -> Obstacle | None:
    if not (found := _FAILED_LOAD.match(said)):
        return None
    return Obstacle(
        ObstacleKind.FAILED_LOAD,
        f"the inline command {found[1][:200]} failed as the text loaded",
        "Give trials what it needs with `setup:`, `history: true` or `allow:`, or let it tolerate a failure.",
    )


def missing_server(name: str) -> Obstacle:
    what = f"the MCP server {name} was missing"
    return Obstacle(ObstacleKind.MISSING_TOOL, what, "Give the suite `mcp: FILE` with that server.")


def denied_path(said: str) -> str | None:
    found = _DENIED_PATH.search(said)
    return (found[1] or found[2]) if found else None


def read_refusal(env: TrialEnvironment, step: Step, said: str) -> Refusal | None:
    writing = step.tool not in (*READING_TOOLS, *SEARCHING_TOOLS, "Bash")
    if found := _ABSENT_TOOL.search(said):
        return _absent_tool(env, found[1])
    if path := denied_path(said):
        return _path(env, path, writing or "to write to" in said)
    if found := _DENIED_TOOL.search(said):
        remedy = f"Give the suite `allow: {{tools: [{found[1]}]}}`."
        return Refusal(
            Obstacle(ObstacleKind.DENIED_TOOL, f"the tool {found[1]} was denied", remedy), found[1]
        )
    if _DENIED_BY_OUR_RULE.search(said) and (found := _in_checkout(env, step.input)):
        return _path(env, found[0], writing)
    if step.tool == "Bash" and (found := NOT_FOUND.search(said)):
        name, remedy = found[1].rpartition("/")[2], "Install it, with `setup:` if the project keeps it."
        missing = Obstacle(ObstacleKind.MISSING_TOOL, f"the program {name} was missing", remedy)
        return Refusal(missing, name, often_stray=True)
    return _by_sandbox(env, said) if step.tool == "Bash" and env.session.manifest.settings.sandbox else None


def _by_sandbox(env: TrialEnvironment, said: str) -> Refusal | None:
    if (found := _BLOCKED_HOST.search(said)) or NO_NETWORK.search(said):
        host = (found[1] or found[2]) if found else ""
        what = f"the host {host} was blocked" if host else "the network was blocked"
        remedy = f"Give the suite `allow: {{domains: [{host or '...'}]}}`."
        return Refusal(Obstacle(ObstacleKind.BLOCKED_HOST, what, remedy), host or "http")
    if re.search(r"(?i)connect to (localhost|127\.0\.0\.1)", said):
        what, remedy = (
            "a server on this machine was out of reach",
            "The sandbox has its own localhost: give --no-sandbox.",
        )
        return Refusal(Obstacle(ObstacleKind.BLOCKED_HOST, what, remedy), "localhost")
    if (found := _PROTECTED.search(said)) and f"{Path.home()}/{found[1]}" not in said:
        return _protected(found[1].rstrip("/"))
    if found := _READ_ONLY.search(said):
        return _path(env, next(filter(None, found.groups())), writing=True)
    if "No such file" in said and (found := _in_checkout(env, said)):  # to a command, it looks empty
        return _path(env, found[0], writing=False)
    return None


def _protected(path: str) -> Refusal:
    remedy = f"Give the suite `allow: {{paths: [{path}]}}`, and --no-sandbox unless the agent uses Write."
    if path.startswith(".git/"):
        remedy = "No setting opens that in the sandbox, so give --no-sandbox."
    obstacle = Obstacle(ObstacleKind.BLOCKED_PATH, f"writing to {path} was denied", remedy)
    # Git records an upstream there in passing, and "config" is too common a word to look for.
    return (
        Refusal(obstacle, path, often_stray=True)
        if path == ".git/config"
        else Refusal(obstacle, Path(path).name)
    )


def _in_checkout(env: TrialEnvironment, text: str) -> re.Match[str] | None:
    return re.search(rf"""{re.escape(env.session.manifest.repository)}(?![\w.-])[^\s"':\\]*""", text)


def _absent_tool(env: TrialEnvironment, tool: str) -> Refusal | None:
    """Any other name is one that the agent made up, or that the suite denies on purpose."""
    if tool in env.task.denied_tools:
        return None
    if tool.startswith("mcp__"):
        server = tool.split("__")[1]
        # The other arm's own server is what is being tested, so its absence here is intended.
        tested = any(
            f'{server.rpartition("_")[2]}": ' in arm.mcp_servers for arm in env.session.manifest.arms
        )
        return None if tested else Refusal(missing_server(server), server)
    remedies = {
        **dict.fromkeys(_NEEDS_A_USER, "Give the suite `user:`, so that someone can answer."),
        "EnterWorktree": "A trial is isolated already: let the instruction go on without that tool.",
    }
    if tool not in remedies:
        return None
    return Refusal(Obstacle(ObstacleKind.MISSING_TOOL, f"the tool {tool} was missing", remedies[tool]), tool)


def _path(env: TrialEnvironment, written: str, writing: bool) -> Refusal:
    path = Path(os.path.normpath(env.start_folder / written))
    checkout = env.session.manifest.repository
    homes = {env.worktree.path: "", env.worktree.folder: "../", Path.home(): "~/"}
    shown = next((f"{s}{path.relative_to(h)}" for h, s in homes.items() if path.is_relative_to(h)), str(path))
    what = f"{'writing to' if writing else 'reading'} {shown} was denied"
    remedy = f"Give the suite `allow: {{paths: [{shown}]}}`."
    if shown.startswith(".git/"):
        return _protected(shown)
    if path.is_relative_to(checkout):
        what = f"{path} is in your checkout, which trials cannot reach"
        remedy = "Let the instructions name files by relative paths, or copy the file in with `setup:`."
    obstacle = Obstacle(ObstacleKind.BLOCKED_PATH, what, remedy)
    return Refusal(obstacle, path.name, any_tool=not writing)
