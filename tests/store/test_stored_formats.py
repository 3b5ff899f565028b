"""What format 1 wrote or accepted. Every later version must open it whole: never regenerate it.

The runs came from the scripted model. Their transcripts were left out, and their paths replaced by ones
below /example. Only `format-1-paused` has its snapshot: its project had no commit, so every object is in the
run folder.
"""

import json
import shutil
from pathlib import Path

import pytest
import yaml

import lab_support
from in_process import run, run_json
from rashomon.model.trial import Side
from rashomon.runner.readers.judge_input import judge_input
from rashomon.store.run import RunFolder
from support import agent, trials

FIXTURES = Path(__file__).parents[1] / "fixtures"
FILES = FIXTURES / "format-1-files"
VERDICT = ("kind", "effect", "strength", "recommendation", "cause", "status", "culprit", "passed")
COUNTS = ("pairs", "trials", "cost_usd", "tasks", "triggers", "should", "should_not")
# Each run with its exit code, and words that every form of its report has.
RUNS = {
    "format-1": (0, "tide-table"),
    "format-1-prompt": (0, "2 of 2 pairs"),
    "format-1-file": (1, "CLAUDE.md"),
    "format-1-blame": (0, "Never name the zero of a height"),
    "format-1-triggers": (0, "3 of 3"),
    "format-1-stale-judge": (0, "--rejudge"),
    "format-1-paused": (3, "budget"),
}


def holds(now, then):
    """Whether `now` has all that `then` had. Objects may gain fields."""
    if isinstance(then, dict):
        return isinstance(now, dict) and all(key in now and holds(now[key], then[key]) for key in then)
    if isinstance(then, list):
        return isinstance(now, list) and len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.fixture
def copy_of(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    return lambda name: shutil.copytree(FIXTURES / name, tmp_path / "copy")


@pytest.mark.parametrize("command", ["report", "rescore"])
@pytest.mark.parametrize("name", RUNS)
def test_a_run_gives_the_result_that_it_gave_when_written(copy_of, name, command):
    written = json.loads((FIXTURES / name / "result.json").read_bytes())
    result = run_json(command, copy_of(name))
    assert written.keys() <= result.keys()
    kept = [key for key in (*VERDICT, *COUNTS, "key_difference") if key in written]
    assert {key: result[key] for key in kept if not holds(result[key], written[key])} == {}
    assert result["exit"] == (RUNS[name][0] if command == "rescore" else 0)


@pytest.mark.parametrize("form", ["text", "markdown", "html", "json"])
@pytest.mark.parametrize("name", RUNS)
def test_a_run_has_a_report_in_every_form(name, form):
    code, report, _ = run("report", FIXTURES / name, "--format", form)
    assert code == 0 and RUNS[name][1] in report.replace("\\", "")


def test_format_1_still_has_its_diffs_checks_and_steps():
    code, page, _ = run("report", FIXTURES / "format-1", "--format", "html")
    shown = ("潮汐", "Give heights above chart datum.", "Tide at Dover?", "the API failed", "made", "Skill")
    assert (code, [words for words in shown if words not in page]) == (0, [])


def test_a_new_judge_is_shown_the_answers_and_files_of_format_1():
    folder = RunFolder(FIXTURES / "format-1")
    plan = folder.plans()[-1]
    prompt = judge_input(folder, folder.manifest(), plan, Side.BASELINE).prompt
    for side, result in zip(Side, prompt.split("# Result ")[1:]):
        written = json.loads((folder.side(plan, side).path / "trial.json").read_bytes())
        assert written["answer"] in result.partition("## Answer")[2]
        assert f"{written['created'][0]} (added)" in result


def test_a_check_on_all_messages_finds_the_answer_of_format_1(copy_of, tmp_path):
    folder = copy_of("format-1-file")
    answer = json.loads((folder / "pairs/test-001-1/baseline/trial.json").read_bytes())["answer"]
    check = {"id": "said", "type": "contains", "needles": [answer], "target": "messages"}
    (tmp_path / "suite.json").write_text(json.dumps({"checks": [check]}))
    run_json("rescore", folder, "--suite", tmp_path / "suite.json")
    rows = json.loads((folder / "pairs/test-001-1/baseline/checks.json").read_bytes())
    assert [row["result"]["status"] for row in rows if row["check"]["target"] == "messages"] == ["passed"]


def test_a_stale_judge_is_mentioned_once_after_rescoring(copy_of):
    notices = run_json("rescore", copy_of("format-1-stale-judge"))["notices"]
    assert sum("--rejudge" in notice for notice in notices) == 1


def test_a_run_that_left_out_pairs_where_the_skill_did_not_load_opens_whole(copy_of):
    folder = copy_of("format-1-not-loaded")
    for form in ("text", "markdown", "html"):
        code, report, _ = run("report", folder, "--format", form)
        assert code == 0 and "load" in report
    for command in ("report", "rescore"):
        result = run_json(command, folder)
        assert (result["trials"], result["pairs"]["attempted"], result["pairs"]["wins"]) == (16, 8, 5)


@pytest.mark.slow
def test_a_paused_run_resumes_on_its_own_snapshot(world):
    folder = shutil.copytree(FIXTURES / "format-1-paused", world.repo / ".rashomon/runs/20261225-120000-old")
    for path in (folder / "run.json", folder / "objects/info/alternates"):
        path.write_text(path.read_text().replace("/example", str(world.folder)))
    world.model.script = agent()
    result = world.json("resume", folder, "--max-cost", 5)
    assert (result["exit"], result["recommendation"], result["pairs"]["wins"]) == (0, "ship", 2)
    assert ["the Channel ports" in request.text for request in trials(world)] == [True, True]
    checks = json.loads((folder / "pairs/test-002-1/candidate/checks.json").read_bytes())
    assert [row["result"]["status"] for row in checks if row["check"]["run"]] == ["passed"]


def test_a_suite_with_every_key_is_read_as_it_was():
    then = json.loads((FILES / "suite-as-read.json").read_bytes())
    assert holds(run_json("suite", FILES / "suite.yaml"), {**then, "sources": [str(FILES / "suite.yaml")]})


def test_the_judgments_in_scores_json_still_count(copy_of, monkeypatch):
    monkeypatch.chdir(copy_of("format-1-files/prompt-lab"))
    options = ("--rubric", "rubric.json", "--out-dir", "W", "--variants", "brief", "specific")
    assert lab_support.run(*options, "--aggregate").verdict == "Verdict: specific wins by 0.75."


def test_a_knowledge_base_is_listed_whole(world):
    text = (FILES / "prompt-knowledge.yaml").read_text()
    world.write({".claude/.rashomon/prompt-knowledge.yaml": text})
    assert holds(world.json("knowledge", "list"), yaml.safe_load(text))
