"""What the mender is shown of a failed trial."""

from dataclasses import replace

from devtools.simulate_improve import new_skill_study
from rashomon.improve.failures import Failure, Reading
from rashomon.improve.mender import Case, mender_prompt
from rashomon.model.steps import TrialPlan
from rashomon.model.task import Suite, Task
from rashomon.model.trial import Side, Step
from rashomon.store.trial_folder import TrialFolder
from rashomon.verdict.power import made_trial


def test_it_sees_no_held_out_task_and_no_secret_that_the_agent_came_upon(tmp_path, monkeypatch):
    opening = "Follow the conventions of this project in all that you write.\n"
    tasks = [Task(port, f"{opening}Write the notice for {port}.") for port in ("Dover", "Brest")]
    suite = Suite(tuple(tasks), held_out=("Brest",))
    manifest = replace(new_skill_study(6, 200).manifest, suite=suite, repository=str(tmp_path))
    (tmp_path / ".env").write_text("HARBOUR_PASSWORD=Made-up-Pw-81\n")
    outputs = [
        "+  prompt: Write the\n+    notice for Brest.\n+  needles: [spring tide]",
        f"{opening}Read from postgres://pilot:Hq7x91mmZ@db/tides",
    ]
    monkeypatch.setattr(TrialFolder, "trial", lambda _: made_trial(False, Side.CANDIDATE).trial)
    monkeypatch.setattr(
        TrialFolder, "steps", lambda _: [Step("Bash", "git log", output=text) for text in outputs]
    )
    failed = Reading((Failure("login", "", "Refused Made-up-Pw-81"),))
    shown = mender_prompt(manifest, Case(tasks[0], TrialPlan("try-001", "Dover", ""), failed, ()), tmp_path)
    assert "notice for Dover" in shown and "Read from" in shown and "Refused" in shown
    assert [text for text in ("Brest", "spring tide", "Hq7x91mmZ", "Made-up-Pw-81") if text in shown] == []
