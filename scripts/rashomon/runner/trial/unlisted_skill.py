"""Whether a skill that did not load was ever described to the agent."""

from __future__ import annotations

from collections.abc import Iterator

from rashomon.claude.stream import Stream
from rashomon.instructions.frontmatter import FrontMatter, parse_front_matter
from rashomon.instructions.skill import SKILL_FILE
from rashomon.instructions.skill_list import list_size, listed_descriptions, waits_for_paths, without_room
from rashomon.model.arm import PartKind
from rashomon.model.trial import Unlisted
from rashomon.runner.trial.environment import TrialEnvironment


def why_unlisted(env: TrialEnvironment, stream: Stream) -> Unlisted | None:
    """The list itself is in no event, so its room is worked out from the files."""
    tested = [part.name for part in env.arm.parts if part.kind is PartKind.SKILL]
    if len(tested) != 1 or env.arm.prefix:
        return None
    offered = dict(_offered(env))
    if tested[0] in offered and waits_for_paths(tested[0], offered[tested[0]]):
        return Unlisted.PATHS
    bare = without_room(listed_descriptions(offered), list_size(stream.init.get("model")))
    return Unlisted.NO_ROOM if tested[0] in bare else None


def _offered(env: TrialEnvironment) -> Iterator[tuple[str, FrontMatter]]:
    homes = {folder / ".claude": "" for folder in (env.worktree.path, env.start_folder)}
    homes.update((folder, f"{folder.name}:") for folder in env.plugin_folders)
    for home, start in homes.items():
        files = {path.parent.name: path for path in home.glob(f"skills/*/{SKILL_FILE}")}
        files.update((path.stem, path) for path in home.glob("commands/*.md"))
        for name, path in files.items():
            if path.is_file():
                yield start + name, parse_front_matter(path.read_bytes())
