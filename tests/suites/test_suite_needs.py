"""The keys that give a task what it needs, and the schema that describes the format."""

import json
import re

import jsonschema
import pytest
import yaml

from devtools.world import ROOT, write_files
from in_process import run, run_json
from rashomon.errors import UserError
from rashomon.model.check import Target
from rashomon.model.task import Allow, HiddenTests
from rashomon.suites.reader import read_suite
from rashomon.suites.schema import SCHEMA_FILE

SUITE = """\
replies: ["Dover, please."]
user: You sail from Dover.
allow: {domains: [tides.example], tools: [WebFetch]}
mcp: servers/mcp.json
cwd: ./app/
checks: [{id: builds, type: command, run: make}]
tasks:
  - {id: plain, prompt: Go.}
  - id: own
    prompt: Fix it.
    replies: []
    user: You are in a hurry.
    allow: {domains: ["*.ports.example", tides.example], paths: [~/.cache]}
    mcp: ""
    cwd: .
    start: 4f2a9c1
    hidden_tests: {commit: 9d41be0, paths: [./tests/test_tide.py]}
    checks:
      - {id: tests, type: command, run: make test}
      - {id: said, type: contains, needles: [datum], target: messages}
"""
SERVERS = {"tides": {"command": "python3", "args": ["serve.py", "../data", "./new", "-v", "."]}}


def read(folder, suite=SUITE, servers=None):
    servers = json.dumps({"mcpServers": SERVERS}) if servers is None else servers
    write_files(folder, {"suite.yaml": suite, "servers/mcp.json": servers, "servers/serve.py": ""})
    return read_suite(folder / "suite.yaml")


def test_a_task_has_the_suites_values_and_so_does_one_that_is_added_later(tmp_path):
    suite = read(tmp_path)
    plain = suite.task("plain")
    assert (plain.replies, plain.user, plain.cwd) == (("Dover, please.",), "You sail from Dover.", "app")
    assert (plain.allow, plain.start) == (Allow(("tides.example",), (), ("WebFetch",)), "")
    assert suite.new_task("plain", "Go.") == plain


def test_a_tasks_values_replace_the_suites_but_allow_adds(tmp_path):
    own = read(tmp_path).task("own")
    assert (own.replies, own.user, own.cwd, own.mcp_servers) == ((), "You are in a hurry.", "", "")
    assert own.allow == Allow(("tides.example", "*.ports.example"), ("~/.cache",), ("WebFetch",))
    assert (own.start, own.hidden_tests) == ("4f2a9c1", HiddenTests("9d41be0", ("tests/test_tide.py",)))
    assert [check.id for check in own.checks if check.runs_hidden_tests] == ["tests"]
    assert own.checks[-1].target is Target.MESSAGES


def test_keys_at_every_depth_may_be_in_any_letter_case(tmp_path):
    shouted = re.sub(r"\w+:", lambda key: key[0].upper(), SUITE)
    assert read(tmp_path, "\ufeff" + shouted.replace("\n", "\r\n")) == read(tmp_path)


@pytest.mark.parametrize("typed", ["1234567", "0123456", "0b10110", "1234e56", "0" * 40, "1.10"])
def test_a_hash_that_looks_like_a_number_stays_as_typed(tmp_path, typed):
    task = read(tmp_path, SUITE.replace("4f2a9c1", typed).replace("9d41be0", typed)).task("own")
    assert (task.start, task.hidden_tests.commit) == (typed, typed)


def test_replies_stay_as_typed_while_yes_is_still_true_elsewhere(tmp_path):
    suite = read(tmp_path, "history: yes\nreplies: [yes, No, 2, 12:30]")
    assert (suite.history, suite.defaults.replies) == (True, ("yes", "No", "2", "12:30"))


@pytest.mark.parametrize("line", ["replies: [Go]", "user: Terse.", "allow: {tools: [WebFetch]}", "cwd: app"])
def test_one_such_key_makes_a_suite_under_any_file_name(tmp_path, line):
    write_files(tmp_path, {"needs.yaml": line})
    assert read_suite(tmp_path / "needs.yaml").defaults == read(tmp_path, line).defaults


@pytest.mark.parametrize("document", [SERVERS, {"mcpServers": SERVERS}, {"MCPServers": SERVERS}])
def test_an_mcp_servers_paths_work_from_any_folder(tmp_path, document):
    stored = read(tmp_path, servers="\ufeff" + json.dumps(document)).defaults.mcp_servers
    paths = [str(tmp_path.resolve() / name) for name in ("servers/serve.py", "data", "servers/new")]
    assert json.loads(stored) == {"tides": {"command": "python3", "args": [*paths, "-v", "."]}}


