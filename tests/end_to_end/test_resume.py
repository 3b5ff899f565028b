"""Resuming, budgets, background runs and rescoring: all work from the run folder."""

import json
import random
import time
from functools import partial
from pathlib import Path

import pytest

from devtools.harbour import verdict
from devtools.scripted import Reply, bash
from rashomon.runner.budget import Budget, Paused
from rashomon.store.run import Call
from support import (
    DATUM,
    FAST,
    RULE,
    SKILL,
    add_skill,
    agent,
    eventually,
    has_skill,
    leftovers,
    skill_text,
    stored,
    suite_text,
    trials,
)

VERDICT = ("exit", "effect", "strength", "recommendation", "pairs", "trials", "tasks")


def finished(world):
    names = ("*/trial.json", "judgment-*.json")
    return {
        p: p.stat().st_mtime_ns for name in names for p in world.repo.glob(f".rashomon/runs/*/pairs/*/{name}")
    }


@pytest.mark.slow
def test_a_run_killed_at_ten_moments_ends_as_an_undisturbed_one(world):
    add_skill(world, tasks=("Dover?", "Calais?", "Brest?"))
    world.model.script = agent(answer=lambda r: "datum" if RULE in r.text or "Brest?" in r.text else "4 m")
    command = ("skill", SKILL, "--pairs", 3, "--jobs", 2, "--seed", 5, "--no-sandbox")
    calm = world.json(*command)
    earlier, dice, kept = finished(world), random.Random(7), {}
    for kill in range(10):
        # Every other kill waits for something to finish, so that the run gets on however slow the machine is.
        progress = partial(finished, world) if kill % 2 else lambda: world.model.requests
        seen = len(progress())
        process = world.start(*(("resume", "latest") if kill else command))
        eventually(lambda: len(progress()) > seen or process.poll() is not None)  # noqa: B023
        time.sleep(dice.uniform(0, 0.25))
        process.kill()
        process.communicate()
        assert finished(world).items() >= kept.items()
        kept = finished(world)
    result = world.json("resume", "latest")
    assert finished(world).items() >= kept.items() > earlier.items()
    assert {key: result[key] for key in VERDICT} == {key: calm[key] for key in VERDICT}
    assert (result["run"] != calm["run"], result["earlier_runs"], leftovers(world)) == (True, 1, [])


@pytest.mark.slow
def test_confirming_goes_on_with_the_runs_own_arms_and_snapshot_even_after_an_outage(world):
    add_skill(world)
    world.write({"CLAUDE.md": "First snapshot."})
    world.model.script = agent()
    world.json("skill", SKILL, *FAST)
    world.write({f"{SKILL}/SKILL.md": skill_text("Something else."), "CLAUDE.md": "Edited since."})
    world.model.script = lambda request: Reply(status=500)
    stuck = world.json("resume", "latest", "--confirm", "--max-pairs", 5)
    assert (stuck["cause"], stuck["pairs"]["invalid"]) == ("api-failed", 4)
    world.model.script = agent()
    world.model.requests.clear()
    result = world.json("resume", "latest")
    assert (result["exit"], result["strength"], result["pairs"]["wins"]) == (0, "confirmed", 5)
    assert len(trials(world)) == 4 and all("First snapshot." in request.text for request in trials(world))
    assert (
        "about $0.03 to $0.05, going by 1 earlier run" in world.rashomon("skill", SKILL, "--dry-run").stdout
    )


@pytest.mark.slow
def test_nothing_starts_past_the_cap_and_a_cut_trial_is_no_loss(world):
    add_skill(world)
    # $0.40 a trial at the scripted model's prices.
    world.model.script = lambda r: Reply("datum" if RULE in r.text else "4 m", tokens=(100_000, 0))
    paused = world.json("skill", SKILL, "--force-load", "--pairs", 2, "--max-cost", 1, *FAST)
    assert (paused["exit"], paused["trials"], len(trials(world))) == (3, 2, 3)
    assert (paused["cost_usd"], paused["pairs"]["losses"], paused["pairs"]["invalid"]) == (1.2, 0, 0)
    assert "budget of $1 is spent" in paused["reason"] and "--max-cost" in paused["next_step"]
    assert (world.json("resume", "latest")["exit"], len(trials(world))) == (3, 3)
    assert world.json("resume", "latest", "--max-cost", 3)["recommendation"] == "ship"


def test_allowances_in_use_never_add_up_to_more_than_is_left():
    budget = Budget(10, jobs=4, earlier=[Call("trial", 1.0), Call("judge")])
    with budget.allowance() as a, budget.allowance() as b, budget.allowance() as c, budget.allowance() as d:
        assert (a, b, c, d) == (2, 2, 2, 2)
    budget.record(8.0)
    with pytest.raises(Paused), budget.allowance():
        pass


