"""What an agent and a check may read and write: the task's `allow`, within the user's own deny rules."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from rashomon.claude.confinement import Confinement
from rashomon.claude.deny_rules import DenyRules
from rashomon.claude.model_credentials import credential_files
from rashomon.claude.settings import LOCAL_SETTINGS, SETTINGS, config_folder
from rashomon.files import real_path
from rashomon.runner.before.exclusions import excluded_paths
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.store.home import HOME
from rashomon.system.scratch import PREFIX
from rashomon.workspace.git import user_git


def agent_confinement(env: TrialEnvironment, allowed: Sequence[Path]) -> Confinement:
    manifest = env.session.manifest
    # Claude Code saves long outputs here, beside those of other trials and the user's conversations.
    long_outputs = config_folder() / "projects" / re.sub(r"[^a-zA-Z0-9]", "-", str(env.start_folder))
    return Confinement(
        writable=[*_trial_folders(env), long_outputs, *allowed],
        unreadable=[*map(Path, manifest.unreadable), *_always_closed(env)],
        readable=[*map(Path, manifest.readable), *plugin_paths(env)],
        domains=env.task.allow.domains,
        users_rules=users_rules(env),
    )


def check_confinement(env: TrialEnvironment, allowed: Sequence[Path], shell_folder: Path) -> Confinement:
    """A check may also read the checkout, the suite and the instruction, where its scripts are kept."""
    manifest = env.session.manifest
    checkout = Path(manifest.repository)
    opened = [checkout, *map(real_path, excluded_paths(manifest))]
    if (checkout / ".git").is_file():  # a linked worktree, whose history is in another folder
        opened.append(user_git(checkout).path("objects").parent)
    closed = [path for path in map(Path, manifest.unreadable) if path not in opened]
    closed += [*(checkout / HOME).glob("runs"), *credential_files(env.session.claude, checkout)]
    return Confinement(
        writable=[*_trial_folders(env), shell_folder, *allowed],
        unreadable=[*closed, *_always_closed(env)],
        readable=[*(p for p in opened if any(c in p.parents for c in closed)), *plugin_paths(env)],
        domains=env.task.allow.domains,
        users_rules=users_rules(env, for_a_check=True),
    )


def plugin_paths(env: TrialEnvironment) -> list[Path]:
    linked = (Path(plugin.source, name) for plugin in env.arm.plugins for name in plugin.linked)
    return [*env.plugin_folders, *linked]


def _trial_folders(env: TrialEnvironment) -> list[Path]:
    optional = (env.worktree.folder / "installed" / "data", env.python_folder)
    return [env.worktree.path, env.tmp, *(path for path in optional if path.is_dir())]


def _always_closed(env: TrialEnvironment) -> list[Path]:
    scratch = env.session.scratch
    other_trials = [*scratch.folder.parent.glob(f"{PREFIX}*"), scratch.folder, scratch.temp]
    conversations = config_folder() / "projects"
    return [*other_trials, env.session.run.path, conversations, *map(Path, env.task.installed_releases)]


def users_rules(env: TrialEnvironment, for_a_check: bool = False) -> dict[str, Any]:
    manifest = env.session.manifest
    checkout = Path(manifest.repository)
    files = [checkout / folder / LOCAL_SETTINGS for folder in ("", env.task.cwd)]
    shared = Path(env.task.cwd, SETTINGS)
    # Where that file is under test, each arm must have the rules of its own version alone.
    if manifest.subject != shared.as_posix():
        files.append(checkout / shared)
    return DenyRules(checkout, env.worktree.path, env.task.cwd, for_a_check).settings(files)
