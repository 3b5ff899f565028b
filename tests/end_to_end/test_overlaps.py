"""A subject that shares files, names or servers with its project or its suite still gets a fair trial."""

import json

import pytest

from devtools.scripted import Reply, bash, call
from made_history import feet_history
from made_plugins import SERVER, hooks
from support import FAST, RULE, SKILL, agent, has_skill, skill_text, suite_text, trials

pytestmark = pytest.mark.slow
MANIFEST = ".claude-plugin/plugin.json"
KIT = {f"kit/{MANIFEST}": '{"name": "kit"}', "kit/skills/tide-table/SKILL.md": skill_text()}
ONE_PAIR = ("--suite", "suite.yaml", "--pairs", 1, *FAST)


def warnings(world, *words):
    return " ".join(world.json(*words, "--task", "Go.", "--dry-run")["warnings"])


def test_a_plugin_at_the_root_may_not_carry_the_fix_into_a_task_from_history(world):
    fix = feet_history(world)
    task = {"prompt": "Feet.", "start": f"{fix}^", "hidden_tests": {"commit": fix, "paths": ["tests"]}}
    task["checks"] = [{"id": "tests", "type": "command", "run": "true"}]
    own = {name.removeprefix("kit/"): text for name, text in KIT.items()}
    world.commit({**own, "suite.yaml": json.dumps({"tasks": [task]})})
    assert "give its fix or its tests away" in world.json("plugin", ".", *ONE_PAIR, "--dry-run")["error"]


def test_the_version_at_a_ref_gets_the_build_that_git_ignores(world):
    world.commit(
        {f"{SKILL}/SKILL.md": skill_text("Old."), ".gitignore": "dist\n", "suite.yaml": suite_text()}
    )
    world.write({f"{SKILL}/SKILL.md": skill_text("New."), f"{SKILL}/dist/rule": RULE})
    world.model.script = agent(bash(f"cat {SKILL}/dist/rule"))
    assert "so the baseline gets today's" in warnings(world, "skill", SKILL, "--against", "HEAD")
    assert world.json("skill", SKILL, "--against", "HEAD", *ONE_PAIR)["pairs"]["ties"] == 1


def test_a_suite_beside_the_skill_file_reaches_no_trial(world):
    world.commit({f"{SKILL}/SKILL.md": skill_text(), f"{SKILL}/checks.yaml": suite_text()})
    world.model.script = agent(bash(f"ls {SKILL}; cat {SKILL}/*"))
    result = world.json("skill", SKILL, "--suite", f"{SKILL}/checks.yaml", "--pairs", 1, *FAST)
    assert result["pairs"]["wins"] == 1 and not any("needles" in r.text for r in world.model.requests)


def test_a_plugin_has_the_dependencies_of_its_inner_folders_and_a_skill_named_evals(world):
    inner = {"kit/lib/run.sh": 'cat "${0%/*}/node_modules/rule"', "kit/lib/node_modules/rule": "FROM-PACKAGE"}
    hook = json.dumps(hooks("SessionStart", 'sh "${CLAUDE_PLUGIN_ROOT}/lib/run.sh"'))
    more = {
        "kit/hooks/hooks.json": hook,
        "kit/skills/evals/SKILL.md": "---\ndescription: FROM-EVALS\n---\nGo.",
    }
    world.commit({**KIT, **inner, **more, ".gitignore": "node_modules\n", "suite.yaml": suite_text()})
    world.model.script = agent()
    assert "node_modules" not in warnings(world, "plugin", "kit")
    world.json("plugin", "kit", *ONE_PAIR)
    candidate = next(filter(has_skill, trials(world)))
    assert "FROM-PACKAGE" in candidate.text and "FROM-EVALS" in candidate.text


def test_the_projects_copy_of_a_plugins_skill_leaves_the_baseline_and_a_namesake_stays(world):
    world.commit({**KIT, f"{SKILL}/SKILL.md": skill_text(), "suite.yaml": suite_text()})
    world.model.script = agent()
    assert world.json("plugin", "kit", *ONE_PAIR)["pairs"]["wins"] == 1
    world.write({f"{SKILL}/SKILL.md": skill_text("Our own.")})
    assert "Both sides keep the project's own tide-table" in warnings(world, "plugin", "kit")


def test_a_manifest_that_lists_the_skill_under_test_does_not_block_the_baseline(world):
    listing = json.dumps({"name": "kit", "skills": ["./skills/tide-table"]})
    world.commit({**KIT, f"kit/{MANIFEST}": listing, "suite.yaml": suite_text()})
    world.model.script = agent()
    assert (
        world.json("skill", "kit/skills/tide-table", "--suite", "suite.yaml", "--pairs", 2, *FAST)[
            "recommendation"
        ]
        == "ship"
    )


def test_a_skill_that_a_subagent_starts_with_has_loaded(world):
    pilot = "---\nname: pilot\ndescription: Pilots.\nskills: [tide-table]\n---\nPilot."
    world.commit(
        {f"{SKILL}/SKILL.md": skill_text(), ".claude/agents/pilot.md": pilot, "suite.yaml": suite_text()}
    )

    def script(request):
        if request.is_subagent or request.step:
            return Reply(RULE if RULE in request.text else "4 m.")
        return call("Agent", subagent_type="pilot", description="Go", prompt="Go.", run_in_background=False)

    world.model.script = script
    result = world.json("skill", SKILL, *ONE_PAIR)
    assert (result["pairs"]["wins"], list(result["parts_used"].values())) == (1, [1])


def test_an_old_instruction_file_keeps_the_pages_that_it_imported(world):
    world.commit({"CLAUDE.md": "@docs/tides.md\n", "docs/tides.md": RULE, "suite.yaml": suite_text()})
    world.git("rm", "-q", "docs/tides.md")
    world.write({"CLAUDE.md": RULE})
    world.model.script = agent()
    world.json("file", "CLAUDE.md", "--against", "HEAD", *ONE_PAIR)
    assert [RULE in request.text for request in trials(world)] == [True, True]


def test_the_suite_does_not_hand_the_baseline_the_server_under_test(world):
    servers = json.dumps({"mcpServers": {"db": {"command": "python3", "args": ["server.py"]}}})
    suite = suite_text(mcp=".mcp.json")
    world.commit(
        {".mcp.json": servers, "server.py": SERVER.replace("FROM-SERVER", RULE), "suite.yaml": suite}
    )
    world.model.script = agent(call("mcp__db__ping"))
    assert world.json("file", ".mcp.json", *ONE_PAIR)["pairs"]["wins"] == 1


def test_a_plugin_at_the_root_leaves_the_project_its_source(world):
    own = {name.removeprefix("kit/"): text for name, text in KIT.items()}
    world.commit({**own, "agents/pilot.py": "FROM-SOURCE", "suite.yaml": suite_text()})
    world.model.script = agent(bash("cat agents/pilot.py"))
    world.json("plugin", ".", *ONE_PAIR)
    assert any("FROM-SOURCE" in request.text for request in world.model.requests if not has_skill(request))


def test_the_plan_says_what_the_place_of_a_subject_takes_away(world):
    pilot = {"web/.claude/agents/pilot.md": "---\nname: pilot\ndescription: Pilots.\n---\nPilot."}
    world.commit({"tides/SKILL.md": skill_text(), "tides/__init__.py": "", **pilot})
    assert "the trials' project lacks that code" in warnings(world, "skill", "tides")
    assert "`cwd: web`" in world.json("file", *pilot, "--task", "Go.", "--dry-run")["error"]
