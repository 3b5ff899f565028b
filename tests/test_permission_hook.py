"""What the plugin's hook lets through, what it asks about, and what it leaves to the user's own rules."""

import json
import random
import shlex
import subprocess
import sys
from contextlib import suppress

import pytest

from devtools.reference import _subparsers
from permissions import FREE, REASONS, SCRIPTS, decide
from rashomon.cli.main import COMMANDS, _bind_tasks, build_parser

SCRIPT, LAB = (f'python3 "{SCRIPTS / name}"' for name in ("evaluate.py", "score_outputs.py"))


@pytest.fixture
def project(tmp_path):
    for name in ("project/.git", "project/.rashomon/drafts", "project/src"):
        (tmp_path / name).mkdir(parents=True)
    (tmp_path / "project/.rashomon/drafts/link").symlink_to("../../src")
    (tmp_path / "private.txt").touch()
    return tmp_path / "project"


def event(folder, tool="Bash", mode="default", **given):
    return {"tool_name": tool, "tool_input": given, "cwd": str(folder), "permission_mode": mode}


def verdict(folder, *words, **given):
    decision = decide(event(folder, *words, **given), folder)
    return decision and decision.verdict


@pytest.mark.parametrize(
    ("expected", "command"),
    [
        ("allow", f"{SCRIPT} draft tide-notes"),
        ("allow", f"  {SCRIPT} wait latest --seconds 100 2>&1\n"),
        ("allow", f"{SCRIPT} skill --help"),
        ("allow", f"{SCRIPT} knowledge list --json"),
        ("allow", f"{SCRIPT} skill 'my skill' --dry-run --model 'opus[1m]'"),
        (
            "allow",
            f"{SCRIPT} mine --test 'a && b {{tests}}' --setup 'ln -s \"$RASHOMON_REPO/x\" .' --dry-run",
        ),
        ("allow", f"{LAB} --aggregate --out-dir .rashomon/lab/one"),
        *(("allow", f"{SCRIPT} {name} tide --dry-run") for name in ("probe", "improve", "sweep")),
        *(("ask", f"{SCRIPT} {name} tide") for name in ("probe", "improve", "sweep")),
        (None, f"{SCRIPT} sweep --dry-run --join ../runs"),
        (None, f"{SCRIPT} sweep --dry-run --output src"),
        ("ask", f"{SCRIPT} skill tide --detach"),
        ("ask", f"{SCRIPT} skill tide --task --dry-run"),
        ("ask", f"{SCRIPT} prompt -- --dry-run b"),
        ("ask", f"{SCRIPT} mine --test true --no-model"),
        ("ask", f"{SCRIPT} resume latest"),
        ("ask", f"{SCRIPT} install tide"),
        ("ask", f"{SCRIPT} knowledge remove list && {SCRIPT} knowledge list"),
        (None, f"{SCRIPT} rescore latest"),
        (None, f"{SCRIPT} doctor"),
        (None, f"{SCRIPT} skill tide --dry-run --claude ./program"),
        (None, f"{SCRIPT} skill tide --dry-run --claude=./program"),
        (None, f"{SCRIPT} report latest --out'put' notes.md"),
        (None, f"{SCRIPT} prompt ../private.txt b --dry-run"),
        (None, f"{SCRIPT} skill tide --suite=../private.txt --dry-run"),
        (None, f"{LAB} --aggregate --out-dir .rashomon/lab/one --out-dir=src"),
        (None, f"PYTHONPATH=. {SCRIPT} list"),
        (None, "python3 scripts/evaluate.py list"),
        (None, "python3 /elsewhere/scripts/evaluate.py list"),
        *(
            (None, f"{SCRIPT} list {tail}")
            for tail in (
                "; id",
                "&& id",
                "\nid",
                "| id",
                "& id",
                "> a",
                "$(id)",
                '"`id`"',
                "*",
                "{a,b}",
                "'",
                "\\",
            )
        ),
    ],
)
def test_only_a_plain_free_command_of_ours_is_let_through(project, expected, command):
    assert verdict(project, command=command) == expected


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("probe tide --max-cost '12.50' --detach", "stops at $12.50."),
        ("mine --test true --max-cost=2", "stops at $2."),
        ("resume latest --max-cost 30", "$30, counting what the run has spent"),
        ("resume latest", "no cap, unless"),
        ("improve tide", "no cap on the cost"),
        ("skill tide --task '--max-cost=1'", "no cap on the cost"),
        ("skill tide --task=--max-cost 1", "no cap on the cost"),
        ("prompt -- --max-cost 1", "no cap on the cost"),
        ("skill tide --max-cost 1e3", "cannot be read"),
        ("skill tide --max-cost 1 --max-cost 90", "cannot be read"),
        (f"skill tide --max-cost 1 && {SCRIPT} sweep", "cannot be read"),
    ],
)
def test_the_question_names_the_amount_only_if_the_line_is_held_to_it(project, words, said):
    assert said in decide(event(project, command=f"{SCRIPT} {words}"), project).reason


