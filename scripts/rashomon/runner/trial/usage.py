"""Which of an arm's parts reached the agent. An attempt to load one is not enough."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable

from rashomon.claude.hook_runs import SIGN
from rashomon.claude.settings import ROOT_PAGES
from rashomon.claude.stream import Stream
from rashomon.files import real_path
from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.model.arm import Part, PartKind
from rashomon.model.trial import Speaker
from rashomon.runner.trial.environment import TrialEnvironment

_PRINTS_A_FILE = re.compile(r"\b(cat|head|sed|less|more|bat)\s")
# The steps at which a part was used. None stands for a use that is no step of the agent's.
Uses = Iterator["int | None"]


@dataclass(frozen=True)
class Usage:
    loaded: bool | None = None  # None where the arm has nothing to load
    step: int | None = None
    used: tuple[str, ...] = ()
    wrong_copy: str = ""


def watching_hooks(env: TrialEnvironment) -> dict[str, list[Any]]:
    """No event says which instruction file loaded or whose hook ran, so Rashomon adds hooks that log it."""
    hooks: dict[str, list[Any]] = {}
    for part in env.arm.parts:
        note = {"type": "command", "command": f"cat >> {shlex.quote(_log(env, part).as_posix())}; {SIGN}"}
        if part.kind is PartKind.HOOK:
            twin = {**note, "if": part.condition} if part.condition else note
            hooks.setdefault(part.name, []).append({"matcher": part.matcher, "hooks": [twin]})
        elif part.kind is PartKind.INSTRUCTIONS and part.path not in ROOT_PAGES:
            hooks.setdefault("InstructionsLoaded", []).append({"hooks": [note]})
    return hooks


def tested_events(env: TrialEnvironment) -> set[str]:
    """Those on which either arm has a hook under test."""
    arms = env.session.manifest.arms
    return {part.name for arm in arms for part in arm.parts if part.kind is PartKind.HOOK}


def find_usage(env: TrialEnvironment, stream: Stream) -> Usage:
    if wrong_copy := _wrong_copy(env, stream):
        return Usage(False, wrong_copy=wrong_copy)
    uses = {part: list(_USES[part.kind](env, part, stream)) for part in env.arm.parts}
    used = tuple(dict.fromkeys(part.label for part, steps in uses.items() if steps))
    firsts = [steps[0] for steps in uses.values() if steps and steps[0] is not None]
    return Usage(bool(used) if uses else None, min(firsts, default=None), used)


def other_skills(env: TrialEnvironment, stream: Stream) -> tuple[str, ...]:
    """Built-in skills have no folder to announce, so this goes by the calls that succeeded."""
    tested = {name for part in env.arm.parts for name in part.names}
    return tuple(dict.fromkeys(name for _, name in _skill_calls(stream) if name not in tested))


def _wrong_copy(env: TrialEnvironment, stream: Stream) -> str:
    """A skill under test that loaded from outside the trial, as one that an organisation manages would."""
    arms = env.session.manifest.arms
    # A plugin's skill has a name of its own, so another of the same folder name is not a copy of it.
    tested = {part.name for arm in arms for part in arm.parts if part.kind is PartKind.SKILL}
    for load in stream.loads:
        inside = real_path(load.folder).is_relative_to(env.worktree.folder)
        if Path(load.folder).name in tested and not inside and "/plugins/" not in load.folder:
            return load.folder
    return ""


def _skill(env: TrialEnvironment, part: Part, stream: Stream) -> Uses:
    yield from _typed(env, part, stream)
    expected = os.path.realpath(env.worktree.path / part.path)
    yield from (load.step for load in stream.loads if os.path.realpath(load.folder) == expected)
    yield from _unannounced_calls(part, stream)
    yield from _reads(stream, f"{part.path.removeprefix('../')}/SKILL.md")
    preloading = set(_agents_that_preload(env, part)) if stream.subagents else set()
    yield from (step for name, step in stream.subagents if name.rpartition(":")[2] in preloading)


def _unannounced_calls(skill: Part, stream: Stream) -> Uses:
    """When a subagent calls a skill, no event says which folder it came from, so the name must tell."""
    announced = {load.step for load in stream.loads}
    # A short name of a plugin's skill may be the full name of another skill, which then wins.
    names = {skill.name, *(set(skill.aliases) - set(stream.init.get("slash_commands", ())))}
    return (index for index, name in _skill_calls(stream) if name in names and index not in announced)


def _agents_that_preload(env: TrialEnvironment, skill: Part) -> Iterator[str]:
    """A subagent starts with the skills that its front matter lists, and no event says so."""
    homes = (env.worktree.path / ".claude", env.start_folder / ".claude", *env.plugin_folders)
    for path in (path for home in homes for path in home.glob("agents/**/*.md") if path.is_file()):
        front = parse_front_matter(path.read_bytes())
        if set(skill.names) & set(re.findall(r"[\w.:-]+", str(front.fields.get("skills") or ""))):
            yield front.text("name") or path.stem


def _command(env: TrialEnvironment, part: Part, stream: Stream) -> Uses:
    yield from _typed(env, part, stream)
    yield from (index for index, name in _skill_calls(stream) if name in part.names)


def _agent(env: TrialEnvironment, part: Part, stream: Stream) -> Uses:
    return (step for name, step in stream.subagents if name == part.name)


def _hook(env: TrialEnvironment, part: Part, stream: Stream) -> Uses:
    """Rashomon's watching hook logs the event even if Claude Code ignores the hook under test, as it does in
    a file with a mistake. So the log is no proof of use when the watching hook was the only one that ran."""
    ignored = not part.unannounced and stream.hooks.only_watcher_ran(part.name)
    if _log(env, part).exists() and not ignored:
        yield None


def _server(env: TrialEnvironment, part: Part, stream: Stream) -> Uses:
    """A tool that answers with an error was still put to the test."""
    start = f"{tool_prefix(part.name)}__"
    statuses = {server.get("name"): server.get("status") for server in stream.init.get("mcp_servers", ())}
    connected = statuses.get(part.name) != "failed"
    return (index for index, step in enumerate(stream.steps) if connected and step.tool.startswith(start))


def _instructions(env: TrialEnvironment, part: Part, stream: Stream) -> Uses:
    yield from _reads(stream, part.path)
    log = _log(env, part).read_bytes().decode("utf-8", "replace") if _log(env, part).exists() else ""
    reported = {json.loads(path) for path in re.findall(r'"file_path":\s*("(?:[^"\\]|\\.)*")', log)}
    if part.path in ROOT_PAGES or reported & {str(env.worktree.path / name) for name in part.names}:
        yield None


def _output_style(env: TrialEnvironment, part: Part, stream: Stream) -> Uses:
    if stream.init.get("output_style") == part.name:
        yield None


_USES: dict[PartKind, Callable[[TrialEnvironment, Part, Stream], Uses]] = {
    PartKind.SKILL: _skill,
    PartKind.COMMAND: _command,
    PartKind.AGENT: _agent,
    PartKind.HOOK: _hook,
    PartKind.MCP_SERVER: _server,
    PartKind.INSTRUCTIONS: _instructions,
    PartKind.OUTPUT_STYLE: _output_style,
}


def tool_prefix(server: str) -> str:
    """How the names of an MCP server's tools start, which is also the rule that permits them."""
    return f"mcp__{re.sub('[^A-Za-z0-9_-]', '_', server)}"


