"""None of these may give a traceback, a false verdict, lost work or a leftover process."""

import errno
import os
import signal
import sys
from pathlib import Path

import pytest

from devtools.scripted import Reply, bash, call
from devtools.world import LAUNCHER, write_files
from in_process import run
from rashomon.model.snapshot import Snapshot
from rashomon.workspace.worktree import Worktree
from support import (
    FAST,
    SKILL,
    add_skill,
    agent,
    eventually,
    has_skill,
    leftovers,
    processes_in,
    stored,
    trials,
)


@pytest.fixture(autouse=True)
def nothing_is_left(world):
    yield
    eventually(lambda: not processes_in(world.tmp), 10)
    assert leftovers(world) == []


def only_candidate(reply):
    return lambda request: agent(*[reply] * 500)(request) if has_skill(request) else agent()(request)


def one_pair(world, *flags):
    result = world.json("skill", SKILL, "--pairs", 1, *FAST, *flags)
    assert "Traceback" not in result["stderr"]
    return result


@pytest.mark.parametrize(
    ("reply", "retries", "outcome", "words"),
    [
        (Reply("4", stall=True), "0", "invalid", "API had been silent"),
        (Reply(status=500), "10", "invalid", "API was retrying"),
        (bash("sleep 100"), "0", "loss", "the candidate ran out of time"),
    ],
)
@pytest.mark.slow
def test_our_own_clock_tells_a_slow_api_from_a_slow_agent(world, reply, retries, outcome, words):
    add_skill(world)
    world.env["CLAUDE_CODE_MAX_RETRIES"] = retries
    world.model.script = only_candidate(reply)
    (pair,) = one_pair(world, "--timeout", 12)["outcomes"]
    assert pair["outcome"] == outcome and words in pair["detail"]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=500), "the API failed"),
        (Reply("model: gone", status=404), "another model took over"),
        (bash("kill -9 $CLAUDE_PID; sleep 100"), "ended early (exit -9)"),
    ],
)
@pytest.mark.slow
def test_a_failure_outside_the_instruction_is_invalid(world, reply, words):
    add_skill(world)
    failing = only_candidate(reply)
    world.model.script = lambda r: (
        failing(r) if r.body["model"] == trials(world)[0].body["model"] else Reply("4")
    )
    result = one_pair(world)
    assert (result["exit"], result["outcomes"][0]["outcome"]) == (3, "invalid")
    assert words in result["outcomes"][0]["detail"]
    assert stored(result, "pairs/*/candidate/trial.json")[0]["answer"] == ""


@pytest.mark.parametrize(
    ("reply", "background", "words"),
    [
        (Reply(status=500), False, "the API failed a subagent"),
        (Reply(status=429), True, "rate limit"),
        (Reply("4", stall=True), True, "API had been silent"),
    ],
)
@pytest.mark.slow
def test_an_api_that_fails_a_subagent_is_no_loss(world, reply, background, words):
    add_skill(world)
    delegate = agent(
        call("Agent", description="d", prompt="p", run_in_background=background), answer=lambda r: "…"
    )
    world.model.script = lambda r: reply if r.is_subagent else delegate(r) if has_skill(r) else Reply("datum")
    result = one_pair(world, "--timeout", 12)
    assert (result["exit"], result["pairs"]["valid"]) == (3, 0) and words in result["reason"]


@pytest.mark.slow
def test_a_subagent_that_fills_its_context_does_not_get_the_pair_replaced(world):
    add_skill(world)
    full = Reply("prompt is too long: 250000 tokens > 200000 maximum", status=400)
    delegate = agent(call("Agent", description="d", prompt="p"), answer=lambda r: "…")
    world.model.script = lambda r: full if r.is_subagent else delegate(r) if has_skill(r) else Reply("datum")
    assert [pair["outcome"] for pair in one_pair(world)["outcomes"]] == ["loss"]


@pytest.mark.slow
def test_a_refused_key_ends_the_run_without_waiting_out_the_retries(world):
    add_skill(world)
    world.env["CLAUDE_CODE_MAX_RETRIES"] = "10"
    world.model.script = lambda request: Reply(status=401)
    result = one_pair(world)
    assert result["exit"] == 2 and "login failed" in result["error"]
    assert len(world.model.requests) <= 4


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (Reply(status=429), "rate limit"),
        (Reply("Your credit balance is too low", status=400), "out of credit"),
    ],
)
@pytest.mark.slow
def test_a_limit_pauses_the_run_and_burns_no_attempt(world, reply, words):
    add_skill(world)
    world.model.script = lambda request: reply if len(trials(world)) > 2 else agent()(request)
    paused = world.json("skill", SKILL, "--pairs", 2, "--jobs", 1, *FAST)
    assert (paused["exit"], paused["trials"], paused["pairs"]["invalid"]) == (3, 2, 0)
    assert words in paused["reason"] and len(trials(world)) == 3
    world.model.script = agent()
    result = world.json("resume", "latest")
    assert (result["recommendation"], result["pairs"]["attempted"], len(trials(world))) == ("ship", 2, 5)


@pytest.mark.slow
def test_children_that_outlive_the_agent_neither_hold_the_trial_nor_survive_it(world):
    add_skill(world)
    world.model.script = agent(bash("sleep 300 & nohup setsid sleep 300 >/dev/null 2>&1 &"))
    assert one_pair(world, "--setup", "sleep 300 &")["pairs"]["wins"] == 1


