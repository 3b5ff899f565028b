"""What a trial lacks that an ordinary machine has, and the remedy for each."""

from __future__ import annotations

import json
import posixpath
from enum import Enum
from pathlib import Path, PurePosixPath

from rashomon.model.manifest import Manifest
from rashomon.model.task import Task
from rashomon.model.trial import Obstacle, ObstacleKind
from rashomon.runner.trial.usage import tool_prefix
from rashomon.terminal_text import one_line


class Lack(str, Enum):
    HOST = "host"
    PATH = "path"
    SANDBOX = "sandbox"
    PROGRAM = "program"
    IGNORED_FILE = "ignored-file"
    SERVER = "mcp-server"
    TOOL = "tool"
    HISTORY = "history"
    USER = "user"


# The obstacle's kind, what happened and the remedy, with {} for the name of what was lacking.
_OBSTACLES = {
    Lack.HOST: (
        ObstacleKind.BLOCKED_HOST,
        "the host {} was blocked",
        "Give the suite `allow: {domains: [{}]}`.",
    ),
    Lack.PATH: (
        ObstacleKind.BLOCKED_PATH,
        "access to {} was denied",
        "Give the suite `allow: {paths: [{}]}`.",
    ),
    Lack.SANDBOX: (ObstacleKind.SANDBOXED, "the sandbox blocked {}", "Give --no-sandbox."),
    Lack.PROGRAM: (
        ObstacleKind.MISSING_TOOL,
        "the program {} was missing",
        "Install it, with `setup:` if the project keeps it.",
    ),
    Lack.IGNORED_FILE: (
        ObstacleKind.MISSING_TOOL,
        "{} was missing, as all that Git ignores is",
        "Make or install it with `setup:`.",
    ),
    Lack.SERVER: (
        ObstacleKind.MISSING_TOOL,
        "the MCP server {} was missing",
        "Give the suite `mcp: FILE` with that server.",
    ),
    Lack.TOOL: (ObstacleKind.DENIED_TOOL, "the tool {} was denied", "Give the suite `allow: {tools: [{}]}`."),
    Lack.HISTORY: (
        ObstacleKind.MISSING_HISTORY,
        "it needed the project's history",
        "Give the suite `history: true`.",
    ),
    Lack.USER: (
        ObstacleKind.UNANSWERED,
        "it needed an answer, and nobody could give one",
        "Give the suite `user:`, so that someone can answer.",
    ),
}
_UNNAMED = {
    Lack.HOST: "the network was blocked",
    Lack.PATH: "access to a path was denied",
    Lack.SANDBOX: "the sandbox blocked a command",
    Lack.PROGRAM: "a program was missing",
    Lack.IGNORED_FILE: "a file was missing, as all that Git ignores is",
    Lack.SERVER: "an MCP server was missing",
    Lack.TOOL: "a tool was denied",
}
USER_TOOLS = ("AskUserQuestion", "EnterPlanMode", "ExitPlanMode")
# Claude Code guards these even inside the project.
_PROTECTED = (".claude", ".mcp.json", ".vscode", ".idea", ".gitmodules")


def lacks_of(manifest: Manifest, task: Task) -> dict[Lack, str]:
    """Each in words for the grader."""
    allow, sandbox = task.allow, manifest.settings.sandbox
    lacks = {
        Lack.HOST: f"The network. A proxy refuses every host{_but(allow.domains)}.",
        Lack.PATH: f"Writing outside /project and /tmp{_but(allow.paths)}, or to .claude/ and the like "
        f"inside the project. Reading outside it may be refused too, and {manifest.repository} looks empty.",
        Lack.SANDBOX: "What the sandbox stops and no other kind covers: reaching a server that the agent did "
        "not start in the same command, Docker's and other sockets, browsers, sudo, .git/hooks, .git/config.",
        Lack.PROGRAM: "Programs and packages that are not installed here.",
        Lack.IGNORED_FILE: "The project's files that Git ignores, such as node_modules, .venv and .env.",
        Lack.SERVER: "The user's MCP servers, and so their tools.",
        Lack.TOOL: f"Tools that need approval, such as WebFetch{_but(allow.tools)}. Nobody can approve one.",
        Lack.HISTORY: "Git history. The project has one commit, and no tags, other branches or remotes.",
        Lack.USER: "Someone to answer a question" + (", beyond some fixed replies." if task.replies else "."),
    }
    given = {
        Lack.HOST: not sandbox,
        Lack.SANDBOX: not sandbox,
        Lack.HISTORY: manifest.suite.history,
        Lack.USER: bool(task.user),
    }
    return {lack: words for lack, words in lacks.items() if not given.get(lack)}


