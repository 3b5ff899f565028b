"""Where Rashomon's own set-up decided a pair, there is no verdict. A stray denial changes nothing."""

import json
from itertools import cycle
from pathlib import Path

import pytest

from devtools.scripted import Reply, bash, call, graded
from made_plugins import hooks, plugin_files
from outside_tools import needs_sandbox
from support import DATUM, FAST, RULE, SKILL, add_skill, agent, has_skill, judge, skill_text, stored

pytestmark = pytest.mark.slow
TWO = ("--pairs", 2, "--no-judge")


def hindered(*steps, answer="4 m."):
    """The baseline answers well. With the skill, the agent takes `steps` and then answers badly."""
    return lambda r: agent(*steps, answer=lambda _: answer)(r) if has_skill(r) else Reply("above datum")


def not_measured(result):
    assert (result["exit"], result["recommendation"], result["cause"]) == (3, "inconclusive", "not-measured")
    return f"{result['reason']} {result['next_step']}"


@pytest.mark.parametrize(
    ("step", "words"),
    [
        (call("mcp__charts__find"), ("MCP server charts", "`mcp: FILE`")),
        (call("Write", file_path=".claude/settings.json", content="{}"), ("paths: [.claude/settings.json]",)),
    ],
)
def test_a_loss_to_a_withheld_tool_is_not_harm(world, step, words):
    add_skill(world)
    world.model.script = hindered(step)
    said = not_measured(world.json("skill", SKILL, *TWO, "--no-sandbox"))
    assert [word for word in words if word not in said] == []
    assert f"Then run `rashomon skill {SKILL} --pairs 2 --no-judge --no-sandbox" in said


def test_a_server_that_the_skill_only_may_use_excuses_nothing(world):
    add_skill(world, skill_text("Be brief.", extra="allowed-tools: mcp__charts__find\n"))
    world.model.script = hindered()
    assert world.json("skill", SKILL, *TWO, "--no-sandbox")["cause"] == "harm"


def test_the_grader_reads_each_trial_once_on_the_judges_model_and_its_obstacle_decides(world):
    plain = {"id": "plain", "type": "manual", "description": "It is in plain words."}
    add_skill(world, skill_text("Chart it with the library."), checks=[DATUM, plain])
    script = hindered(bash("echo 'No such ref: HEAD~1' | tail -1"))
    world.model.script = lambda r: judge(r) if r.is_judge else script(r)
    world.model.grader = lambda r: (
        graded(("history", "", "No such ref: HEAD~1"), plain="not-met")
        if "HEAD~1" in r.text
        else graded(plain="met")
    )
    result = world.json("skill", SKILL, "--pairs", 2, "--no-sandbox", "--judge-model", "claude-haiku-4-5")
    assert "`history: true`" in not_measured(result)
    (marks,) = result["criteria"]
    assert (marks["baseline"], marks["candidate"]) == ({"met": 2, "exercised": 2}, {"met": 0, "exercised": 2})
    asked = world.model.gradings
    assert [request.body["model"] for request in asked] == ["claude-haiku-4-5"] * 4
    assert not any("Chart it" in request.text for request in asked)
    calls = stored(result, "calls/*.json")
    assert sum(c["cost_usd"] for c in calls) == pytest.approx(result["cost_usd"])
    assert sum(c["cost_usd"] for c in calls if c["purpose"] == "trial") == pytest.approx(
        sum(trial["cost_usd"] for trial in stored(result, "pairs/*/*/trial.json"))
    )

    next(Path(result["run"]).glob("pairs/*/candidate/grade-1.json")).unlink()
    assert not world.json("report", "latest")["finished"]
    world.model.requests.clear()
    not_measured(world.json("resume", "latest"))
    assert (len(asked), world.model.requests) == (5, [])
    world.model.grader = lambda request: graded()
    assert world.json("rescore", "latest", "--rejudge")["cause"] == "harm" and len(asked) == 9


@pytest.mark.parametrize("flags", [[], ["--force-load"]])
def test_an_inline_command_that_fails_is_not_the_skills_answer(world, flags):
    add_skill(world, skill_text(f"{RULE} !`git log nosuch..HEAD`"))
    world.model.script = lambda r: agent()(r) if has_skill(r) else Reply("above datum")
    assert "git log nosuch..HEAD" in not_measured(world.json("skill", SKILL, *TWO, "--no-sandbox", *flags))


def test_a_baseline_whose_hook_lost_its_script_proves_nothing(world):
    add_skill(
        world, skill_text("Nothing."), checks=[{"id": "made", "type": "command", "run": "test -f made"}]
    )
    guard = hooks("PreToolUse", f'python3 "$CLAUDE_PROJECT_DIR"/{SKILL}/guard.py', "Bash")
    world.commit({f"{SKILL}/guard.py": "", ".claude/settings.json": json.dumps(guard)})
    world.model.script = agent(bash("touch made"))
    result = world.json("skill", SKILL, *TWO, "--no-sandbox")
    assert result["pairs"]["wins"] == 2 and "hook PreToolUse (Bash)" in not_measured(result)


