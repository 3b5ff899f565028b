"""The recipes through the real binary, with the plugin installed from a git URL.

The scripted model plays each role with the script lines that it finds in its own prompt. That shows
that the files load, the lines run as written and the permissions suffice, not how a real model reads them.
"""

import json
import os
import re
import shlex

import pytest
import yaml

from devtools.scripted import Reply, bash, call
from devtools.world import scratch_world
from plugin_support import SCRIPT_LINE, bare_python, git_url, publish
from support import DATUM, RULE, SKILL, add_skill, agent, skill_text, suite_text, trials

# One install serves every flow, so they share a worker.
pytestmark = pytest.mark.xdist_group("plugin")
QUICK = " --pairs 2 --no-judge --no-sandbox"


@pytest.fixture(scope="module")
def installed():
    with scratch_world() as world:
        with git_url(publish(world)) as url:
            for words in (["marketplace", "add", url], ["install", "rashomon@rashomon"]):
                done = world.run("claude", "plugin", *words)
                assert done.returncode == 0, done.stdout + done.stderr
        world.env["PATH"] = f"{bare_python(world, 'bare')}{os.pathsep}{world.env['PATH']}"
        assert world.run("python3", "-c", "import yaml").returncode == 1
        yield world


@pytest.fixture
def world(installed):
    installed.git("clean", "-qfdx")
    installed.model.requests.clear()
    return installed


def line(words, tail="", **values):
    """A step that runs the script line holding `words`, from the role's own instructions."""

    def step(request):
        command = next(found for found in SCRIPT_LINE.findall(request.text) if words in f"{found}\n")
        script, _, rest = command.partition('.py" ')
        runs = re.findall(r"/[^\s\"`]+/\.rashomon/runs/[\w-]+", request.text)
        known = {"MODEL": request.body["model"], "RUN": runs[-1] if runs else "", **values}
        filled = re.sub(
            r"\b[A-Z]{3,}\b", lambda name: shlex.quote(str(known[name[0]])), rest.replace("ARGUMENTS", "\0")
        )
        given = re.findall(r"Arguments: (.*)", request.text)
        return bash(f'{script}.py" {filled}{tail}'.replace("\0", given[-1] if given else ""))

    return step


def delegate(name, prompt="Go."):
    def step(request):
        assert f"`rashomon:{name}`" in request.text
        planned = [
            c["input"]["command"] for c in request.calls if "--dry-run" in c["input"].get("command", "")
        ]
        arguments = planned[-1].partition('.py" ')[2].replace(" --dry-run", "") if planned else ""
        run = "".join(re.findall(r"/[^\s\"`]+/\.rashomon/runs/[\w-]+", request.text)[-1:])
        text = f"ROLE {name}. {prompt} {run}\nArguments: {arguments}"
        return call(
            "Agent", subagent_type=f"rashomon:{name}", description=name, prompt=text, run_in_background=False
        )

    return step


def write(path, content):
    return lambda request: call("Write", file_path=str(path), content=content)


def play(world, prompt, main, roles):
    """Each role takes its steps, then replies with what its last step returned."""
    roles = {"eval-executor": EXECUTE, "prompt-executor": EXECUTE, **roles}

    def script(request):
        if "worktree-rashomon" in request.text or request.is_judge:
            return agent()(request)
        steps = roles[re.search(r"ROLE ([\w-]+)", request.text)[1]] if request.is_subagent else main
        return steps[request.step](request) if request.step < len(steps) else Reply(request.results[-1])

    world.model.script = script
    done = world.run("claude", "-p", "--output-format", "json", "--permission-mode", "manual",
                     "--allowedTools", "Skill", "--model", "claude-sonnet-4-5", stdin=prompt)  # fmt: skip
    result = json.loads(done.stdout)
    assert (result["is_error"], result["permission_denials"]) == (False, []), result
    outputs = [text for request in world.model.requests for text in request.results]
    assert [text for text in outputs if "Exit code 2" in text or "tool_use_error" in text] == []
    return result["result"]


EXECUTE = [line("ARGUMENTS --detach"), line("wait RUN")]


def skill_flow(world, skill, against):
    notes = world.repo / ".rashomon/drafts/tide-table-notes"
    values = {"SKILL": skill, "FINDINGS": notes / "findings.json"}
    reviewer = [write(values["FINDINGS"], '{"findings": []}'), line("lint SKILL", **values)]
    plan = line("skill SKILL", QUICK, AGAINST=against, SUITE=skill / "evals/suite.yaml", **values)
    return [delegate("skill-reviewer"), plan, delegate("eval-executor")], {"skill-reviewer": reviewer}


