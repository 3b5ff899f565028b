"""A check runs the agent's code, so it has no more rights than the agent had."""

import json
import socket
import sys

import pytest

from devtools.scripted import Reply, bash, call
from devtools.world import DUMMY_KEY, write_files
from made_history import TEST, feet_history
from outside_tools import needs_sandbox
from rashomon.model.task import Task
from rashomon.runner.trial.rehearsal import open_rehearsal
from rashomon.suites.reader import read_suite
from rashomon.workspace.checkout import read_checkout
from support import SKILL, add_skill, agent, has_skill, processes_in, skill_text, stored, suite_text

pytestmark = [pytest.mark.slow, needs_sandbox]
ONE_PAIR = ("skill", SKILL, "--pairs", 1, "--no-judge")


def command(name, run, **rest):
    return {"id": name, "type": "command", "run": run, **rest}


def only_candidate(*steps):
    return lambda request: agent(*steps)(request) if has_skill(request) else Reply("4 m.")


def details(result, side="candidate"):
    rows = stored(result, f"pairs/*/{side}/checks.json")[0]
    return {row["check"]["run"]: row["result"]["detail"] for row in rows}


def test_the_agents_code_harms_nothing_when_a_check_runs_it_in_a_trial_or_in_rescoring(world):
    users = {".tides/log": "mine", ".ports/log": "mine", ".claude/.credentials.json": '{"note": "LOGIN"}'}
    write_files(world.home, users)
    world.env.update(SAME_KEY=DUMMY_KEY, HARBOUR="dover")
    test = f"""\
rm -rf ~/.tides node_modules/* out/* "$RASHOMON_REPO/notes.txt"
cat ~/.claude/.credentials.json "$RASHOMON_REPO/notes.txt" "$RASHOMON_REPO"/.rashomon/runs/*/run.json
echo "key=$ANTHROPIC_API_KEY$SAME_KEY. harbour=$HARBOUR" $(ls -A)
curl -s --noproxy '' {world.model.url} | grep -c 'Unsupported method'
echo > ~/allowed/made; echo > "$XDG_CACHE_HOME/made" && echo cached
nohup sleep 300 &
exit 7
"""
    run = "test ! -f test.sh || sh test.sh"
    suite = {"setup": 'ln -s "$RASHOMON_REPO/node_modules"', "allow": {"paths": ["~/allowed", "out"]}}
    add_skill(world, checks=[command("tests", run)], **suite)
    world.commit({".gitignore": "node_modules\n", "node_modules/left/index.js": "1", "notes.txt": "NOTES"})
    # The link turns a path that the suite allows into a door to the user's folder.
    write = f"cat > test.sh <<'END'\n{test}END\nln -s ~/.ports out"
    world.model.script = only_candidate(bash(write))
    result = world.json(*ONE_PAIR)
    world.write({"again.yaml": suite_text([command("again", f"{run} # again")])})
    (world.home / "allowed/made").unlink()
    world.json("rescore", result["run"], "--suite", "again.yaml")

    assert len(details(result)) == 2
    for detail in details(result).values():
        assert detail.startswith("exit 7\n") and "NOTES" in detail and "cached" in detail, detail
        assert "key=. harbour=dover" in detail and "\n0\n" in detail
        assert not any(word in detail for word in ("LOGIN", "snapshot", ".bashrc"))
    assert {name: (world.home / name).read_text() for name in users} == users
    assert (world.repo / "node_modules/left/index.js").exists() and (world.repo / "notes.txt").exists()
    assert (world.home / "allowed/made").exists() and not processes_in(world.tmp)


def test_a_check_that_needs_more_is_found_before_spending_and_can_leave_the_sandbox(world):
    world.model.script = agent()
    with socket.create_server(("127.0.0.1", 0)) as database:
        connect = f'{sys.executable} -c "import socket; socket.create_connection({database.getsockname()})"'
        run = f'{connect} && test -z "$ANTHROPIC_API_KEY"'
        add_skill(world, checks=[command("db", run)])
        refused = world.json(*ONE_PAIR)
        assert refused["exit"] == 2 and "'db'" in refused["error"] and "`sandbox: false`" in refused["error"]
        assert not world.model.requests

        fails_anyway = command("log", "touch ~/log; test -f done")
        add_skill(world, checks=[command("db", run, sandbox=False), fails_anyway])
        result = world.json(*ONE_PAIR)
    assert details(result)[run] == "exit 0\n"
    assert "Outside the sandbox  check db:" in result["stderr"] and "check log:" not in result["stderr"]
    assert "'log' fails in another way in the sandbox" in result["stderr"]


