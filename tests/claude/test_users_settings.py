"""The user's settings: the rules that a trial keeps, and the credentials that a check loses."""

import json
import os

import pytest

from devtools.world import write_files
from rashomon.claude.binary import configured_claude
from rashomon.claude.deny_rules import DenyRules
from rashomon.claude.model_credentials import credential_files, credential_variables


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "environ", {"HOME": str(tmp_path)})
    (tmp_path / "app").mkdir()
    (tmp_path / "link").symlink_to("app")
    return tmp_path


def carried(home, settings):
    write_files(home, {".claude/settings.json": json.dumps(settings)})
    return DenyRules(home / "app", home / "trial", "").settings([])


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["WebFetch", "", None], ["WebFetch"]),
        (["Read(/notes/**)"], ["Read(/~/.claude/notes/**)"]),
        (["Read(../hr/**)"], ["Read(/~/hr/**)"]),
        (["Edit(~/link/db/**)"], ["Edit(/~/link/db/**)", "Edit(/~/trial/db/**)"]),
        (["Read(~/**/*.pem)"], ["Read(/~/**/*.pem)", "Read(/~/trial/**/*.pem)"]),
        (["Read(.env)"], ["Read(.env)", "Read(/~/trial/**/.env)"]),
        (["Read(.env*)", "Read(!.env.example)"], ["Read(.env*)", "Read(!.env.example)"]),
    ],
)
def test_a_rule_means_in_a_trial_what_it_means_to_the_user(home, written, expected):
    rules = carried(home, {"permissions": {"deny": written}})["permissions"]["deny"]
    assert rules == [rule.replace("~", str(home)) for rule in expected]


def test_the_sandboxs_denials_are_carried_and_its_grants_are_not(home):
    sandbox = {
        "filesystem": {"denyWrite": ["~/app/db"], "allowWrite": ["~"], "denyRead": "not a list"},
        "network": {"deniedDomains": ["a.test"], "allowedDomains": ["b.test"]},
        "credentials": {"files": [{"path": "~/.netrc"}], "envVars": [{"name": "NPM_TOKEN", "mode": "mask"}]},
    }
    denied = {"denyRead": [f"{home}/.netrc"], "denyWrite": [f"{home}/app/db", f"{home}/trial/db"]}
    assert carried(home, {"sandbox": sandbox})["sandbox"] == {
        "filesystem": {**denied, "allowRead": []},
        "network": {"deniedDomains": ["a.test"]},
        "credentials": {"envVars": [{"name": "NPM_TOKEN", "mode": "deny"}]},
    }


@pytest.mark.parametrize("bedrock", [True, False])
def test_a_clouds_credentials_are_withheld_only_where_they_pay_for_the_model(home, bedrock):
    helper = {"apiKeyHelper": 'echo "$GATEWAY" || cat ~/gateway.key'}
    write_files(home, {".claude/settings.json": json.dumps(helper), ".aws/config": "", "gateway.key": ""})
    always = {"CLAUDE_CODE_OAUTH_TOKEN", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_CUSTOM_HEADERS", "GATEWAY"}
    others = (
        "AWS_SECRET_ACCESS_KEY",
        "AWS_REGION",
        "ANTHROPIC_MODEL",
        "CLAUDE_CODE_MAX_OUTPUT_TOKENS",
        "DB_KEY",
    )
    os.environ.update({name: f"value of {name}" for name in (*always, *others)})
    os.environ["CLAUDE_CODE_USE_BEDROCK"] = "1" if bedrock else ""
    claude = configured_claude("", home / "app")
    assert credential_variables(claude) - always == ({"AWS_SECRET_ACCESS_KEY"} if bedrock else set())
    assert always <= credential_variables(claude)
    files = credential_files(claude, home / "app")
    assert home / "gateway.key" in files and (home / ".aws" in files) == bedrock
