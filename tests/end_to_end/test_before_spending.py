"""What is found, refused or warned of before any model is called."""

import json

import pytest

from devtools.scripted import Reply
from devtools.world import write_files
from support import FAST, SKILL, add_skill, skill_text, trials


def command(run):
    return [{"id": "tests", "type": "command", "run": run}]


def refusal(world, *options):
    result = world.json("skill", SKILL, *options, *FAST)
    assert (result["exit"], world.model.requests, list(world.repo.glob(".rashomon/runs/*"))) == (2, [], [])
    return result["error"]


@pytest.mark.parametrize("run", ["nosuchrunner tests", "node_modules/.bin/jest"])
def test_a_check_that_can_start_on_neither_side_is_refused(world, run):
    add_skill(world, checks=command(run))
    assert "cannot start on an untouched copy" in refusal(world)


@pytest.mark.parametrize("run", ["./made-by-the-task.sh", "python3 -m nosuchrunner"])
@pytest.mark.slow
def test_a_check_that_the_task_may_provide_for_is_a_warning(world, run):
    add_skill(world, checks=command(run))
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert "Warning: The check 'tests' does not run" in result["stderr"] and trials(world)
    assert any("does not run on an untouched copy" in notice for notice in result["notices"])


def editable_install(world, run):
    environment = world.folder / "venv"
    world.run("python3", "-m", "venv", "--without-pip", environment).check_returncode()
    write_files(next(environment.glob("lib/*/site-packages")), {"tides.pth": f"{world.repo}/src"})
    world.env.update(PATH=f"{environment}/bin:{world.env['PATH']}", PYTHONDONTWRITEBYTECODE="1")
    world.write({"src/tides/__init__.py": ""})
    add_skill(world, checks=command(run))


def test_a_check_that_imports_the_users_checkout_is_refused(world):
    editable_install(world, "python3 -c 'import tides'")
    assert "imports src/tides/__init__.py from your checkout" in refusal(world)


@pytest.mark.slow
def test_an_editable_install_that_the_check_overrides_is_no_obstacle(world):
    editable_install(world, "PYTHONPATH=src python3 -c 'import tides'")
    assert world.json("skill", SKILL, "--pairs", 1, *FAST)["pairs"]["valid"] == 1


def test_linked_node_modules_that_lead_back_to_the_checkout_are_refused(world):
    add_skill(world, checks=command("true"))
    world.write({".gitignore": "node_modules\n", "packages/api/index.js": "", "node_modules/@app/.keep": ""})
    (world.repo / "node_modules/@app/api").symlink_to("../../packages/api")
    error = refusal(world, "--setup", 'ln -s "$RASHOMON_REPO/node_modules" .')
    assert "node_modules/@app/api leads to your checkout" in error


@pytest.mark.slow
def test_a_run_stops_early_when_every_attempt_fails_in_the_same_way(world):
    add_skill(world)
    world.model.script = lambda request: Reply(status=500)
    result = world.json("skill", SKILL, "--pairs", 30, "--jobs", 1, "--max-cost", 9, *FAST)
    assert (result["exit"], result["trials"]) == (3, 12)
    assert "all 6 attempts failed in the same way" in result["reason"]


NEEDY = """\
Ask the user which port. Look it up with mcp__charts__find, or else WebFetch.
Now: !`nosuchtool status`
Save the result to `~/.tides/last.json`.

```bash
git log -5 && gh pr view
sh ${CLAUDE_PLUGIN_ROOT}/x.sh
```
"""
REMEDIES = ("`user:`", "`mcp: FILE`", "tools: [WebFetch]", "paths: [", "`history: true`", "domains: [")


@pytest.mark.slow
def test_the_plan_names_what_the_skill_needs_with_each_remedy_until_the_suite_gives_it(world):
    add_skill(world, skill_text(NEEDY, extra="paths: ['*.tide']\n"))
    warned = " ".join(world.json("skill", SKILL, "--dry-run")["warnings"])
    others = ("nosuchtool", "is in no plugin", "touches *.tide")
    assert [words for words in (*REMEDIES, *others) if words not in warned] == []

    allow = {"domains": ["localhost"], "paths": ["~/.tides"], "tools": ["WebFetch"]}
    world.write({f"{SKILL}/evals/mcp.json": json.dumps({"charts": {"command": "serve-charts"}}), "api/a": ""})
    add_skill(world, skill_text(NEEDY), user="Dover.", mcp="mcp.json", allow=allow, history=True, cwd="api")
    plan = world.rashomon("skill", SKILL, "--dry-run").stdout
    assert [words for words in REMEDIES if words in plan.replace("`history: true` lets", "")] == []
    shown = ("a model plays the user", "hosts localhost", "writing to ~/.tides", "serve-charts", "  in api")
    assert [words for words in shown if words not in plan] == []


def test_a_mere_mention_is_no_need(world):
    text = "Do not ask the user. The `git log` format is in https://example.com, and curl can fetch it."
    add_skill(world, skill_text(text, extra="allowed-tools: Read, WebFetch\n"))
    assert [
        w for w in world.json("skill", SKILL, "--dry-run")["warnings"] if w.startswith("tide-table")
    ] == []


@pytest.mark.slow
def test_a_skill_with_paths_can_be_forced(world):
    add_skill(world, "\ufeff" + skill_text(extra="paths:\n  - '*.tide'\n").replace("\n", "\r\n"))
    world.model.script = lambda request: Reply("datum" if "chart datum" in request.text else "4 m")
    result = world.json("skill", SKILL, "--force-load", "--pairs", 1, *FAST)
    assert result["pairs"]["wins"] == 1 and "`paths:`" not in result["stderr"]
