"""A run folder that format 1 wrote. Every later version must open it whole: never regenerate it.

It came from the scripted model. Its transcripts and snapshot were left out, and its paths replaced.
"""

import json
import shutil
from pathlib import Path

import pytest

from in_process import run, run_json

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1"
KEPT = ("kind", "effect", "strength", "recommendation", "pairs", "trials", "cost_usd", "tasks", "triggers")


@pytest.mark.parametrize("command", ["report", "rescore"])
def test_format_1_gives_the_result_that_it_gave_when_written(tmp_path, monkeypatch, command):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    written = json.loads((FIXTURE / "result.json").read_bytes())
    result = run_json(command, shutil.copytree(FIXTURE, tmp_path / "run"))
    assert {key: result[key] for key in KEPT} == {key: written[key] for key in KEPT}
    assert (result["exit"], result["recommendation"], result["pairs"]["invalid"]) == (0, "ship", 1)
    assert result["key_difference"] == "The candidate names the datum."


def test_format_1_still_has_its_diffs_checks_and_steps():
    code, page, _ = run("report", FIXTURE, "--format", "html")
    shown = ("潮汐", "Give heights above chart datum.", "Tide at Dover?", "the API failed", "made", "Skill")
    assert (code, [words for words in shown if words not in page]) == (0, [])
