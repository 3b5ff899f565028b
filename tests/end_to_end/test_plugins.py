"""Plugins, and the skills that live in them, through the real binary."""

import json

import pytest

from devtools import harbour
from devtools.harbour import listed_skill
from devtools.scripted import Reply, call
from devtools.world import write_files
from made_plugins import plugin_files, plugin_user
from outside_tools import needs_sandbox
from support import FAST, RULE, has_skill, suite_text, trials

pytestmark = pytest.mark.slow
TIDES = "kit/skills/tide-table"


@needs_sandbox
def test_every_part_of_a_plugin_works_in_its_arm_alone_and_the_report_says_which_were_used(world):
    world.commit(plugin_files())
    world.model.script = plugin_user
    result = world.json("plugin", "kit", "--pairs", 2, "--no-judge")
    assert (result["kind"], result["subject"], result["recommendation"]) == ("plugin", "kit", "ship")
    assert result["parts_used"] == {
        "skill kit:ports": 2,
        "skill kit:tide-table": 2,
        "command kit:idle": 0,
        "agent kit:pilot": 2,
        "hook SessionStart": 2,
        "MCP server plugin:kit:db": 2,
    }
    baseline = [r.text for r in world.model.requests if not has_skill(r) and not r.is_subagent]
    assert len(baseline) == 4 and not any("FROM-" in text or RULE in text for text in baseline)
    assert "Never used      command kit:idle" in world.rashomon("report", "latest").stdout
    # A plugin's data passes neither to the next trial nor to the user's own.
    assert not any("LEFT-BEHIND" in request.text for request in world.model.requests)
    assert list(world.home.rglob("LEFT-BEHIND")) == []


@pytest.mark.parametrize("against", ["HEAD", "../old"])
def test_a_release_is_compared_with_an_earlier_one_also_where_the_plugin_is_the_project(world, against):
    write_files(world.folder, plugin_files("old", "Guess."))
    world.commit({**plugin_files(".", "Guess."), "README.md": "A readme."})
    world.write(plugin_files("."))
    world.model.script = plugin_user
    result = world.json("plugin", ".", "--against", against, "--pairs", 1, "--keep", *FAST)
    assert result["pairs"]["wins"] == 1 and all(map(has_skill, trials(world)))
    project = next(world.tmp.glob("worktree-*/*/project"))
    assert (project / "README.md").exists() and not (project / "skills").exists()
    assert not list(world.tmp.glob("worktree-*/**/suite.yaml"))


def test_a_plugins_skill_keeps_its_plugin_and_only_that_skill_differs(world):
    world.commit(plugin_files())
    world.model.script = plugin_user
    assert world.json("skill", TIDES, "--pairs", 1, *FAST)["pairs"]["wins"] == 1
    baseline, candidate = sorted(trials(world), key=has_skill)
    assert all("FROM-HOOK" in r.text and listed_skill(r, "Use for ports") for r in (baseline, candidate))
    assert not any(RULE in request.text for request in world.model.requests if not has_skill(request))


def test_a_draft_takes_the_plugin_of_the_skill_that_it_would_replace(world):
    world.commit(plugin_files(rule="Guess."))
    draft = {"tide-table/SKILL.md": plugin_files()[f"{TIDES}/SKILL.md"], "suite.yaml": suite_text()}
    write_files(world.folder, draft)
    world.model.script = plugin_user
    options = ("--against", TIDES, "--suite", "../suite.yaml", "--pairs", 1)
    assert world.json("skill", "../tide-table", *options, *FAST)["pairs"]["wins"] == 1


def test_a_sibling_that_takes_the_request_fails_the_trigger_check(world):
    world.commit({**plugin_files(), f"{TIDES}/evals/suite.yaml": suite_text(triggers={"should": ["Dover?"]})})

    def script(request):
        pick = listed_skill(request, "Use for ports") or listed_skill(request, "tide questions")
        return [call("Skill", skill=pick), Reply("Done.")][request.step]

    world.model.script = script
    result = world.json("triggers", TIDES, "--no-sandbox")
    assert (result["passed"], result["loaded_instead"]) == (False, {"kit:ports": 3})


def test_a_copy_that_the_project_enables_reaches_neither_arm_but_its_other_plugins_reach_both(world):
    listed = [{"name": name, "source": f"./{name}"} for name in ("kit", "knots")]
    market = {"name": "harbour", "owner": {"name": "Harbour"}, "plugins": listed}
    world.write({**plugin_files(), ".claude-plugin/marketplace.json": json.dumps(market)})
    world.write({"knots/.claude-plugin/plugin.json": '{"name": "knots"}'})
    world.write({"knots/skills/bowline/SKILL.md": "---\ndescription: Ties knots.\n---\nBowline."})
    world.run("claude", "plugin", "marketplace", "add", world.repo).check_returncode()
    for name in ("kit", "knots"):
        world.run("claude", "plugin", "install", f"{name}@harbour", "--scope", "project").check_returncode()
    world.commit()
    world.model.script = plugin_user
    assert world.json("skill", TIDES, "--pairs", 1, *FAST)["pairs"]["wins"] == 1
    assert sorted(map(has_skill, trials(world))) == [False, True]
    assert all("Ties knots." in request.text for request in trials(world))


def test_a_folder_with_nothing_to_observe_is_refused(world):
    world.commit({"market/.claude-plugin/marketplace.json": "{}"})
    error = world.json("plugin", "market", "--task", "Go")["error"]
    assert "no skill, command, agent, hook or MCP server" in error and "marketplace" in error


def test_the_example_plugin_wins_by_its_hook(world):
    harbour.install_project(world)
    world.model.script = harbour.script
    options = ("--suite", harbour.EXAMPLES / "suite.yaml", "--pairs", 1, "--no-sandbox")
    result = world.json("plugin", harbour.EXAMPLES / "plugin", *options)
    assert (result["pairs"]["wins"], result["parts_used"]["hook SessionStart"]) == (1, 1)
