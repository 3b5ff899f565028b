"""Mistakes exit with 2, name their remedy and spend nothing. Also the plan, `doctor` and the display."""

import os
import pty
import subprocess
import sys

import pytest

from devtools.world import CLAUDE, LAUNCHER
from support import FAST, SKILL, add_skill, agent, skill_text, suite_text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["skill", "nowhere"], "nowhere does not exist"),
        (["skill", SKILL, "--against", "v9"], "--against v9: no such git ref"),
        (["skill", SKILL, "--against=--help"], "no such git ref"),
        (["skill", SKILL, "--against", "HEAD"], "sides are identical"),
        (["skill", "crlf/tide-table", "--against", SKILL, "--task", "x"], "sides are identical"),
        (["skill", SKILL, "--against", "HEAD~1"], "HEAD~1 has no skill"),
        (["skill", "crlf/tide-table"], "There is no task"),
        (["skill", SKILL, "--task", " "], "--task is empty"),
        (["skill", SKILL, "--suite", "bad.yaml"], "bad.yaml: checks[0] (c)"),
        (["skill", "crlf/tide-table", "--task", "x", "--no-judge"], "no objective check"),
        (["skill", SKILL, "--claude", "/no/claude"], "/no/claude is not a program"),
        (["skill", SKILL, "--claude", "/bin/false", "--no-sandbox"], "Claude Code did not start"),
        (["skill", SKILL, "--max-pairs", "9"], "Add --confirm"),
        (["skill", SKILL, "--timeout", "nan"], "give a number"),
        (["prompt", "same", "same"], "sides are identical"),
        (["prompt", "orignal.md", "text"], "There is no file orignal.md"),
        (["file", "CLAUDE.md", "--task", "x"], "Cannot read CLAUDE.md"),
        (["file", "AGENTS.md", "--task", "x"], "AGENTS.md is not UTF-8"),
        (["triggers", SKILL], "no trigger request"),
        (["resume", "latest"], "No run 'latest'"),
    ],
)
def test_a_mistake_is_named_before_anything_is_spent(world, words, message):
    world.commit()
    add_skill(world)
    world.commit()
    world.write({"bad.yaml": suite_text([{"id": "c", "type": "contains", "needles": "tide"}])})
    world.write({"crlf/tide-table/SKILL.md": skill_text().replace("\n", "\r\n")})
    world.write({"AGENTS.md": "Be brief.".encode("utf-16")})
    done = world.rashomon(*words)
    assert (done.returncode, done.stdout, world.model.requests) == (2, "", [])
    assert message in done.stderr and "Traceback" not in done.stderr


@pytest.mark.slow
def test_a_missing_repository_login_or_binary_is_named_by_skill_and_doctor(world):
    add_skill(world)
    assert [check["status"] for check in world.json("doctor")["checks"]][:5] == ["ok"] * 5
    assert "git init" in world.json("skill", world.repo / SKILL, cwd=world.home)["error"]
    del world.env["ANTHROPIC_API_KEY"]
    assert "claude auth login" in world.json("skill", SKILL)["error"]
    doctor = world.rashomon("doctor")
    assert doctor.returncode == 2 and "Not logged in" in doctor.stdout
    world.env["PATH"] = world.env["PATH"].replace(str(CLAUDE.parent), "/nowhere")
    assert "`claude` is not on PATH" in world.json("skill", SKILL)["error"]


@pytest.mark.slow
def test_a_dry_run_prints_the_plan_and_neither_calls_nor_writes(world):
    add_skill(world)
    done = world.rashomon("skill", SKILL, "--dry-run", "--no-sandbox", "--model", "m1", "--task", "a\x1b[2Jb")
    expected = (
        "no skill",
        SKILL,
        "task-1: a\\x1b[2Jb",
        "6 to 10",
        "m1",
        "with your rights",
        "roughly $3 to $31 and 7 to 37 minutes, going by public records",
        "MCP",
    )
    assert [words for words in expected if words not in done.stdout] == []
    assert world.json("skill", SKILL, "--dry-run", "--confirm")["trials"] == {"least": 10, "most": 200}
    assert (done.returncode, world.model.requests, (world.repo / ".rashomon").exists()) == (0, [], False)


@pytest.mark.slow
def test_a_terminal_gets_a_live_display(world):
    add_skill(world)
    world.model.script = agent()
    ours, theirs = pty.openpty()
    argv = [sys.executable, LAUNCHER, "skill", SKILL, "--pairs", "1", *FAST]
    subprocess.run(argv, cwd=world.repo, env=world.env, stdout=subprocess.DEVNULL, stderr=theirs, timeout=60)
    os.close(theirs)
    shown = b""
    with pytest.raises(OSError):  # how a terminal ends
        while chunk := os.read(ours, 65536):
            shown += chunk
    os.close(ours)
    assert b"0:00 test-001-1 t1: baseline" in shown and b"\x1b[1F\x1b[J" in shown and b"WIN" in shown
