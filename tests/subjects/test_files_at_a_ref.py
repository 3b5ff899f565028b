"""An instruction's files as an earlier commit has them."""

from rashomon.workspace.commits import files_at


def test_a_linked_script_is_as_executable_as_it_is_on_disk(world):
    world.write({"tides/SKILL.md": "Run it.", "shared/run.sh": "echo ebb", "shared/notes.md": "Notes"})
    (world.repo / "shared/run.sh").chmod(0o755)
    for name in ("run.sh", "notes.md"):
        (world.repo / "tides" / name).symlink_to(f"../shared/{name}")
    world.commit({})
    assert [(file.path, file.data, file.executable) for file in files_at(world.repo, "HEAD", "tides")] == [
        ("SKILL.md", b"Run it.", False),
        ("notes.md", b"Notes", False),
        ("run.sh", b"echo ebb", True),
    ]
