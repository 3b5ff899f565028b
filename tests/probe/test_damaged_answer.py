"""A report promises that resuming redoes a damaged record only where it does."""

import pytest

from in_process import run
from made_runs import TASKS, make_run
from rashomon.model.task import Suite


@pytest.mark.parametrize(("tasks", "said"), [((), "redoes them"), (TASKS, "cannot redo them")])
def test_the_writers_answer_is_asked_for_again_only_before_there_are_tasks(tmp_path, tasks, said):
    make_run(tmp_path, "", kind="probe", study="probe", suite=Suite(tasks))
    (tmp_path / "answers").mkdir()
    (tmp_path / "answers/probes-1.json").write_text("{")
    assert f"{said}: answers/probes-1.json" in run("report", tmp_path)[1]