def _log(env: TrialEnvironment, part: Part) -> Path:
    return env.worktree.folder / f"use-{env.arm.parts.index(part)}.log"


def _typed(env: TrialEnvironment, part: Part, stream: Stream) -> Uses:
    """A message that starts with a command's name loads it with no event."""
    replies = (said.text for said in stream.messages if said.speaker is Speaker.USER)
    messages = (env.arm.prefix, env.arm.prompt or env.task.prompt, *replies)
    typed = {words[0] for message in messages if (words := message.split(maxsplit=1))}
    # A plugin's skill answers to a bare name only if its front matter gives that name.
    declared = parse_front_matter(env.arm.part_texts.get(part, "")).text("name")
    names = [name for name in part.names if ":" in name or ":" not in part.name or name == declared]
    if part.name in stream.init.get("slash_commands", ()) and typed & {f"/{name}" for name in names}:
        yield None


def _skill_calls(stream: Stream) -> Iterator[tuple[int, str]]:
    for index, step in stream.succeeded_steps():
        if step.tool == "Skill" and (name := re.search(r'"skill":"/?([^"]*)"', step.input)):
            yield index, name[1]


def _reads(stream: Stream, path: str) -> Uses:
    for index, step in stream.succeeded_steps():
        reads = step.tool == "Read" or (step.tool == "Bash" and _PRINTS_A_FILE.search(step.input))
        if reads and path in step.input:
            yield index
