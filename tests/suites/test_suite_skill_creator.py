import json

import pytest

from devtools.world import write_files
from rashomon.errors import UserError
from rashomon.model.task import Triggers
from rashomon.suites.foreign import input_files
from rashomon.suites.reader import read_suite

SKILL = "---\nname: tides\n---\nUse the harbour's table."


def read(skill, document, files=None):
    write_files(skill, {"SKILL.md": SKILL, "evals/evals.json": json.dumps(document), **(files or {})})
    return read_suite(skill / "evals/evals.json")


@pytest.mark.parametrize("key", ["prompt", "question", "task", "query"])
@pytest.mark.parametrize("wrapper", [None, "evals", "cases"])
def test_the_list_and_the_prompt_are_found_in_every_dialect(tmp_path, wrapper, key):
    entries = [{"id": 0, key: "When?"}, {"id": "low", key: "How low?"}, {key: "Where?"}]
    suite = read(tmp_path, {"skill_name": "tides", wrapper: entries} if wrapper else entries)
    assert [(task.id, task.prompt, task.checks) for task in suite.tasks] == [
        ("0", "When?", ()),
        ("low", "How low?", ()),
        ("task-3", "Where?", ()),
    ]
    assert suite.notices == ()


@pytest.mark.parametrize(
    ("fields", "criteria"),
    [
        ({"expected_output": "Noon"}, {"expected_output": "Expected result: Noon"}),
        ({"ground_truth": {"hour": 0}}, {"ground_truth": 'Expected result: {"hour": 0}'}),
        ({"assertions": ["A", "B"]}, {"assertions-1": "A", "assertions-2": "B"}),
        ({"assertions": [{"text": "A"}]}, {"assertions-1": "A"}),
        ({"assertions": [{"id": "a", "text": "A", "type": "regex", "pattern": "("}]}, {"a": "A"}),
        ({"assertions": [{"type": "not_contains", "pattern": "x"}]}, {"assertions-1": "not_contains: x"}),
        ({"expectations": ["A"]}, {"expectations-1": "A"}),
        ({"expected_behavior": ["A"]}, {"expected_behavior-1": "A"}),
        ({"expected_behavior": "A"}, {"expected_behavior-1": "A"}),
        ({"expected_output": "", "assertions": None, "trap": "T", "description": "D"}, {}),
    ],
)
def test_assertions_and_expected_results_become_criteria_for_the_judge(tmp_path, fields, criteria):
    (task,) = read(tmp_path, [{"prompt": "When?", **fields}]).tasks
    assert {check.id: check.description for check in task.checks} == criteria
    assert not any(check.objective for check in task.checks)


def test_requests_that_should_not_trigger_are_not_tasks(tmp_path):
    suite = read(
        tmp_path,
        [
            {"prompt": "a", "should_trigger": False},
            {"question": "b", "expected_skill": None, "ground_truth": "No skill."},
            {"question": "c", "expected_skill": "tides"},
            {"prompt": "d", "should_trigger": True},
            {"query": "e", "should_trigger": True},
        ],
    )
    assert [task.prompt for task in suite.tasks] == ["c", "d"]
    assert suite.triggers == Triggers(("d", "e"), ("a", "b"))
    assert "entry 2: the skill must not load" in suite.notices[0]


def test_files_are_placed_byte_for_byte_at_the_path_that_was_written(tmp_path):
    files = {"evals/files/a.bin": b"\xff\r\n", "evals/more/b.csv": "b", "data/c.csv": "c"}
    listed = ["evals\\files\\a.bin", "more", "./data/c.csv", {"path": "d.txt", "content": "d"}]
    (task,) = read(tmp_path, [{"prompt": "p", "files": listed}], files).tasks
    placed = {"evals/files/a.bin": b"\xff\r\n", "more/b.csv": b"b", "data/c.csv": b"c", "d.txt": b"d"}
    assert {file.path: file.data for file in task.files} == placed


@pytest.mark.parametrize(
    ("listed", "reason"),
    [
        ("SKILL.md", "part of the skill"),
        ("references", "part of the skill"),
        ("evals/copy.md", "a copy of the skill"),
        ("evals/evals.json", "holds the answers"),
        ("../outside.txt", "leaves the suite's folder"),
        ("link.txt", "links to a place outside"),
        ("missing.txt", "not found"),
        ({"path": "../x", "content": ""}, "not inside the worktree"),
        ({"path": ".git/config", "content": ""}, "configure git"),
    ],
)
def test_a_file_that_must_not_or_cannot_be_placed_is_named(tmp_path, listed, reason):
    write_files(
        tmp_path, {"outside.txt": "x", "tides/references/ports.md": "x", "tides/evals/copy.md": SKILL}
    )
    (tmp_path / "tides/link.txt").symlink_to("../outside.txt")
    suite = read(tmp_path / "tides", [{"id": "t", "prompt": "p", "files": [listed]}])
    assert suite.tasks[0].files == ()
    assert [reason in notice and notice.startswith("t: ") for notice in suite.notices] == [True]


def test_the_files_of_all_tasks_together_are_limited(tmp_path, monkeypatch):
    monkeypatch.setattr(input_files, "TOTAL_LIMIT", 5)
    with pytest.raises(UserError, match="a.txt for task-2.*exceed the limit"):
        read(tmp_path, [{"prompt": "p", "files": ["a.txt"]}] * 2, {"a.txt": "abc"})


def test_unusable_ids_and_unknown_keys_are_named(tmp_path):
    entries = [{"id": "../x", "prompt": "p"}, {"id": "x", "prompt": "p", "setup": "make"}]
    suite = read(tmp_path, {"evals": entries, "timeout": 5})
    assert [task.id for task in suite.tasks] == ["x", "x-2"]
    for words in ("renamed from '../x'", "x-2: keys that are not used: setup", "not used: timeout"):
        assert words in "\n".join(suite.notices)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ({"id": 7, "input": "p"}, r"entry 2 \(7\) has no prompt. Looked for prompt, question, task"),
        ("p", "entry 2: expected an object"),
        ({"query": "p", "should_trigger": "false"}, '"should_trigger" must be true or false'),
        ({"prompt": "p", "assertions": [{"id": 1}]}, r"assertions\[0\] has no wording. Looked for text"),
        ({"prompt": "p", "files": [3]}, r"files\[0\]"),
    ],
)
def test_an_unreadable_entry_is_named_with_the_keys_looked_for(tmp_path, entry, words):
    with pytest.raises(UserError, match=f"evals.json.*{words}"):
        read(tmp_path, [{"prompt": "fine"}, entry])
