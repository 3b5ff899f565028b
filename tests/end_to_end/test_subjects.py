"""Subagents, commands, output styles, hooks, MCP servers and models as subjects, through the real binary."""

import json

import pytest

from devtools.scripted import Reply, bash, call
from made_plugins import SERVER, hooks, plugin_files
from support import FAST, RULE, SKILL, add_skill, agent, has_skill, skill_text, suite_text, trials

pytestmark = pytest.mark.slow
HAIKU = "claude-haiku-4-5"
CONTEXT = json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": RULE}})
HOOK = json.dumps(hooks("PostToolUse", f"echo '{CONTEXT}'", "Bash"))
DELEGATE = call("Agent", subagent_type="rev", description="Go", prompt="Go.", run_in_background=False)
SERVERS = {"mcpServers": {"db": {"command": "python3", "args": ["server.py"]}}}
# Each file's text, and the step that puts it to use.
FILES = {
    ".claude/agents/rev.md": (f"---\nname: rev\ndescription: Reviews.\n---\n{RULE}", DELEGATE),
    ".claude/commands/sea/fix.md": (f"---\ndescription: Fixes.\n---\n{RULE}", call("Skill", skill="sea:fix")),
    ".claude/output-styles/exact.md": (f"\ufeff---\r\nname: Exact Words\r\n---\r\n{RULE}", None),
    ".claude/settings.json": (HOOK, bash("true")),
    ".claude/settings.local.json": (HOOK, bash("true")),
    ".mcp.json": (json.dumps(SERVERS), call("mcp__db__ping")),
    "docs/style.md": (RULE, bash("cat docs/style.md")),
}


def follower(*steps):
    def script(request):
        if request.is_subagent:
            return Reply(RULE if RULE in request.system else "Nothing.")
        return [*steps, Reply("above datum" if RULE in request.text else "4 m")][request.step]

    return script


def write_file(world, path):
    shared = {"suite.yaml": suite_text(), "CLAUDE.md": "See docs/style.md."}
    world.commit({**shared, path: FILES[path][0], "server.py": SERVER.replace("FROM-SERVER", RULE)})


@pytest.mark.parametrize("path", FILES)
def test_a_file_that_configures_the_agent_reaches_the_candidate_alone_and_its_use_is_seen(world, path):
    write_file(world, path)
    world.model.script = follower(*filter(None, [FILES[path][1]]))
    result = world.json("file", path, "--suite", "suite.yaml", "--pairs", 1, *FAST)
    assert (result["pairs"]["wins"], list(result["parts_used"].values())) == (1, [1])


@pytest.mark.parametrize("path", [".claude/agents/rev.md", ".claude/settings.json", ".mcp.json"])
def test_a_file_that_the_agent_never_used_is_not_called_useless(world, path):
    write_file(world, path)
    world.model.script = follower(call("Read", file_path="CLAUDE.md"))
    result = world.json("file", path, "--suite", "suite.yaml", "--pairs", 1, *FAST)
    assert (result["recommendation"], result["cause"]) == ("revise", "not-loaded")


@pytest.mark.parametrize(
    ("path", "text", "words"),
    [
        ("notes.txt", "Nothing leads here.", "cannot be observed"),
        (".claude/hooks/check.sh", "true", "cannot be observed"),
        ("CLAUDE.local.md", "Mine.", "cannot be observed"),
        (".claude/settings.json", '{"permissions": {"allow": ["Bash"]}}', "Only the use of hooks"),
        (".claude/settings.json", "{", "not valid JSON"),
        (".claude/agents/rev.md", "No front matter.", "needs a `name`"),
        (".mcp.json", "{}", "no server"),
        (f"{SKILL}/SKILL.md", skill_text(), "`rashomon skill`"),
    ],
)
def test_a_file_whose_use_cannot_be_observed_is_refused_before_anything_is_spent(world, path, text, words):
    world.commit({path: text})
    result = world.json("file", path, "--task", "Go")
    assert (result["exit"], world.model.requests) == (2, []) and words in result["error"]