@pytest.mark.slow
def test_a_truncated_file_gives_no_verdict_and_only_its_work_is_redone(world):
    add_skill(world)
    world.model.script = agent(bash("echo x > made"))
    run = Path(world.json("skill", SKILL, "--pairs", 2, "--no-sandbox")["run"])
    cut = [
        "1-1/pair.json",
        "1-1/baseline/checks.json",
        "1-1/judgment-1-baseline-first.json",
        "1-1/candidate/steps.json",
    ]
    for name in (*cut, "2-1/candidate/trial.json", "2-1/baseline/diff.patch"):
        path = run / f"pairs/test-00{name}"
        path.write_bytes(path.read_bytes()[:20])
    report = world.json("report", run)
    assert (report["recommendation"], report["finished"]) == ("inconclusive", False)
    assert "pairs/test-002-1/candidate/trial.json" in report["notes"][-1]
    assert (world.json("resume", run)["recommendation"], len(trials(world))) == ("ship", 6)
    (run / "run.json").write_text('{"format": 1, "ki')
    assert "run.json is damaged" in world.json("report", run)["error"]
    (run / "run.json").write_text('{"format": 4}')
    assert "newer Rashomon" in world.json("resume", run)["error"]


@pytest.mark.slow
def test_a_background_run_can_be_followed_stopped_and_resumed(world):
    add_skill(world)
    world.model.script = lambda request: Reply("4", stall=True)
    started = world.json("skill", SKILL, "--pairs", 2, "--detach", *FAST)
    waiting = world.json("wait", started["run"], "--seconds", 0)
    assert (started["exit"], waiting["exit"], waiting["running"]) == (0, 3, True)
    assert world.rashomon("stop", "latest").stdout.startswith("Stopped.")
    world.model.script = lambda request: Reply(status=401)
    world.json("resume", "latest", "--detach")
    assert "login failed" in world.json("wait", "latest")["error"]
    world.model.script = agent()
    world.json("resume", "latest", "--detach")
    assert world.json("wait", "latest")["recommendation"] == "ship"


@pytest.mark.slow
def test_rescoring_recomputes_the_verdict_with_no_model_and_keeps_the_earlier_one(world):
    count = {"id": "count", "type": "command", "run": f"echo ran >> {world.home}/count"}
    add_skill(world, checks=[DATUM, count], setup="echo ready > prepared")
    world.commit({"old.txt": "old\r\n"})
    edit = r"printf 'new\r\n' >> old.txt; printf '\0\1' > blob"
    world.model.script = agent(lambda request: bash("true" if has_skill(request) else edit))
    first = world.json("skill", SKILL, "--pairs", 2, *FAST)
    calls = len(world.model.requests)
    world.env["PATH"] = world.env["PATH"].partition(":")[2]  # no `claude`
    same = world.json("rescore", "latest")
    assert {key: same[key] for key in VERDICT} == {key: first[key] for key in VERDICT}

    rebuilt = {"id": "edited", "type": "command", "weight": 2, "run": "grep new old.txt && cat blob prepared"}
    world.write({"new.yaml": suite_text([DATUM, {**count, "id": "renamed"}, rebuilt])})
    result = world.json("rescore", first["run"], "--suite", "new.yaml")
    assert (result["exit"], result["effect"], result["rescored"]) == (1, "worse", True)
    assert any(note.startswith("Rescored") for note in result["notes"])
    assert [earlier["effect"] for earlier in stored(result, "earlier/*/result.json")] == ["better", "better"]
    # The check ran once on the untouched copy and once for each trial.
    assert (len(world.model.requests), (world.home / "count").read_text().count("ran")) == (calls, 1 + 4)

    world.write({"new.yaml": suite_text(tasks=["Another question?"])})
    assert (
        "prompt of task 't1' has changed" in world.json("rescore", "latest", "--suite", "new.yaml")["error"]
    )


@pytest.mark.slow
def test_rejudging_asks_again_with_the_new_criteria_and_runs_no_trial(world):
    add_skill(world, checks=())
    world.model.script = agent()
    first = world.json("skill", SKILL, "--pairs", 1, "--no-sandbox")
    world.write({"new.yaml": suite_text([{"id": "m", "type": "manual", "description": "Brevity is all."}])})
    assert "--rejudge" in json.dumps(world.json("rescore", "latest", "--suite", "new.yaml")["notes"])
    world.model.script = lambda request: verdict("tie", "variance", "Alike.")
    result = world.json("rescore", "latest", "--rejudge")
    assert (first["pairs"]["wins"], result["pairs"]["ties"], len(trials(world))) == (1, 1, 2)
    assert "Brevity is all." in world.model.requests[-1].text
    assert "--rejudge" not in json.dumps(result["notes"])
    assert len(stored(result, "pairs/*/judgment-*.json")) == 4