def _but(allowed: tuple[str, ...]) -> str:
    return f" (apart from {', '.join(allowed)})" if allowed else ""


def obstacle_for(lack: Lack, name: str, manifest: Manifest, task: Task) -> Obstacle | None:
    """`name` may be empty. None if the trial was meant to be without the thing."""
    name = one_line(name, 200)
    if lack in (Lack.TOOL, Lack.SERVER) and name in task.denied_tools:
        return None
    if lack in (Lack.TOOL, Lack.SERVER) and name.startswith("mcp__"):
        lack, name = Lack.SERVER, name.split("__")[1]
    if lack is Lack.SERVER and _is_tested_server(name, manifest):
        return None
    if lack is Lack.TOOL and name in USER_TOOLS:
        lack = Lack.USER
    if lack is Lack.TOOL and name == "EnterWorktree":
        remedy = "A trial is isolated already: let the instruction go on without that tool."
        return Obstacle(ObstacleKind.MISSING_TOOL, f"the tool {name} was missing", remedy)
    if lack is Lack.PATH and name:
        return _blocked_path(posixpath.normpath(name), manifest)
    if lack is Lack.HOST:
        name = name.rpartition("://")[2].partition("/")[0].partition(":")[0]
    if lack is Lack.HOST and name == "localhost":  # the sandbox has one of its own, whatever is allowed
        lack = Lack.SANDBOX
    return _worded(lack, name)


def _worded(lack: Lack, name: str) -> Obstacle:
    kind, what, remedy = _OBSTACLES[lack]
    what = what.replace("{}", name) if name else _UNNAMED.get(lack, what)
    return Obstacle(kind, what, remedy.replace("{}", name or "..."))


def _is_tested_server(name: str, manifest: Manifest) -> bool:
    """One arm's own server is what the run tests, so the other is meant to lack it."""
    tested = [server for arm in manifest.arms for server in json.loads(arm.mcp_servers or "{}")]
    # A plugin's server is `plugin:PLUGIN:SERVER`, and the grader may give only the last part.
    names = (*tested, *(server.rpartition(":")[2] for server in tested))
    return tool_prefix(name) in map(tool_prefix, names)


def _blocked_path(written: str, manifest: Manifest) -> Obstacle:
    path = PurePosixPath(written)
    if path.is_relative_to(manifest.repository) and not path.is_relative_to("/project"):
        remedy = "Let the instructions name files by relative paths, or copy the file in with `setup:`."
        what = f"{path} is in your checkout, which trials cannot reach"
        return Obstacle(ObstacleKind.BLOCKED_PATH, what, remedy)
    roots = {"/project": "", Path.home().as_posix(): "~/", "/work": "../"}
    shown = next((f"{s}{path.relative_to(r)}" for r, s in roots.items() if path.is_relative_to(r)), written)
    found, top = _worded(Lack.PATH, shown), shown.partition("/")[0]
    if top == ".git":
        return Obstacle(found.kind, found.name, "No setting opens that in the sandbox, so give --no-sandbox.")
    if top in _PROTECTED:
        return Obstacle(found.kind, found.name, f"{found.remedy} A command also needs --no-sandbox for it.")
    return found
