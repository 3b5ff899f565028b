"""Verdicts that once came out wrong, through the real binary."""

import shlex
from pathlib import Path

import pytest

from devtools.scripted import Reply, call
from support import FAST, RULE, SKILL, add_skill, agent, has_skill, skill_text, suite_text

pytestmark = pytest.mark.slow


def command_check(run):
    return [{"id": "tests", "type": "command", "run": run}]


def test_a_skill_that_wins_two_tasks_and_rightly_stays_out_of_a_third_ships(world):
    add_skill(world, tasks=("When is high water?", "When is low water?", "Rename the module."))
    world.model.script = lambda request: (
        Reply("Renamed.") if "Rename the" in request.text else agent()(request)
    )
    result = world.json("skill", SKILL, *FAST)
    assert (result["recommendation"], result["trials"]) == ("ship", 6)
    assert result["load_rate"] == {"loaded": 2, "trials": 3}
    printed = shlex.split(result["next_step"].split("`")[1])
    confirmed = world.json(*printed[1:], "--max-pairs", 3)
    assert (confirmed["run"], confirmed["trials"], confirmed["strength"]) == (result["run"], 6, "indicative")


def test_identical_work_at_a_twentieth_of_the_tokens_ships(world):
    add_skill(world)

    def script(request):
        if has_skill(request) and request.step == 0:
            return call("Skill", skill="tide-table")
        return Reply("4 m above datum.", tokens=(1000, 100) if RULE in request.text else (40_000, 4000))

    world.model.script = script
    result = world.json("skill", SKILL, "--pairs", 2, *FAST)
    assert (result["exit"], result["recommendation"], result["cause"]) == (0, "ship", "cheaper")
    assert "95% cheaper" in result["reason"]


def test_identical_work_ties_on_a_check_that_fails_now_and_then(world):
    toggle = shlex.quote(str(world.folder / "toggle"))
    add_skill(world, checks=command_check(f"rmdir {toggle} || {{ mkdir {toggle}; exit 1; }}"))
    world.model.script = agent(answer=lambda request: "4 m.")
    # Under a cap, one pair ends before the next begins, so each has one pass and one failure.
    result = world.json("skill", SKILL, "--pairs", 2, "--jobs", 1, "--max-cost", 5, *FAST)
    assert (result["pairs"]["ties"], result["recommendation"], result["flaky_checks"]) == (
        2,
        "reject",
        ["tests"],
    )
    assert any("flaky" in note and "tests" in note for note in result["notes"])


def test_a_check_that_fails_in_every_trial_does_not_ship_a_revision_that_deletes_a_file(world):
    add_skill(
        world, skill_text("Delete what you do not need."), checks=command_check("echo no test runner; exit 1")
    )
    world.write({"old/tide-table/SKILL.md": skill_text(), "tides.py": "x = 1\n"})
    world.model.script = agent(lambda r: call("Bash", command="true" if RULE in r.text else "rm tides.py"))
    result = world.json("skill", SKILL, "--against", "old/tide-table", "--pairs", 2, *FAST)
    assert (result["exit"], result["effect"], result["cause"]) == (3, "unknown", "failing-checks")
    assert "no test runner" in result["reason"]


def test_a_revision_that_beats_a_version_which_lost_to_none_is_sent_back_to_none(world):
    harm = "Say nothing of the datum."
    add_skill(world, skill_text(harm))
    world.write({"old/tide-table/SKILL.md": skill_text(harm)})
    world.model.script = agent(answer=lambda request: "4 m." if harm in request.text else "4 m above datum.")
    lost = world.json("skill", SKILL, "--pairs", 2, *FAST)
    world.write({f"{SKILL}/SKILL.md": skill_text()})
    revised = world.json("skill", SKILL, "--against", "old/tide-table", "--pairs", 2, *FAST)
    assert (lost["cause"], revised["cause"]) == ("harm", "benefit")
    assert f"lost to no skill (run {Path(lost['run']).name})" in revised["reason"]
    assert "--against none" in revised["next_step"] and "Ship it" not in revised["next_step"]


def test_all_of_700_tasks_is_refused_before_anything_is_spent(world):
    add_skill(world)
    world.write({"many.yaml": suite_text(tasks=[f"Tide {n}?" for n in range(700)])})
    result = world.json("skill", SKILL, "--suite", "many.yaml", "--pairs", "all", *FAST)
    assert (result["exit"], "300" in result["error"], world.model.requests) == (2, True, [])


def test_a_win_by_deleting_the_failing_test_says_so_in_the_verdict(world):
    add_skill(world, checks=command_check("for test in tests/*.sh; do [ ! -e $test ] || sh $test; done"))
    world.write({"tests/tides.sh": "exit 1\n"})
    world.model.script = agent(
        lambda r: call("Bash", command="rm tests/tides.sh" if RULE in r.text else "true")
    )
    result = world.json("skill", SKILL, "--pairs", 2, *FAST)
    assert result["pairs"]["wins"] == 2 and "deleted tests/tides.sh" in result["reason"]


def test_another_judge_model_on_resume_is_not_credited_with_earlier_judgments(world):
    add_skill(world)
    world.model.script = agent()
    first = world.json("skill", SKILL, "--pairs", 1, "--no-sandbox", "--judge-model", "first-judge")
    resumed = world.json("resume", first["run"], "--judge-model", "second-judge")
    assert [judgment["model"] for judgment in resumed["outcomes"][0]["judge"]] == ["first-judge"] * 2
    page = Path(resumed["report"]).read_text()
    assert "first-judge" in page and "second-judge" not in page
