"""Runs that the first release confirmed in whole rounds, under today's rules."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from in_process import run_json
from rashomon.cli.registry import study_of, summarise
from rashomon.store.run import RunFolder
from rashomon.studies.plan import resumed_manifest

FIXTURES = Path(__file__).parents[1] / "fixtures"
WON = FIXTURES / "format-1/pairs/test-002-1"
_SIDES = {"W": ("baseline", "candidate"), "T": ("candidate", "candidate"), "L": ("candidate", "baseline")}


def old_run(path, letters, tasks, finished=True, **settings):
    """Made from the pieces of a run that format 1 wrote, with a pair for each letter."""
    stored = json.loads((FIXTURES / "format-1/run.json").read_bytes())
    one = stored["suite"]["tasks"][0]
    stored["suite"].update(tasks=[{**one, "id": f"t{n}"} for n in range(tasks)], triggers={})
    stored["settings"].update({"confirm": True, "judge": False, **settings})
    for slot, letter in enumerate(letters):
        folder = path / f"pairs/test-{slot + 1:03}-1"
        for side, source in zip(("baseline", "candidate"), _SIDES[letter]):
            shutil.copytree(WON / source, folder / side)
        trial = json.loads((folder / "candidate/trial.json").read_bytes())
        (folder / "candidate/trial.json").write_text(json.dumps({**trial, "loaded": True}))
        (folder / "pair.json").write_text(
            json.dumps({"slot": slot, "attempt": 0, "task": f"t{slot % tasks}"})
        )
    (path / "run.json").write_text(json.dumps(stored))
    (path / "result.json").write_text(json.dumps({"finished": finished}))
    return RunFolder(path)


def resumed(run, **changes):
    summary = summarise(run)
    manifest = resumed_manifest(summary, replace(summary.manifest.settings, **changes))
    return manifest.goal, study_of(manifest).next_steps(summary.done)


@pytest.mark.parametrize(
    ("letters", "tasks", "effect"),
    [("T" * 11, 1, "same"), ("W" * 7, 7, "better"), ("WTTL" * 5, 20, "unknown")],
)
def test_a_finished_run_keeps_its_margin_and_its_verdict(tmp_path, letters, tasks, effect):
    run = old_run(tmp_path, letters, tasks)
    result = run_json("report", tmp_path)
    assert (result["finished"], result["effect"], result["margin"]) == (True, effect, 0.3)
    assert result["strength"] == ("indicative" if effect == "unknown" else "confirmed")
    assert resumed(run)[1] == []


def test_a_higher_limit_goes_on_in_batches_after_its_rounds(tmp_path):
    goal, wave = resumed(old_run(tmp_path, "WTTL" * 5, 20), max_pairs=60)
    assert (goal.slots_in_rounds, wave[0].slot, len(wave) % 3) == (20, 20, 0)


def test_a_round_that_was_cut_short_is_finished_before_anything_is_confirmed(tmp_path):
    run = old_run(tmp_path, "W" * 6, 10, finished=False)
    assert run_json("report", tmp_path)["effect"] == "unknown"
    assert [plan.slot for plan in resumed(run)[1]] == [6, 7, 8, 9]


def test_a_first_look_is_one_batch_and_confirming_draws_the_next_afresh(tmp_path):
    goal, wave = resumed(old_run(tmp_path, "WWWW", 10, confirm=False, pairs=4), confirm=True)
    assert (goal.slots_in_rounds, [plan.slot for plan in wave]) == (4, [4, 5, 6])


def test_a_run_that_left_out_pairs_keeps_its_verdict_and_is_no_longer_confirmed():
    result = run_json("report", FIXTURES / "format-1-not-loaded")
    assert (result["recommendation"], result["strength"], result["pairs"]["invalid"]) == (
        "ship",
        "indicative",
        3,
    )
    assert "left out 3 pairs in which the candidate did not load" in result["notes"][0]
    assert "a new run" in result["next_step"]
