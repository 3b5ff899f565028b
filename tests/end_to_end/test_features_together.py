"""Subjects and suite keys in combination, where a verdict could be about something that never ran."""

import json

import pytest

from devtools.scripted import Reply, bash, call
from made_plugins import hooks, plugin_files
from outside_tools import needs_sandbox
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


def test_a_bare_name_that_claude_code_does_not_know_loads_nothing(world):
    world.commit(plugin_files())
    world.model.script = by_the_rule
    trial = one_pair(world, "skill", "kit/skills/tide-table", tasks=["/tide-table Dover"])[1]
    assert (trial["loaded"], trial["answer"]) == (False, "4 m.")


def test_a_skill_keeps_a_plugin_that_has_no_manifest(world):
    world.commit({name: text for name, text in plugin_files().items() if "plugin.json" not in name})
    plan = world.json("skill", "kit/skills/tide-table", "--dry-run")
    assert any("SessionStart of the plugin kit" in line for line in plan["outside_sandbox"])


def test_a_write_to_the_checkout_is_an_obstacle(world):
    add_skill(world)
    world.model.script = agent(call("Write", file_path=f"{world.repo}/notes.md", content="Ebb."))
    (obstacle,) = one_pair(world, "skill", SKILL)[1]["refusals"]
    assert "notes.md is in your checkout" in obstacle["name"]


def test_a_refusal_in_a_dialogue_is_an_obstacle_too(world):
    add_skill(world)
    world.model.script = agent(
        call("Write", file_path=SETTINGS, content="{}"), call("WebSearch", query="ebb")
    )
    trial = one_pair(world, "skill", SKILL, replies=["Thanks"])[1]
    names = [obstacle["name"] for obstacle in trial["refusals"]]
    assert names == [f"access to {SETTINGS} was denied", "the tool WebSearch was denied"]


@needs_sandbox
def test_what_the_sandbox_keeps_from_a_command_is_an_obstacle(world):
    add_skill(world)
    world.commit({"tides.csv": ""})
    world.model.script = agent(
        bash(f"echo 1 > {SETTINGS}"),
        bash("mkdir -p .vscode"),
        bash("echo 1 > .git/hooks/pre-commit"),
        bash("git config user.name Pilot"),
        bash("git fetch; exit 1"),  # which only warns of .gitmodules
        bash(f"python3 -c \"open('{world.repo}/tides.csv')\""),
    )
    (trial,) = stored(world.json("skill", SKILL, "--pairs", 1, "--no-judge"), "pairs/*/candidate/trial.json")
    protected = (SETTINGS, ".vscode", ".git/hooks/pre-commit", ".git/config")
    assert {obstacle["name"] for obstacle in trial["refusals"]} == {
        *(f"access to {path} was denied" for path in protected),
        f"{world.repo}/tides.csv is in your checkout, which trials cannot reach",
    }


def test_without_the_sandbox_a_command_can_write_an_allowed_path(world):
    add_skill(world)
    world.model.script = agent(bash(f"mkdir -p .claude; echo {{}} > {SETTINGS}"), bash("echo {} > .mcp.json"))
    assert one_pair(world, "skill", SKILL, allow={"paths": [SETTINGS]})[1]["created"] == [SETTINGS]


def test_a_refused_chain_of_commands_names_its_path_and_not_the_shell(world):
    add_skill(world)
    world.model.script = agent(bash("mkdir -p .vscode; echo {} > .vscode/tasks.json"))
    trial = one_pair(world, "skill", SKILL, allow={"paths": [SETTINGS]})[1]
    assert trial["created"] == []
    assert [obstacle["name"] for obstacle in trial["refusals"]] == ["access to .vscode was denied"]


def test_the_plan_refuses_a_path_that_holds_the_checkout(world):
    add_skill(world, allow={"paths": [str(world.folder)]})
    assert "would open your checkout" in world.json("skill", SKILL, "--dry-run")["error"]
