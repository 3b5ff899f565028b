import json
import subprocess

import pytest

from devtools.world import write_files
from rashomon.errors import UserError
from rashomon.suites.reader import read_suite

GOOD = {"name": "good", "type": "regex", "pattern": "noon"}


def read(folder, case=None, files=None, **options):
    document = {"execution": {"prompt": "When?"}, "graders": [GOOD], **(case or {})}
    write_files(folder, {"evals/tide/case.yaml": json.dumps(document), **(files or {})})
    return read_suite(folder / "evals", **options)


def test_prompt_md_wins_over_case_yaml_and_grader_files_add_to_its_graders(tmp_path):
    execution = {"prompt": "Old", "max_turns": 3, "timeout_seconds": 60, "env": {"EVAL_PORT": "Brest"}}
    files = {
        "evals/tide/prompt.md": "\ufeff---\r\nmax_turns: 5\r\nexpected_outcome: Noon\r\n"
        "append_system_prompt: Be brief.\r\ndisallowed_tools: [Bash]\r\n---\r\n\r\nNew\r\n---\r\nMore\r\n",
        "evals/tide/graders/time.md": "---\ntype: regex\npattern: 12:30\nweight: 2.5\n---\nA note.",
        "evals/tide/graders/tone.md": "---\ntype: llm\nfocus: {source: file, path: a.md}\n---\n\nCalm.\n",
        "evals/tide/graders/word.md": "---\ntype: regex\nflags: i\n---\n\nebb\n",
    }
    suite = read(tmp_path, {"execution": execution}, files)
    (task,) = suite.tasks
    assert (task.id, task.prompt, task.max_turns, task.timeout) == ("tide", "New\n---\nMore", 5, 60)
    assert (task.system_prompt, task.denied_tools) == ("Be brief.", ("Bash",))
    assert task.env == (("EVAL_PORT", "Brest"),)
    assert [(check.id, check.description, check.weight, check.objective) for check in task.checks] == [
        ("good", "/noon/", 1, True),
        ("time", "/12:30/", 2.5, True),
        ("tone", "Of the file a.md: Calm.", 1, False),
        ("word", "/ebb/i", 1, True),
    ]
    assert suite.notices == ()
    assert read_suite(tmp_path / "evals/tide/prompt.md").tasks == suite.tasks


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_front_matter_stays_out_of_the_prompt_with_any_line_ending(tmp_path, ending):
    lines = ["", "--- ", "name: mare\u0301e", "expected_outcome: Noon", "---", "When?"]
    (task,) = read(tmp_path, files={"evals/tide/prompt.md": ending.join(lines)}).tasks
    assert (task.id, task.prompt) == ("marée", "When?")


def test_cases_are_found_at_any_depth_and_earlier_results_are_hidden(tmp_path):
    case = "name: a/b\nexecution: {prompt: p}"
    places = ("group/deep", "results/1", "tide/input")
    suite = read(tmp_path, files={f"evals/{place}/case.yaml": case for place in places})
    assert [task.id for task in suite.tasks] == ["a-b", "tide"]
    assert str(tmp_path / "evals/results") in read_suite(tmp_path / "evals/group/deep").sources


@pytest.mark.parametrize(
    ("grader", "reason"),
    [
        ({"type": "regex", "pattern": "(?<=a+)b"}, "Python cannot compile"),
        ({"type": "regex", "pattern": "a", "target": "mock_calls"}, "MCP"),
        ({"type": "tool_order", "before": "Read", "after": {"tool": "Bash", "input_match": "("}}, "pattern"),
        ({"type": "tool_used", "tool": "Skill"}, "one side only"),
        ({"type": "file_exists", "path": "a", "arm": "with-only"}, "one side only"),
        ({"type": "llm", "criteria": "Careful.", "focus": "trace"}, "transcript"),
        ({"type": "baseline", "baseline_file": "a.jsonl", "criteria": "As good."}, "stored transcript"),
        ({"type": "regex", "pattern": "a", "target": {"source": "file", "path": "../a"}}, "outside"),
    ],
)
def test_a_grader_that_cannot_be_honoured_is_named_and_is_no_check(tmp_path, grader, reason):
    suite = read(tmp_path, {"graders": [{"name": "odd", **grader}, GOOD]})
    assert [check.id for check in suite.tasks[0].checks] == ["good"]
    (notice,) = suite.notices
    assert notice.startswith("tide/odd: not scored")
    assert reason in notice


def test_settings_that_cannot_be_honoured_are_named_once_for_all_cases(tmp_path):
    files = {
        "evals/mocks/tides/get.md": "{}",
        "evals/other/case.yaml": "runs: 2\nexecution: {prompt: p, env: {ANTHROPIC_MODEL: x}}",
        "evals/chat/case.yaml": "execution: {prompt: p}\ncontext: {history_file: h.jsonl}",
        "evals/stray/prompt.md": "An input of some task.",
    }
    suite = read(tmp_path, {"runs": 5}, files)
    assert [(task.id, task.env) for task in suite.tasks] == [("other", ()), ("tide", ())]
    for words in (
        "other, tide: MCP mocks",
        "other, tide: runs is",
        "ANTHROPIC_MODEL",
        "chat: left out",
        "stray",
    ):
        assert words in "\n".join(suite.notices)


