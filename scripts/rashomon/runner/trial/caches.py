"""Caches of a trial's own, since the sandbox makes the user's read-only."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from rashomon.files import real_path
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.system.tool_folders import cargo_home, go_settings

# These hold installed programs and models, which a trial with no network could not fetch again.
_INSTALLED = (
    *("ms-playwright", "Cypress", "selenium", "huggingface", "torch", "whisper"),
    *("pypoetry", "pre-commit", "node", "deno", "bazelisk", "prisma"),
)
# On macOS these tools ignore XDG_CACHE_HOME, and use a folder in ~/Library/Caches.
_MACOS = {"GOCACHE": "go-build", "PIP_CACHE_DIR": "pip", "YARN_CACHE_FOLDER": "Yarn"}


def cache_variables(env: TrialEnvironment, allowed: Sequence[Path]) -> dict[str, str]:
    """For the agent's shell and for checks. A cache that the task may write to stays the user's."""
    variables, trial_cache = env.session.claude.env, env.tmp / "cache"
    users = _users_caches(variables)
    moved = {
        name: str(trial_cache if name == "XDG_CACHE_HOME" else trial_cache / f"own-{name.lower()}")
        for name, folder in users.items()
        if not any(folder.is_relative_to(path) for path in allowed)
    }
    if "GOMODCACHE" in moved and (go := go_settings()):
        # A module cache can serve as a proxy, so what the user has downloaded still needs no network.
        moved["GOPROXY"] = f"{(users['GOMODCACHE'] / 'cache/download').as_uri()},{go.proxy}"
    # Filled only once: after the agent has run, a link in there could lead anywhere.
    if not os.path.lexists(trial_cache):
        trial_cache.mkdir()
        shared = users["XDG_CACHE_HOME"]
        inside = [path.relative_to(shared).parts[0] for path in allowed if shared in path.parents]
        _link(shared, trial_cache, [*_INSTALLED, *inside])
        if "CARGO_HOME" in moved:
            _fill_cargo_home(users["CARGO_HOME"], Path(moved["CARGO_HOME"]), env)
    return moved


def _users_caches(variables: Mapping[str, str]) -> dict[str, Path]:
    usual = {"XDG_CACHE_HOME": ".cache", "npm_config_cache": ".npm"}
    if sys.platform == "darwin":
        usual.update({name: f"Library/Caches/{folder}" for name, folder in _MACOS.items()})
    folders = {name: variables.get(name) or Path.home() / folder for name, folder in usual.items()}
    folders["CARGO_HOME"] = cargo_home(variables)
    if go := go_settings():
        folders.update(GOMODCACHE=go.module_cache, GOPATH=go.path.split(os.pathsep)[0])
        if "GOCACHE" in variables:
            folders["GOCACHE"] = variables["GOCACHE"]
    return {name: real_path(folder) for name, folder in folders.items()}


def _fill_cargo_home(users: Path, trials: Path, env: TrialEnvironment) -> None:
    """Cargo finds what the user has downloaded, and can add to it."""
    _link(users, trials, ["config.toml", "config", "bin"])
    # A registry can have thousands of files, so only a Rust project pays for them.
    if users.is_dir() and env.worktree.observer("ls-files", "-z").find(b"Cargo.toml\0") >= 0:
        downloads = ("registry/cache/*/*", "git/db/*", "git/checkouts/*", "registry/index/*/.git")
        _link(
            users, trials, [str(path.relative_to(users)) for kind in downloads for path in users.glob(kind)]
        )
        if (index := users / "registry/index").is_dir():
            without_git = shutil.ignore_patterns(".git")
            shutil.copytree(index, trials / "registry/index", ignore=without_git, dirs_exist_ok=True)


def _link(source: Path, target: Path, names: Sequence[str]) -> None:
    for name in set(names):
        if (source / name).exists():
            (target / name).parent.mkdir(parents=True, exist_ok=True)
            (target / name).symlink_to(source / name)