def test_the_bare_command_evaluates_an_existing_skill_on_the_users_model(world):
    add_skill(world)
    steps, roles = skill_flow(world, world.repo / SKILL, "none")
    answer = play(
        world, "/recipe-eval-skill tide-table", [line("NAME-notes", NAME="tide-table"), *steps], roles
    )
    assert "SHIP: tide-table" in answer and "A, ready" in answer
    assert len(list(world.home.glob(".cache/rashomon/deps-*/yaml"))) == 1
    assert {request.body["model"] for request in trials(world)} == {"claude-sonnet-4-5"}
    reviewer = next(request for request in world.model.requests if request.is_subagent)
    assert "BP-009 Unbounded work generation" in reviewer.text
    assert "/published/" not in reviewer.text


@pytest.mark.parametrize("revise", [False, True])
@pytest.mark.slow
def test_a_skill_is_drafted_reviewed_evaluated_and_installed(world, revise):
    current, draft = world.repo / SKILL, world.repo / ".rashomon/drafts/tide-table"
    names = {"NAME": "tide-table", "CURRENT": current, "DRAFT": draft, "DESTINATION": current}
    if revise:
        add_skill(world, skill_text("Old advice."))
        start = [line("draft NAME --from", **names)]
    else:
        start = [line("draft NAME\n", **names), write(draft / "evals/suite.yaml", suite_text())]
    steps, roles = skill_flow(world, draft, current if revise else "none")
    read = [lambda request: call("Read", file_path=str(draft / "SKILL.md"))] * revise
    roles["skill-creator"] = [*read, write(draft / "SKILL.md", skill_text())]
    main = [
        line("NAME-notes", **names),
        *start,
        delegate("skill-creator"),
        *steps,
        line("install DRAFT", **names),
    ]
    play(world, f"/recipe-eval-skill {'tide-table mention the datum' if revise else 'create'}", main, roles)
    assert any("SHIP: tide-table" in text for text in world.model.requests[-1].results)
    assert (current / "SKILL.md").read_text() == skill_text() and (current / "evals/suite.yaml").exists()
    replaced = [path.read_text() for path in world.repo.glob(".rashomon/replaced/**/SKILL.md")]
    assert replaced == [skill_text("Old advice.")] * revise


def prompt_start(notes):
    return [
        line("draft prompt-notes"),
        write(notes / "original.md", "High water?"),
        delegate("prompt-analyzer"),
    ]


@pytest.mark.slow
def test_a_sufficient_prompt_needs_no_trial(world):
    notes = world.repo / ".rashomon/drafts/prompt-notes"
    hostile = "High water? $(touch ran) `touch ran`"
    answer = play(
        world, f"/recipe-eval-prompt {hostile}", prompt_start(notes), {"prompt-analyzer": [line("knowledge")]}
    )
    assert '"enabled": false' in answer and hostile in world.model.requests[0].text
    assert not (world.repo / ".rashomon/runs").exists() and not (world.repo / "ran").exists()


@pytest.mark.slow
def test_a_prompt_is_rewritten_compared_reported_and_remembered(world):
    notes = world.repo / ".rashomon/drafts/prompt-notes"
    entry = {
        "name": "Name the datum",
        "what_to_look_for": "Heights",
        "improvement": RULE,
        "learned_from": "2 wins",
    }
    main = [
        *prompt_start(notes),
        write(notes / "checks.yaml", json.dumps({"checks": [DATUM]})),
        line("prompt NOTES", f"{QUICK} --suite {notes}/checks.yaml", NOTES=notes),
        delegate("prompt-executor"),
        delegate("report-generator"),
        lambda request: call("Skill", skill="rashomon:knowledge-base"),
        line("knowledge init"),
        write(notes / "entry.yaml", json.dumps(entry)),
        line("knowledge add", FILE=notes / "entry.yaml"),
        line("knowledge feedback", NAME=entry["name"]),
    ]
    roles = {
        "prompt-analyzer": [line("knowledge list"), write(notes / "optimized.md", f"High water? {RULE}")],
        "report-generator": [line("report RUN")],
    }
    play(world, "/recipe-eval-prompt High water?", main, roles)
    assert sum('"recommendation": "use-optimized"' in text for text in world.model.requests[-1].results) == 2
    saved = yaml.safe_load((world.repo / ".claude/.rashomon/prompt-knowledge.yaml").read_text())
    assert [(kept["name"], kept["times_applied"]) for kept in saved["patterns"]] == [("Name the datum", 1)]
    assert saved["metadata"]["total_comparisons"] == 1
