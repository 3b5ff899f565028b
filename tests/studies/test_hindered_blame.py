"""Blame when the set-up, and not the text, makes the agent fail. The trials are made up."""

import pytest

from made_runs import summary_of
from rashomon.blame.section import BlameSection
from rashomon.blame.study import Blame
from rashomon.model.arm import Arm
from rashomon.model.check import Check, CheckType, result
from rashomon.model.done import Done
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.task import File, Suite, Task
from rashomon.model.trial import Ending, Obstacle, ObstacleKind, ScoredTrial, Side, Trial
from rashomon.runner.loop import run_steps
from rashomon.verdict.pair_table import decide_pair

TASK = Task("tide", "How high?", (Check("solved", CheckType.COMMAND, run="make test"),))
DENIED = Obstacle(ObstacleKind.DENIED_TOOL, "WebFetch", "Allow WebFetch.")


@pytest.mark.parametrize("text", ["Be kind.\n\nFetch it.\n", "Fetch it.\n\nBe kind.\n\nFetch it again.\n"])
def test_the_obstacle_and_its_remedy_are_named_and_no_harm_is_claimed(tmp_path, text):
    arm = Arm("the file", (File("CLAUDE.md", text),))
    study = Blame(Manifest("blame", "CLAUDE.md", arm, arm, Suite((TASK,)), Settings(confirm=True)))

    def trial(plan, side):
        fetches = "Fetch" in study.arm(plan, side).files[0].text
        played = Trial(Ending.COMPLETED, answer=side.value, obstacles=(DENIED,) if fetches else ())
        return ScoredTrial(played, {"solved": result(not fetches, "")})

    def play(wave):
        return [decide_pair(plan, TASK.checks, *(trial(plan, side) for side in Side), None) for plan in wave]

    summary = summary_of(tmp_path, study, run_steps(study.next_steps, play, Done()), BlameSection)
    said = BlameSection(summary).statement()
    assert (summary.conclusion.state.culprit, said.headline) == (None, "Not measured")
    assert "WebFetch" in said.reason and said.next_step.startswith("Allow WebFetch.")
