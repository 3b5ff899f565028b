"""Which earlier runs a plan's estimate goes by."""

import json

import pytest

from rashomon.model.steps import TrialPlan
from rashomon.model.trial import Ending, Trial
from rashomon.store.history import History, new_run, read_history


@pytest.mark.parametrize("result", [{}, {"pairs": {"valid": 0}, "series": "s"}], ids=["probe", "improve"])
@pytest.mark.parametrize(
    ("endings", "history"),
    [([Ending.COMPLETED, Ending.COMPLETED, Ending.API], History(0, 0.5, 1)), ([Ending.API], History())],
)
def test_a_run_without_a_valid_pair_tells_a_cost_but_is_no_earlier_try(tmp_path, result, endings, history):
    run = new_run(tmp_path)
    for number, ending in enumerate(endings):
        run.single(TrialPlan(f"try-{number}", "task", "arm")).write_trial(Trial(ending))
    (run.path / "result.json").write_text(json.dumps({**result, "trials": len(endings), "cost_usd": 1.0}))
    assert read_history(tmp_path, "s") == history
