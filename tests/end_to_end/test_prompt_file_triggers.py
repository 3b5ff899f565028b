"""`rashomon prompt`, `file` and `triggers` through the real binary."""

import json
import os
import re
import shutil
import threading

import pytest

from devtools.scripted import Reply, bash, call
from support import DATUM, FAST, RULE, SKILL, add_skill, agent, suite_text, trials


@pytest.mark.slow
def test_a_prompts_sides_run_at_once_and_the_judge_sees_only_the_original(world):
    world.write({"better.md": f"\ufeffHigh water?\r\n{RULE}\r\n"})
    together = threading.Barrier(2, timeout=30)

    def meet(request):
        together.wait()
        return bash("ls")

    world.model.script = agent(meet)
    result = world.json("prompt", "High water?", "better.md", "--pairs", 2, "--jobs", 2, "--no-sandbox")
    assert (result["exit"], result["kind"], result["recommendation"]) == (0, "prompt", "use-optimized")
    assert "300 s each" in result["stderr"]
    judged = [request.text for request in world.model.requests if request.is_judge]
    assert len(judged) == 4 and all("High water?" in text and RULE not in text for text in judged)
    assert not any("better.md" in request.text for request in world.model.requests)


@pytest.mark.slow
def test_the_optimized_side_finds_its_text_at_the_path_of_an_ignored_file(world):
    files = {".gitignore": "prompts/\n", "prompts/my.md": "Old text.", "prompts/shared.md": "Shared text."}
    world.write({**files, "draft.md": RULE, "checks.json": json.dumps({"checks": [DATUM]})})
    world.model.script = agent(bash("cat prompts/*; cat draft.md"))
    prompt = "Follow ./prompts/my.md and `prompts/shared.md`."
    options = ("--replace", "prompts/my.md", "draft.md", "--suite", "checks.json", "--pairs", 1)
    assert world.json("prompt", prompt, prompt, *options, *FAST)["pairs"]["wins"] == 1
    read = sorted(request.results[0] for request in world.model.requests if request.results)
    assert [("Old text." in text, "Shared text." in text) for text in read] == [(False, True), (True, True)]
    assert (world.repo / "prompts/my.md").read_text() == "Old text."


@pytest.mark.slow
def test_the_judge_sees_changes_to_a_file_that_only_one_prompt_names(world):
    world.write({"README.md": "Old.\n"})
    world.model.script = agent(
        lambda r: bash("echo datum >> README.md" if "In README.md" in r.text else "true")
    )
    result = world.json("prompt", "Fix the readme.", "In README.md add it.", "--pairs", 1, "--no-sandbox")
    assert (result["pairs"]["wins"], result["outcomes"][0]["basis"]) == (1, "judge")


@pytest.mark.slow
def test_an_absolute_path_into_the_checkout_leads_to_the_trials_own_copy(world):
    world.write({"style.md": "Old text.", "draft.md": RULE, "checks.json": json.dumps({"checks": [DATUM]})})
    world.model.script = agent(lambda r: call("Read", file_path=re.search(r"Follow (/\S+)", r.text)[1]))
    prompt = f"Follow {world.repo}/style.md but not {world.repo}-old/style.md"
    options = ("--replace", "style.md", "draft.md", "--suite", "checks.json", "--pairs", 1)
    assert world.json("prompt", prompt, prompt, *options, *FAST)["pairs"]["wins"] == 1
    assert f"{world.repo}-old/style.md" in trials(world)[0].text


@pytest.mark.parametrize(
    ("path", "against"), [("CLAUDE.md", "HEAD"), ("AGENTS.md", "none"), (".claude/rules/tides.md", "old.md")]
)
@pytest.mark.slow
def test_an_instruction_file_is_evaluated_like_a_skill(world, path, against):
    world.commit({path: "Old rule.", "old.md": "Old rule.", "suite.yaml": suite_text()})
    world.write({path: RULE})
    world.model.script = agent()
    result = world.json("file", path, "--against", against, "--suite", "suite.yaml", "--pairs", 1, *FAST)
    assert (result["kind"], result["pairs"]["wins"]) == ("file", 1)
    assert ("Old rule." in trials(world)[0].text) == (against != "none")


@pytest.mark.parametrize("twin", [os.symlink, shutil.copy])
@pytest.mark.slow
def test_a_file_with_two_names_is_missing_from_the_baseline_under_both(world, twin):
    world.write({"AGENTS.md": RULE, "suite.yaml": suite_text()})
    twin(world.repo / "AGENTS.md", world.repo / "CLAUDE.md")
    world.commit()
    world.model.script = agent(bash("cat *.md"))
    result = world.json("file", "CLAUDE.md", "--suite", "suite.yaml", "--pairs", 1, *FAST)
    assert result["pairs"]["wins"] == 1


@pytest.mark.slow
def test_a_file_that_claude_code_never_reads_is_not_called_useless(world):
    world.write({"AGENTS.md": RULE, "CLAUDE.md": "Other rules.", "suite.yaml": suite_text()})
    world.model.script = agent()
    result = world.json("file", "AGENTS.md", "--suite", "suite.yaml", "--pairs", 1, *FAST)
    assert (result["recommendation"], result["cause"]) == ("revise", "not-loaded")
    assert "Import it there with @AGENTS.md" in result["stderr"]


@pytest.mark.slow
def test_a_trigger_is_decided_neither_early_nor_loosely(world):
    add_skill(world, triggers={"should": ["LATE", "RIVAL"]})
    world.write({".claude/skills/tide-table-extra/SKILL.md": "---\ndescription: Extras.\n---\nMore."})
    rival = call("Skill", skill="tide-table-extra")

    def script(request):
        late = [bash("ls"), rival, call("Skill", skill="tide-table"), Reply("4", stall=True)]
        return (late if "LATE" in request.text else [rival, Reply("Done.")])[request.step]

    world.model.script = script
    result = world.json("triggers", SKILL, "--no-sandbox")
    assert (result["exit"], result["passed"], result["should"]) == (1, False, {"fired": 3, "valid": 6})
    assert result["loaded_instead"] == {"tide-table-extra": 3}
    assert "95% interval 19% to 81%" in result["reason"]


@pytest.mark.slow
def test_failed_trigger_runs_are_no_observations_and_resume_repeats_them(world):
    add_skill(world, triggers={"should_not": ["Rename a module"]})
    world.model.script = lambda request: Reply(status=500)
    result = world.json("triggers", SKILL, "--no-sandbox")
    assert (result["exit"], result["passed"], result["should_not"]) == (3, False, {"fired": 0, "valid": 0})
    world.model.script = lambda request: Reply("Renamed.")
    result = world.json("resume", "latest")
    assert (result["exit"], result["passed"], result["should_not"]) == (0, True, {"fired": 0, "valid": 3})


@pytest.mark.slow
def test_a_failed_trigger_check_holds_back_a_skill_that_wins(world):
    add_skill(world, triggers={"should_not": ["Rename a module"]})
    world.model.script = agent()
    result = world.json("skill", SKILL, "--pairs", 2, *FAST)
    assert (result["effect"], result["recommendation"], result["cause"]) == ("better", "revise", "triggers")
    assert len(list(world.repo.glob(".rashomon/runs/*/calls/*.json"))) == 4 + 3
