"""Secrets are hidden by default, and ordinary code and output stay readable. Every secret here is made up."""

import json

import pytest

from devtools.world import write_files
from made_runs import manifest
from rashomon.model.arm import Arm
from rashomon.report.privacy import Privacy
from rashomon.system.secret_shapes import hide_by_shape
from rashomon.system.secrets import Secrets

KEY = "q7Lm2Zx9Rt4Vb8Nc1Kd5Hs3W"
HEX = "5f2a9c41d7e8b3a605f2a9c41d7e8b3a"
VARIABLES = [
    ("MYSQL_PWD", "slack-water", "slack-water"),
    ("DB", "jdbc:postgresql://db/tides?user=pilot&password=spring-tide", "spring-tide"),
    ("ALERTS", f"https://hooks.example.com/services/T01/B02/{KEY}", KEY),
    ("STORAGE", f"AccountName=harbour;AccountKey={KEY}+ab/cd==;Suffix=example.net", f"{KEY}+ab/cd=="),
    ("ORIGIN", f"https://{KEY}@git.example.com/tides.git", KEY),
    (
        "SENTRY",
        "https://5f2a9c41d7e8b3a605f2a9c41d7e8b3a@errors.example.com/7",
        "5f2a9c41d7e8b3a605f2a9c41d7e8b3a",
    ),
    ("ANYTHING", "5f2a9c41d7e8b3a605f2", "5f2a9c41d7e8b3a605f2"),
    ("FEED", "qzkvmwxrt7hjdnbplcfgy3sa", "qzkvmwxrt7hjdnbplcfgy3sa"),
]


@pytest.mark.parametrize(("name", "value", "secret"), VARIABLES)
def test_a_variable_is_hidden_whatever_its_name_and_trials_get_it_back(name, value, secret):
    secrets = Secrets([(name, value)])
    for text in (f"{name}={value}\n", f"It is {secret}.", json.dumps({"said": f"{name}={value}"})):
        assert secret not in secrets.redact(text) and secrets.reveal(secrets.redact(text)) == text


@pytest.mark.parametrize(("name", "value", "secret"), VARIABLES)
def test_so_is_the_same_setting_when_a_command_reads_it_from_a_file(name, value, secret):
    assert secret not in Secrets([]).redact_output(f"+{name}={value}\n")


def test_a_value_that_reads_like_words_is_hidden_only_after_its_name():
    secrets = Secrets([("DOOR", "correct horse battery"), ("PROJECT", "harbour-pilots")])
    assert "horse" not in secrets.redact("DOOR=correct horse battery")
    assert secrets.redact("cd harbour-pilots") == "cd harbour-pilots"


def test_a_bare_address_stays_in_the_work_whatever_its_variable_is_called():
    secrets = Secrets([("AUTH_URL", "http://localhost:3000")])
    assert secrets.redact("Open http://localhost:3000/tides.") == "Open http://localhost:3000/tides."
    assert secrets.reveal("__RASHOMON_SECRET_AUTH_URL_2__") == "http://localhost:3000"


def test_plainly_harmless_variables_are_left_alone():
    commit = "5f2a9c41d7e8b3a605f2a9c41d7e8b3a605f2a9c"
    harmless = {
        "LANG": "en_US.UTF-8",
        "PATH": "/usr/bin:/nix/store/9x1k2m3p4q5r6s7t8-git/bin",
        "XDG_RUNTIME_DIR": "/tmp/not-there/a1b2c3d4e5",
        "AWS_REGION": "eu-west-1",
        "ANTHROPIC_MODEL": "us.anthropic.claude-opus-4-5-20251101-v1:0",
        "ANTHROPIC_BASE_URL": "http://127.0.0.1:8080",
        "NODE_ENV": "production",
    }
    text = "\n".join(f"{name}={value}" for name, value in harmless.items()) + f"\nAt {commit}."
    assert Secrets([*harmless.items(), ("GITHUB_SHA", commit)]).redact_output(text) == text


def test_the_stand_ins_of_stored_runs_keep_their_numbers():
    assert Secrets([("NPM_TOKEN", KEY)]).redact(KEY) == "__RASHOMON_SECRET_NPM_TOKEN_2__"


