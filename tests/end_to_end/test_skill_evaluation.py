"""`rashomon skill` from end to end, with real git and the real binary."""

import json
import re
from pathlib import Path

import pytest

from devtools import harbour
from devtools.harbour import verdict
from devtools.scripted import Reply, call
from devtools.world import write_files
from support import FAST, RULE, SKILL, add_skill, agent, has_skill, leftovers, skill_text, stored, trials


@pytest.mark.parametrize(
    ("name", "code", "words"),
    [
        ("release-notes", 0, "SHIP: release-notes (indicative)\nWhy   The skill won 3 of 3"),
        ("careful-coder", 1, "REJECT: careful-coder (indicative)\nWhy   No benefit seen, and 25% dearer"),
        ("change-control", 1, "REJECT: change-control (indicative)\nWhy   Harm"),
    ],
)
@pytest.mark.slow
def test_the_examples_end_in_ship_no_benefit_and_harm(world, name, code, words):
    harbour.install_project(world)
    world.model.script = harbour.script
    suite = harbour.EXAMPLES / "suite.yaml"
    done = world.rashomon("skill", harbour.EXAMPLES / "skills" / name, "--suite", suite, "--no-sandbox")
    assert (done.returncode, done.stdout[: len(words)]) == (code, words)
    labels = [
        "Next",
        "Skill quality",
        "Trigger check",
        "Winner",
        "Difference",
        "Key difference",
        "Pair",
        "Cost",
    ]
    assert re.findall(rf"^({'|'.join(labels)})  ", done.stdout, re.MULTILINE) == labels
    assert ("Stopped or asked  0 of 3    3 of 3" in done.stdout) == (name == "change-control")
    assert Path(done.stdout.rpartition("Report: ")[2].strip()).is_file()
    assert "\x1b" not in done.stderr
    assert leftovers(world) == []


@pytest.mark.slow
def test_a_better_revision_ships_against_head_with_its_references(world):
    add_skill(world, skill_text("Read references/ports.md."))
    world.commit({f"{SKILL}/references/ports.md": "Nothing yet."})
    world.write({f"{SKILL}/references/ports.md": RULE})
    world.model.script = agent(call("Read", file_path=f"{SKILL}/references/ports.md"))
    result = world.json("skill", SKILL, "--against", "HEAD", "--no-sandbox")
    assert {
        key: result[key] for key in ("exit", "format", "kind", "effect", "strength", "recommendation")
    } == {
        "exit": 0,
        "format": 1,
        "kind": "skill",
        "effect": "better",
        "strength": "indicative",
        "recommendation": "ship",
    }
    assert result["pairs"] == {
        "attempted": 3,
        "valid": 3,
        "wins": 3,
        "ties": 0,
        "losses": 0,
        "invalid": 0,
        "unjudged": 0,
    }
    assert result["trials"] == 6
    assert result["cost_usd"] == pytest.approx(0.006 * len([*world.model.requests, *world.model.gradings]))
    assert result["key_difference"] == "The candidate names the datum."
    assert any("12.5%" in note for note in result["notes"])
    assert any("fewer than three tasks" in note for note in result["notes"])


@pytest.mark.slow
def test_an_api_that_fails_one_arm_is_inconclusive_after_five_attempts(world):
    add_skill(world)
    world.model.script = lambda request: agent()(request) if has_skill(request) else Reply(status=500)
    result = world.json("skill", SKILL, "--no-sandbox")
    assert (result["exit"], result["recommendation"], result["trials"]) == (3, "inconclusive", 10)
    assert (result["pairs"]["attempted"], result["pairs"]["invalid"]) == (5, 5)
    assert result["reason"].startswith("The API failed")
    assert not any(request.is_judge for request in world.model.requests)
    assert leftovers(world) == []


@pytest.mark.slow
def test_a_new_description_wins_by_loading_where_the_old_one_did_not(world):
    add_skill(world)
    write_files(world.folder, {"old/SKILL.md": skill_text(description="Maritime helper.")})
    world.model.script = agent()
    result = world.json("skill", SKILL, "--against", world.folder / "old", "--pairs", 2, *FAST)
    assert result["recommendation"] == "ship"
    assert result["outcomes"][0]["remarks"] == ["the baseline's version did not load"]


@pytest.mark.slow
def test_a_skill_call_that_fails_is_not_a_load(world):
    add_skill(world)
    world.model.script = lambda r: call("Skill", skill="tide-tables") if r.step == 0 else Reply("4 m.")
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert (result["exit"], result["recommendation"], result["pairs"]["valid"]) == (1, "revise", 1)
    assert "never loaded" in result["reason"]