@pytest.mark.parametrize(
    ("servers", "words"),
    [
        ("{", "not valid JSON"),
        ("[]", "not of type 'object'"),
        ('{"mcpServers": {}}', "names no MCP server"),
        ('{"servers": {"db": {"command": "db"}}}', '\'servers\' needs a "command" or a "url"'),
        ('{"db": {"command": "db", "args": [80]}}', r"db.args\[0\]: 80 is not of type 'string'"),
    ],
)
def test_a_faulty_mcp_file_is_named(tmp_path, servers, words):
    with pytest.raises(UserError, match=f"suite.yaml: mcp: .*mcp.json.*{words}"):
        read(tmp_path, servers=servers)


# What the schema cannot see: the files on disk, and where a path leads.
BEYOND_THE_SCHEMA = [
    ("checks: [{id: c, type: command, run: make, weight: .nan}]", "weight must be a number"),
    ("mcp: gone.json", "mcp: Cannot read .*gone.json"),
    *((f"cwd: {path}", "cwd: .* is not among") for path in ("../x", "/x", "a/../..", "~/x", ".git", "C:\\x")),
    ("hidden_tests: {commit: a, paths: [../t.py]}", "paths: '../t.py' is not among"),
    ("hidden_tests: {commit: a, paths: [./]}", "the whole project"),
]
AGAINST_THE_SCHEMA = [
    ("replies: Go on.", r"\(a\): replies must be a list"),
    ("replies: [Port: Dover]", r"replies\[0\] must be non-empty text.*quotes"),
    ("replie: [a]", "Did you mean 'replies'"),
    ("user: [a]", "user must be text"),
    ("allow: [WebFetch]", "allow: expected an object with keys such as domains"),
    ("allow: {domain: [a]}", "Did you mean 'domains'"),
    ("allow: {domains: ['https://a.example/']}", r"domains\[0\] must be one host"),
    ("start: --all", "start must be a commit's hash or name"),
    ("hidden_tests: {paths: [t.py]}", '"commit" is required'),
    ("hidden_tests: {commit: a, paths: []}", "paths must be a list with at least one"),
    ("checks: [{id: c, type: contains, needles: [a], target: trace}]", "one of answer, messages, diff"),
    ("checks: [{id: c, type: command}]", '"run" is required'),
    ("checks: [{id: c, type: manual, description: d, weight: -1}]", "weight must be a number from 0"),
    ("checks: [{id: c, type: contains, needles: a}]", "needles must be a list with at least one"),
    ("checks: [{id: c, type: regex, patterns: [a], absent: 'no'}]", "absent must be true or false"),
    ("checks: [{id: c, type: shell, run: make}]", "type must be one of contains, regex, manual, command"),
    ("checks: [{id: c, run: make}]", '"type" is required'),
    ("checks: [make]", "expected an object"),
    ("checks: [{id: c, type: manual, description: d, timeout: 1}]", "unknown key 'timeout'"),
]


def one_task(line):
    return f"tasks:\n  - id: a\n    prompt: p\n    {line}\n"


@pytest.mark.parametrize(("line", "words"), BEYOND_THE_SCHEMA + AGAINST_THE_SCHEMA)
def test_a_mistake_in_a_task_is_named(tmp_path, line, words):
    with pytest.raises(UserError, match=rf"suite.yaml: tasks\[0\].*{words}"):
        read(tmp_path, one_task(line))


def test_the_published_schema_agrees_with_the_reader():
    schema = json.loads(SCHEMA_FILE.read_bytes())
    jsonschema.Draft7Validator.check_schema(schema)
    validator = jsonschema.Draft7Validator(schema)
    shown = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/suites.md").read_text(), re.DOTALL)
    for text in (SUITE, (ROOT / "examples/suite.yaml").read_text(), *shown):
        validator.validate(yaml.safe_load(text))
    assert [
        line for line, _ in AGAINST_THE_SCHEMA if validator.is_valid(yaml.safe_load(one_task(line)))
    ] == []


def test_hidden_tests_that_nothing_runs_get_a_notice(tmp_path):
    (notice,) = read(tmp_path, one_task("hidden_tests: {commit: c, paths: [t.py]}")).notices
    assert notice.startswith("a: nothing runs the hidden tests")
    assert read(tmp_path).notices == ()


def test_the_command_shows_what_all_tasks_get_and_where_one_differs(tmp_path):
    read(tmp_path)
    shared, plain, own = re.split(r"\n(?:plain|own): ", run("suite", tmp_path)[1])
    assert {'  replies: "Dover, please."', "  MCP servers: tides", "  starts in: app"} <= {
        *shared.split("\n")
    }
    assert plain == "Go.\n"
    for words in (
        "replies: none",
        "tests/test_tide.py from 9d41be0",
        "runs the hidden tests",
        "the messages",
    ):
        assert words in own
    shown = run_json("suite", tmp_path)
    assert (shown["defaults"]["cwd"], shown["tasks"][1]["allow"]["paths"]) == ("app", ["~/.cache"])
