"""The guard as Claude Code starts it: a process of its own, with the call on standard input."""

import json
import subprocess
import sys

import pytest

from rashomon.claude import file_guard


@pytest.fixture
def guard(tmp_path):
    rules = {"writable": [str(tmp_path / "café")], "unreadable": [str(tmp_path)], "readable": []}
    (tmp_path / "rules.json").write_text(json.dumps(rules))
    argv = [sys.executable, "-I", "-S", file_guard.__file__, tmp_path / "rules.json"]
    return lambda text: subprocess.run(argv, input=text.encode(), capture_output=True).returncode


@pytest.mark.parametrize("style", [{"ensure_ascii": False}, {"indent": 2}])
@pytest.mark.parametrize(("path", "code"), [("a 🌊.txt", 0), ("../café/a", 0), ("../cafe/a", 2)])
def test_a_call_is_read_however_its_json_is_written(guard, tmp_path, style, path, code):
    given = {"content": '"file_path": "a"\n\\', "offset": 1, "share": 1e-3, "all": None, "file_path": path}
    call = {"cwd": str(tmp_path / "café"), "tool_name": "Write", "tool_input": given}
    assert guard(f" {json.dumps(call, **style)}\n") == code


@pytest.mark.parametrize("text", ["", "{", '{"tool_name": "Read"', "[]", "Read"])
def test_a_call_that_cannot_be_read_is_refused(guard, text):
    assert guard(text) == 2
