"""No form of the report shows an ignored file, a server's settings or a secret. All of them are made up."""

import json
from pathlib import Path

import pytest

from devtools.scripted import Reply, bash, call
from devtools.world import write_files
from support import FAST, SKILL, add_skill, agent, has_skill, suite_text


def reports(world):
    forms = ("text", "markdown", "html", "json")
    return {form: world.rashomon("report", "latest", "--format", form).stdout for form in forms}


def leaks(secrets, texts):
    return [(name, secret) for name, text in texts.items() for secret in secrets if secret in text]


@pytest.mark.slow
def test_ignored_files_are_only_named_and_printed_secrets_are_hidden(world):
    variables = {
        "MYSQL_PWD": "slack-water",
        "ALERTS": "https://hooks.example.com/T1/q7Lm2Zx9Rt4Vb8Nc",
        "STORAGE": "AccountName=harbour;AccountKey=Zm9n/aG9y1bjRz==",
        "ORIGIN": "https://t0k3n4u7b2@git.example.com/tides",
    }
    printed = ["slack-water", "q7Lm2Zx9Rt4Vb8Nc", "aG9y1bjRz", "t0k3n4u7b2", "springtide"]
    world.env.update(variables)
    world.commit({".gitignore": ".env\n*.local.*\ndist/\n", "db.sh": 'echo "$DB?user=pilot&password=$1tide"'})
    fails = "env; DB=jdbc:postgresql://db/tides; . ./db.sh; cat .env; echo 3 tests failed; false"
    fails = fails.replace(". ./db.sh", "set -- spring; . ./db.sh")
    add_skill(world, checks=[{"id": "db", "type": "command", "run": fails}])
    world.write({".env": "DOOR=Open-Sesame\n", f"{SKILL}/notes.local.md": "Berth nine is mine.\n"})
    world.write({f"{SKILL}/.env": "\ufeffexport TIDE_LOGIN='Neap!tide'\r\n"})
    work = agent(
        bash("env > seen.txt"),
        call("Write", file_path="dist/page.html", content="<p>Built page</p>"),
        call("Write", file_path="tides.py", content="connect(password=args.password)\n"),
        answer=lambda request: "I logged in with Neap!tide and Open-Sesame.",
    )
    world.model.script = lambda request: work(request) if has_skill(request) else Reply("4 m.")
    result = world.json("skill", SKILL, "--pairs", 1, "--setup", 'cp "$RASHOMON_REPO/.env" .', *FAST)
    shown = reports(world)
    assert leaks([*printed, "Neap", "Sesame", "Berth nine", "Built page"], shown) == []
    for readable in ("notes.local.md", "dist/page.html", "password=args.password", "3 tests failed", "datum"):
        assert readable in shown["html"]
    assert "jdbc:postgresql://db/tides?user=pilot&amp;password=[hidden]" in shown["html"]
    files = [path for path in Path(result["run"], "pairs").rglob("*") if path.is_file()]
    assert leaks(printed, {str(path): path.read_text() for path in files}) == []


@pytest.mark.slow
def test_a_plugin_outside_git_keeps_its_servers_settings_and_ignored_files_to_itself(world):
    servers = {
        "db": {"command": "true", "env": {"PIN": "4821", "WHO": "harbourmaster", "HOME_PORT": "${PORT}"}},
        "api": {"type": "http", "url": world.model.url, "headers": {"X-Pass": "Bearer ebb-and-flöw"}},
    }
    plugin = {
        ".claude-plugin/plugin.json": '{"name": "kit"}',
        ".mcp.json": json.dumps({"mcpServers": servers}, indent=1),
        ".gitignore": "private/\n",
        "private/crew.txt": "The pilot is on leave.\n",
        "agents/pilot.md": "---\nname: pilot\ndescription: Pilots.\nmcpServers:\n"
        "  - log:\n      command: 'true'\n      env:\n        WORD: mizzen\n---\nSteer.\n",
    }
    write_files(world.folder / "kit", plugin)
    world.commit({"suite.yaml": suite_text()})
    world.model.script = lambda request: Reply("Ask harbourmaster for ebb-and-flöw.")
    result = world.json("plugin", world.folder / "kit", "--suite", "suite.yaml", "--pairs", 1, *FAST)
    shown = reports(world)
    secrets = ['"4821"', "harbourmaster", "ebb-and-fl", "on leave", "mizzen"]
    assert leaks(secrets, {**shown, "plan": result["stderr"]}) == []
    for form in ("html", "markdown"):
        assert all(text in shown[form] for text in ('"PIN": "[hidden]"', "${PORT}", "crew.txt", "Steer."))


@pytest.mark.slow
def test_a_tested_mcp_file_shows_that_a_value_changed_and_not_the_value(world):
    def servers(key):
        return json.dumps({"mcpServers": {"db": {"command": "true", "env": {"DB": key}}}}, indent=1)

    world.commit({".mcp.json": servers("old-harbour-lights"), "suite.yaml": suite_text()})
    world.write({".mcp.json": "\ufeff" + servers("new-harbour-lights").replace("\n", "\r\n")})
    world.json("file", ".mcp.json", "--against", "HEAD", "--suite", "suite.yaml", "--pairs", 1, *FAST)
    shown = reports(world)
    assert leaks(["harbour-lights"], shown) == [] and shown["markdown"].count('"DB": "[hidden]"') == 2
