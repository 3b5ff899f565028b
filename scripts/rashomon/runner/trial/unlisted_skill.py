"""Whether a skill that did not load was ever described to the agent."""

from __future__ import annotations

from rashomon.claude.stream import Stream
from rashomon.instructions.skill_list import (
    list_size,
    listed_descriptions,
    offered_pages,
    waits_for_paths,
    without_room,
)
from rashomon.model.arm import PartKind
from rashomon.model.trial import Unlisted
from rashomon.runner.trial.environment import TrialEnvironment


def why_unlisted(env: TrialEnvironment, stream: Stream) -> Unlisted | None:
    """The list itself is in no event, so its room is worked out from the files."""
    tested = [part.name for part in env.arm.parts if part.kind is PartKind.SKILL]
    if len(tested) != 1 or env.arm.prefix:
        return None
    offered = offered_pages(env.worktree.path, env.arm) | offered_pages(env.start_folder, env.arm)
    if waits_for_paths(tested[0], offered[tested[0]]):
        return Unlisted.PATHS
    bare = without_room(listed_descriptions(offered), list_size(stream.init.get("model")))
    return Unlisted.NO_ROOM if tested[0] in bare else None
