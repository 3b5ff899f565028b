"""Running a check's command. It runs code that the agent wrote, so it is confined as the agent was."""

from __future__ import annotations

import json
import os
import shlex
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from rashomon.claude.binary import find_claude
from rashomon.claude.model_credentials import credential_variables
from rashomon.claude.sandboxed_shell import SandboxedShell
from rashomon.runner.trial.allowed_paths import allowed_paths
from rashomon.runner.trial.caches import cache_variables
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.grants import check_confinement
from rashomon.system.commands import CommandResult, run_command
from rashomon.system.reaper import MARKER, end_marked


def run_check(
    env: TrialEnvironment, argv: Sequence[str], seconds: float, confined: bool = True
) -> CommandResult:
    """In the sandbox if the run has one, and never with the credentials that pay for the model."""
    session = env.session
    withheld = credential_variables(session.claude)
    variables = {name: value for name, value in env.command_variables().items() if name not in withheld}
    argv = list(map(session.claude.secrets.reveal, argv))
    if confined and session.manifest.settings.sandbox:
        return _in_sandbox(env, argv, seconds, variables, sorted(withheld))
    return run_command(argv, env.worktree.path, variables, seconds, session.cancel)


def _in_sandbox(
    env: TrialEnvironment,
    argv: Sequence[str],
    seconds: float,
    variables: Mapping[str, str],
    withheld: list[str],
) -> CommandResult:
    session, allowed = env.session, allowed_paths(env, after_the_agent=True)
    marker = f"{variables[MARKER]}/check"
    exported = {
        **{name: variables.get(name, os.defpath) for name in ("PATH", "TMPDIR")},
        **cache_variables(env, allowed),
        MARKER: marker,
    }
    # Said again here, since the user's shell profile and managed settings come between us and the command.
    script = (
        f"cd {shlex.quote(str(env.worktree.path))} || exit 1",
        *(f"unset {name}" for name in withheld if name.isidentifier()),
        *(f"export {name}={shlex.quote(value)}" for name, value in exported.items()),
        f"exec {shlex.join(argv)}",
    )
    binary = session.claude.binary or _binary(session.manifest.settings.claude, session.manifest.repository)
    settings_file = env.worktree.folder / "check-settings.json"
    with session.temp_folder() as folder:
        settings = check_confinement(env, allowed, folder).shell_settings()
        settings_file.write_text(json.dumps(settings), encoding="ascii")
        # Claude Code is not marked as the trial's, or its memory would count as that of the tests.
        inherited = {name: value for name, value in variables.items() if name in session.claude.env}
        process_env = {**inherited, **env.trial_variables(), "RASHOMON_REPO": session.manifest.repository}
        shell = SandboxedShell(binary, {**process_env, **session.marker(folder)}, settings_file, folder)
        try:
            return shell.run("\n".join(script), seconds, session.cancel)
        finally:
            end_marked(marker)


@cache
def _binary(named: str | None, repository: str) -> str:
    """Rescoring looks for Claude Code only once a check needs its sandbox."""
    return find_claude(named, Path(repository)).binary
