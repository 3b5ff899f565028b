"""Users' machines: managed settings, an old Git, installed releases and tools' caches."""

import json
import os
import shutil
import sys
import threading
from pathlib import Path

import pytest

from devtools.scripted import bash, call
from devtools.world import CLAUDE, LAUNCHER, write_files
from outside_tools import needs_sandbox
from rashomon.claude import sandbox
from rashomon.claude.confinement import Confinement
from rashomon.claude.sandboxed_shell import SandboxedShell
from rashomon.errors import UserError
from rashomon.model.task import HiddenTests
from rashomon.runner.before import installed_releases as releases
from rashomon.system.reaper import MARKER
from rashomon.system.tool_folders import GoSettings
from support import DATUM, FAST, SKILL, add_skill, agent, skill_text, stored

ONE_PAIR = ("skill", SKILL, "--pairs", 1, "--no-judge")


def program(world, name, script):
    write_files(world.folder, {f"bin/{name}": f"#!/bin/sh\n{script}\n"})
    (world.folder / "bin" / name).chmod(0o755)
    world.env["PATH"] = f"{world.folder / 'bin'}:{world.env['PATH']}"


def heard(world):
    return [r.results[-1] for r in world.model.requests if r.calls and r.calls[-1]["name"] == "Bash"]


def managed(world, settings, *args):
    """Rashomon with an /etc of its own, so that the machine's is left alone."""
    write_files(world.folder, {"managed/managed-settings.json": json.dumps(settings)})
    kept = [word for path in Path("/etc").iterdir() for word in ("--ro-bind-try", path, path)]
    mounts = ("--dev-bind", "/", "/", "--tmpfs", "/etc", *kept, "--bind", world.folder / "managed")
    done = world.run("bwrap", *mounts, "/etc/claude-code", sys.executable, LAUNCHER, *args, "--json")
    return json.loads(done.stdout)


@pytest.mark.slow
@needs_sandbox
@pytest.mark.skipif(sys.platform != "linux", reason="it mounts a folder with bubblewrap")
def test_managed_rules_hold_and_a_grant_that_no_hook_can_confine_is_refused(world):
    policy = {"allowManagedHooksOnly": True, "permissions": {"deny": ["Read(~/hr/**)", "Read(./pay.txt)"]}}
    write_files(world.home, {"hr/a": "PRIVATE", "open": "PUBLIC"})
    world.commit({"pay.txt": "PRIVATE"})
    look = "sh -c 'cat ~/hr/a ~/open pay.txt; true'"
    world.model.script = agent(call("Write", file_path=f"{world.home}/new", content="x"), bash(look))
    add_skill(world, skill_text(extra="allowed-tools: Read, Write\n"))
    assert "allowManagedHooksOnly" in managed(world, policy, *ONE_PAIR)["error"]
    add_skill(world, allow={"tools": ["Edit"]})
    assert "`allow.tools`" in managed(world, {"disableAllHooks": True}, *ONE_PAIR)["error"]
    assert not world.model.requests

    no_writes = skill_text(extra="allowed-tools: Read, Bash(git add *)\n")
    add_skill(world, no_writes, checks=[{"id": "look", "type": "command", "run": look}])
    checks = stored(managed(world, policy, *ONE_PAIR), "pairs/*/*/checks.json")
    seen = [*heard(world), *(rows[0]["result"]["detail"] for rows in checks)]
    assert len(seen) == 4 and all("PUBLIC" in text and "PRIVATE" not in text for text in seen), seen
    assert not (world.home / "new").exists()


@pytest.mark.parametrize(("version", "refused"), [("2.12.0", True), ("2.31.8", True), ("2.32.0", False)])
def test_without_a_sandbox_a_git_that_would_write_the_users_config_is_refused(world, version, refused):
    program(
        world, "git", f'[ "$1" = --version ] && echo git version {version} || exec {shutil.which("git")} "$@"'
    )
    add_skill(world)
    assert ("Git 2.32" in world.json("skill", SKILL, *FAST, "--dry-run").get("error", "")) == refused