def test_only_the_hooks_of_a_settings_file_differ(world):
    world.commit({".claude/settings.json": json.dumps({**json.loads(HOOK), "env": {"PORT": "Dover"}})})
    plan = world.json("file", ".claude/settings.json", "--task", "Go", "--dry-run")
    assert "Only the hooks are compared. Both sides have the candidate's env." in plan["warnings"]


def test_a_task_runs_the_projects_command_and_other_slashes_stay_text(world):
    add_skill(world, tasks=("/fix 12", "/clear the cache"))
    world.commit({".claude/commands/fix.md": "Mend ticket $ARGUMENTS."})
    world.model.script = agent()
    assert world.json("skill", SKILL, "--pairs", 2, *FAST)["pairs"]["wins"] == 2
    seen = [sum(words in r.text for r in trials(world)) for words in ("Mend ticket 12.", "/clear the cache")]
    assert seen == [2, 2]


def test_a_command_that_the_task_types_counts_as_used(world):
    world.commit({".claude/commands/fix.md": "Guess.", "suite.yaml": suite_text(tasks=("/fix 12",))})
    world.write({".claude/commands/fix.md": RULE})
    world.model.script = follower()
    options = ("--against", "HEAD", "--suite", "suite.yaml", "--pairs", 1, "--force-load")
    result = world.json("file", ".claude/commands/fix.md", *options, *FAST)
    assert (result["pairs"]["wins"], result["parts_used"]) == (1, {"command fix": 1})
    assert not any(
        "/fix /fix" in request.text or "ARGUMENTS: /fix" in request.text for request in trials(world)
    )


def test_a_skills_own_model_is_part_of_its_arm(world):
    add_skill(world, skill_text(extra=f"model: {HAIKU}\n"))
    world.model.script = follower()
    assert world.json("skill", SKILL, "--force-load", "--pairs", 1, *FAST)["pairs"]["wins"] == 1
    report = world.rashomon("report", "latest").stdout
    assert f"the candidate ran on {HAIKU} (its `model: {HAIKU}` is part of what was tested)" in report


def test_the_baseline_can_have_another_model_and_one_judge_is_told_of_neither(world):
    add_skill(world, checks=())
    world.model.script = agent()
    dearer = "claude-sonnet-4-5"
    options = ("--model", HAIKU, "--baseline-model", dearer, "--pairs", 1, "--no-sandbox")
    assert world.json("skill", SKILL, *options)["pairs"]["wins"] == 1
    assert world.json("resume", "latest", "--pairs", 2)["recommendation"] == "ship"
    assert {(has_skill(r), r.body["model"]) for r in trials(world)} == {(True, HAIKU), (False, dearer)}
    judged = [request for request in world.model.requests if request.is_judge]
    assert {request.body["model"] for request in judged} == {HAIKU}
    assert not any("sonnet" in request.text.lower() for request in judged)


def test_the_plan_lists_every_hook_and_server_that_will_run_outside_the_sandbox(world):
    def front(command):
        return f"hooks: {json.dumps(hooks('Stop', command)['hooks'])}\n"

    add_skill(world, skill_text(extra=front("own-hook")))
    world.write({".claude/skills/knots/SKILL.md": skill_text(extra=front("neighbour")).replace("tide-", "")})
    server = "mcpServers: [{docs: {command: agents-server}}]"
    world.write({".claude/agents/a.md": f"---\nname: a\ndescription: A.\n{server}\n---\n"})
    world.commit({".claude/settings.json": json.dumps(hooks("Stop", "projects-hook")), **plugin_files()})
    assert world.json("skill", SKILL, "--dry-run")["outside_sandbox"] == [
        "MCP server docs of .claude/agents/a.md: agents-server",
        "hook Stop of .claude/settings.json: projects-hook",
        "hook Stop of .claude/skills/knots/SKILL.md: neighbour",
        f"hook Stop of {SKILL}/SKILL.md: own-hook (candidate only)",
    ]
    plan = world.rashomon("plugin", "kit", "--dry-run").stdout
    assert all(words in plan for words in ("Outside the sandbox", "/greet.sh", "python3 kit/server.py"))