@pytest.mark.slow
def test_an_answer_counts_even_if_a_background_task_keeps_claude_running(world):
    add_skill(world)
    serve = agent(call("Bash", command="sleep 300", run_in_background=True))
    world.model.script = lambda request: serve(request) if has_skill(request) else agent()(request)
    assert one_pair(world, "--timeout", 12)["pairs"]["wins"] == 1


@pytest.mark.parametrize(
    "damage", ["rm -rf .git", "git config core.fsmonitor 'touch ~/ran'; echo junk > .git/index"]
)
@pytest.mark.slow
def test_the_diff_survives_whatever_a_trial_does_to_its_git_folder(world, damage):
    add_skill(world)
    # In a script, since Claude Code denies a command that it can see touches .git.
    world.write({"work.sh": f"git init -q sub; echo x > sub/new; {damage}"})
    world.model.script = agent(bash("sh work.sh"))
    result = one_pair(world)
    assert [trial["created"] for trial in stored(result, "pairs/*/*/trial.json")] == [["sub/new"]] * 2
    assert not (world.home / "ran").exists()


@pytest.mark.slow
def test_a_check_that_hangs_or_a_pattern_that_explodes_decides_nothing(world):
    hang = {"id": "hang", "type": "command", "run": "sleep 300 & sleep 300", "timeout": 0.2}
    add_skill(world, checks=[hang, {"id": "slow", "type": "regex", "patterns": ["(a+)+$"]}])
    world.model.script = agent(answer=lambda request: "a" * 60 + "!" * has_skill(request))
    (pair,) = one_pair(world)["outcomes"]
    assert (pair["detail"], pair["remarks"]) == (
        "the check 'hang' could finish on neither side",
        ["not scored: slow"],
    )


@pytest.mark.slow
def test_200_mb_of_output_and_files_keep_our_process_small(world):
    flood = "yes 'some line of text' | head -c 200000000"
    add_skill(
        world, checks=[{"id": "loud", "type": "command", "run": f"test -f xaa && {flood} | tr -d '\\n'"}]
    )
    writer = agent(bash(f"{flood} | split -C 7000000"))
    world.model.script = lambda r: writer(r) if r.is_judge or has_skill(r) else agent()(r)
    measure = (
        "import resource, runpy, sys; sys.argv.pop(0); sys.path.insert(0, sys.argv[0].rpartition('/')[0])\n"
        "try: runpy.run_path(sys.argv[0], run_name='__main__')\n"
        "finally: print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)"
    )
    done = world.run(sys.executable, "-c", measure, LAUNCHER, "skill", SKILL, "--pairs", 1, "--no-sandbox")
    assert "1 win, 0 ties" in done.stdout, done.stderr
    assert int(done.stdout.split()[-1]) < 200 * 1024
    judged = [request.text for request in world.model.requests if request.is_judge]
    assert len(judged) == 2 and all(len(text) < 150_000 and "[cut: " in text for text in judged)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_saves_finished_work_and_removes_the_worktrees(world, how):
    add_skill(world)
    world.model.script = only_candidate(bash("sleep 100"))
    process = world.start("skill", SKILL, "--pairs", 1, *FAST)
    eventually(lambda: any(request.step == 1 for request in world.model.requests))
    os.killpg(process.pid, how)
    _, stderr = process.communicate(timeout=60)
    assert process.returncode == 130 and "Traceback" not in stderr and "rashomon resume" in stderr
    assert [path.parent.name for path in world.repo.glob(".rashomon/runs/*/pairs/*/*/trial.json")] == [
        "baseline"
    ]


@pytest.mark.slow
def test_after_a_kill_the_trials_end_and_clean_takes_only_what_is_dead(world):
    add_skill(world)
    world.model.script = lambda request: Reply("4", stall=True)
    process = world.start("skill", SKILL, "--pairs", 1, *FAST)
    eventually(lambda: world.model.requests)
    stranger = world.tmp / "worktree-rashomon-not-ours"
    stranger.mkdir()
    assert world.json("clean")["removed"] == []
    assert "Another process is working" in world.json("resume", "latest")["error"]
    process.kill()
    process.communicate()
    eventually(lambda: not processes_in(world.tmp), 10)
    assert len(world.json("clean")["removed"]) == 1
    stranger.rmdir()


@pytest.mark.slow
def test_a_full_disk_stops_the_run_with_its_cause_and_resume_goes_on(world, monkeypatch):
    add_skill(world)
    world.model.script = agent()
    write = Path.write_bytes

    def fill_up(path, data):
        if len(trials(world)) > 1 and ".rashomon" in path.parts:
            raise OSError(errno.ENOSPC, "No space left on device", str(path))
        return write(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(Path, "write_bytes", fill_up)
        patch.setattr(os, "environ", dict(world.env))
        patch.setattr("tempfile.tempdir", str(world.tmp))
        patch.chdir(world.repo)
        code, out, err = run("skill", SKILL, "--pairs", 1, *FAST)
    assert (code, out) == (2, "") and "No space left on device" in err
    assert world.json("resume", "latest")["pairs"]["wins"] == 1
    assert len(trials(world)) == 3


def test_a_disk_that_fills_while_a_trial_is_prepared_gives_one_reason(tmp_path, monkeypatch):
    def fill_up(source, target, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    write_files(tmp_path / "project" / ".git", {"HEAD": "", "config": "", "index": ""})
    monkeypatch.setattr("shutil.copyfile", fill_up)
    with pytest.raises(OSError) as raised:
        Worktree(tmp_path, Snapshot()).hand_over(sandboxed=False)
    assert str(raised.value).count("No space left on device") == 1