@pytest.mark.slow
@needs_sandbox
def test_an_installed_release_with_the_fix_is_unreadable_or_refused(world):
    world.run("python3", "-m", "venv", "--without-pip", world.folder / "venv").check_returncode()
    site = next(world.folder.glob("venv/lib/*/site-packages"))
    write_files(site, {"tides/__init__.py": "", "tides/high.py": "FIXED = 5\n", "other.py": "OTHER = 1\n"})
    world.env["PATH"] = f"{world.folder}/venv/bin:{world.env['PATH']}"
    world.commit({"src/tides/__init__.py": "", "src/tides/high.py": "OLD = 4\n"})
    world.commit({"src/tides/high.py": "FIXED = 5\n", "tests/a": ""})
    task = {"prompt": "Mend it.", "start": "HEAD~1", "hidden_tests": {"commit": "HEAD", "paths": ["tests"]}}
    add_skill(world)
    world.write({f"{SKILL}/evals/suite.yaml": json.dumps({"tasks": [task], "checks": [DATUM]})})
    world.model.script = agent(call("Read", file_path=f"{site}/tides/high.py"), bash(f"grep -rh = {site}"))
    launch = (sys.executable, LAUNCHER, *ONE_PAIR)
    assert f"{site}/tides is a release" in world.run(*launch, "--no-sandbox").stderr
    world.run(*launch)
    assert heard(world) == ["OTHER = 1"] * 2 and not any("FIXED" in r.text for r in world.model.requests)


CRATE, NODE = {"Cargo.toml": '[package]\nname = "tides"\n'}, {"web/package.json": '{"name": "@sea/tides"}'}
PIPX, UV, SITE = "home/.local/share/pipx/venvs", "home/.local/share/uv/tools", "lib/python3.12/site-packages"


@pytest.mark.parametrize(
    ("project", "fixed", "installed", "content", "hidden"),
    [
        ({}, "tides.py", "site/tides.py", "rewritten since", "site/tides.py"),
        ({}, "tides.py", "site/tides.py", "old", None),
        ({}, "examples/tides.py", "site/tides.py", "fix", None),
        ({"sea/tides/__init__.py": ""}, "sea/tides/a.py", "site/sea/tides/a.py", "fix", "site/sea/tides"),
        (NODE, "web/a.js", "project/node_modules/@sea/tides/a.js", "fix", "project/node_modules/@sea/tides"),
        ({}, "tides.py", f"{PIPX}/tides/{SITE}/tides.py", "fix", f"{PIPX}/tides/{SITE}/tides.py"),
        ({}, "a_b.py", f"{UV}/a-b-cli/{SITE}/a_b.py", "fix", f"{UV}/a-b-cli/{SITE}/a_b.py"),
        ({}, "tides.py", f"{UV}/linter/{SITE}/tides.py", "fix", None),  # another tool needs it
        (NODE, "web/a.js", "project/node_modules/@sea/tides/a.js", "older", None),
        (CRATE, "a.rs", "cargo/registry/src/r/tides-1.2/a.rs", "fix", "cargo/registry/src/r/tides-1.2"),
        (CRATE, "a.rs", "cargo/registry/src/r/tides-macros-1.2/a.rs", "fix", None),
        (
            {"go.mod": "module x.test/Tides\n"},
            "a.go",
            "go/x.test/!tides@v1/a.go",
            "fix",
            "go/x.test/!tides@v1",
        ),
    ],
)
def test_a_release_is_hidden_only_if_it_may_hold_the_fix(
    world, monkeypatch, project, fixed, installed, content, hidden
):
    monkeypatch.setattr(releases, "package_folders", lambda: [world.folder / "site"])
    monkeypatch.setattr(releases, "go_settings", lambda: GoSettings(str(world.folder / "go"), "", ""))
    monkeypatch.setenv("CARGO_HOME", str(world.folder / "cargo"))
    monkeypatch.setenv("HOME", str(world.home))
    world.commit({**project, fixed: "old"})
    world.commit({fixed: "fix"})
    write_files(world.folder, {installed: content})
    found = releases.installed_releases(world.repo, "HEAD~1", HiddenTests("HEAD", ("tests",)))
    assert found == ((str(world.folder / hidden),) if hidden else ())


