"""A trial's text without secrets, and with the same stand-ins for every trial's paths."""

from __future__ import annotations

import re

from rashomon.runner.trial.environment import TrialEnvironment


def scrubbed(env: TrialEnvironment, text: str) -> str:
    """Each trial has folders of a different name, which would make equal work look different."""
    worktree, scratch = env.worktree, env.session.scratch
    for path, name in ((worktree.path, "/project"), (worktree.folder, "/work"), (env.tmp, "/tmp")):
        # Claude Code also names folders after the project's path, with dashes for the slashes.
        text = text.replace(str(path), name).replace(re.sub(r"\W", "-", str(path)), name.replace("/", "-"))
    return env.session.redact(
        text.replace(scratch.folder.name, "work").replace(worktree.folder.name, "trial")
    )


def scrubbed_bytes(env: TrialEnvironment, data: bytes) -> bytes:
    return scrubbed(env, data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
