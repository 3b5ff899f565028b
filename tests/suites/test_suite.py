import json

import pytest

from devtools.world import write_files
from rashomon.cli.main import main
from rashomon.errors import UserError
from rashomon.model.task import Triggers
from rashomon.suites.fields import MOST_ENTRIES
from rashomon.suites.reader import find_suite, read_suite

SUITE = """\
setup: make
history: true
checks:
  - {id: tidy, type: contains, needles: [TODO], absent: true, target: diff}
tasks:
  - id: retry
    prompt: Survive HTTP 429 → ✅
    checks:
      - {id: tests, type: command, run: make test, weight: 3}
  - prompt: Add a tide table.
triggers:
  should: [We are rate limited]
  should_not: [Rename the module]
"""
TRIGGER_SET = '[{"query": "Tides?", "should_trigger": true}, {"query": "Hi", "should_trigger": false}]'


def read(folder, content, name="suite.yaml"):
    write_files(folder, {name: content})
    return read_suite(folder / name)


def test_a_suite_gives_each_task_the_shared_checks_and_its_own(tmp_path):
    suite = read(tmp_path, SUITE)
    assert [(task.id, [check.id for check in task.checks]) for task in suite.tasks] == [
        ("retry", ["tidy", "tests"]),
        ("task-2", ["tidy"]),
    ]
    assert (suite.setup, suite.history, [check.id for check in suite.checks]) == ("make", True, ["tidy"])
    assert suite.triggers == Triggers(("We are rate limited",), ("Rename the module",))
    assert str(tmp_path / "suite.yaml") in suite.sources


def test_a_bom_crlf_and_capital_keys_change_nothing(tmp_path):
    saved = "\ufeff\n" + SUITE.replace("tasks:", "Tasks:").replace("prompt:", "PROMPT:")
    assert read(tmp_path, saved.replace("\n", "\r\n")) == read(tmp_path, SUITE)


def test_a_suite_may_hold_only_checks_or_only_triggers(tmp_path):
    assert read(tmp_path, "checks: [{id: a, type: manual, description: Short.}]").checks[0].id == "a"
    assert read(tmp_path, '{"triggers": {"should": ["a"]}}', "mine.json").triggers.should == ("a",)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "expected an object"),
        ("tasks: []", "holds no task"),
        ("- {id: a, prompt: b}", "keys such as tasks"),
        ("taks: []", "Did you mean 'tasks'"),
        ("tasks: [{id: a, prompt: b, answer: c}]", r"tasks\[0\]: unknown key 'answer'"),
        ("tasks: [{id: a}]", r'tasks\[0\] \(a\): "prompt"'),
        ("tasks: [{id: a, prompt: 429}]", "Put it in quotes"),
        ('tasks: [{id: a, prompt: "\\0"}]', "null character"),
        ("tasks: [{id: ../a, prompt: b}]", "not usable"),
        ("tasks: [{id: a, prompt: b}, {id: A, prompt: c}]", "used twice"),
        ("tasks: {id: a}", "tasks must be a list"),
        ("checks: [{id: r, type: regex, patterns: ['(']}]", r"checks\[0\] \(r\): invalid pattern"),
        ("checks: [{id: r, type: regex, patterns: [a], flags: i}]", "unknown key 'flags'"),
        ("checks: [{id: r, type: regex, patterns: [a], timeout: 5}]", "unknown key 'timeout'"),
        (SUITE.replace("id: tests", "id: tidy"), "shared ones: the id 'tidy' is used twice"),
        ("triggers: {should-not: [a]}", "Did you mean 'should_not'"),
        ("triggers: {should: a}", "should must be a list"),
        ("triggers: {should: [Fix: this]}", r"should\[0\].*quotes"),
        ("triggers: {should: [a], should_not: [a]}", "both should and should not"),
        ("history: 'no'", "true or false"),
    ],
)
def test_a_mistake_is_named_with_its_file_and_entry(tmp_path, content, words):
    with pytest.raises(UserError, match=f"suite.yaml.*{words}"):
        read(tmp_path, content)


def test_the_number_of_tasks_and_the_size_of_the_file_are_limited(tmp_path):
    tasks = [{"prompt": "p"}] * MOST_ENTRIES
    assert len(read(tmp_path, json.dumps({"tasks": tasks}), "s.json").tasks) == MOST_ENTRIES
    with pytest.raises(UserError, match="over the limit of 2,000"):
        read(tmp_path, json.dumps({"tasks": [*tasks, tasks[0]]}), "s.json")
    checks = [{"id": index, "type": "manual", "description": "d"} for index in range(26)]
    with pytest.raises(UserError, match="over the limit of 50,000 checks"):
        read(tmp_path, json.dumps({"tasks": tasks, "checks": checks}), "s.json")
    with pytest.raises(UserError, match="over the limit of 5 MB"):
        read(tmp_path, "#" * 6_000_000)


