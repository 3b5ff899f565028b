"""Where a trial starts: in an empty project, in a subfolder, and on a branch that looks freshly cloned."""

import json
import re
import shutil

import pytest

from devtools.scripted import bash, call
from devtools.world import write_files
from support import FAST, RULE, SKILL, add_skill, agent, has_skill, skill_text, stored, suite_text, trials


def last_results(world):
    """What the final tool call of each trial printed."""
    requests = [request for request in world.model.requests if not request.is_judge]
    return [r.results[-1] for r in requests if r.results and "END" in r.results[-1]]


@pytest.fixture
def no_repository(world):
    shutil.rmtree(world.repo / ".git")
    world.write({"tide-table/SKILL.md": skill_text(), "tide-table/evals/suite.yaml": suite_text()})
    return world


@pytest.mark.slow
@pytest.mark.parametrize(("helpful", "recommendation"), [(True, "ship"), (False, "reject")])
def test_a_skill_gets_its_verdict_outside_any_repository(no_repository, helpful, recommendation):
    world = no_repository
    answer = lambda request: "4 m above datum." if (RULE in request.text) == helpful else "4 m."  # noqa: E731
    world.model.script = agent(bash("git ls-files | grep -v SKILL.md; ls; echo END"), answer=answer)
    result = world.json("skill", "tide-table", "--empty", "--pairs", 2, *FAST)
    assert (result["recommendation"], last_results(world)) == (recommendation, ["END"] * 4)
    for command in ("resume", "wait", "rescore"):
        assert world.json(command, "latest", cwd=world.repo / "tide-table")["run"] == result["run"]
    assert recommendation in world.rashomon("report", "latest").stdout.lower()


@pytest.mark.slow
def test_every_evaluating_command_plans_an_empty_project(no_repository):
    world = no_repository
    triggers = suite_text(triggers={"should": ["Tides?"]})
    world.write({"CLAUDE.md": RULE, "kit/.claude-plugin/plugin.json": '{"name": "kit"}', "s.json": triggers})
    world.write(
        {
            "kit/skills/tide-table/SKILL.md": skill_text(),
            "old.json": '{"tasks": [{"prompt": "x", "start": "v1"}]}',
        }
    )
    skills = [(command, "tide-table") for command in ("skill", "blame", "triggers")]
    for words in (*skills, ("file", "CLAUDE.md"), ("plugin", "kit"), ("prompt", "One.", "Two.")):
        plan = world.json(*words, "--suite", "s.json", "--empty", "--dry-run")
        assert plan["exit"] == 0 and not any("snapshot" in warning for warning in plan["warnings"])
    assert "With --empty" in world.rashomon("skill", "tide-table").stderr
    assert (
        "Leave out --empty" in world.rashomon("skill", "tide-table", "--empty", "--suite", "old.json").stderr
    )


@pytest.mark.slow
def test_an_empty_project_works_in_the_sandbox_from_a_folder_that_holds_home_and_tmp(world):
    write_files(
        world.folder, {"tide-table/SKILL.md": skill_text(), "tide-table/evals/suite.yaml": suite_text()}
    )
    write_files(world.home, {"tool": "usable"})
    world.model.script = agent(bash(f"cat ~/tool; grep -rs needles {world.folder}; echo END"))
    result = world.json("skill", "tide-table", "--empty", "--pairs", 1, "--no-judge", cwd=world.folder)
    assert (result["pairs"]["wins"], last_results(world)) == (1, ["usableEND"] * 2)