@pytest.mark.parametrize("written", [list, ", ".join])
def test_a_case_can_grant_the_web_tools_and_nothing_that_reaches_files(tmp_path, written):
    web = ("WebSearch", "WebFetch(domain:tides.example)")
    others = ("Write", "Read(//etc/**)", "Bash(echo WebFetch)", "mcp__files", "WebFetcher")
    for tools, notices in ((web, 0), ((*others, *web), 1)):
        suite = read(tmp_path, {"allowed_tools": written(tools)})
        assert (suite.tasks[0].allow.tools, len(suite.notices)) == (web, notices)


def test_a_case_is_yaml_1_2_with_merges_and_tags(tmp_path):
    case = """name: 007
execution: {prompt: no}
graders:
  - &first {type: regex, pattern: 2024-13-45, weight: 2}
  - {<<: *first, pattern: !!str 429}
"""
    (task,) = read(tmp_path, files={"evals/tide/case.yaml": case}).tasks
    assert (task.id, task.prompt) == ("007", "no")
    assert [(check.description, check.weight) for check in task.checks] == [("/2024-13-45/", 2), ("/429/", 2)]


def test_a_scaffold_script_is_passed_on_only_when_asked_for(tmp_path):
    case, files = {"context": {"scaffold_script": "make.sh"}}, {"evals/tide/make.sh": "touch a\r\n"}
    suite = read(tmp_path, case, files)
    assert suite.tasks[0].scaffold == ""
    assert "--scaffold" in suite.notices[0]
    suite = read(tmp_path, case, files, scaffold=True)
    assert (suite.tasks[0].scaffold, suite.notices) == ("touch a\n", ())


def test_a_scaffold_script_finds_the_files_beside_it(tmp_path):
    files = {"evals/tide/make.sh": 'cat "$(dirname "${BASH_SOURCE[0]}")/seed"', "evals/tide/seed": "ebb"}
    suite = read(tmp_path / "it's here", {"context": {"scaffold_script": "make.sh"}}, files, scaffold=True)
    assert subprocess.check_output(["bash", "-c", suite.tasks[0].scaffold], cwd=tmp_path) == b"ebb"


def test_added_folders_are_placed_without_the_cases_own_files(tmp_path):
    files = {"evals/tide/data/a.csv": "1", "evals/tide/graders/g.md": "---\ntype: llm\n---\nNoon"}
    suite = read(tmp_path, {"context": {"add_dirs": ["."]}}, files)
    assert [file.path for file in suite.tasks[0].files] == ["data/a.csv"]


@pytest.mark.parametrize(("name", "is_task"), [("", False), ('"tides"', False), ("tides-extra", True)])
def test_a_case_that_forbids_the_skill_is_a_request_that_should_not_trigger(tmp_path, name, is_task):
    grader = {"type": "tool_used", "tool": "Skill", "input_match": name, "min": 0, "max": 0, "arm": "both"}
    suite = read(tmp_path, {"graders": [grader]}, skill=tmp_path / "tides")
    assert (len(suite.tasks), suite.triggers.should_not) == ((1, ()) if is_task else (0, ("When?",)))


@pytest.mark.parametrize(
    ("grader", "words"),
    [
        ({"tool": "Edit", "max": 0}, "can never pass"),
        ({"tool": "Skill", "arm": "both"}, "without the skill"),
        ({"tool": "mcp__tides__get"}, "without its server"),
    ],
)
def test_a_grader_that_an_arm_cannot_pass_is_kept_with_a_warning(tmp_path, grader, words):
    suite = read(tmp_path, {"graders": [{"type": "tool_used", **grader}]})
    assert len(suite.tasks[0].checks) == 1
    assert words in suite.notices[0]


@pytest.mark.parametrize(
    ("case", "files", "words"),
    [
        ({"execution": {}}, {}, "tide has no prompt. Looked for"),
        ({"graders": [{"type": "regexp"}]}, {}, r'graders\[0\]: "type" must be one of regex'),
        ({"graders": [{**GOOD, "flag": "i"}]}, {}, "Did you mean 'flags'"),
        ({"graders": [{**GOOD, "match": "count:x"}]}, {}, '"match" must be'),
        ({"graders": [{**GOOD, "target": "answer"}]}, {}, '"target" must be last_message'),
        ({"graders": [{**GOOD, "weight": 0}]}, {}, '"weight" must be'),
        ({"context": {"scaffold_script": "../x.sh"}}, {"evals/x.sh": ""}, "outside the case's folder"),
        ({}, {"evals/tide/prompt.md": "---\nexpected_outcome: Noon\nWhen?"}, "never closed"),
        ({}, {"evals/tide/graders/a.md": "---\ntype: llm\nfocus: a: b\n---\n"}, "a.md, line 3"),
    ],
)
def test_a_broken_case_is_named(tmp_path, case, files, words):
    with pytest.raises(UserError, match=words):
        read(tmp_path, case, files, scaffold=True)