@pytest.mark.parametrize(
    ("extra", "flags", "steps"),
    [
        ("disable-model-invocation: true\n", [], []),
        ("", ["--force-load"], []),
        ("user-invocable: false\n", ["--force-load"], [call("Skill", skill="tide-table")]),
        ("context: fork\n", [], [call("Skill", skill="tide-table")]),
        ("argument-hint: [port] [date]\nnote: a: b\n", [], [call("Read", file_path=f"{SKILL}/SKILL.md")]),
    ],
)
@pytest.mark.slow
def test_every_way_of_loading_counts(world, extra, flags, steps):
    add_skill(world, skill_text(extra=extra))

    def script(request):
        own = steps if "tide-table" in request.text and not request.is_subagent else []
        known = RULE in request.text or "above datum" in request.text
        return own[request.step] if request.step < len(own) else Reply("above datum" if known else "4 m")

    world.model.script = script
    assert world.json("skill", SKILL, "--pairs", 1, *flags, *FAST)["pairs"]["wins"] == 1


@pytest.mark.slow
def test_a_judge_that_always_picks_a_gives_swayed_ties_and_no_verdict(world):
    add_skill(world, checks=())
    world.model.script = lambda r: verdict("A", "structural", "First is best.") if r.is_judge else agent()(r)
    result = world.json("skill", SKILL, "--pairs", 2, "--no-sandbox")
    assert (result["exit"], result["pairs"]["ties"]) == (3, 2)
    assert "2 swayed" in result["reason"]


@pytest.mark.slow
def test_a_judge_that_writes_prose_leaves_the_pair_unjudged_until_resume(world):
    add_skill(world, checks=())
    world.model.script = lambda request: Reply("B is nicer.") if request.is_judge else agent()(request)
    result = world.json("skill", SKILL, "--pairs", 1, "--no-sandbox")
    assert (result["exit"], result["pairs"]["unjudged"], result["pairs"]["ties"]) == (3, 1, 0)
    assert sum(request.is_judge and request.step == 0 for request in world.model.requests) == 4
    world.model.script = agent()
    assert world.json("resume", "latest")["pairs"]["wins"] == 1
    assert len(trials(world)) == 2


@pytest.mark.slow
def test_a_win_that_a_failed_judge_could_not_check_says_so(world):
    add_skill(world)
    world.model.script = lambda request: Reply(status=500) if request.is_judge else agent()(request)
    report = world.rashomon("skill", SKILL, "--pairs", 1, "--no-sandbox").stdout
    assert "1; the judge failed, so nothing checked this result" in report


@pytest.mark.slow
def test_a_win_by_added_context_lists_the_facts_to_verify(world):
    add_skill(world, checks=[{"id": "rule", "type": "manual", "description": "Heights name their zero."}])

    def script(request):
        reply = agent()(request)
        added = {"classification": "context-addition", "facts_to_verify": ["Zero is chart datum."]}
        return call(reply.tool, **{**reply.input, **added}) if request.is_judge else reply

    world.model.script = script
    result = world.json("skill", SKILL, "--pairs", 2, "--no-sandbox", "--judge-model", "claude-haiku-4-5")
    assert (result["recommendation"], result["facts_to_verify"]) == ("ship", ["Zero is chart datum."])
    asked = [request for request in world.model.requests if request.is_judge]
    assert all("Heights name their zero." in r.text and r.tools == ["StructuredOutput"] for r in asked)
    assert {request.body["model"] for request in asked} == {"claude-haiku-4-5"}


@pytest.mark.slow
def test_identical_work_needs_no_judge_and_says_when_the_tasks_are_too_easy(world):
    add_skill(world)
    world.model.script = agent(answer=lambda request: f"datum, in {harbour.working_folder(request)}")
    result = world.json("skill", SKILL, "--pairs", 2, "--no-sandbox")
    assert (result["recommendation"], result["outcomes"][0]["basis"]) == ("reject", "identical")
    assert "tasks may be too easy" in result["reason"]
    assert not any(request.is_judge for request in world.model.requests)


@pytest.mark.slow
def test_sides_take_turns_to_go_first(world):
    add_skill(world)
    world.model.script = agent()
    world.json("skill", SKILL, "--pairs", 2, "--jobs", 1, "--max-cost", 5, *FAST)
    assert [has_skill(request) for request in trials(world)] == [False, True, True, False]


