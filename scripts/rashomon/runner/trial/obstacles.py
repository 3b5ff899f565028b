"""What in Rashomon's own set-up got in a trial's way. Scoring decides whether a verdict could rest on it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from rashomon.claude.stream import Stream
from rashomon.errors import UserError
from rashomon.instructions.hooks import json_object, read_hooks
from rashomon.instructions.needs import needs_of
from rashomon.model.arm import PLUGINS
from rashomon.model.task import File
from rashomon.model.trial import Obstacle, ObstacleKind
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.overcome import only_looks, overcome
from rashomon.runner.trial.refusals import failed_load, missing_server, read_refusal
from rashomon.runner.trial.scrubbing import scrubbed
from rashomon.runner.trial.usage import find_usage, tested_events
from rashomon.terminal_text import one_line

MOST_OBSTACLES = 20
_SCRIPT_LIMIT = 200_000


def find_obstacles(env: TrialEnvironment, stream: Stream) -> tuple[Obstacle, ...]:
    used = find_usage(env, stream).used
    texts = [text for part, text in env.arm.part_texts.items() if part.label in used]
    found = [
        *_failed_loads(env, stream),
        *_broken_by_removal(env, stream),
        *_failed_hooks(env, stream),
        *_refused_calls(env, stream, "\n".join([env.arm.prompt or env.task.prompt, *texts])),
        *_servers_never_offered(stream, texts),
    ]
    redact = env.session.redact
    stored = (replace(o, name=one_line(redact(o.name), 400), remedy=redact(o.remedy)) for o in found)
    return tuple(sorted(dict.fromkeys(stored), key=lambda obstacle: obstacle.overcome))[:MOST_OBSTACLES]


def _failed_loads(env: TrialEnvironment, stream: Stream) -> Iterator[Obstacle]:
    # A command that the user typed fails with no tool call, and its error comes as the answer.
    yield from filter(None, map(failed_load, (stream.answer, *stream.complaints.values())))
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
        if not meant and ("@inline" in str(error) or "plugin-dir" in str(error)):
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


def _refused_calls(env: TrialEnvironment, stream: Stream, instructions: str) -> Iterator[Obstacle]:
    for index, said in stream.complaints.items():
        if refusal := read_refusal(env, stream.steps[index], said):
            yield replace(refusal.obstacle, overcome=overcome(refusal, index, stream, instructions))


def _servers_never_offered(stream: Stream, texts: list[str]) -> Iterator[Obstacle]:
    """A real model does not call a tool that it was not shown, so no refusal gives this away."""
    offered = [re.sub("[^A-Za-z0-9_-]", "_", str(s.get("name"))) for s in stream.init.get("mcp_servers", ())]
    named = (server for text in texts for server in needs_of(text).servers)
    return (missing_server(server) for server in named if server not in offered)


def _broken_by_removal(env: TrialEnvironment, stream: Stream) -> Iterator[Obstacle]:
    """Something that both arms have, and that depends on files which this arm lacks."""
    removed = _removed(env)
    users = list(_hook_texts(env)) if removed else []
    for index, said in stream.complaints.items():
        step = stream.steps[index]
        if hook := re.match(r"(\S+) hook error", said):
            users.append((f"a {hook[1]} hook", said))
        elif step.tool == "Bash" and "No such file" in said and not only_looks(step):
            users.append(("a command of the project's", said))
    for path in removed:
        inner = re.sub(rf"^{re.escape(PLUGINS)}/[^/]+/", "", path)
        # A plugin's files lie beside the project. Its own hooks need nothing that the project lost.
        concerned = [*users, *_plugin_hook_texts(env)] if inner != path else users
        mention = re.compile(rf"(?<![\w.-]){re.escape(inner)}(?![\w.-])")
        if "/" not in inner:  # a folder such as `hooks` is also a word, and a step of other paths
            mention = re.compile(
                rf"(?:(?<![\w./-])|\./|/project/|_DIR\W*/){re.escape(inner)}/|cd {mention.pattern}"
            )
        if user := next((name for name, text in concerned if mention.search(text)), None):
            yield Obstacle(
                ObstacleKind.BROKEN_BY_REMOVAL,
                f"{user} needs {inner}, which this arm lacks",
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
        settings = json_object(File("", worktree.read(f"{start}.claude/settings.json", _SCRIPT_LIMIT) or ""))
    except UserError:  # the agent broke it
        settings = {}
    for hook in read_hooks(settings.get("hooks")):
        words = re.findall(r"[\w./-]+", re.sub(r"""\$\{?CLAUDE_PROJECT_DIR\}?["']?/""", "", hook.action))
        scripts = (worktree.read(start + word, _SCRIPT_LIMIT) or "" for word in words if len(word) < 200)
        yield f"the project's {hook.part.label}", "\n".join([hook.action, *scripts])


def _plugin_hook_texts(env: TrialEnvironment) -> Iterator[tuple[str, str]]:
    for file in env.arm.plugin_files:
        if "/hooks/" in file.path and not file.path.endswith(".md"):
            yield f"the plugin's hook {file.path.removeprefix(f'{PLUGINS}/')}", file.text