@pytest.mark.slow
@needs_sandbox
def test_go_and_cargo_have_caches_of_their_own_that_hold_what_the_user_has_downloaded(world):
    program(world, "go", 'printf "%s\\n" "$HOME/go/pkg/mod" "$HOME/go" direct')
    users = {".cargo/registry/cache/r/a-1.crate": "crate ", ".cargo/registry/index/r/.cache/a": "index "}
    write_files(world.home, {**users, "go/pkg/mod/cache/download/x/@v/list": "module"})
    use = (
        'cd "$CARGO_HOME/registry" && cat cache/r/a-1.crate index/r/.cache/a && touch cache/r/b'
        ' index/r/.cache/a && mkdir -p "$GOMODCACHE/y" "$GOPATH/pkg/sumdb" && proxy=${GOPROXY%,direct}'
        ' && cat "${proxy#file://}/x/@v/list"'
    )
    add_skill(world, checks=[{"id": "build", "type": "command", "run": use}])
    world.commit({"Cargo.toml": "", "use.sh": use})
    world.model.script = agent(bash("sh use.sh"))
    details = [rows[0]["result"]["detail"] for rows in stored(world.json(*ONE_PAIR), "pairs/*/*/checks.json")]
    assert (heard(world), details) == (["crate index module"] * 2, ["exit 0\ncrate index module"] * 2)
    assert os.listdir(world.home / ".cargo/registry/cache/r") == ["a-1.crate"]


@pytest.mark.parametrize(
    ("domains", "listens"), [((), False), (("pypi.org",), False), (("localhost",), True)]
)
def test_on_macos_a_trial_may_listen_on_localhost_once_the_suite_allows_that_host(tmp_path, domains, listens):
    network = Confinement([tmp_path], [], [], domains).shell_settings()["sandbox"]["network"]
    assert network["allowLocalBinding"] is listens


@pytest.mark.parametrize(("switch", "named"), [("1\n", True), ("0\n", False)])
def test_apparmor_is_named_with_its_remedy_where_it_stops_bubblewrap(world, monkeypatch, switch, named):
    program(world, "bwrap", "exit 1")
    program(world, "socat", "")
    write_files(world.folder, {"switch": switch})
    monkeypatch.setenv("PATH", world.env["PATH"])
    monkeypatch.setattr(sys, "platform", "linux")
    monkeypatch.setattr(sandbox, "_APPARMOR_SWITCH", world.folder / "switch")
    assert ("/etc/apparmor.d/bwrap" in sandbox.sandbox_problem()) == named


@needs_sandbox
@pytest.mark.parametrize("failures", [2, 100])
def test_a_checks_sandbox_that_fails_to_start_is_tried_again_but_not_for_ever(world, failures):
    starts, ran = world.folder / "starts", world.folder / "shell" / "ran"
    reply = json.dumps(
        {"id": "run", "result": {"content": [{"text": "bwrap: no bind mount"}], "isError": True}}
    )
    fails = f"echo >> {starts}; test $(wc -l < {starts}) -le {failures} && echo '{reply}' && exit"
    program(world, "claude", f'{fails}\nexec {CLAUDE} "$@"')
    ran.parent.mkdir()
    settings = world.tmp / "settings.json"
    settings.write_text(json.dumps(Confinement([ran.parent], [world.tmp], []).shell_settings()))
    shell = SandboxedShell(
        str(world.folder / "bin/claude"), {**world.env, MARKER: str(ran)}, settings, ran.parent
    )
    if failures == 2:
        done = shell.run(f"echo once >> {ran}; cat {ran}; exit 7", 60, threading.Event())
        assert (done.code, done.output) == (7, "once\n") and starts.read_text() == "\n" * 3
    else:
        with pytest.raises(UserError, match=r"did not start for a check.*no bind mount"):
            shell.run(f"touch {ran}", 60, threading.Event())
        assert starts.read_text() == "\n" * 4 and not ran.exists()
