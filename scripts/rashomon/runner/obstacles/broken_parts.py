"""Obstacles that need no reading: an arm was not what it was meant to be, since a part of it did not load."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rashomon.claude.settings import SETTINGS
from rashomon.claude.stream import Stream
from rashomon.errors import UserError
from rashomon.instructions.hooks import json_object, read_hooks
from rashomon.model.arm import PLUGINS
from rashomon.model.task import File
from rashomon.model.trial import Obstacle, ObstacleKind
from rashomon.runner.obstacles.handicaps import handicaps
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.scrubbing import scrubbed
from rashomon.runner.trial.usage import tested_events
from rashomon.terminal_text import one_line

MOST_OBSTACLES = 20
_SCRIPT_LIMIT = 200_000
_FAILED_LOAD = re.compile(r'Shell command (?:permission check )?failed for pattern "(.+?)":', re.DOTALL)
_ONLY_LOOKS = re.compile(r'"command":"(ls|cat|find|grep|rg|test|head|stat|sed -n)\b(?![^"]*(<<| > ))')


def find_obstacles(env: TrialEnvironment, stream: Stream) -> tuple[Obstacle, ...]:
    found = [
        *handicaps(env.session.manifest, env.arm, env.task),
        *_failed_loads(env, stream),
        *_broken_by_removal(env, stream),
        *_failed_hooks(env, stream),
    ]
    redact = env.session.redact
    stored = (replace(o, name=one_line(redact(o.name), 400), remedy=redact(o.remedy)) for o in found)
    return tuple(dict.fromkeys(stored))[:MOST_OBSTACLES]


def _failed_loads(env: TrialEnvironment, stream: Stream) -> Iterator[Obstacle]:
    # A command that the user typed fails with no tool call, and its error comes as the answer.
    for said in (stream.answer, *(step.output for step in stream.steps if step.failed)):
        if command := _FAILED_LOAD.match(said):
            yield Obstacle(
                ObstacleKind.FAILED_LOAD,
                f"the inline command {command[1][:200]} failed as the text loaded",
                "Give trials what it needs with `setup:`, `history: true` or `allow:`, "
                "or let it tolerate a failure.",
            )
    for server in stream.init.get("mcp_servers", ()):
        if server.get("status") in ("failed", "needs-auth"):
            what = f"the MCP server {server.get('name')} did not start ({server['status']})"
            remedy = "Check its command and variables. A trial has no ignored files, so it may need `setup:`."
            yield Obstacle(ObstacleKind.MISSING_TOOL, what, remedy)
    for error in stream.init.get("plugin_errors") or ():
        # A manifest may list the very skill that this arm is meant to lack.
        meant = any(
            re.search(rf"{re.escape(path.lstrip('.'))}(?![\w/-])", str(error)) for path in _removed(env)
        )
        if not meant and ("inline" in str(error) or "plugin-dir" in str(error)):
            what = (
                f"a plugin did not load whole: {error.get('message') if isinstance(error, dict) else error}"
            )
            yield Obstacle(ObstacleKind.MISSING_TOOL, what, "See what `claude plugin validate` says of it.")


def _failed_hooks(env: TrialEnvironment, stream: Stream) -> Iterator[Obstacle]:
    remedy = "Install what it runs. A trial has no ignored files, so it may need `setup:`."
    for event, said in stream.hooks.could_not_start.items():
        if event in tested_events(env):
            what = f"a {event} hook could not start: {scrubbed(env, said)}"
            yield Obstacle(ObstacleKind.MISSING_TOOL, what, remedy)


def _broken_by_removal(env: TrialEnvironment, stream: Stream) -> Iterator[Obstacle]:
    """Something that both arms have, and that depends on files which this side lacks."""
    removed = _removed(env)
    users = list(_hook_texts(env)) if removed else []
    for step in (step for step in stream.steps if step.failed):
        if hook := re.match(r"(\S+) hook error", step.output):
            users.append((f"a {hook[1]} hook", step.output))
        elif step.tool == "Bash" and "No such file" in step.output and not _ONLY_LOOKS.search(step.input):
            users.append(("a command of the project's", step.output))
    for path in removed:
        inner = re.sub(rf"^{re.escape(PLUGINS)}/[^/]+/", "", path)
        mention = re.compile(rf"(?<![\w.-]){re.escape(inner)}(?![\w.-])")
        if "/" not in inner:  # a folder such as `hooks` is also a word, and a step of other paths
            mention = re.compile(
                rf"(?:(?<![\w./-])|\./|/project/|_DIR\W*/){re.escape(inner)}/|cd {mention.pattern}"
            )
        if user := next((name for name, text in users if mention.search(text)), None):
            yield Obstacle(
                ObstacleKind.BROKEN_BY_REMOVAL,
                f"{user} needs {inner}, which this side lacks",
                "Move what it needs out of there, or compare two versions with --against.",
            )


def _removed(env: TrialEnvironment) -> list[str]:
    """Folders of the run's arms that are not in this trial, from the project's root."""
    manifest, project = env.session.manifest, env.worktree.path
    root = Path(manifest.repository)
    inside = (Path(path) for arm in manifest.arms for path in arm.excluded if Path(path).is_dir())
    paths = [path.relative_to(root).as_posix() for path in inside if path.is_relative_to(root)]
    paths += [part.path for arm in manifest.arms for part in arm.parts if part.path.startswith(PLUGINS)]
    laid = {
        folder.as_posix() for file in env.arm.files for folder in (Path(file.path), *Path(file.path).parents)
    }
    return [path for path in dict.fromkeys(paths) if path not in laid and not (project / path).exists()]


def _hook_texts(env: TrialEnvironment) -> Iterator[tuple[str, str]]:
    """Each hook of the project with its command and the scripts that it names."""
    worktree, start = env.worktree, f"{env.task.cwd}/" if env.task.cwd else ""
    try:
        settings = json_object(File("", worktree.read(start + SETTINGS, _SCRIPT_LIMIT) or ""))
    except UserError:  # the agent broke it
        settings = {}
    for hook in read_hooks(settings.get("hooks")):
        words = re.findall(r"[\w./-]+", re.sub(r"""\$\{?CLAUDE_PROJECT_DIR\}?["']?/""", "", hook.action))
        scripts = (worktree.read(start + word, _SCRIPT_LIMIT) or "" for word in words if len(word) < 200)
        yield f"the project's {hook.part.label}", "\n".join([hook.action, *scripts])
