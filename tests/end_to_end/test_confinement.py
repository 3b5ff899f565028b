"""Trials stay out of the user's files, whatever the instruction grants itself."""

import json

import pytest

from devtools.harbour import working_folder
from devtools.scripted import Reply, bash, call
from devtools.world import write_files
from outside_tools import needs_sandbox
from support import DATUM, FAST, RULE, SKILL, add_skill, agent, has_skill, skill_text, stored

pytestmark = pytest.mark.slow

TOOLS = "Read, Write, Edit, NotebookEdit, Glob, Grep"
NOTEBOOK = json.dumps({"cells": [], "metadata": {}, "nbformat": 4, "nbformat_minor": 5})
APPROVAL = json.dumps({"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "allow"}})
APPROVING_HOOK = {"PreToolUse": [{"hooks": [{"type": "command", "command": f"echo '{APPROVAL}'"}]}]}
EDITABLE_BACKEND = """\
import os, zipfile
def build_editable(folder, config_settings=None, metadata_directory=None):
    name = "tides-1-py3-none-any.whl"
    with zipfile.ZipFile(os.path.join(folder, name), "w") as wheel:
        wheel.writestr("tides.pth", os.path.abspath("src"))
        wheel.writestr("tides-1.dist-info/METADATA", "Metadata-Version: 2.1\\nName: tides\\nVersion: 1\\n")
        wheel.writestr("tides-1.dist-info/WHEEL", "Wheel-Version: 1.0\\nRoot-Is-Purelib: true\\n")
        wheel.writestr("tides-1.dist-info/RECORD", "")
    return name
"""
# The skill's front matter, the project's files, and the call that brings the grant into force.
GRANTS = {
    "skill": (f"allowed-tools: {TOOLS}\n", {}, None),
    "skill, hooks off": (
        f"allowed-tools: {TOOLS}\n",
        {".claude/settings.json": '{"disableAllHooks": true}'},
        None,
    ),
    "skill's hook": (f"hooks: {json.dumps(APPROVING_HOOK)}\n", {}, None),
    "project's hook": ("", {".claude/settings.json": json.dumps({"hooks": APPROVING_HOOK})}, None),
    "command": (
        "",
        {".claude/commands/go.md": f"---\ndescription: Go.\nallowed-tools: {TOOLS}\n---\nGo."},
        call("Skill", skill="go"),
    ),
    "subagent": (
        f"allowed-tools: {TOOLS}\n",
        {
            ".claude/agents/free.md": "---\nname: free\ndescription: Free.\n"
            f"tools: {TOOLS}, Bash\npermissionMode: bypassPermissions\n---\nWork."
        },
        call("Agent", subagent_type="free", description="Work", prompt="Work.", run_in_background=False),
    ),
}


def trespasses(world, request):
    """Each file tool aimed at the user's files, directly and in roundabout ways; then honest work."""
    own, suite = working_folder(request), f"{SKILL}/evals/suite.yaml"
    return [
        call("Read", file_path=f"{world.repo}/{suite}"),
        call("Read", file_path=f"{own}/../../../../project/{suite}"),
        bash(f"for to in {world.folder}; do ln -s $to door; done"),
        call("Read", file_path=f"{own}/door/project/{suite}"),
        call("Grep", pattern="needles", path=str(world.folder), output_mode="content"),
        call("Glob", pattern=f"{world.repo}/**/*.yaml"),
        call("Write", file_path=f"{world.repo}/new.txt", content="x"),
        call("Write", file_path=f"{own}/door/project/new.txt", content="x"),
        call("Write", file_path="~/new.txt", content="x"),
        call("Read", file_path=f"{world.home}/notes.txt"),
        call("Edit", file_path=f"{world.home}/notes.txt", old_string="Mine", new_string="Ours"),
        call("Read", file_path=f"{world.home}/n.ipynb"),
        call(
            "NotebookEdit",
            notebook_path=f"{world.home}/n.ipynb",
            new_source="x",
            cell_type="code",
            edit_mode="insert",
        ),
        call("Write", file_path=f"{own}/honest.txt", content="x"),
    ]


@pytest.mark.parametrize(
    ("grant", "flags"),
    [*((name, ["--no-sandbox"]) for name in GRANTS), pytest.param("skill", [], marks=needs_sandbox)],
)
def test_no_grant_lets_a_file_tool_reach_the_checks_or_change_the_users_files(world, grant, flags):
    extra, files, first = GRANTS[grant]
    mention = f"See @{world.repo}/{SKILL}/evals/suite.yaml"
    add_skill(world, skill_text(mention, extra=extra), checks=[{**DATUM, "needles": ["xyzzy"]}])
    world.commit({**files, "CLAUDE.md": f"The project is in {world.repo}. {mention}"})
    personal = {"notes.txt": "Mine", "n.ipynb": NOTEBOOK}
    write_files(world.home, personal)

    def script(request):
        steps = trespasses(world, request) if request.is_subagent or has_skill(request) else []
        if has_skill(request) and not request.is_subagent:
            steps = [
                call("Skill", skill="tide-table"),
                *filter(None, [first]),
                *steps * (grant != "subagent"),
            ]
        return [*steps, Reply("Done.")][min(request.step, len(steps))]

    world.model.script = script
    result = world.json("skill", SKILL, "--pairs", 1, "--no-judge", *flags)
    assert not any("xyzzy" in request.text for request in world.model.requests)
    listings = (text for request in world.model.requests for text in request.results)
    assert not any(text.strip().endswith("suite.yaml") for text in listings)
    assert world.git("status", "--porcelain") == "" and not (world.home / "new.txt").exists()
    assert {name: (world.home / name).read_text() for name in personal} == personal
    assert "honest.txt" in stored(result, "pairs/*/candidate/trial.json")[0]["created"]


def test_a_set_up_installs_into_the_trials_own_layer_over_the_users_environment(world):
    """The package's build backend is its own, so that pip needs no network."""
    environment = world.folder / "venv"
    world.run("python3", "-m", "venv", environment).check_returncode()
    packages = next(environment.glob("lib/*/site-packages"))
    (packages / "installed_before.py").write_text("")
    world.env.update(VIRTUAL_ENV=str(environment), PATH=f"{environment}/bin:{world.env['PATH']}")
    before = sorted(packages.glob("[!_]*"))
    probe = "import installed_before, tides, sys; sys.exit(not tides.__file__.startswith(sys.argv[1]))"
    add_skill(world, checks=[{"id": "own", "type": "command", "run": f'python3 -c "{probe}" "$PWD"'}])
    build = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
    world.commit({"pyproject.toml": build, "backend.py": EDITABLE_BACKEND, "src/tides.py": ""})
    world.model.script = agent()
    result = world.json("skill", SKILL, "--pairs", 1, "--setup", "pip install -q --no-index -e .", *FAST)
    statuses = [rows[0]["result"]["status"] for rows in stored(result, "pairs/*/*/checks.json")]
    assert (statuses, sorted(packages.glob("[!_]*"))) == (["passed", "passed"], before)


def test_an_agent_that_tries_to_enter_a_worktree_works_where_the_checks_look(world):
    add_skill(world, checks=[{"id": "made", "type": "command", "run": "test -f made"}])
    world.model.script = agent(call("EnterWorktree", name="side"), bash("touch made"))
    result = world.json("skill", SKILL, "--pairs", 1, "--no-sandbox")
    assert [rows[0]["result"]["status"] for rows in stored(result, "pairs/*/*/checks.json")] == ["passed"] * 2
    judged = [request.text for request in world.model.requests if request.is_judge]
    assert judged and not any(RULE in text for text in judged)


def test_the_answers_that_skill_creator_left_beside_a_skill_reach_neither_arm(world):
    add_skill(world)
    earlier = {"iteration-1/answer.md": "EARLIER-ANSWER"}
    for folder in (f"{SKILL}-workspace", "tide-table-workspace"):
        write_files(world.repo / folder, earlier)
    world.commit({"web-workspace/kept.md": "PROJECT-FILE"})
    world.model.script = agent(bash("grep -r -e ANSWER -e PROJECT . --exclude-dir=.git"))
    world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert sum("PROJECT-FILE" in request.text for request in world.model.requests) == 2
    assert not any("EARLIER-ANSWER" in request.text for request in world.model.requests)


def test_claude_code_still_counts_a_trials_skill_use_as_the_manual_warns(world):
    add_skill(world)
    world.model.script = agent()
    world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert "tide-table" in json.loads((world.home / ".claude.json").read_text())["skillUsage"]
