"""The side without the instruction must not find its rules under the file's other name."""

import pytest

from rashomon.probe.subject import against_its_imports, always_loads
from rashomon.subjects.file import file_subject
from rashomon.workspace.checkout import read_checkout

RULE = "Name every boat after a bird.\n"


def probed(world, name, files):
    world.commit(files)
    checkout = read_checkout(world.repo)
    return against_its_imports(checkout, file_subject(checkout, world.repo / name))


@pytest.mark.parametrize(("name", "other"), [(".claude/CLAUDE.md", ""), ("web/CLAUDE.md", "web/")])
def test_the_baseline_keeps_a_page_that_stops_agents_md_from_loading(world, name, other):
    subject = probed(world, name, {name: RULE, f"{other}AGENTS.md": f"# Agents\n{RULE}"})
    assert [(file.path, file.text) for file in subject.baseline.files] == [(name, "# Project\n")]


@pytest.mark.parametrize("copy", ["CLAUDE.md", ".claude/CLAUDE.md"])
def test_a_copy_of_agents_md_goes_with_it(world, copy):
    subject = probed(world, "AGENTS.md", {"AGENTS.md": RULE, copy: RULE})
    assert {file.path for file in subject.candidate.files} == {"AGENTS.md", copy} and always_loads(subject)


@pytest.mark.parametrize(("page", "loads"), [("Be kind.\n", False), ("@../AGENTS.md\n", True)])
def test_beside_a_page_in_the_settings_folder_agents_md_loads_only_if_imported(world, page, loads):
    assert always_loads(probed(world, "AGENTS.md", {"AGENTS.md": RULE, ".claude/CLAUDE.md": page})) is loads
