"""Which of a skill's files count as ignored."""

from rashomon.workspace.ignore_rules import unpublished_paths


def test_a_skill_in_an_ignored_folder_is_held_against_the_projects_patterns_and_its_own(world):
    world.commit({".gitignore": ".claude/\n*.local\n"})
    files = {"SKILL.md": "", "keys.local": "", ".gitignore": "cache/\n", "cache/a": ""}
    world.write({f".claude/skills/tides/{name}": text for name, text in files.items()})
    assert unpublished_paths(world.repo / ".claude/skills/tides") == ["cache", "keys.local"]


def test_a_tracked_file_is_published_whatever_the_patterns_say(world):
    world.commit({"tides/SKILL.md": "", "tides/a.local": ""})
    world.write({".gitignore": "*.local\n", "tides/b.local": ""})
    assert unpublished_paths(world.repo / "tides") == ["b.local"]
