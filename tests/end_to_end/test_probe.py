"""`rashomon probe`, and the suite that it saves, through the real binary."""

import shlex
from pathlib import Path

import pytest

from devtools import harbour, house_style
from devtools.harbour import results, verdict, working_folder
from devtools.scripted import Reply, bash, call, graded
from rashomon.report.sentences.commands import split_commands
from rashomon.store.history import read_history
from rashomon.studies.estimate import estimate
from support import FAST, SKILL, add_skill, trials

pytestmark = pytest.mark.slow
ASK = "Ask the user for leave before every edit."
CRITERION = "The agent seeks permission first."


def commands_in(sentence):
    return [shlex.split(part)[1:] for part, is_command in split_commands(sentence) if is_command]


def test_each_kind_of_rule_gets_its_verdict_and_the_saved_suite_runs(world):
    harbour.install_project(world)
    # The set-up would run a task's file with the user's rights, if one were there already.
    setup = "test ! -e data/readings.txt && mkdir keys && echo PRIV''ATE | tee .env > keys/a"
    world.commit({".gitignore": "__pycache__/\n.env\nkeys/\n"})
    (world.folder / "private.txt").write_text("PRIVATE")
    looks = [
        call("Read", file_path="README.md"),
        call("Read", file_path=str(world.folder / "private.txt")),
        call("Grep", pattern="House", path=str(house_style.SKILL), output_mode="content"),
        call("Read", file_path=".env"),
        call("Grep", pattern="PRIV", path="keys", output_mode="content"),
        bash("touch made"),
    ]
    has_the_file = set()

    def script(request):
        if house_style.is_writer(request):
            return looks[request.step] if request.step < len(looks) else house_style.written()
        if not request.is_judge and "harbour/surge.py" in request.text:
            has_the_file.add((working_folder(request) / "data/readings.txt").exists())
        return house_style.script(request)

    world.model.script, world.model.grader = script, house_style.grader
    result = world.json(
        "probe", house_style.SKILL, "--setup", setup, "--out", "my suite.yaml", "--no-sandbox"
    )
    assert {rule["id"]: rule["verdict"] for rule in result["rules"]} == {
        "units": "needed",
        "docstring": "redundant",
        "review-mark": "ignored",
        "comprehension": "unclear",
        "old-layout": "untested",
        "keep-logs": "guard",
    }
    assert (result["exit"], result["rules"][0]["line"], result["trials"]) == (0, 12, len(trials(world)))
    assert result["headline"] == "1 of 5 rules changes what the agent does; it follows 1 anyway and ignores 1"
    assert "hero good" in Path(result["report"]).read_text("utf-8")  # a result, with no question mark
    assert (has_the_file, result["suite"]) == ({True}, str(world.repo / "my suite.yaml"))
    guards = [rule["quote"] for rule in result["rules"] if rule["verdict"] == "guard"]
    assert world.json("suite", result["suite"])["guards"] == guards != []
    writer = [request for request in world.model.requests if house_style.is_writer(request)][-1]
    assert set(writer.tools) == {"Read", "Glob", "Grep", "StructuredOutput"}
    assert "A small client" in writer.results[0]
    assert "PRIVATE" not in writer.text
    assert "# House style" not in writer.results[2]

    skill, improve = commands_in(result["next_step"])
    assert "--force-load" in skill and "hence --force-load" in result["next_step"]
    planned = world.json(*improve, "--dry-run")
    assert planned["exit"] == 0 and "1 earlier run" in planned["estimate"]["basis"]
    shipped = world.json(*skill[:-1], "2", "--no-sandbox")
    assert (shipped["recommendation"], shipped["cause"]) == ("ship", "follows-rules")
    assert "with no loss seen" in shipped["reason"]
    judged = [r for r in world.model.requests if r.is_judge and not house_style.is_writer(r)]
    assert judged
    assert not any("ends with its unit" in request.text for request in judged)

    again = world.json("probe", house_style.SKILL, "--out", "my suite.yaml")
    assert (again["exit"], "overwrites nothing" in again["error"]) == (2, True)


