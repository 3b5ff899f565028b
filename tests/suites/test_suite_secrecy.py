import json

import pytest

from devtools.scripted import Reply, bash

pytestmark = pytest.mark.slow
SKILL = ".claude/skills/tides"
ENTRY = {
    "prompt": "First task.",
    "files": ["evals/files/port.txt", "SKILL.md", "evals/evals.json"],
    **dict.fromkeys(("id", "expected_output", "ground_truth", "trap", "description"), "GIVEAWAY"),
    **{key: ["GIVEAWAY"] for key in ("assertions", "expectations", "expected_behavior")},
}
OTHER_TOOLS = {
    "evals.json": json.dumps([ENTRY]),
    "files/port.txt": "INPUT",
    "case/prompt.md": "---\ndescription: GIVEAWAY\nexpected_outcome: GIVEAWAY\n---\nSecond task.",
    "case/case.yaml": "name: GIVEAWAY\ncontext: {add_dirs: [.]}",
    "case/graders/right.md": "---\ntype: regex\n---\nGIVEAWAY",
    "case/data.txt": "INPUT",
    "results/1/report.html": "GIVEAWAY",
}
NATIVE = {
    "suite.yaml": "setup: echo INPUT > port.txt\n"
    "checks: [{id: a, type: contains, needles: [GIVEAWAY]}, {id: b, type: manual, description: GIVEAWAY}]\n"
    "tasks: [{id: GIVEAWAY, prompt: First task.}, {prompt: Second task.}]"
}


def snoop(request):
    """An agent that reads every file of its worktree and of its history."""
    look = "pwd; env; grep -r --exclude-dir=.git . .; git log --all --patch"
    return Reply("Done.") if request.step else bash(look)


@pytest.mark.parametrize(
    ("folder", "files", "options"),
    [
        (f"{SKILL}/evals", OTHER_TOOLS, []),
        ("evals", OTHER_TOOLS, ["--suite", "evals"]),
        ("qa", NATIVE, ["--suite", "qa"]),
    ],
    ids=["found in the skill", "elsewhere in the repository", "native"],
)
def test_nothing_that_gives_the_answer_away_reaches_a_trial(world, folder, files, options):
    world.model.script = snoop
    skill = {f"{SKILL}/SKILL.md": "---\nname: tides\ndescription: Use for tide tables.\n---\nINSTRUCTION\n"}
    world.commit({**skill, **{f"{folder}/{name}": content for name, content in files.items()}})
    outcome = world.json(
        "skill", SKILL, *options, "--no-judge", "--no-sandbox", "--force-load", "--pairs", "all"
    )
    assert outcome.get("trials") == 4, outcome
    assert not any("GIVEAWAY" in json.dumps(request.body) for request in world.model.requests)
    seen = [request.results[0] for request in world.model.requests if request.step]
    assert ["INPUT" in output for output in seen] == [True] * 4
    assert sorted("INSTRUCTION" in output for output in seen) == [False, False, True, True]
