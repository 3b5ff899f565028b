"""`rashomon list`, on runs that the first release stored."""

import shutil
from pathlib import Path

import pytest

from in_process import run, run_json
from rashomon.store.run import Call, RunFolder

FIXTURES = Path(__file__).parents[1] / "fixtures"
NEWEST_FIRST = ["format-1-paused", "format-1-triggers", "format-1-file", "format-1-blame", "format-1"]


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in NEWEST_FIRST:
        shutil.copytree(FIXTURES / name, tmp_path / ".rashomon/runs" / name)
    return tmp_path / ".rashomon/runs"


def test_runs_come_newest_first_with_their_verdicts_and_the_total(runs):
    listed = run_json("list")
    assert [entry["run"] for entry in listed["runs"]] == [str(runs / name) for name in NEWEST_FIRST]
    assert [(entry["verdict"], entry["pairs"]) for entry in listed["runs"]] == [
        ("Paused", 1),
        ("Passed", 0),
        ("Reject", 2),
        ("Culprit found", 5),
        ("Ship", 2),
    ]
    assert (listed["exit"], listed["cost_usd"]) == (0, 1.494)
    lines = run("list")[1].splitlines()
    assert lines[3].split()[:5] == [
        "format-1-file",
        "file",
        "CLAUDE.md",
        *listed["runs"][2]["models"],
        "Reject",
    ]
    assert "$0.02" in lines[3].split() and lines[-1] == "5 runs. Total spent: $1.49"


def test_each_run_says_what_it_compared_and_its_net_win_rate(runs):
    listed, lines = run_json("list")["runs"], run("list")[1].splitlines()
    assert [entry["net_win_rate"] for entry in listed[1:]] == [None, -1, 1, 1]
    assert (listed[2]["candidate"], listed[2]["baseline"]) == ("CLAUDE.md", "the version at HEAD")
    assert "-100%" in lines[3].split() and lines[3].endswith("CLAUDE.md against the version at HEAD")
    assert "against" not in lines[2]


def test_a_name_or_a_folder_narrows_the_list_and_the_total(runs):
    Path(".claude/skills/tide-table").mkdir(parents=True)
    assert run_json("list", "claude.md")["cost_usd"] == 0.024
    assert len(run_json("list", ".claude/skills/tide-table/")["runs"]) == 4
    assert run_json("list", "tide")["runs"] == [] and "No run of tide" in run("list", "tide")[1]


def test_a_skills_own_page_finds_its_runs_even_through_a_link(runs):
    Path("shared").mkdir()
    Path("shared/SKILL.md").touch()
    Path("tide-table").symlink_to("shared")
    assert len(run_json("list", "tide-table/SKILL.md")["runs"]) == 4


def test_a_damaged_run_an_unknown_cost_and_a_run_at_work_are_shown_as_such(runs):
    (runs / "format-1-file/run.json").write_text("{")
    RunFolder(runs / "format-1").write_call(Call("trial"))
    with RunFolder(runs / "format-1-paused").exclusive():
        listed, (_, text, warning) = run_json("list"), run("list")
    assert listed["unreadable"] == [str(runs / "format-1-file")] and "run.json is damaged" in warning
    assert (listed["cost_usd"], listed["known_cost_usd"]) == (None, 1.47) and "at least $0.12" in text
    assert listed["runs"][0]["verdict"] == "Running"


def test_a_project_without_runs_says_how_to_start(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "rashomon skill" in run("list")[1] and not list(tmp_path.iterdir())