def test_a_skills_own_suite_comes_before_other_tools_files(tmp_path):
    assert find_suite(tmp_path) is None
    write_files(tmp_path, {"evals/data.json": "[1, 2]", "evals/broken.json": "{"})
    assert find_suite(tmp_path) is None
    write_files(tmp_path, {"evals/evals.json": '[{"prompt": "p"}]'})
    assert find_suite(tmp_path) == tmp_path / "evals"
    write_files(tmp_path, {"evals/Suite.YML": SUITE})
    assert find_suite(tmp_path) == tmp_path / "evals"
    assert read_suite(tmp_path).setup == "make"


def test_other_tools_files_in_one_folder_make_one_suite(tmp_path):
    files = {
        "evals.json": '[{"id": "tide", "prompt": "p"}]',
        "queries.json": TRIGGER_SET,
        "tide/prompt.md": "q",
        "tide/graders/a.md": "---\ntype: llm\n---\nRight.",
    }
    write_files(tmp_path / "evals", files)
    suite = read_suite(find_suite(tmp_path))
    assert [(task.id, task.prompt) for task in suite.tasks] == [("tide", "p"), ("tide-2", "q")]
    assert suite.triggers == Triggers(("Tides?",), ("Hi",))
    assert {str(tmp_path / "evals" / name) for name in ("evals.json", "queries.json", "tide")} <= {
        *suite.sources
    }


def test_a_broken_trigger_set_is_an_error_and_not_skipped(tmp_path):
    write_files(tmp_path, {"evals/evals.json": '[{"prompt": "p"}]', "evals/triggers.json": TRIGGER_SET[:-1]})
    with pytest.raises(UserError, match="triggers.json.*not valid JSON"):
        read_suite(tmp_path)


def test_a_suite_behind_a_link_is_hidden_under_both_names(tmp_path):
    write_files(tmp_path, {"real.yaml": SUITE})
    (tmp_path / "link.yaml").symlink_to("real.yaml")
    sources = read_suite(tmp_path / "link.yaml").sources
    assert {str(tmp_path / "link.yaml"), str(tmp_path.resolve() / "real.yaml")} <= {*sources}


def test_the_command_shows_tasks_checks_and_triggers(tmp_path, capsys):
    write_files(tmp_path, {"suite.yaml": SUITE.replace("Add a tide table.", '"Add \\e[2J"')})
    assert main(["suite", str(tmp_path), "--json"]) == 0
    shown = json.loads(capsys.readouterr().out)
    assert (shown["format"], shown["tasks"][0]["prompt"]) == (1, "Survive HTTP 429 → ✅")
    assert [check["type"] for check in shown["tasks"][0]["checks"]] == ["contains", "command"]
    assert shown["triggers"] == {"should": ["We are rate limited"], "should_not": ["Rename the module"]}
    assert main(["suite", str(tmp_path)]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert {"  tests (command, weight 3): make test", r"task-2: Add \x1b[2J"} <= {*lines}


def test_what_is_no_suite_exits_2_and_says_what_was_looked_for(tmp_path, capsys):
    write_files(tmp_path, {"other.json": '{"items": []}'})
    assert main(["suite", str(tmp_path / "other.json")]) == 2
    assert "evals or cases" in capsys.readouterr().err
    assert main(["suite", str(tmp_path)]) == 2
    assert "evals.json" in capsys.readouterr().err


def test_a_suite_without_tasks_gives_its_keys_to_the_other_formats_beside_it(tmp_path):
    shared = "user: You sail.\nallow: {domains: [a.test]}\n"
    shared += "checks: [{id: short, type: manual, description: Brief}]\n"
    evals = '[{"id": "ebb", "prompt": "When?", "assertions": [{"id": "short", "text": "One line"}]}]'
    case = "---\nallowed_tools: [WebFetch]\n---\nWhy?"
    write_files(tmp_path / "evals", {"suite.yaml": shared, "evals.json": evals, "flood/prompt.md": case})
    write_files(tmp_path / "evals", {"flood/graders/a.md": "---\ntype: llm\n---\nRight."})
    suite = read_suite(tmp_path)
    assert [(task.id, task.user, task.allow.domains, task.allow.tools) for task in suite.tasks] == [
        ("ebb", "You sail.", ("a.test",), ()),
        ("flood", "You sail.", ("a.test",), ("WebFetch",)),
    ]
    assert [check.id for check in suite.tasks[0].checks] == ["short", "ebb.short"]
    assert str(tmp_path / "evals/evals.json") in suite.sources
    write_files(tmp_path / "evals", {"suite.yaml": "tasks: [{prompt: Where}]", "evals.json": "broken"})
    assert [task.prompt for task in read_suite(tmp_path).tasks] == ["Where"]
