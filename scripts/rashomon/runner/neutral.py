"""A trial's text without secrets, and with the same stand-ins for every trial's paths."""

from __future__ import annotations

import re

from rashomon.runner.trial_environment import TrialEnvironment


def neutral(place: TrialEnvironment, text: str) -> str:
    """So that equal work is equal."""
    worktree, scratch = place.worktree, place.session.scratch
    for path, name in ((worktree.path, "/project"), (worktree.folder, "/work"), (place.tmp, "/tmp")):
        # Claude Code also names folders after the project's path, with dashes for the slashes.
        text = text.replace(str(path), name).replace(re.sub(r"\W", "-", str(path)), name.replace("/", "-"))
    return place.session.redact(
        text.replace(scratch.folder.name, "work").replace(worktree.folder.name, "trial")
    )


def neutral_bytes(place: TrialEnvironment, data: bytes) -> bytes:
    return neutral(place, data.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
