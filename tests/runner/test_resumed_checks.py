"""A trial whose check results were lost is scored again when its run resumes."""

from made_runs import manifest
from rashomon.claude.binary import Claude
from rashomon.model.check import Check, CheckStatus, CheckType
from rashomon.model.manifest import Settings
from rashomon.model.steps import TrialPlan
from rashomon.model.task import Suite, Task
from rashomon.model.trial import Ending, ObstacleKind, Trial
from rashomon.runner.pair import play_single
from rashomon.runner.session import Progress, open_session
from rashomon.store.run import RunFolder
from rashomon.store.trial_folder import SavedWork


def test_a_check_that_can_no_longer_be_scored_is_an_obstacle(tmp_path):
    task = Task("t", "Do it.", checks=(Check("tests", CheckType.COMMAND, run="make test"),))
    made = manifest(suite=Suite(tasks=(task,)), settings=Settings(judge=False), repository=str(tmp_path))
    run, plan = RunFolder(tmp_path / "run"), TrialPlan("first", task.id, made.candidate.key)
    run.write_arm(made.candidate)
    run.single(plan).write_work(SavedWork(), ())
    run.single(plan).write_trial(Trial(Ending.COMPLETED, diff_cut=True))  # too large to be rebuilt
    with open_session(run, made, Claude("", {}, {}), Progress()) as session:
        scored = play_single(session, plan).scored
    assert scored.results["tests"].status is CheckStatus.UNSCORED
    assert [obstacle.kind for obstacle in scored.trial.obstacles] == [ObstacleKind.UNREADABLE_OUTPUT]
