"""Whether the instruction under test reached the agent. An attempt to load it is not enough."""

from __future__ import annotations

import json
import os
import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rashomon.host.stream import Stream
from rashomon.runner.trial_environment import TrialEnvironment
from rashomon.store.manifest import Kind

_ALWAYS_LOADED = ("CLAUDE.md", ".claude/CLAUDE.md")
_PRINTS_A_FILE = re.compile(r"\b(cat|head|sed|less|more|bat)\s")


@dataclass(frozen=True)
class Loading:
    loaded: bool | None = None
    step: int | None = None
    wrong_copy: str = ""


def _log(place: TrialEnvironment) -> Path:
    return place.worktree.folder / "instructions.log"


def watch_settings(place: TrialEnvironment) -> dict[str, Any]:
    """No event tells that a rules file or AGENTS.md was loaded, but a hook does."""
    manifest = place.session.manifest
    if manifest.kind is not Kind.FILE or manifest.subject in _ALWAYS_LOADED:
        return {}
    hook = {"type": "command", "command": f"cat >> {shlex.quote(_log(place).as_posix())}"}
    return {"hooks": {"InstructionsLoaded": [{"hooks": [hook]}]}}


def find_loading(place: TrialEnvironment, stream: Stream) -> Loading:
    manifest = place.session.manifest
    if manifest.skill:
        return _skill_loading(place, stream)
    if manifest.kind is not Kind.FILE or not place.arm.files:
        return Loading()
    log = _log(place).read_bytes().decode("utf-8", "replace") if _log(place).exists() else ""
    reported = {json.loads(path) for path in re.findall(r'"file_path":\s*("(?:[^"\\]|\\.)*")', log)}
    step = _step_that_read(stream, manifest.subject)
    ours = {str(place.worktree.path / file.path) for file in place.arm.files}
    return Loading(manifest.subject in _ALWAYS_LOADED or bool(ours & reported) or step is not None, step)


def other_skills(stream: Stream, skill: str) -> tuple[str, ...]:
    """Built-in skills have no folder to announce, so this goes by the calls that succeeded."""
    calls = (
        re.search(r'"skill":"([^"]*)"', s.input) for _, s in stream.succeeded_steps() if s.tool == "Skill"
    )
    return tuple(dict.fromkeys(call[1] for call in calls if call and call[1] != skill))


def _skill_loading(place: TrialEnvironment, stream: Stream) -> Loading:
    manifest = place.session.manifest
    expected = os.path.realpath(place.worktree.path / manifest.skill_path)
    namesakes = [load for load in stream.loads if Path(load.folder).name == manifest.subject]
    for load in namesakes:
        if os.path.realpath(load.folder) != expected:
            return Loading(False, wrong_copy=load.folder)
    if not place.arm.files:
        return Loading()
    if place.arm.prefix.startswith("/") and manifest.subject in stream.init.get("slash_commands", ()):
        return Loading(True)
    if namesakes:
        return Loading(True, namesakes[0].step)
    step = _step_that_read(stream, f"{manifest.skill_path}/SKILL.md")
    return Loading(step is not None, step)


def _step_that_read(stream: Stream, path: str) -> int | None:
    for index, step in stream.succeeded_steps():
        reads = step.tool == "Read" or (step.tool == "Bash" and _PRINTS_A_FILE.search(step.input))
        if reads and path in step.input:
            return index
    return None
