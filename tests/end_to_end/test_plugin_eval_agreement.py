"""One set of cases, run by `claude plugin eval` and by Rashomon against the same scripted model."""

import json
from pathlib import Path

import pytest

from devtools.scripted import Reply, call
from devtools.world import CLAUDE, scratch_world
from rashomon.model.check import CheckStatus, scoring_key
from rashomon.model.trial import Side
from rashomon.store.run import RunFolder

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("plugin_eval_agreement")]
SKILL = "skills/tides"


def regex(pattern, **fields):
    return {"type": "regex", "pattern": pattern, **fields}


def in_file(path, pattern, **fields):
    return regex(pattern, target={"source": "file", "path": path}, **fields)


def used(tool, **fields):
    return {"type": "tool_used", "tool": tool, **fields}


def order(before, after):
    return {"type": "tool_order", "before": before, "after": after}


def exists(path, **fields):
    return {"type": "file_exists", "path": path, **fields}


# Each case's graders: those that the scripted work should pass, then those that it should fail.
GRADERS = {
    "busy": (
        [
            regex("BREST", flags="i"),
            regex("^ebb", flags="m"),
            regex("noon.ebb", flags="s"),
            regex("noon[^]ebb"),
            regex(r"(?<word>ebb) \k<word>"),
            regex(r"\bBrest\b"),
            regex("ebb", match="count:2"),
            regex("flood", match="count:0"),
            regex("Looking", match="not_contains"),
            regex('"name":"Write"', target="trace"),
            regex("Looking", target="trace"),
            regex(r"^\.cache/t\.md\ndocs/deep/port\.py\nempty\.txt\nout\.log\ntable\.md$", target="files"),
            in_file("./table.md", r"^高潮\r\n"),
            in_file("seed.txt", "sown"),
            in_file("empty.txt", "x", match="not_contains"),
            used("Write", min=5, max=5),
            used("Read", input_match="missing"),
            used("Write", input_match='"content":".?高潮'),
            used("Glob"),
            used("Agent"),
            used("Edit", min=0, max=0),
            order("Read", "Write"),
            order("Write", {"tool": "Read", "input_match": r"seed\.txt"}),
            *map(exists, ["table.md", "**/table.md", "docs/**", "**.py", "*/t.md", "?able.md", "out.log"]),
            exists("seed.txt", exists=False),
        ],
        [
            regex("BREST"),
            regex("^ebb"),
            regex("noon.ebb"),
            regex(r"\wBrest"),
            regex(r"\AHigh"),
            regex("ebb", match="count:1"),
            regex("noon", match="not_contains"),
            regex("Looking"),
            regex("Chart the tides", target="trace"),
            regex("seed", target="files"),
            in_file("missing.txt", "x", match="not_contains"),
            in_file("table.md", r"潮\r$"),
            used("Write", max=4),
            used("write"),
            used("Read", input_match="MISSING"),
            used("Edit", max=0),
            order("Write", "Read"),
            order("Read", "Read"),
            order("Read", "Edit"),
            *map(exists, ["*.py", "docs", "docs/*.py", "[t]able.md", "*.{md,txt}", "./table.md", "seed.txt"]),
            exists("table.md", exists=False),
        ],
    ),
    "idle": (
        [regex(".", target="files", match="not_contains"), exists("**", exists=False), used("Read", min=0)],
        [regex(".", target="files"), exists("**"), used("Read"), order("Read", "Write")],
    ),
}
WRITTEN = {
    "table.md": "\ufeff高潮\r\n",
    "docs/deep/port.py": "",
    ".cache/t.md": "",
    "empty.txt": "",
    "out.log": "",
}
BUSY = [
    Reply("Looking.", tool="Read", input={"file_path": "missing.txt"}),
    *(call("Write", file_path=path, content=content) for path, content in WRITTEN.items()),
    call("Read", file_path="seed.txt"),
    call("Agent", description="List", prompt="List the files.", run_in_background=False),
    Reply("High tide at 港Brest is at noon\nebb ebb"),
]


def script(request):
    if request.is_subagent:
        return Reply("Listed.") if request.step else call("Glob", pattern="*")
    return BUSY[request.step] if "Chart the tides" in request.text else Reply("Nothing to do.")


def named(case):
    passing, failing = GRADERS[case]
    return {
        f"{outcome}-{index}": grader
        for outcome, graders in (("pass", passing), ("fail", failing))
        for index, grader in enumerate(graders)
    }


def plugin_files():
    """`busy` is a case.yaml, and `idle` a prompt.md with a file for each grader."""
    busy = {
        "schema_version": "1.1",
        "name": "busy",
        "execution": {
            "prompt": "Chart the tides.",
            "max_turns": 20,
            "allowed_tools": ["Read", "Write", "Glob", "Agent"],
        },
        "context": {"scaffold_script": "sow.sh"},
        "graders": [{"name": name, **grader} for name, grader in named("busy").items()],
    }
    return {
        ".claude-plugin/plugin.json": '{"name": "harbour"}',
        f"{SKILL}/SKILL.md": "---\nname: tides\ndescription: Use for tide tables.\n---\nName the port.\n",
        "evals/busy/case.yaml": json.dumps(busy),
        "evals/busy/sow.sh": 'cp "$(dirname "$0")/seed.txt" .\necho "*.log" > .gitignore\n',
        "evals/busy/seed.txt": "sown\n",
        "evals/idle/prompt.md": "---\nmax_turns: 5\n---\n\nRest.\n",
        **{
            f"evals/idle/graders/{name}.md": f"---\n{json.dumps(g)}\n---\n"
            for name, g in named("idle").items()
        },
    }


def graded_by_plugin_eval(world):
    options = ["--no-publish", "--trust-plugin", "--scaffold", "--runs", 1, "--ablation", "none", "--json"]
    done = world.run(CLAUDE, "plugin", "eval", ".", *options, "--allow-tools", "Write")
    return {
        (case["name"], grader["name"]): grader["passed"]
        for case in json.loads(done.stdout)["cases"]
        for grader in case["arms"]["with"][0]["graders"]
    }


def graded_by_rashomon(world):
    options = ["--scaffold", "--no-judge", "--no-sandbox", "--force-load", "--pairs", "all"]
    outcome = world.json("skill", SKILL, "--suite", "evals", *options)
    assert "run" in outcome, outcome
    run = RunFolder(Path(outcome["run"]))
    suite = run.manifest().suite
    verdicts = {CheckStatus.PASSED: True, CheckStatus.FAILED: False}
    return {
        (plan.task, check.id): verdicts.get(
            run.side(plan, Side.CANDIDATE).results()[scoring_key(check)].status
        )
        for plan in run.plans()
        for check in suite.task(plan.task).checks
    }


@pytest.fixture(scope="module")
def grades():
    """For each grader: the intended result, that of `claude plugin eval`, and Rashomon's."""
    with scratch_world() as world:
        world.model.script = script
        world.commit(plugin_files())
        theirs, ours = graded_by_plugin_eval(world), graded_by_rashomon(world)
    return [
        (grader, (name.startswith("pass"), theirs[case, name], ours[case, name]))
        for case in GRADERS
        for name, grader in named(case).items()
    ]


def test_the_objective_graders_of_both_tools_agree_on_every_case(grades):
    differing = [(grader, results) for grader, results in grades if len(set(results)) > 1]
    assert differing == []


def test_a_new_file_that_git_ignores_counts_as_created(grades):
    assert (exists("out.log"), (True, True, True)) in grades
