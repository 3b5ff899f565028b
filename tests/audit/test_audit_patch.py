"""An audit's items and its patch, on real files and with real git."""

import os
from pathlib import Path

import pytest

from devtools.world import write_files
from rashomon.audit.library import library_subject
from rashomon.audit.library_paths import library_paths
from rashomon.audit.patch import audit_patch
from rashomon.audit.study import Audit
from rashomon.errors import UserError
from rashomon.instructions.passages import sections
from rashomon.model.manifest import Manifest
from rashomon.model.snapshot import Snapshot
from rashomon.model.steps import PairPlan
from rashomon.model.task import Suite
from rashomon.model.trial import Side
from rashomon.workspace.checkout import read_checkout
from support import skill_text

GUIDE = (
    "Hello.\n\n# Rules\nAbout.\n## Tests\n```\n# no heading\n```\n"
    "## Empty\n\nStyle\n-----\nTabs.\n## Tests ##\nMore."
)


def subject_of(world, *paths):
    found = library_paths(world.repo, [world.repo / path for path in paths])
    return library_subject(read_checkout(world.repo), found, Suite(), (), None)


def manifest_of(world, *paths):
    subject = subject_of(world, *paths)
    snapshot = Snapshot(world.git("write-tree").strip())
    return Manifest(
        "audit",
        "",
        subject.baseline,
        subject.candidate,
        Suite(),
        items=subject.items,
        source=str(subject.source),
        repository=str(world.repo),
        snapshot=snapshot,
    )


def on_disk(folder):
    paths = (Path(above, name) for above, folders, files in os.walk(folder) for name in (*folders, *files))
    return {
        path.relative_to(folder).as_posix(): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), os.access(path, os.X_OK))
        for path in paths
        if ".git" not in path.parts and (path.is_symlink() or path.is_file())
    }


def applied(world, manifest, *names):
    """The files that are left, after checking that the patch can be undone."""
    patch, home = world.tmp / "audit.patch", Path(manifest.source)
    patch.write_bytes(audit_patch(manifest, [item for item in manifest.items if item.name in names]))
    before = on_disk(home)
    world.git("apply", patch, cwd=home)
    after = on_disk(home)
    world.git("apply", "-R", patch, cwd=home)
    assert on_disk(home) == before
    return after


@pytest.mark.parametrize("object_format", ["sha1", "sha256"])
def test_a_skill_goes_with_all_its_files_and_what_it_links_to_stays(world, object_format):
    world.run("sh", "-c", f"rm -rf .git && git init -q --object-format={object_format}")
    world.commit({"shared/linked/SKILL.md": skill_text(), "shared/notes.md": "Notes.\n"})
    folder = world.repo / ".claude/skills/my skill"
    odd = {
        "SKILL.md": ("\ufeff" + skill_text().replace("\n", "\r\n")).encode(),
        "logo.png": bytes(range(256)) * 40 + b"\x89PNG",
        "latin.txt": b"caf\xe9\rno end",
        "empty.txt": "",
        'quo"te\\\tå.md': "-- a\n",
        "run.sh": "#!/bin/sh\n",
        "evals/suite.yaml": "tasks: []\n",
    }
    write_files(folder, odd)
    (folder / "run.sh").chmod(0o755)
    (folder / "shared").symlink_to("../../../shared")
    folder.with_name("linked").symlink_to("../../shared/linked")
    left = applied(world, manifest_of(world), "my skill", "linked")
    assert sorted(left) == ["shared/linked/SKILL.md", "shared/notes.md"]


def test_a_skill_goes_and_its_installed_dependencies_stay(world):
    installed = [".claude/skills/a/scripts/node_modules/t/x.js", "node_modules/t/x.js"]
    links = {
        ".claude/skills/a/scripts/node_modules/.bin/x": "../t/x.js",
        ".claude/skills/b/node_modules": "../../../node_modules",
    }
    world.write({f".claude/skills/{name}/SKILL.md": skill_text() for name in "ab"})
    world.write(dict.fromkeys(installed, "1\n"))
    for name, target in links.items():
        (world.repo / name).parent.mkdir(exist_ok=True)
        (world.repo / name).symlink_to(target)
    world.commit()
    assert sorted(applied(world, manifest_of(world), "a", "b")) == sorted([*installed, *links])


