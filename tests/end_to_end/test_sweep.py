import json
import shlex
from pathlib import Path

import pytest

from devtools.harbour import listed_skill
from devtools.scripted import Reply, call
from support import FAST, RULE, leftovers, skill_text, suite_text

pytestmark = pytest.mark.slow
MODELS = ("--model", "claude-haiku-4-5", "--model", "claude-sonnet-4-5")


def script(request):
    """Only the newer model knows the datum by itself, and it also obeys a skill that forbids naming it."""
    name = listed_skill(request, "tide questions") if "high water" in request.text else None
    name = name or (listed_skill(request, "berth questions") if "Which berth" in request.text else None)
    if name and request.step == 0:
        return call("Skill", skill=name)
    knows = "sonnet" in request.body["model"] and "Which berth" in request.text
    return Reply("4 m above datum." if (knows and not name) or RULE in request.text else "4 m.")


def test_a_marketplace_on_two_models_stops_at_its_budget_and_resumes_to_the_right_table(world):
    world.model.script = script
    berths = skill_text(description="Use for berth questions.").replace("tide-table", "berths")
    questions = [f"When is high water at port {number}?" for number in range(6)]
    world.commit(
        {
            "plugins/kit/.claude-plugin/plugin.json": '{"name": "kit"}',
            "plugins/kit/skills/tide-table/SKILL.md": skill_text(),
            "plugins/kit/skills/tide-table/evals/suite.yaml": suite_text(tasks=questions),
            "skills/berths/SKILL.md": berths,
            "skills/berths/evals/suite.yaml": suite_text(tasks=["Which berth is free?"]),
            "skills/bare/SKILL.md": "Hello",
            "skills/stuck/SKILL.md": "Hello",
            "skills/stuck/evals/suite.yaml": suite_text(setup="exit 1"),
        }
    )
    world.write({"skills/berths/SKILL.md": berths.replace(RULE, "Never name a reference level.")})
    stopped = world.json("sweep", *MODELS, *FAST, "--pairs", 4, "--max-cost", 0.03)
    assert not stopped["finished"] and "the budget of $0.03 is spent" in stopped["reason"]
    assert 0.03 <= stopped["known_cost_usd"] < 0.045 and stopped["exit"] == 3

    world.write({"skills/berths/SKILL.md": "An edit that comes too late."})
    resume = shlex.split(stopped["next"][0])[1:]
    assert resume[-2] == "--max-cost"
    done = world.json(*resume)
    table = {s["path"]: [cell["recommendation"] for cell in s["models"]] for s in done["subjects"]}
    assert list(table.items()) == [
        ("skills/berths", ["inconclusive", "reject"]),
        ("skills/stuck", ["inconclusive", "inconclusive"]),
        ("skills/bare", []),
        ("plugins/kit/skills/tide-table", ["ship", "ship"]),
    ]
    assert (done["exit"], done["finished"]) == (1, True) and Path(done["report"]).is_file()
    assert "untouched copy" in done["subjects"][1]["note"] and not leftovers(world)

    runs = [Path(cell["run"]) for s in done["subjects"][::3] for cell in s["models"]]
    results = [json.loads((run / "result.json").read_bytes()) for run in runs]
    tasks = [[pair["task"] for pair in result["outcomes"]] for result in results]
    assert tasks[2] == tasks[3] and len(set(tasks[2])) == 4
    judges = {json.loads((run / "run.json").read_bytes())["settings"]["judge_model"] for run in runs}
    assert judges == {MODELS[1]}
    begun = [sorted(plan.stat().st_mtime for plan in run.glob("pairs/*/pair.json")) for run in runs]
    assert max(times[2] for times in begun) < min(times[3] for times in begun)
