"""`git apply` turns the files before into the files after, and back."""

import os

import pytest

from made_runs import manifest
from rashomon.blame.patch import removal_patch
from rashomon.instructions.skill import Skill
from rashomon.model.arm import Arm
from rashomon.model.steps import Span
from rashomon.model.task import File
from rashomon.studies.patches import patch, patch_root
from rashomon.subjects.skill import skill_arm

ODD_NAMES = ("a b.md", 'q"uo\\te.md', "tab\there.md", "new\nline.md", "潮汐/é.md", "-dash.md")
BEFORE = [
    File("crlf.md", "one\r\ntwo\r\nthree\r\n"),
    File("bom.md", "\ufeffone\ntwo\n"),
    File("unended.md", "one\ntwo"),
    File.of("latin.md", b"caf\xe9\ntwo\n"),
    File("gone/empty", ""),
    File("gone/picture", "\0\1\2"),
    File("moved.md", "The same text.\n"),
    File("run.sh", "true\n"),
    File("same.md", "one\n"),
    *(File(name, "one\n") for name in ODD_NAMES),
]
AFTER = [
    File("crlf.md", "one\r\nthree\r\n"),
    File("bom.md", "\ufefftwo\n"),
    File("unended.md", "one\nthree"),
    File.of("latin.md", b"caf\xe9\n"),
    File("new/empty", ""),
    File("new/picture", "\0\3"),
    File("new/moved.md", "The same text.\n"),
    File("run.sh", "true\n", executable=True),
    File("same.md", "one\n"),
    *(File(name, "two\n") for name in ODD_NAMES),
]


def files_in(folder):
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {File.of(str(p.relative_to(folder)), p.read_bytes(), os.access(p, os.X_OK)) for p in paths}


@pytest.mark.parametrize("in_repository", [True, False])
def test_a_patch_applies_and_is_undone_whatever_the_files_are_like(world, in_repository):
    folder = (world.repo if in_repository else world.tmp) / "skill"
    for file in BEFORE:
        (folder / file.path).parent.mkdir(parents=True, exist_ok=True)
        (folder / file.path).write_bytes(file.data)
    root, saved = patch_root(folder), world.tmp / "change.patch"
    before, after = (
        [File(str((folder / f.path).relative_to(root)), f.text, f.executable) for f in files]
        for files in (BEFORE, AFTER)
    )
    saved.write_bytes(patch(before, after))
    world.git("apply", saved, cwd=root)
    assert files_in(folder) == set(AFTER)
    world.git("apply", "-R", saved, cwd=root)
    assert files_in(folder) == set(BEFORE)


def test_equal_files_give_an_empty_patch():
    assert patch(BEFORE, BEFORE) == patch([], []) == b""


def test_blames_patch_fits_a_skill_whose_paths_were_set_aside_to_force_it(world):
    text = "---\ndescription: Tides.\npaths: '*.py'\n---\nHarm.\nHelp.\n"
    world.commit({"tides/SKILL.md": text})
    skill = Skill("tides", (File("SKILL.md", text),))
    arm = skill_arm(Arm("tides"), skill, ".claude/skills/tides", "tides", force_load=True)
    made = manifest(candidate=arm, source=str(world.repo / "tides"), repository=str(world.repo))
    (world.folder / "blame.patch").write_bytes(removal_patch(made, Span("SKILL.md", 5, 5)))
    world.git("apply", world.folder / "blame.patch")
    assert (world.repo / "tides/SKILL.md").read_text() == text.replace("Harm.\n", "")
