import json

import pytest

from made_runs import make_run, manifest, skill_arm
from rashomon.model.arm import Arm
from rashomon.store.against_none import run_lost_to_none

OLD = skill_arm("the old version", {"SKILL.md": "Heights are in feet."})


@pytest.mark.parametrize(
    ("effect", "later", "recalled"),
    [
        ("better", {}, ""),
        ("same", {}, "1"),
        ("worse", {}, "2"),
        ("unknown", {}, "1"),
        ("better", {"baseline": OLD}, "1"),
        ("better", {"subject": "another skill"}, "1"),
        ("worse", {"baseline": Arm("no skill on opus", model="opus")}, "1"),
    ],
)
def test_only_a_later_win_or_loss_against_none_replaces_a_loss_to_none(tmp_path, effect, later, recalled):
    for name, found, changes in (("1", "worse", {}), ("2", effect, later)):
        run = make_run(tmp_path / ".rashomon/runs" / name, "", **changes)
        result = {"kind": "skill", "subject": run.manifest().subject, "effect": found}
        (run.path / "result.json").write_text(json.dumps(result))
    assert run_lost_to_none(tmp_path, manifest(baseline=OLD)) == recalled