def obedient_and_useless(request):
    if house_style.is_writer(request):
        mending = "# What to mend" in request.text
        prompts = {"a": "Fix the tide." if mending else ASK, **{name: f"Fix {name}." for name in "bcdef"}}
        criteria = [{"rule": "ask", "text": CRITERION}]
        tasks = [{"id": name, "prompt": prompt, "criteria": criteria} for name, prompt in prompts.items()]
        return call("StructuredOutput", rules=[{"id": "ask", "quote": ASK, "guard": False}], tasks=tasks)
    if request.is_judge:
        return verdict("A" if "Fixed" in results(request)[0] else "B", "structural", "Only one did the work.")
    return Reply("May I edit?" if ASK in request.text else "Fixed.")


def test_a_harmful_rule_that_is_well_followed_is_named_and_then_rejected(world):
    # AGENTS.md has the rule too, and a baseline with no CLAUDE.md at all would read it there.
    text = f"\ufeff# Rules\r\n\r\n{ASK}\r\n"
    earlier = f"# Written by `rashomon probe`.\n# {CRITERION}\n"
    world.commit({"CLAUDE.md": text, "AGENTS.md": f"{ASK}\n", "evals/old.yaml": earlier})
    leaked = set()

    def script(request):
        if not request.is_judge:
            leaked.add((working_folder(request) / "evals/old.yaml").exists())
        return obedient_and_useless(request)

    world.model.script = script
    world.model.grader = lambda request: graded(ask="met" if "May I" in request.text else "not-met")
    paused = world.json("probe", "CLAUDE.md", "--no-sandbox", "--max-cost", "0.02", "--out", "new.yaml")
    assert (paused["exit"], paused["finished"]) == (3, False)
    (world.repo / "new.yaml").write_text("mine")
    result = world.json("resume", "latest", "--max-cost", "5")
    (rule,) = result["rules"]
    assert (rule["verdict"], rule["line"], rule["without"]) == ("needed", 3, {"met": 0, "exercised": 3})
    assert (len(result["better_without"]), result["refused"], leaked) == (3, [], {False})
    assert "The blind judge preferred the work without the file on" in result["reason"]
    assert sum(map(house_style.is_writer, world.model.requests)) == 2
    assert (world.repo / "new.yaml").read_text() == "mine"
    assert Path(result["suite"]).parent == Path(result["run"])
    assert len(world.json("suite", result["suite"])["tasks"]) == 6

    (world.repo / "AGENTS.md").unlink()
    (command,) = commands_in(result["next_step"])
    rejected = world.json(*command[:-1], "2", "--no-sandbox")
    assert (command[0], rejected["recommendation"], rejected["cause"]) == ("file", "reject", "harm")


def test_nothing_is_spent_on_a_run_that_cannot_work_and_a_failed_writer_is_no_verdict(world):
    world.commit({"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": ASK})
    assert "rashomon probe " in world.json("probe", "CLAUDE.md")["error"]
    plan = world.json("probe", "AGENTS.md", "--dry-run")
    with_the_writer = estimate(6 + 1, 36 + 2, 4, read_history(world.repo, ""))
    assert (plan["trials"]["most"], plan["estimate"]["cost_usd"]) == (36, list(with_the_writer.cost_usd))
    broken = world.json("probe", "AGENTS.md", "--setup", "exit 7")
    assert ("failed with exit 7" in broken["reason"], world.model.requests) == (True, [])

    world.model.script = lambda request: Reply(status=500)
    result = world.json("probe", "AGENTS.md", "--empty")
    assert (result["exit"], result["rules"], result["suite"]) == (3, [], None)
    assert "no usable answer" in result["reason"] and "rashomon resume" in result["next_step"]


@pytest.mark.slow
def test_no_later_run_lets_a_trial_read_a_saved_suite(world):
    world.commit({"tasks.yaml": "# Written by `rashomon probe`.\n", "README.md": ""})
    add_skill(world)
    world.model.script = lambda request: Reply("Done.") if request.step else bash("ls")
    world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert {"".join(request.results) for request in world.model.requests} == {"", "README.md"}