@pytest.mark.slow
def test_a_trial_in_a_subfolder_has_its_skills_and_the_roots_instructions(world):
    hook = {"hooks": [{"type": "command", "command": "echo ROOT-HOOK"}]}
    knots = "---\ndescription: Use for knots.\n---\nBowline.\n"
    world.write(
        {"CLAUDE.md": "Root rules.", ".claude/settings.json": json.dumps({"hooks": {"SessionStart": [hook]}})}
    )
    world.commit({"web[1]/api/CLAUDE.md": "API rules.", "web[1]/api/.claude/skills/knots/SKILL.md": knots})
    check = {"id": "root", "type": "command", "run": "test -f set-up -a -f top -a -f 'web[1]/api/made'"}
    add_skill(world, checks=[check], cwd="web[1]/api", setup="touch set-up")
    world.model.script = agent(bash("touch made ../../top && git add -A && git status --short; echo END"))
    result = world.json("skill", SKILL, "--pairs", 1, "--no-judge")
    assert [out.split() for out in last_results(world)] == [["A", "../../top", "A", "made", "END"]] * 2
    assert [rows[0]["result"]["status"] for rows in stored(result, "pairs/*/*/checks.json")] == ["passed"] * 2
    assert sorted(map(has_skill, trials(world))) == [False, True]
    assert [trial["loaded"] for trial in stored(result, "pairs/*/candidate/trial.json")] == [True]
    for text in ("Root rules.", "API rules.", "Use for knots."):
        assert [text in request.text for request in trials(world)] == [True, True], text
    # Claude Code itself reads no settings above the folder in which it starts.
    assert not any("ROOT-HOOK" in request.text for request in trials(world))
    assert "does not read the root's" in result["stderr"]
    world.model.script = agent()
    for folder, hooked in ((world.repo, True), (world.repo / "web[1]/api", False)):
        world.run("claude", "-p", "Hello", cwd=folder)
        assert ("ROOT-HOOK" in world.model.requests[-1].text) == hooked


@pytest.mark.slow
def test_the_plan_says_when_a_folders_configuration_is_left_behind_or_the_folder_is_missing(world):
    add_skill(world)
    world.commit({"api/CLAUDE.md": "API rules.", "api/src/a": "1", "web/a": "1"})
    for folder, told in (("api/src", True), ("web", False)):
        plan = world.json("skill", world.repo / SKILL, "--dry-run", cwd=world.repo / folder)
        assert any("`cwd: api`" in warning for warning in plan["warnings"]) == told
    add_skill(world, cwd="apl")
    done = world.rashomon("skill", SKILL, "--dry-run")
    assert done.returncode == 2 and "no folder apl" in done.stderr


@pytest.mark.slow
def test_everyday_git_commands_work_and_reach_nothing_of_the_users(world):
    remote = world.folder / "remote.git"
    world.commit({"a": "1"})
    world.commit({"a": "2"})
    world.git("clone", "-q", "--bare", world.repo, remote)
    world.git("remote", "add", "origin", remote)
    world.git("fetch", "-q", "origin")
    add_skill(
        world, skill_text(f"{RULE}\nAhead: !`git log origin/main..HEAD`\nOn: !`git branch --show-current`")
    )
    before = world.git("for-each-ref", cwd=remote)
    everyday = (
        "git rev-parse --abbrev-ref origin/HEAD @{u} && git rev-list --all --count && git pull -q && "
        "git checkout -qb work && git commit -qm Three --allow-empty && git log --format=%s main.. && "
        "git push -q origin work work:main && git fetch -q && git log -1 --format=%s origin/main"
    )
    world.model.script = agent(bash(f"({everyday}) 2>/dev/null; echo END"))
    assert world.json("skill", SKILL, "--pairs", 1, "--no-judge")["pairs"]["wins"] == 1
    expected = ["origin/main", "origin/main", "1", "Three", "Three", "END"]
    assert [out.split() for out in last_results(world)] == [expected] * 2
    assert any("On: main" in request.text for request in world.model.requests)
    assert world.git("for-each-ref", cwd=remote) == before


@pytest.mark.slow
def test_a_trial_can_read_its_own_long_output(world):
    def saved(request):
        return re.search(r"saved to: (\S+)", "".join(request.results))[1]

    add_skill(world, cwd="a b")
    world.commit({"a b/c": "1"})
    steps = (lambda r: call("Read", file_path=saved(r), offset=20000), lambda r: bash(f"tail -1 {saved(r)}"))
    world.model.script = agent(bash("seq 20000; echo END"), *steps)
    world.json("skill", SKILL, "--pairs", 1, "--no-judge")
    assert ["END" in result for result in world.model.requests[-1].results[-2:]] == [True, True]