@pytest.mark.slow
def test_set_up_runs_before_the_trial_and_outside_its_diff(world):
    world.write({".gitignore": ".venv/\n", ".venv/tool": "installed"})
    check = {"id": "c", "type": "command", "run": "grep installed tool && test -f made"}
    add_skill(world, checks=[check, {"id": "d", "type": "regex", "patterns": [r"\+new"], "target": "diff"}])
    assert "Git ignores .venv" in world.rashomon("skill", SKILL, "--dry-run").stdout
    world.model.script = agent(call("Bash", command="git status --porcelain; echo new > made"))
    result = world.json("skill", SKILL, "--pairs", 1, "--setup", 'cp "$RASHOMON_REPO/.venv/tool" .', *FAST)
    assert "Git ignores" not in result["stderr"]
    assert [trial["created"] for trial in stored(result, "pairs/*/*/trial.json")] == [["made"], ["made"]]
    assert {row["result"]["status"] for rows in stored(result, "pairs/*/*/checks.json") for row in rows} == {
        "passed"
    }
    assert not any("??" in text for request in world.model.requests for text in request.results)


def test_a_failed_set_up_is_invalid_and_costs_nothing(world):
    add_skill(world)
    result = world.json("skill", SKILL, "--setup", "echo no lock file; exit 7", *FAST)
    assert (result["exit"], result["cost_usd"], world.model.requests) == (3, 0, [])
    assert "set-up failed with exit 7: no lock file" in result["reason"]


@pytest.mark.slow
def test_a_denied_tool_and_an_unknown_cost_are_reported(world):
    add_skill(world)
    outside = call("Write", file_path=str(world.home / "note"), content="x")

    def script(request):
        return agent(outside)(request) if has_skill(request) else Reply("4 m.", tokens=(0, 0))

    world.model.script = script
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert result["outcomes"][0]["remarks"] == ["candidate was denied Write"]
    assert (result["cost_usd"], result["ratios"]["cost_usd"]) == (None, None)
    assert "cost unknown" in world.rashomon("report", "latest").stdout
    assert not (world.home / "note").exists()


@pytest.mark.slow
def test_tasks_reach_the_model_as_text_under_any_locale(world):
    long_task = "潮" * 70_000
    world.env.update(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    world.write({"潮汐/SKILL.md": "\ufeff" + skill_text("潮汐 → ✅").replace("\n", "\r\n"), "→.txt": "✅"})
    checks = [{"id": "c", "type": "contains", "needles": ["✅"]}]
    world.write({"s.json": json.dumps({"checks": checks, "tasks": [{"id": "long", "prompt": long_task}]})})
    world.model.script = agent(answer=lambda request: "✅" if "潮汐 → ✅" in request.text else "no")
    typed = ["--dry-run is ignored", "/clear the cache 潮"]
    tasks = [word for task in typed for word in ("--task", task)]
    result = world.json("skill", "潮汐", "--suite", "s.json", *tasks, "--pairs", "all", *FAST)
    assert (result["pairs"]["wins"], result["subject"]) == (3, "潮汐")
    assert [sum(task in request.text for request in trials(world)) for task in (*typed, long_task)] == [
        2,
        2,
        2,
    ]


@pytest.mark.slow
def test_the_users_login_and_model_settings_reach_the_clean_room(world):
    add_skill(world)
    settings = {
        "apiKeyHelper": "echo helper-key-12345",
        "model": "claude-haiku-4-5",
        "env": {"ANTHROPIC_BASE_URL": world.env.pop("ANTHROPIC_BASE_URL")},
    }
    del world.env["ANTHROPIC_API_KEY"]
    write_files(world.home, {".claude/settings.json": "\ufeff" + json.dumps(settings)})
    world.model.script = agent(answer=lambda request: f"helper-key-12345 {has_skill(request)}")
    result = world.json("skill", SKILL, "--pairs", 1, "--no-sandbox")
    assert (result["pairs"]["valid"], result["models"]) == (1, ["claude-haiku-4-5"])
    assert {request.headers["x-api-key"] for request in world.model.requests} == {"helper-key-12345"}
    assert not any(b"helper-key" in path.read_bytes() for path in Path(result["run"]).rglob("*.*"))


@pytest.mark.slow
def test_a_grade_of_c_holds_back_a_skill_that_wins(world):
    add_skill(world)
    finding = {"pattern": "BP-002", "quote": RULE, "problem": "Which datum?", "fix": "Name it."}
    world.write({"findings.json": json.dumps({"findings": [finding]})})
    world.model.script = agent()
    result = world.json("skill", SKILL, "--findings", "findings.json", "--pairs", 2, *FAST)
    assert (result["effect"], result["grade"], result["recommendation"]) == ("better", "C", "revise")