def test_every_command_that_takes_a_cap_is_asked_about():
    parsers = {name: _subparsers(build_parser(name))[name] for name in COMMANDS}
    capped = {name for name, parser in parsers.items() if "--max-cost" in parser.format_help()}
    assert capped - {"rescore"} == {name for name, reason in REASONS.items() if "{cap}" in reason}


def test_leaving_the_sandbox_and_plan_mode_are_the_users_to_decide(project):
    assert verdict(project, command=f"{SCRIPT} list", dangerouslyDisableSandbox=True) is None
    assert verdict(project, "Write", "plan", file_path=".rashomon/drafts/a/SKILL.md") is None


@pytest.mark.parametrize(
    ("expected", "tool", "path"),
    [
        ("allow", "Write", "drafts/tide/evals/suite.yaml"),
        ("allow", "Edit", "lab/one/A/scores.json"),
        ("allow", "Read", "runs/1/run.json"),
        (None, "Write", "runs/1/run.json"),
        (None, "Write", "drafts/tide/.claude/settings.json"),
        (None, "Write", "drafts/../../src/a.py"),
        (None, "Write", "drafts/tide/HEAD"),
        (None, "Write", "drafts/link/a.py"),
        (None, "Read", "../../private.txt"),
    ],
)
def test_only_working_files_are_let_through_also_from_a_subfolder(project, expected, tool, path):
    for folder in (project, project / "src"):
        assert verdict(folder, tool, file_path=f"{project}/.rashomon/{path}") == expected


@pytest.mark.slow
def test_what_the_hook_takes_for_a_dry_run_is_one_to_the_script(project):
    assert {*FREE, *REASONS} <= set(COMMANDS)
    chance, allowed = random.Random(0), 0
    pool = ["--dry-run", "--dry-run", "--task", "--setup", "--test", "--", "a", "--task=--dry-run", "--json"]
    for _ in range(1500):
        words = [chance.choice(list(REASONS)), *chance.choices(pool, k=chance.randint(1, 4))]
        if verdict(project, command=f"{SCRIPT} {shlex.join(words)}") == "allow":
            with suppress(SystemExit):  # refused, so nothing runs
                assert build_parser(words[0]).parse_args(_bind_tasks(words)).dry_run, words
                allowed += 1
    assert allowed > 20


@pytest.mark.parametrize(
    ("entry", "mode", "asks"),
    [("cli", "default", True), ("sdk-cli", "default", False), ("cli", "bypassPermissions", False)],
)
def test_it_asks_only_where_someone_wants_to_be_asked(project, entry, mode, asks):
    printed = subprocess.check_output(
        [sys.executable, SCRIPTS / "permissions.py"],
        input=json.dumps(event(project, "Bash", mode, command=f"{SCRIPT} install tide")).encode(),
        env={"CLAUDE_PROJECT_DIR": str(project), "CLAUDE_CODE_ENTRYPOINT": entry},
    )
    assert b'"permissionDecision": "ask"' in printed if asks else not printed