def test_a_skills_ignored_files_are_neither_deleted_nor_quoted(world):
    world.commit({f".claude/skills/{name}/SKILL.md": skill_text() for name in "ab"})
    world.write({".git/info/exclude": ".env\n", ".claude/skills/a/.env": "DOOR=open-sesame\n"})
    manifest = manifest_of(world)
    patch = audit_patch(manifest, manifest.items)
    assert b"a/SKILL.md" in patch and b".env" not in patch and b"sesame" not in patch


def test_what_git_ignores_among_a_skills_evals_and_links_stays(world):
    folder = ".claude/skills/a"
    world.commit({f"{folder}/SKILL.md": skill_text(), f"{folder}/evals/suite.yaml": "tasks: []\n"})
    private = [f"{folder}/evals/.env", f"{folder}/evals/results/1.json"]
    world.write({".git/info/exclude": ".env\nresults/\n", **dict.fromkeys(private, "DOOR=open-sesame\n")})
    (world.repo / folder / ".env").symlink_to("evals/.env")
    assert sorted(applied(world, manifest_of(world), "a")) == [f"{folder}/.env", *private]


@pytest.mark.parametrize(
    ("fields", "ignored"),
    [("disable-model-invocation: true\npaths: ['*.py']\n", ""), ("", "*\n"), ("", "*.md\n")],
)
def test_a_skill_goes_though_trials_get_it_changed_or_git_ignores_it(world, fields, ignored):
    world.commit()
    world.write({".claude/skills/a/SKILL.md": f"---\n{fields}description: Tides.\n---\nGo.\n"})
    world.write({".gitignore": ignored})
    assert list(applied(world, manifest_of(world), "a")) == [".gitignore"]


def test_a_skill_is_no_item_if_more_than_itself_would_go_with_it(world):
    skills = ("skills/base", "skills/user", "skills/outer", "skills/outer/inner", "tool")
    world.write({f"{folder}/SKILL.md": skill_text() for folder in skills})
    world.write({"skills/base/notes.md": "Shared.\n", "tool/__init__.py": ""})
    (world.repo / "skills/user/notes.md").symlink_to("../base/notes.md")
    world.commit()
    subject = subject_of(world, ".", "skills/outer/inner")
    assert [item.name for item in subject.items] == ["user", "inner"]
    assert [part.name for part in subject.candidate.parts] == ["base", "outer", "user", "inner"]
    assert "the skill in tool would delete" in subject.notices[0]
    assert "Left out: base must stay, since user uses its files." in subject.notices
    world.commit({"SKILL.md": skill_text()})
    with pytest.raises(UserError, match="would delete the project's own files"):
        subject_of(world, ".")


def test_a_copy_of_an_audited_file_is_left_out_and_both_lose_a_section_in_trials(world):
    world.commit(dict.fromkeys(("CLAUDE.md", "AGENTS.md"), "## C#\nOne.\n## C\nTwo.\n"))
    manifest = manifest_of(world, "CLAUDE.md", "AGENTS.md")
    assert [item.name for item in manifest.items] == ["CLAUDE.md#C#", "CLAUDE.md#C"]
    arm = Audit(manifest).arm(PairPlan(0, 0, "", removed=(manifest.items[0].span,)), Side.CANDIDATE)
    assert [file.text for file in arm.files] == ["## C\nTwo.\n"] * 2


def test_a_tilde_that_names_no_user_is_an_ordinary_missing_path(world):
    with pytest.raises(UserError, match="does not exist"):
        library_paths(world.repo, [Path("~.claude/skills")])


def test_a_linked_skills_folder_is_patched_where_it_really_is(world):
    world.commit({f".agents/skills/{name}/SKILL.md": skill_text() for name in "ab"})
    (world.repo / ".claude").mkdir()
    (world.repo / ".claude/skills").symlink_to("../.agents/skills")
    assert sorted(applied(world, manifest_of(world), "a")) == [".agents/skills/b/SKILL.md", ".claude/skills"]