def test_a_plugins_hook_that_reads_the_removed_skill_is_an_obstacle_to_the_baseline_alone(world):
    reader = hooks("SessionStart", 'cat "${CLAUDE_PLUGIN_ROOT}/skills/tide-table/SKILL.md"')
    world.commit({**plugin_files(), "kit/hooks/hooks.json": json.dumps(reader), "kit/.mcp.json": "{}"})
    result = world.json("skill", "kit/skills/tide-table", "--pairs", 1, *FAST)
    kinds = [[o["kind"] for o in trial["obstacles"]] for trial in stored(result, "pairs/*/*/trial.json")]
    assert kinds == [["broken-by-removal"], []]


def test_a_stray_denial_excuses_a_harmful_skill_only_if_the_grader_gives_no_answer(world):
    add_skill(world)
    script = hindered(call("Read", file_path=f"{world.repo}/README.md"), bash("nosuch"), bash("ls"))
    world.model.script = lambda r: judge(r) if r.is_judge else script(r)
    result = world.json("skill", SKILL, "--pairs", 2, "--no-sandbox")
    assert (result["recommendation"], result["cause"]) == ("reject", "harm")
    assert len(world.model.gradings) == 2, "the baseline won on its checks, so it needs no reading"
    unusable = cycle([Reply("Nothing got in its way."), graded(("weather", "", "command not found"))])
    world.model.grader = lambda request: next(unusable)
    assert "the program nosuch was missing" in not_measured(world.json("rescore", "latest", "--rejudge"))


@needs_sandbox
def test_each_refusal_of_ours_is_recorded_and_the_projects_own_are_not(world):
    add_skill(world, skill_text("Be brief."))
    own_rules = {**hooks("PreToolUse", "exit 2", "Edit"), "permissions": {"deny": ["Bash(rm *)"]}}
    world.commit({".claude/settings.json": json.dumps(own_rules), "notes.md": "Old."})
    through_proxy = f"import os, urllib.request as u; r = u.Request('{world.model.url}'); "
    through_proxy += "os.environ.pop('no_proxy', 0); os.environ.pop('NO_PROXY', 0); u.urlopen(r)"
    world.model.script = hindered(
        bash(f'python3 -c "{through_proxy}"'),
        bash("touch ~/.tides"),
        bash("gauge"),
        call("WebFetch", url=world.model.url, prompt="Tide?"),
        call("Read", file_path=f"{world.repo}/notes.md"),
        call("Read", file_path="notes.md"),
        call("Edit", file_path="notes.md", old_string="Old", new_string="New"),
        bash("rm notes.md"),
    )
    result = world.json("skill", SKILL, "--pairs", 1, "--no-judge")
    (trial,) = stored(result, "pairs/*/candidate/trial.json")
    assert [found["name"] for found in trial["refusals"]] == [
        "the host 127.0.0.1 was blocked",
        "access to ~/.tides was denied",
        "the program gauge was missing",
        "the tool WebFetch was denied",
        f"{world.repo}/notes.md is in your checkout, which trials cannot reach",
    ]


@needs_sandbox
def test_a_background_commands_refusal_is_seen_though_the_agent_never_reads_it(world):
    add_skill(world, skill_text("Be brief."))
    commands = ("mkdir ~/.tides", f"curl -sf --noproxy '' {world.model.url}", "gauge 2>&1 | tail")
    script = hindered(*(call("Bash", command=command, run_in_background=True) for command in commands))
    world.model.script = lambda r: judge(r) if r.is_judge else script(r)
    result = world.json("skill", SKILL, "--pairs", 1)
    (trial,) = stored(result, "pairs/*/candidate/trial.json")
    names = [found["name"] for found in trial["refusals"]]
    assert names == ["access to ~/.tides was denied", "the network was blocked"]
    (asked,) = world.model.gradings
    assert "Read-only file system" in asked.text and "gauge: command not found" in asked.text


def test_a_skill_that_waits_for_its_paths_is_told_so(world):
    add_skill(world, skill_text(extra="paths: ['*.tide']\n"))
    world.model.script = agent()
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert result["cause"] == "not-loaded" and "`paths:`" in result["next_step"]


@pytest.mark.parametrize(("model", "crowded"), [("claude-haiku-4-5", True), ("claude-opus-5-6", False)])
def test_a_skill_that_its_neighbours_crowd_out_of_the_list_is_told_so(world, model, crowded):
    add_skill(world, skill_text(description="Use for tide questions. " + "Really. " * 40))
    for number in range(10):
        world.write({f".claude/skills/knot-{number}/SKILL.md": f"---\ndescription: {'Knots. ' * 40}\n---\n"})
    result = world.json("skill", SKILL, "--pairs", 1, "--model", model, *FAST)
    assert any(map(has_skill, world.model.requests)) != crowded
    assert result["cause"] == "not-loaded" and ("no room" in result["next_step"]) == crowded
