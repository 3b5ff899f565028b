"""With no grader, Claude Code's own signals and the operating system's errors count, and nothing else."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from made_runs import manifest
from rashomon.claude.stream import Stream
from rashomon.model.manifest import Settings
from rashomon.model.task import Task
from rashomon.runner.obstacles.refusals import find_refusals

HOME = Path.home().as_posix()
RUN = manifest(repository="/srv/harbour")
TASK = Task("t", "Do it.")


def refusals(output, tool="Bash", failed=True, denied=False, run=RUN, task=TASK, **meta):
    result = {"type": "tool_result", "tool_use_id": "a", "content": output, "is_error": failed}
    stream = Stream()
    for event in (
        {"type": "assistant", "message": {"content": [{"type": "tool_use", "id": "a", "name": tool}]}},
        {"type": "user", "message": {"content": [result]}, "tool_result_meta": [{"id": "a", **meta}]},
        {"type": "result", "permission_denials": [{"tool_use_id": "a", "tool_name": tool}] if denied else []},
    ):
        stream.feed(json.dumps(event))
    return [f"{found.name}. {found.remedy}" for found in find_refusals(stream, stream.steps, run, task)]


@pytest.mark.parametrize(
    ("output", "words"),
    [
        (
            f"error: failed to create directory `{HOME}/.cargo/git`\n\nCaused by:\n"
            "  Read-only file system (os error 30)",
            "paths: [~/.cargo/git]",
        ),
        (f"go: could not create module cache: mkdir {HOME}/go: read-only file system", "paths: [~/go]"),
        (f" ENOENT  ENOENT: no such file or directory, mkdir '{HOME}/.pnpm'", "paths: [~/.pnpm]"),
        ("mkdir: /Library/Tides: Operation not permitted", "paths: [/Library/Tides]"),
        ("OSError: [Errno 30] Read-only file system: '/opt/tides.db'", "paths: [/opt/tides.db]"),
        ("/bin/bash: line 3: .claude/settings.json: Read-only file system", "[.claude/settings.json]"),
        ("NotADirectoryError: [Errno 20] Not a directory: '.git/hooks/x'", "give --no-sandbox"),
        ("mkdir: cannot create directory ‘.vscode’: File exists", "paths: [.vscode]"),
        ("kill: (1) - Operation not permitted", "Give --no-sandbox"),
        ("Exit code 127\nzsh:1: command not found: gauge", "the program gauge was"),
        ("Exit code 127\n/bin/bash: line 3: gauge: command not found", "the program gauge was"),
        ("Exit code 2\n/bin/sh: 1: gauge: not found\nmake: *** Error 127", "the program gauge was"),
        ("Exit code 127\nbash: gauge: Kommando nicht gefunden.", "a program was missing"),
        ("psql: error: connection to server at 127.0.0.1 failed: Connection refused", "Give --no-sandbox"),
        ("socket.gaierror: [Errno -3] Temporary failure in name resolution", "the network was blocked"),
        ("cat: /srv/harbour/notes.md: No such file or directory", "is in your checkout"),
    ],
)
def test_the_systems_error_counts_in_any_tools_words_but_only_in_a_step_that_failed(output, words):
    (found,) = refusals(output)
    assert words in found
    assert refusals(output, failed=False) == []


@pytest.mark.parametrize(
    "output", ["Tunnel connection failed", "<sandbox_violations>deny network-outbound a"]
)
def test_source_that_a_search_prints_is_no_refusal(output):
    assert refusals(f"client.py:9: {output}", failed=False) == []


@pytest.mark.parametrize(
    "output",
    [
        "Exit code 4\nERROR: file or directory not found: tests/test_tides.py",
        "Exit code 4\nERROR: not found: /project/tests/test_tides.py::test_ebb",
        "Exit code 1\nLookupError: not found",
    ],
)
def test_a_missing_test_or_record_is_no_missing_program(output):
    assert refusals(output) == []


def test_a_blocked_host_counts_though_a_pipe_hides_the_failure():
    (found,) = refusals("403", failed=False, blocked_hosts=["pypi.org:443"])
    assert found == "the host pypi.org was blocked. Give the suite `allow: {domains: [pypi.org]}`."


@pytest.mark.parametrize(
    ("tool", "said"),
    [("Workflow", "Review dynamic workflow before running"), ("Bash", "This command requires approval")],
)
def test_a_call_that_needed_approval_counts_whatever_was_said(tool, said):
    (found,) = refusals(said, tool, denied=True)
    assert f"tools: [{tool}]" in found


@pytest.mark.parametrize("by", ["rule", "hook"])
def test_the_projects_own_refusals_do_not_count(by):
    assert refusals("Permission to use Bash has been denied.", denied=True, refused_by=by) == []


def test_a_tool_that_is_absent_on_purpose_or_made_up_does_not_count():
    said = "<tool_use_error>Error: No such tool available: {}</tool_use_error>".format
    assert "MCP server charts" in refusals(said("mcp__charts__find"), "mcp__charts__find")[0]
    assert "`user:`" in refusals(said("AskUserQuestion"), "AskUserQuestion")[0]
    assert refusals(said("Chart"), "Chart") == []
    denying = replace(TASK, denied_tools=("mcp__charts__find",))
    assert refusals(said("mcp__charts__find"), "mcp__charts__find", task=denying) == []
    testing = replace(RUN, candidate=replace(RUN.candidate, mcp_servers='{"charts": {}}'))
    assert refusals(said("mcp__charts__find"), "mcp__charts__find", run=testing) == []


@pytest.mark.parametrize(
    ("tested", "missing", "counts"),
    [
        ("mongodb", "team_db", True),
        ("docs", "google_docs", True),
        ("charts", "remote_command", True),
        ("plugin:tides:charts", "plugin_tides_charts", False),
        ("plugin:tides:charts", "charts", False),
        ("sea.charts", "sea_charts", False),
    ],
)
def test_only_the_very_server_under_test_is_meant_to_be_missing(tested, missing, counts):
    servers = json.dumps({tested: {"command": "serve"}})
    testing = replace(RUN, candidate=replace(RUN.candidate, mcp_servers=servers))
    tool = f"mcp__{missing}__find"
    assert bool(refusals(f"No such tool available: {tool}", tool, run=testing)) is counts


def test_without_a_sandbox_an_unwritable_path_is_not_our_doing():
    assert (
        refusals("touch: /mnt/a: Read-only file system", run=manifest(settings=Settings(sandbox=False))) == []
    )
