"""Saving a subagent's reply from its transcript, whose entries are shaped as Claude Code writes them."""

import json

import pytest

from devtools.world import write_files
from lab_support import run

ASKED = {"type": "user", "message": {"content": "Go."}}


def said(text=None, tool=None, **marks):
    block = (
        {"type": "tool_use", "name": tool, "input": {"message": text}}
        if tool
        else {"type": "text", "text": text}
    )
    return {"type": "assistant", "message": {"content": [block]}, **marks}


@pytest.fixture
def record(tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))

    def saved(entries, agent="a1"):
        lines = "".join(json.dumps(entry) + "\n" for entry in (ASKED, *entries, {"type": "attachment"}))
        write_files(tmp_path, {"projects/p/s/subagents/agent-a1.jsonl": lines})
        words = ("--fixture-id", "f", "--variant", "A", "--source", "a.md", "--agent", agent)
        done, output = run("--record", "--out-dir", tmp_path / "W", *words), tmp_path / "W/f/A-run1.txt"
        return done, output.read_bytes() if output.exists() else None

    return saved


@pytest.mark.parametrize(
    "entries",
    [
        [said("Looking."), said(tool="Read"), ASKED, said("<a> &"), said(" b\r\n")],
        [said("<a> & b\r\n", "SubagentHandback"), ASKED],
    ],
)
def test_the_closing_reply_is_saved_exactly(record, entries):
    assert record(entries)[1] == b"<a> & b\r\n"


@pytest.mark.parametrize(
    ("entries", "agent", "message"),
    [
        ([said("API Error: 500", isApiErrorMessage=True)], "a1", "ended in an API error"),
        ([said("Looking."), said(tool="Read")], "a1", "has no reply"),
        ([], "a1", "has no reply"),
        ([said("Done.")], "*", "Check the id"),
    ],
)
def test_what_is_no_reply_is_neither_saved_nor_recorded(record, tmp_path, entries, agent, message):
    done, output = record(entries, agent)
    assert (done.code, output) == (2, None) and message in done.err and not (tmp_path / "W").exists()
