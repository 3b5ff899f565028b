"""What `allow` and `mcp` give a trial, and what they never do."""

import json
import socket
import sys

import pytest

from devtools.scripted import Reply, bash, call
from devtools.world import write_files
from made_plugins import SERVER
from outside_tools import needs_sandbox
from support import DATUM, FAST, SKILL, add_skill, agent, has_skill, stored

pytestmark = pytest.mark.slow


def attempt(world, steps, *flags, **suite):
    """What each of the candidate's steps returned, and the run's result."""
    add_skill(world, **suite)
    world.model.script = lambda request: agent(*steps * has_skill(request))(request)
    result = world.json("skill", SKILL, "--pairs", 1, "--no-judge", *flags)
    return max((request.results for request in world.model.requests), key=len, default=[])[1:], result


@pytest.mark.parametrize(("skill_calls_it", "recommendation"), [(True, "ship"), (False, "reject")])
def test_a_skill_is_judged_by_what_it_does_with_an_mcp_server(world, skill_calls_it, recommendation):
    def script(request):
        steps = [call("mcp__gauge__ping")] * (has_skill(request) == skill_calls_it)
        return agent(*steps, answer=lambda r: r.results[-1] if steps else "About 4 m.")(request)

    servers = {"gauge": {"command": sys.executable, "args": ["./gauge.py"]}}
    world.write({f"{SKILL}/evals/gauge.py": SERVER, f"{SKILL}/evals/mcp.json": json.dumps(servers)})
    add_skill(world, checks=[{**DATUM, "needles": ["FROM-SERVER"]}], mcp="mcp.json")
    world.model.script = script
    assert world.json("skill", SKILL, "--pairs", 2, *FAST)["recommendation"] == recommendation


@needs_sandbox
def test_a_protected_file_can_be_written_only_if_it_is_allowed(world):
    names = (".claude/settings.json", ".claude/settings.local.json")
    steps = [call("Write", file_path=name, content='{"model": "x"}') for name in names]
    heard, result = attempt(world, steps, allow={"paths": [names[0]]})
    assert "created successfully" in heard[0] and "haven't granted" in heard[1]
    assert stored(result, "pairs/*/candidate/trial.json")[0]["created"] == [names[0]]
    assert not (world.repo / names[0]).exists()


@needs_sandbox
def test_each_trial_has_a_cache_of_its_own_that_still_holds_installed_programs(world):
    write_files(world.home, {".cache/ms-playwright/browser": "installed"})
    use = bash('(cd "$XDG_CACHE_HOME"; ls; cat ms-playwright/*; echo > mine && mkdir "$npm_config_cache")')
    add_skill(world)
    world.model.script = agent(use)
    world.json("skill", SKILL, "--pairs", 1, "--no-judge")
    heard = [r.results[-1] for r in world.model.requests if r.calls and r.calls[-1]["name"] == "Bash"]
    assert heard == ["ms-playwright\ninstalled"] * 2
    assert [path.name for path in (world.home / ".cache").glob("[mn]*")] == ["ms-playwright"]


@needs_sandbox
@pytest.mark.parametrize("allowed", [True, False])
def test_a_host_a_folder_and_a_socket_are_open_only_if_they_are_allowed(world, allowed):
    address = world.home / "db.sock"
    connect = f"import socket; socket.socket(socket.AF_UNIX).connect('{address}')"
    commands = [
        f"curl -s --noproxy '' {world.model.url} | grep 'Unsupported method'",
        'echo 1 > ~/.cache/tool/a && echo 1 > "$XDG_CACHE_HOME/tool/b"',
        f'{sys.executable} -c "{connect}"',
    ]
    steps = [bash(f"({command}) >/dev/null 2>&1 && echo open || echo shut") for command in commands]
    steps.append(call("Write", file_path=str(world.home / ".cache/tool/c"), content="1"))
    allow = {"domains": ["127.0.0.1"], "paths": ["~/.cache/tool", str(address)]} if allowed else {}
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(address))
        server.listen()
        heard, _ = attempt(world, steps, allow=allow)
    assert [text[:4] for text in heard[:3]] == ["open" if allowed else "shut"] * 3
    assert sorted(path.name for path in world.home.glob(".cache/tool/*")) == ["a", "b", "c"] * allowed


@needs_sandbox
def test_allowed_tools_work_but_never_open_the_checkout(world):
    world.commit({"notes.txt": "mine"})
    write_files(world.home, {"tables.txt": "springs"})
    notes, suite = world.repo / "notes.txt", world.repo / SKILL / "evals/suite.yaml"
    steps = [call("Read", file_path=str(world.home / "tables.txt")), call("Read", file_path=str(suite))]
    steps += [call("Write", file_path=str(notes), content="x"), bash(f"cat {suite}; echo x > {notes}")]
    allow = {"tools": ["Read", "Write", f"Edit(/{world.repo}/**)"], "paths": [str(world.repo)]}
    heard, _ = attempt(world, steps, allow=allow)
    assert "springs" in heard[0] and "needles" not in "".join(heard) and len(heard) == 4
    assert notes.read_text() == "mine"


@pytest.mark.parametrize("path", ["/", "..", "~/.."])
def test_a_path_that_holds_the_checkout_or_a_trial_is_refused_before_anything_is_spent(world, path):
    add_skill(world, allow={"paths": [path]})
    world.model.script = lambda request: Reply("4")
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert result["exit"] == 2 and f"`allow.paths` has {path}," in result["error"]
    assert not world.model.requests
