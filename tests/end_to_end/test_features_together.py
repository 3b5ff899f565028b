"""Subjects and suite keys in combination, where a verdict could be about something that never ran."""

import json

import pytest

from devtools.scripted import Reply, call
from made_plugins import hooks, plugin_files
from support import FAST, RULE, SKILL, add_skill, agent, stored, suite_text

pytestmark = pytest.mark.slow
SETTINGS = ".claude/settings.json"
GREETING = hooks("UserPromptSubmit", f"echo {RULE}")


def by_the_rule(request):
    return Reply("4 m above datum." if RULE in request.text else "4 m.")


def one_pair(world, *args, **suite):
    """The baseline's trial and the candidate's."""
    world.write({"suite.yaml": suite_text(**suite)})
    result = world.json(*args, "--suite", "suite.yaml", "--pairs", 1, *FAST)
    return stored(result, "pairs/*/*/trial.json")


def test_a_hook_that_claude_code_ignores_has_not_loaded(world):
    handler = {"type": "command", "command": "true", "timeout": "soon"}
    world.commit({SETTINGS: json.dumps({"hooks": {"PreToolUse": [{"hooks": [handler]}]}})})
    world.model.script = agent(call("Read", file_path=SETTINGS))
    assert one_pair(world, "file", SETTINGS)[1]["loaded"] is False


def test_a_hook_that_asks_a_model_has_loaded(world):
    handler = {"type": "prompt", "prompt": "Is it done?"}
    world.commit({SETTINGS: json.dumps({"hooks": {"Stop": [{"hooks": [handler]}]}})})
    world.model.script = lambda request: Reply('{"ok": true}')
    assert one_pair(world, "file", SETTINGS)[1]["loaded"] is True


def test_a_hook_whose_script_is_ignored_by_git_is_not_measured(world):
    settings = json.dumps(hooks("UserPromptSubmit", "tools/greet.sh"))
    world.commit(
        {SETTINGS: settings, ".gitignore": "tools/", "tools/greet.sh": "", "suite.yaml": suite_text()}
    )
    result = world.json("file", SETTINGS, "--suite", "suite.yaml", "--pairs", 2, *FAST)
    assert result["cause"] == "not-measured" and "tools/greet.sh" in result["reason"]


def test_hooks_are_compared_in_the_folder_where_the_tasks_start(world):
    world.commit({SETTINGS: json.dumps(GREETING), f"api/{SETTINGS}": json.dumps(GREETING), "api/a.py": ""})
    world.model.script = by_the_rule
    trials = one_pair(world, "file", f"api/{SETTINGS}", cwd="api")
    assert [trial["answer"] for trial in trials] == ["4 m.", "4 m above datum."]
    assert "Leave out the suite's `cwd`" in world.json("file", SETTINGS, "--suite", "suite.yaml")["error"]
    plan = world.json("file", f"api/{SETTINGS}", "--suite", "suite.yaml", "--dry-run")
    assert any("does not read the root's" in warning for warning in plan["warnings"])


@pytest.mark.parametrize("folder", [".", "kit"])
def test_a_plugins_own_hooks_are_not_broken_by_its_removal_from_the_project(world, folder):
    world.commit({**plugin_files(folder), f"{folder}/hooks/greet.sh": "echo kit/ has skills/ and hooks/"})
    assert [trial["obstacles"] for trial in one_pair(world, "plugin", folder)] == [[], []]


def test_a_reply_that_names_the_skill_loads_it(world):
    world.commit(plugin_files())
    world.model.script = by_the_rule
    trial = one_pair(world, "skill", "kit/skills/tide-table", replies=["/kit:tide-table Dover"])[1]
    assert trial["loaded"] is True and "datum" in trial["answer"]


def test_a_refusal_in_a_dialogue_is_an_obstacle_too(world):
    add_skill(world)
    world.model.script = agent(
        call("Write", file_path=SETTINGS, content="{}"), call("WebSearch", query="ebb")
    )
    trial = one_pair(world, "skill", SKILL, replies=["Thanks"])[1]
    names = [obstacle["name"] for obstacle in trial["obstacles"]]
    assert names == [f"writing to {SETTINGS} was denied", "the tool WebSearch was denied"]


def test_the_plan_refuses_a_path_that_holds_the_checkout(world):
    add_skill(world, allow={"paths": [str(world.folder)]})
    assert "would open your checkout" in world.json("skill", SKILL, "--dry-run")["error"]