@pytest.mark.parametrize(
    ("text", "hidden"),
    [
        ("Server=db;Uid=sa;Pwd=neap;Encrypt=yes", "Server=db;Uid=sa;Pwd=[hidden];Encrypt=yes"),
        ("redis://:p@ss@cache:6379", "redis://:[hidden]@cache:6379"),
        ("curl -H 'Authorization: Bearer a1b2c3d4e5'", "curl -H 'Authorization: Bearer [hidden]'"),
        ('{"x-api-key": "a1b2c3d4e5"}', '{"x-api-key": "[hidden]"}'),
        (f"401 for ghp_{KEY}.", "401 for [hidden]."),
        ("mysql --password=low-water", "mysql --password=[hidden]"),
        ("host=db password=springtide dbname=tides", "host=db password=[hidden] dbname=tides"),
        (f"db:\n  token: {HEX}605f2a9c\n  port: 5432", "db:\n  token: [hidden]\n  port: 5432"),
        ("curl -u pilot:a1b2c3d4e5 localhost", "curl -u pilot:[hidden] localhost"),
        ("DEBUG: password = Tr0ub4dor&3", "DEBUG: password = [hidden]"),
        ("export DB_PASSWORD='low-water-mark'", "export DB_PASSWORD='[hidden]'"),
        (r'"{\"password\": \"Winter2024!\"}"', r'"{\"password\": \"[hidden]\"}"'),
        ("<password>a1b2c3d4e5</password>", "<password>[hidden]</password>"),
        ("> X-Api-Key: 12345678-e89b-4000-a456-426614174000", "> X-Api-Key: [hidden]"),
        (f"deploy --verbose --token {HEX}605f2a9c", "deploy --verbose --token [hidden]"),
        (f"Incorrect key: sk-{HEX}.", "Incorrect key: [hidden]"),
        (f"No such account: {HEX}.", "No such account: [hidden]."),
        (f"Call staging with {KEY[:12]}…", "Call staging with [hidden]…"),
    ],
)
def test_what_surrounds_a_secret_stays(text, hidden):
    assert hide_by_shape(text) == hidden == hide_by_shape(hidden)
    assert Secrets([]).found_in(text)


@pytest.mark.parametrize(
    "text",
    [
        "connect(user=name, password=args.password, key=len)",
        "    password=password,",
        'password = os.environ["DB_PASSWORD"]',
        "DB_PASSWORD=${DB_PASSWORD} API_KEY=$KEY https://${TOKEN}@example.com",
        "git clone ssh://git@example.com/tides.git",
        "https://example.com/Harbour/Tides/commit/5f2a9c41d7e8b3a605f2a9c41d7e8b3a605f2a9c?page=2",
        f'"integrity": "sha512-{KEY}{KEY}=="',
        "FAILED tests/test_tides.py::TestBase64EncodeUtf8Strings::test_sha256_of_x86_64[case0]",
        "src/main/java/org/Harbour/S3ObjectV2RequestHandler.java:12",
        "id 123e4567-e89b-12d3-a456-426614174000 at 2026-01-02T03:04:05Z, MAX_TOKENS=4096",
        "Basic authentication needs a Bearer token.",
        "connect(user=user, password=password, host=host)",
        "password: Optional[str] = form.password2; key = b64decode(raw); secret: SecretString",
        '{"password": "Password", "key": "user-profile", "token": "<your-token-1>"}',
        "http://localhost:3000?email=pilot@example.com and https://example.com?to=pilot@example.com",
        "MAPPINGS/VENDORS/WINDOWS/CP1252/README dist/main.3f8a1c927b4e4d05a6c1.js testItIsOkToAddAnItem",
    ],
)
def test_ordinary_code_and_output_is_no_secret(text):
    assert not Secrets([]).found_in(text)


def test_a_report_hides_what_the_projects_env_files_hold_and_keeps_its_own_paths(tmp_path):
    project = tmp_path / ".ci" / KEY
    settings = "DB=postgres://app:springtide99@db/x\nSMTP_PASS=abcd efgh ijkl # mail\nMODE=Development\n"
    write_files(project, {".env": f"{settings}SRC=./src/App\n", "apps/web/.env.local": "GATE=Open-Sesame\n"})
    privacy = Privacy(manifest(repository=str(project)))
    for secret in ("springtide99", "abcd efgh ijkl", "Open-Sesame"):
        assert privacy.text(f"Refused {secret}.") == "Refused [hidden]."
    assert privacy.text("Log in with Open-Ses…") == "Log in with [hidden]…"
    for ordinary in ("Development notes in ./src/App.tsx, shortened…", f"{project}/.rashomon/runs"):
        assert privacy.text(ordinary) == ordinary


def test_a_report_hides_a_key_among_a_servers_arguments():
    server = {"args": ["--no-auth", "--verbose", "--api-key", "low-water-mark", "--token", "${TIDE_TOKEN}"]}
    privacy = Privacy(manifest(candidate=Arm("kit", mcp_servers=json.dumps({"docs": server}))))
    assert privacy.text(json.dumps(server)) == json.dumps(server).replace("low-water-mark", "[hidden]")
