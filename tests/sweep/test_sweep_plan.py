"""What a sweep finds, and what --changed takes. No model is called."""

import json
import shutil
import subprocess

import pytest

from in_process import run, run_json
from rashomon.cli.main import build_parser
from support import suite_text

KIT, SUITE = "plugins/kit", suite_text()


def skill(folder, body="Be brief.", suite=SUITE, front=""):
    name = folder.rpartition("/")[2]
    text = f"---\ndescription: Use for {json.dumps(name)[1:-1]}.\n{front}---\n\n{body}\n"
    return {f"{folder}/SKILL.md": text, **({f"{folder}/evals/suite.yaml": suite} if suite else {})}


def manifest(folder=KIT, **fields):
    return {f"{folder}/.claude-plugin/plugin.json": json.dumps({"name": "kit", "version": "1.0", **fields})}


def locks(version, dependency="1"):
    packages = {"": {"version": version}, "node_modules/sea": {"version": dependency}}
    return {
        f"{KIT}/package-lock.json": json.dumps({"version": version, "packages": packages}),
        f"{KIT}/uv.lock": f'[[package]]\nversion = "{version}"\nsource = {{ editable = "." }}\n',
    }


@pytest.fixture
def repo(world, monkeypatch):
    monkeypatch.chdir(world.repo)
    monkeypatch.setenv("HOME", str(world.home))
    for name in ("ANTHROPIC_MODEL", "CLAUDE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    return world


@pytest.fixture
def market(repo):
    repo.commit(
        {
            **manifest(),
            **skill(f"{KIT}/skills/tides", "See ${CLAUDE_PLUGIN_ROOT}/docs/ports.md.", front="version: 1\n"),
            **skill(f"{KIT}/skills/berths", "See ../tides/table.md.", front="metadata:\n  version: 1\n"),
            **skill(f"{KIT}/skills/cargo"),
            **skill(".claude/skills/notes", "One.\nTwo.\nThree."),
            **dict.fromkeys((f"{KIT}/{name}" for name in ("README.md", "docs/ports.md", "lib/a.py")), "A\n"),
            f"{KIT}/skills/tides/table.md": "Brest\n",
            f"{KIT}/package.json": '{"version": "1.0"}',
            "shared/style.md": "Plain.\n",
            f"{KIT}/lib/start.sh": 'cat "$(dirname "$0")/../ETHOS.md"\n',
            f"{KIT}/ETHOS.md": "Care.\n",
            f"{KIT}/docs/more.md": "See ${CLAUDE_PLUGIN_ROOT}/GLOSSARY.md.\n",
            f"{KIT}/GLOSSARY.md": "Ebb.\n",
            **locks("1.0"),
            ".claude/settings.json": "{}",
            "style.txt": "Tabs.\n",
            "CLAUDE.md": "@AGENTS.md @style.txt\n",
            "AGENTS.md": "Test first.\n",
            ".gitignore": "build/\n",
        }
    )
    (repo.repo / ".claude/skills/notes/style.md").symlink_to("../../../shared/style.md")
    repo.commit()
    return repo


def planned(*words):
    plan = run_json("sweep", "--dry-run", *words)
    assert plan["exit"] == 0, plan
    return {subject["path"]: subject for subject in plan["subjects"]}


def statuses(*words):
    return {path: subject["status"] for path, subject in planned(*words).items()}


def changed(*words):
    found = statuses("--changed", "HEAD", *words)
    return {path.rpartition("/")[2] for path, status in found.items() if status != "unchanged"}


def test_skills_are_found_at_any_depth_and_a_broken_one_stops_no_other(repo):
    repo.write(
        {
            **manifest(),
            f"{KIT}/evals/suite.yaml": SUITE,
            **skill(f"{KIT}/skills/tides"),
            **skill(f"{KIT}/evals/case/skills/input"),
            **manifest("plugins/plain"),
            **skill("plugins/plain/skills/tests", suite=None),
            **skill("a/b/c/broken", suite="tasks: [{id: 1"),
            **skill("a/tides-workspace/skill-snapshot"),
            **skill("a/google-workspace/mail"),
            **skill("build/copy"),
            "a/lower/skill.md": "Hello",
            ".gitignore": "build/\n",
        }
    )
    (repo.repo / "link").symlink_to(f"{KIT}/skills/tides")
    assert statuses() == {
        KIT: "planned",
        f"{KIT}/skills/tides": "planned",
        "plugins/plain/skills/tests": "no-suite",
        "a/b/c/broken": "error",
        "a/google-workspace/mail": "planned",
        "a/lower": "error",
    }
    bare = "plugins/plain/skills/tests"
    assert planned()[bare]["probe"] == f"rashomon probe {bare} --out {bare}/evals/suite.yaml"
    build_parser("probe").parse_args(planned("--empty", "--pairs", 5)[bare]["probe"].split()[1:])
    assert statuses("build") == {"build/copy": "planned"}
    assert statuses("plugins/plain", "--suite", f"{KIT}/evals") == {"plugins/plain/skills/tests": "planned"}


def test_finding_no_skill_is_an_error(repo):
    repo.commit({"README.md": "Hello", "plugins/empty/notes.md": "None yet."})
    for words in ((), ("--changed", "HEAD"), ("README.md",), ("nowhere",), ("plugins",)):
        assert run_json("sweep", *words)["exit"] == 2, words


def test_what_cannot_reach_the_agent_runs_nothing(market):
    market.write(
        {
            **manifest(version="2.0", description="Now faster."),
            **skill(f"{KIT}/skills/tides", "See ${CLAUDE_PLUGIN_ROOT}/docs/ports.md.", front="version: 2\n"),
            **skill(f"{KIT}/skills/berths", "See ../tides/table.md.", front="metadata:\n  version: 2\n"),
            **skill(f"{KIT}/skills/cargo", suite=suite_text(tasks=("Another task",))),
            f"{KIT}/package.json": '{\n  "version": "2.0"\n}\n',
            **locks("2.0"),
            ".claude/settings.json": '{"cleanupPeriodDays": 9}',
            f"{KIT}/README.md": "B\n",
            f"{KIT}/.github/workflows/lint.yml": "on: push\n",
            f"{KIT}/skills/cargo/build/out.js": "ignored",
            f"{KIT}/skills/tides/table.md": "\ufeffBrest\r\n",
            "AGENTS.md": "Test first.\r\n",
        }
    )
    result = run_json("sweep", "--changed", "HEAD")
    assert result["exit"] == 0 and [subject["status"] for subject in result["subjects"]] == ["unchanged"] * 4
    assert not (market.repo / ".rashomon/runs").exists()


EVERY_SKILL_OF_THE_KIT = {"tides", "berths", "cargo"}


EDITS = [
    (skill(f"{KIT}/skills/cargo", "Be exact."), {"cargo"}),
    (skill(f"{KIT}/skills/cargo", front="model: haiku\n"), {"cargo"}),
    ({f"{KIT}/skills/cargo/new.md": "Not yet added to git."}, {"cargo"}),
    ({f"{KIT}/skills/tides/table.md": "Dover\n"}, {"tides", "berths"}),
    ({f"{KIT}/docs/ports.md": "B\n"}, {"tides", "berths"}),
    ({f"{KIT}/lib/a.py": "B\n"}, EVERY_SKILL_OF_THE_KIT),
    ({f"{KIT}/hooks/hooks.json": "{}"}, EVERY_SKILL_OF_THE_KIT),
    ({f"{KIT}/agents/pilot.md": "Steer."}, EVERY_SKILL_OF_THE_KIT),
    (manifest(mcpServers={"sea": {"command": "sea"}}), EVERY_SKILL_OF_THE_KIT),
    ({"shared/style.md": "Ornate.\n"}, {"notes"}),
    ({"CLAUDE.md": "@AGENTS.md\nBe kind.\n"}, {"CLAUDE.md"}),
    ({"CLAUDE.md": "@AGENTS.md @style.txt @part.md\n", "part.md": "Split off."}, {"CLAUDE.md"}),
    ({"style.txt": "Spaces.\n"}, {"style.txt"}),
    ({".claude/settings.json": '{"hooks": {"Stop": [{"hooks": []}]}}'}, {"settings.json"}),
    ({".mcp.json": '{"mcpServers": {"sea": {"command": "sea"}}}'}, {".mcp.json"}),
    ({".claude/output-styles/terse.md": "Be terse."}, {"terse.md"}),
    ({f"{KIT}/ETHOS.md": "Haste.\n"}, EVERY_SKILL_OF_THE_KIT),
    ({f"{KIT}/GLOSSARY.md": "Flood.\n"}, {"tides", "berths"}),
    (locks("1.0", dependency="2"), EVERY_SKILL_OF_THE_KIT),
    ({"AGENTS.md": "Test last.\n"}, {"AGENTS.md"}),
    ({**manifest("plugins/guard"), "plugins/guard/hooks/hooks.json": "{}"}, {"guard"}),
]


def test_what_can_reach_the_agent_is_taken(market):
    for files, expected in EDITS:
        market.write(files)
        assert changed() == expected, files
        market.git("stash", "-qu")


def test_a_deleted_import_is_not_called_harmless(market):
    (market.repo / "AGENTS.md").unlink()
    result = run_json("sweep", "--changed", "HEAD")
    assert result["deleted"] == ["AGENTS.md"] and "1 subject deleted" in result["reason"]


def test_a_suite_of_shared_checks_takes_the_tasks_of_each_skill(repo):
    repo.write({**skill("tides"), "shared.yaml": "setup: make"})
    assert statuses("--suite", "shared.yaml") == {"tides": "planned"}


def test_a_plugin_with_a_suite_changes_with_its_skills_but_not_with_its_readme(market):
    market.commit({f"{KIT}/evals/suite.yaml": SUITE})
    market.write({f"{KIT}/README.md": "B\n"})
    assert changed() == set()
    shutil.rmtree(market.repo / KIT / "skills/cargo")
    assert changed() == {"kit"}


def test_new_moved_renamed_and_deleted_skills(market):
    market.git("mv", KIT, "plugins/harbour")
    market.git("mv", ".claude/skills/notes", ".claude/skills/minutes")
    market.git("rm", "-qrf", "plugins/harbour/skills/cargo", "CLAUDE.md")
    market.write({**skill(".claude/skills/minutes", "One.\nTwo.\nFour.\nThree."), **skill("new", "Other.")})
    plan, commit = run_json("sweep", "--dry-run", "--changed", "HEAD"), market.git("rev-parse", "HEAD")[:12]
    assert {subject["path"]: (subject["status"], subject["against"]) for subject in plan["subjects"]} == {
        ".claude/skills/minutes": ("planned", commit),
        "new": ("planned", "none"),
        "plugins/harbour/skills/berths": ("unchanged", commit),
        "plugins/harbour/skills/tides": ("unchanged", commit),
    }
    assert plan["deleted"] == ["CLAUDE.md", f"{KIT}/skills/cargo"]


def test_a_change_is_seen_behind_linked_folders_and_in_a_link_itself(repo):
    pages = ("team/rule.md", "common/v2/ports.md", "docs/guide/style.md", "app/CLAUDE.md")
    skills = {
        **skill("lib/v1", "One."),
        **skill("lib/v2", "Two."),
        **skill("lib/spare"),
        **skill("lib/ports"),
    }
    repo.write({**dict.fromkeys(pages, "Old."), **skills, "CLAUDE.md": "@guide/style.md"})
    (repo.repo / ".claude/skills").mkdir(parents=True)
    links = {
        ".claude/rules": "../team",
        ".claude/skills/tides": "../../lib/v1",
        ".claude/skills/spare": "../../lib/spare",
        "common/current": "v2",
        "lib/ports/ports.md": "../../common/current/ports.md",
        "guide": "docs/guide",
        "same-app": "app",
        "lib/CLAUDE.md": "../../outside.md",
    }
    for name, target in links.items():
        (repo.repo / name).symlink_to(target)
    repo.commit()
    repo.write(dict.fromkeys(pages, "New."))
    repo.git("rm", "-q", ".claude/skills/tides", ".claude/skills/spare")
    (repo.repo / ".claude/skills").mkdir()
    (repo.repo / ".claude/skills/tides").symlink_to("../../lib/v2")
    plan = run_json("sweep", "--dry-run", "--changed", "HEAD")
    assert {s["path"]: s["note"] for s in plan["subjects"] if s["status"] != "unchanged"} == {
        "lib/v2": "moved from lib/v1; changed SKILL.md",
        "lib/ports": "changed ports.md",
        **dict.fromkeys((".claude/rules/rule.md", "guide/style.md", "app/CLAUDE.md"), "changed"),
    }
    assert plan["deleted"] == [".claude/skills/spare"]


def test_a_skill_that_joins_or_leaves_a_plugin_is_new_and_one_moved_out_of_sight_is_deleted(market):
    market.commit({**manifest("few", skills=["./extra/sums"]), **skill("few/extra/sums"), **skill("loose")})
    market.write({**manifest("few"), "tests/a.py": ""})
    market.git("mv", "loose", f"{KIT}/skills/loose")
    market.git("mv", f"{KIT}/skills/cargo", "cargo")
    market.git("mv", ".claude/skills/notes", "tests/notes")
    plan = run_json("sweep", "--dry-run", "--changed", "HEAD")
    taken = {s["path"]: s["against"] for s in plan["subjects"] if s["status"] == "planned"}
    assert taken == dict.fromkeys(("cargo", "few/extra/sums", f"{KIT}/skills/loose"), "none")
    assert plan["deleted"] == [".claude/skills/notes"]


def test_a_page_counts_with_what_looks_like_a_comment_in_its_front_matter(market):
    page, text = f"{KIT}/docs/colours.md", "---\nversion: {}\ncolour: #{}\n---\n"
    pointer = skill(f"{KIT}/skills/cargo", "See ${CLAUDE_PLUGIN_ROOT:-.}/./docs/colours.md.")
    market.commit({page: text.format(1, "f00"), **pointer})
    market.write({page: text.format(2, "f00")})
    assert changed() == set()
    market.write({page: text.format(1, "0f0")})
    assert "cargo" in changed()


def test_a_shallow_clone_is_told_how_to_get_the_commit(market, monkeypatch):
    market.git("clone", "-q", "--depth=1", market.repo.as_uri(), market.folder / "shallow")
    monkeypatch.chdir(market.folder / "shallow")
    result = run_json("sweep", "--changed", "HEAD^")
    assert result["exit"] == 2 and "git fetch --unshallow" in result["error"]


def test_paths_are_from_the_root_and_commands_from_where_they_are_typed(repo, monkeypatch):
    names = ["-rf", "a b'$(touch ran)*é", "two\n::error::lines"]
    for name in names:
        repo.write(skill(f"skills/{name}", suite=None))
    monkeypatch.chdir(repo.repo / "skills")
    subjects = planned()
    for name in names:
        script = 'rashomon() { cat "$2/SKILL.md"; }; ' + subjects[f"skills/{name}"]["probe"]
        assert b"Be brief." in subprocess.run(["bash", "-c", script], capture_output=True).stdout
    repo.write(skill("::error::at the root", suite=None))
    code, text, _ = run("sweep", "..")
    assert code == 0 and "Nothing was evaluated" in text and "\n::" not in text


def test_versions_take_the_suite_of_the_first_that_has_one(repo):
    for folder, suite in (("v1", SUITE), ("v2", None), ("v0", suite_text(tasks=("A", "B", "C")))):
        repo.write(skill(folder, suite=suite, front="name: tides\n"))
    repo.write(skill("other", suite=None))
    assert statuses("v1", "v2", "other") == {"v1": "planned", "v2": "planned", "other": "no-suite"}
    plan = run("sweep", "--dry-run", "v2", "v0", "v1")[1]
    assert plan.count("3 tasks") == 3


def test_the_jobs_fit_a_matrix_cover_each_subject_once_and_share_the_cap(repo):
    repo.write({"suite.yaml": SUITE, **{f"skills/s{n}/SKILL.md": "Hello" for n in range(300)}})
    words = ("sweep", "--dry-run", "--suite", "suite.yaml", "--max-cost", 100)
    jobs = run_json(*words)["jobs"]
    assert len(jobs) == 256 and 99.99 < sum(job["max_cost"] for job in jobs) <= 100
    assert sorted(path for job in jobs for path in job["paths"]) == sorted(f"skills/s{n}" for n in range(300))
    (alone,) = run_json(*words, "--shard", jobs[7]["shard"], "--machines", 1)["jobs"]
    assert (alone["paths"], alone["max_cost"]) == (jobs[7]["paths"], jobs[7]["max_cost"])


def test_a_shard_that_is_dealt_no_subject_says_nothing_of_the_other_shards(repo):
    repo.write(skill("tides"))
    assert run_json("sweep", "--shard", "2/2")["reason"] == "Nothing to evaluate in this shard."
