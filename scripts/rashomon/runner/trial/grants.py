"""Where a trial may write beyond its project: the task's `allow.paths`, and a cache of its own."""

from __future__ import annotations

import os
import shlex
from collections.abc import Sequence
from pathlib import Path

from rashomon.claude.binary import config_folder
from rashomon.claude.confinement import is_socket
from rashomon.errors import UserError
from rashomon.model.manifest import Manifest
from rashomon.runner.trial.environment import TrialEnvironment

# These hold installed programs and models, which a trial with no network could not fetch again.
_INSTALLED = (
    *("ms-playwright", "Cypress", "selenium", "huggingface", "torch", "whisper"),
    *("pypoetry", "pre-commit", "node", "deno", "bazelisk", "prisma"),
)


def allowed_paths(env: TrialEnvironment) -> list[Path]:
    """A path into the user's checkout stands for the same path in the trial's project."""
    session, project = env.session, env.worktree.path
    checkout = _real(session.manifest.repository)
    reserved = (session.run.path, session.scratch.folder, session.scratch.temp, config_folder() / "projects")
    private = [checkout, *map(_real, session.manifest.unreadable), *map(_real, reserved)]
    paths = []
    for written in env.task.allow.paths:
        path = _real(project / os.path.expanduser(written))
        if path.is_relative_to(checkout):
            path = _real(project / path.relative_to(checkout))
        if not path.is_relative_to(_real(project)):
            _require_apart(path, written, private)
            _make(path, written)
        paths.append(path)
    return paths


def refuse_open_paths(manifest: Manifest) -> None:
    """The part of the checks in `allowed_paths` that needs no trial, so that the plan can refuse early."""
    checkout = _real(manifest.repository)
    for written in {path for task in manifest.suite.tasks for path in task.allow.paths}:
        if os.path.isabs(path := os.path.expanduser(written)) and not _real(path).is_relative_to(checkout):
            _require_apart(_real(path), written, [checkout, *map(_real, manifest.unreadable)])


def _require_apart(path: Path, written: str, private: Sequence[Path]) -> None:
    if any(path.is_relative_to(env) or env.is_relative_to(path) for env in private):
        raise UserError(
            f"`allow.paths` has {written}, which would open your checkout, the checks or another "
            "trial to the agent. Name a folder that is apart from them."
        )


def own_cache(env: TrialEnvironment, allowed: Sequence[Path]) -> dict[str, str]:
    """The variable that gives the agent's shell a writable cache, where the sandbox would deny it the user's.
    Hooks and MCP servers run outside the sandbox, and keep the user's."""
    variables, cache = env.session.claude.env, env.tmp / "cache"
    shared = _real(variables.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    npm = _real(variables.get("npm_config_cache") or Path.home() / ".npm")
    cache.mkdir(exist_ok=True)
    inside = [path.relative_to(shared).parts[0] for path in allowed if shared in path.parents]
    for name in {*_INSTALLED, *inside}:
        if (shared / name).exists() and not (cache / name).exists():
            (cache / name).symlink_to(shared / name)
    moves = (("XDG_CACHE_HOME", shared, cache), ("npm_config_cache", npm, cache / "npm"))
    script = env.worktree.folder / "shell.sh"
    exports = [
        f"export {variable}={shlex.quote(str(private))}\n"
        for variable, users, private in moves
        if not any(users.is_relative_to(path) for path in allowed)
    ]
    script.write_bytes(os.fsencode("".join(exports)))
    return {"CLAUDE_ENV_FILE": str(script)}


def _make(path: Path, written: str) -> None:
    """The sandbox can open only what exists."""
    try:
        if not path.exists():
            (path.parent if is_socket(path) else path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError(f"`allow.paths` has {written}, which cannot be made: {error.strerror}.") from error


def _real(path: str | Path) -> Path:
    return Path(os.path.realpath(path))