def test_a_plugin_in_another_repository_is_patched_from_the_top_of_that_one(world):
    other = world.folder / "other"
    files = {".claude-plugin/plugin.json": '{"name": "kit"}', "commands/go.md": "Go.\n"}
    write_files(other / "kit", {**files, **{f"skills/{name}/SKILL.md": skill_text() for name in "ab"}})
    world.git("init", "-q", cwd=other)
    manifest = manifest_of(world, "../other/kit")
    assert ([item.name for item in manifest.items], manifest.source) == (["kit:a", "kit:b"], str(other))
    arm = Audit(manifest).arm(PairPlan(0, 0, "", removed=(manifest.items[0].span,)), Side.CANDIDATE)
    left = sorted([*files, "skills/b/SKILL.md"])
    assert sorted(file.path.removeprefix("../plugins/kit/") for file in arm.files) == left
    assert sorted(applied(world, manifest, "kit:a")) == [f"kit/{name}" for name in left]


@pytest.mark.parametrize("autocrlf", ["false", "true"])
@pytest.mark.parametrize(("start", "ending"), [("", "\n"), ("\ufeff", "\r\n")])
def test_sections_leave_both_names_of_a_linked_file_as_the_patch_leaves_it(world, start, ending, autocrlf):
    world.write({"AGENTS.md": (start + GUIDE.replace("\n", ending)).encode()})
    (world.repo / "CLAUDE.md").symlink_to("AGENTS.md")
    world.git("config", "core.autocrlf", "input" if autocrlf == "true" and not start else autocrlf)
    world.commit()
    manifest = manifest_of(world)
    titles = ["(top)", "Rules", "Tests", "Style", "Tests (2)"]
    assert [item.name for item in manifest.items] == [f"CLAUDE.md#{title}" for title in titles]
    gone = [manifest.items[n] for n in (1, 2, 4)]
    wanted = (start + "Hello.\n\n# Rules\n## Empty\n\nStyle\n-----\nTabs.\n".replace("\n", ending)).encode()
    arm = Audit(manifest).arm(PairPlan(0, 0, "", removed=tuple(item.span for item in gone)), Side.CANDIDATE)
    assert {file.path: file.data for file in arm.files} == {"AGENTS.md": wanted, "CLAUDE.md": wanted}
    assert applied(world, manifest, *(item.name for item in gone))["AGENTS.md"][0] == wanted


def test_a_file_with_one_section_is_split_into_its_rules_and_keeps_its_front_matter():
    found = sections("rule.md", "---\npaths: [a]\n---\n# Rules\n\n- Use tabs.\n- Be kind,\n  always.\n")
    assert [(title, span.start_line, span.end_line) for title, span in found] == [
        ("Use tabs.", 6, 6),
        ("Be kind,", 7, 8),
    ]


def test_an_imported_agents_file_is_audited_and_its_import_stays(world):
    world.commit({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": "## A\nOne.\n## B\nThree.\n"})
    manifest = manifest_of(world)
    assert {item.name: item.always_sent for item in manifest.items} == {"AGENTS.md#A": 10, "AGENTS.md#B": 12}
    left = {name: data for name, (data, _) in applied(world, manifest, "AGENTS.md#A").items()}
    assert left == {"CLAUDE.md": b"@AGENTS.md\n", "AGENTS.md": b"## B\nThree.\n"}


def test_another_import_counts_in_its_section_until_it_is_given_as_a_path(world):
    importing, showing = "# A\nSee @docs/a.md.\n", "# B\n` @b.md ` me@b.md @gone.md\n<!-- @b.md -->\n"
    pages = {"docs/a.md": "@../b.md\n", "b.md": "@docs/a.md @CLAUDE.md\n" + "x" * 900}
    world.commit({"CLAUDE.md": importing + showing, **pages})
    subject = subject_of(world)
    sizes = [len(importing + "".join(pages.values())), len(showing)]
    assert [item.always_sent for item in subject.items] == sizes
    assert len(subject.notices) == 1 and "sections of docs/a.md, b.md, give" in subject.notices[0]
    world.commit({"b.md": "Text.\n"})
    subject = subject_of(world, "CLAUDE.md", "b.md")
    assert {item.name: item.always_sent for item in subject.items} == {
        "CLAUDE.md#B": sizes[1],
        "b.md#(top)": 6,
    }
    assert subject.notices == ("Left out: CLAUDE.md#A must stay, since it imports b.md, which is audited.",)
