import json

from rashomon.claude.background_output import background_output
from rashomon.claude.stream import Stream


def test_only_the_end_of_a_file_in_the_temp_folder_is_read(tmp_path):
    temp = tmp_path / "temp"
    temp.mkdir()
    (temp / "long").write_bytes(b"x" * 1_000_000 + b"\xff refused")
    (tmp_path / "private").write_text("mine")
    (temp / "link").symlink_to(tmp_path / "private")
    long, link, gone = (background_output(str(temp / name), str(temp)) for name in ("long", "link", "gone"))
    assert long.endswith(" refused") and len(long) <= 100_000 and link == gone == ""


def test_a_command_that_ends_before_its_call_returns_keeps_its_ending():
    stream = Stream({"a.output": "refused"}.get)
    ended = {"tool_use_id": "a", "status": "failed", "output_file": "a.output", "summary": "It failed"}
    for event in (
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "a", "name": "Bash"}]}},
        {"type": "system", "subtype": "task_notification", **ended},
        {"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "a"}]}},
    ):
        stream.feed(json.dumps(event))
    assert [(step.failed, step.output) for step in stream.steps] == [(True, "It failed\nrefused")]
