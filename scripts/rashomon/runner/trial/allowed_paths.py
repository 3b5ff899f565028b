"""The task's `allow.paths` as folders on this disk. One that would open something private is refused."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from rashomon.claude.confinement import is_socket
from rashomon.claude.deny_rules import denies_reading
from rashomon.claude.settings import config_folder
from rashomon.errors import UserError
from rashomon.files import real_path
from rashomon.model.manifest import Manifest
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.grants import users_rules


def allowed_paths(env: TrialEnvironment, after_the_agent: bool = False) -> list[Path]:
    """A path into the user's checkout stands for the same path in the trial's project."""
    session, project = env.session, env.worktree.path
    checkout = real_path(session.manifest.repository)
    reserved = (session.run.path, session.scratch.folder, session.scratch.temp, config_folder() / "projects")
    private = [checkout, *map(real_path, session.manifest.unreadable), *map(real_path, reserved)]
    paths = []
    for written in env.task.allow.paths:
        named = Path(os.path.normpath(project / os.path.expanduser(written)))
        in_project = named.is_relative_to(project) or real_path(named).is_relative_to(checkout)
        path = real_path(named)
        if path.is_relative_to(checkout):
            path = real_path(project / path.relative_to(checkout))
        if in_project and after_the_agent:
            # The agent may have put a link there, to any folder of the user's.
            path = path if path.is_relative_to(real_path(project)) else project
        elif not path.is_relative_to(real_path(project)):
            _require_apart(path, written, private)
            if denies_reading(users_rules(env), path):
                raise UserError(
                    f"`allow.paths` has {written}, which your Claude Code settings deny. Remove either."
                )
            _make(path, written)
        paths.append(path)
    return paths


def refuse_open_paths(manifest: Manifest) -> None:
    """The part of the checks in `allowed_paths` that needs no trial, so that the plan can refuse early."""
    checkout = real_path(manifest.repository)
    for written in {path for task in manifest.suite.tasks for path in task.allow.paths}:
        path = os.path.expanduser(written)
        if os.path.isabs(path) and not real_path(path).is_relative_to(checkout):
            _require_apart(real_path(path), written, [checkout, *map(real_path, manifest.unreadable)])


def _require_apart(path: Path, written: str, private: Sequence[Path]) -> None:
    if any(path.is_relative_to(closed) or closed.is_relative_to(path) for closed in private):
        raise UserError(
            f"`allow.paths` has {written}, which would open your checkout, the checks or another "
            "trial to the agent. Name a folder that is apart from them."
        )


def _make(path: Path, written: str) -> None:
    """The sandbox can open only what exists."""
    try:
        if not path.exists():
            (path.parent if is_socket(path) else path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"`allow.paths` has {written}, which cannot be made: {error.strerror}.") from error