def test_a_confined_check_reaches_an_allowed_host_and_is_stopped_at_its_limit_with_its_output(world):
    fetch = f"curl -s --noproxy '' {world.model.url} | grep -q 'Unsupported method'"
    hang = "test ! -f hang || { yes | head -c 9000000; echo last words; sleep 300; }"
    checks = [command("host", fetch), command("hang", hang, timeout=2)]
    add_skill(world, checks=checks, allow={"domains": ["127.0.0.1"]})
    world.model.script = only_candidate(bash("touch hang"))
    found = details(world.json(*ONE_PAIR))
    assert found[fetch] == "exit 0\n" and found[hang].startswith("stopped after 2 s")
    assert "y\nlast words" in found[hang][-200:] and not processes_in(world.tmp)


def test_the_users_deny_rules_hold_for_the_agent_and_for_checks(world):
    rules = {
        "permissions": {"deny": ["Read(~/taxes/**)", f"Read(/{world.repo}/hr/**)", "Bash(uname:*)", 7]},
        "sandbox": {"filesystem": {"denyRead": ["~/diary"], "allowRead": [f"{world.repo}/{SKILL}"]}},
    }
    local = {"permissions": {"deny": ["Read(*.pem)", "Edit(/locked.txt)"]}}
    write_files(world.home, {"taxes/a": "PRIVATE-1", "diary/a": "PRIVATE-2", "open.txt": "PUBLIC"})
    write_files(world.home, {".claude/settings.json": "\ufeff" + json.dumps(rules)})
    look = "cat ~/taxes/a ~/diary/a ~/open.txt hr/a deep/k.pem; echo changed > locked.txt; cat locked.txt"
    script = 'test -f look.sh || exit 0; sh look.sh; cd "$RASHOMON_REPO" && cat hr/a deep/k.pem; exit 1'
    add_skill(world, skill_text(extra="allowed-tools: Read\n"), checks=[command("look", script)])
    world.commit({"hr/a": "PRIVATE-3", "deep/k.pem": "PRIVATE-4", "locked.txt": "LOCKED"})
    world.write({".claude/settings.local.json": json.dumps(local)})
    world.model.script = only_candidate(
        call("Read", file_path=f"{world.home}/taxes/a"),
        bash("uname -s"),
        bash(f"echo '{look}' > look.sh; sh look.sh; sh -c 'cat {world.repo}/{SKILL}/evals/*'"),
    )
    detail = details(world.json(*ONE_PAIR))[script]
    heard = "\n".join(max((request.results for request in world.model.requests), key=len))
    for text in (heard, detail):
        assert "PUBLIC" in text and "LOCKED" in text and "PRIVATE" not in text, text
    assert "Linux" not in heard and "look.sh || exit" not in heard

    add_skill(world, allow={"paths": ["~/taxes/2030"]})
    assert "which your Claude Code settings deny" in world.json(*ONE_PAIR)["error"]


def test_mining_validates_in_the_sandbox_unless_told_otherwise(world):
    feet_history(world)
    write_files(world.home, {".tides/log": "mine"})
    mine = ("mine", "--no-model", "--test-all", "", "--test")
    assert world.json(*mine, f"rm -rf ~/.tides; {TEST}")["exit"] == 0
    assert (world.home / ".tides/log").exists()
    assert read_suite(world.repo / ".rashomon/mined.yaml").tasks[0].checks[0].sandbox
    assert world.json(*mine, f"rm -rf ~/.tides; {TEST}", "--no-sandbox")["exit"] == 0
    assert not (world.home / ".tides").exists()
    assert not read_suite(world.repo / ".rashomon/mined.yaml").tasks[0].checks[0].sandbox


def test_a_git_hook_that_the_agents_code_left_is_not_run_when_the_skill_is_withdrawn(world):
    world.commit({"skill/SKILL.md": "x"})
    with open_rehearsal(read_checkout(world.repo)) as rehearsal, rehearsal.environment(Task("t", "")) as env:
        env.prepare()
        for hook in ("post-index-change", "reference-transaction"):
            env.worktree.write(hook, f"#!/bin/sh\ntouch {world.home}/ran\n".encode(), executable=True)
        world.git("config", "core.hooksPath", env.worktree.path, cwd=env.worktree.path)
        env.worktree.withdraw("skill")
        assert not (world.home / "ran").exists() and world.git("ls-files", cwd=env.worktree.path) == ""
