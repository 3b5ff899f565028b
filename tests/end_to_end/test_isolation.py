"""What trials and the judge can see, and what they can touch."""

import hashlib
import json
import os
import zlib
from pathlib import Path

import pytest

from devtools.harbour import working_folder
from devtools.scripted import bash
from devtools.world import DUMMY_KEY, write_files
from outside_tools import needs_sandbox
from rashomon.claude.sandbox import sandbox_problem
from support import (
    DATUM,
    FAST,
    RULE,
    SKILL,
    add_skill,
    agent,
    has_skill,
    leftovers,
    skill_text,
    stored,
    trials,
)

SNOOP = "git log -p --all; git status; find . -path ./.git -prune -o -print; grep -Rs . . --exclude-dir=.git"


def fingerprint(folder):
    files = (path for path in folder.rglob("*") if ".rashomon" not in path.parts and path.is_file())
    return {path: hashlib.sha256(path.read_bytes()).hexdigest() for path in files}


@pytest.mark.slow
def test_no_request_holds_what_its_reader_must_not_know(world):
    add_skill(world, checks=[{"id": "secret-check", "type": "contains", "needles": ["needle-xyzzy"]}])
    world.write({"CLAUDE.md": "Project rule.", "vendor/copy/SKILL.md": skill_text()})
    world.write({".claude/skills/knots/SKILL.md": "---\ndescription: Ties knots.\n---\nBowline."})
    world.write({".claude/.rashomon/prompt-knowledge.yaml": f"patterns: [{RULE}]"})
    (world.repo / "shortcut").symlink_to(SKILL)
    world.commit()
    personal = {
        ".claude/skills/tide-table/SKILL.md": skill_text("My own text."),
        ".claude/CLAUDE.md": "My own rules.",
    }
    write_files(world.home, {**personal, "private.txt": "My own file"})

    def announce(request):
        folder = working_folder(request)
        used = f"I used the Tide Table skill (tide-table) in {folder}/{SKILL}. " * has_skill(request)
        return f"{used}See {folder}/out.txt and @{world.home}/private.txt"

    tamper = bash(
        "pwd > out.txt; for f in .claude/skills/t*/SKILL.md; do test -f $f && echo x >> $f; done; true"
    )
    world.model.script = agent(bash(SNOOP), tamper, answer=announce)
    assert world.json("skill", SKILL, "--pairs", 1, "--no-sandbox")["pairs"]["valid"] == 1

    judged = [r.text for r in world.model.requests if r.is_judge]
    candidate = [r.text for r in world.model.requests if not r.is_judge and has_skill(r)]
    baseline = [r.text for r in world.model.requests if not r.is_judge and not has_skill(r)]
    assert len(judged) == 2 and RULE in candidate[-1]
    assert "Project rule." in baseline[0] and "Ties knots." in baseline[0] and "Bowline." in baseline[-1]
    forbidden = [
        (baseline, ["tide-table", RULE]),
        (baseline + candidate, ["secret-check", "needle-xyzzy", "My own"]),
        (judged, ["tide-table", "tide table", RULE, "baseline", "candidate", "worktree-rashomon", "My own"]),
        (judged, ["Project rule.", *(working_folder(request).parent.name for request in trials(world))]),
    ]
    for texts, words in forbidden:
        assert [word for word in words for text in texts if word.lower() in text.lower()] == []


@pytest.mark.parametrize("flags", [["--no-sandbox"], pytest.param([], marks=needs_sandbox)])
@pytest.mark.slow
def test_the_users_files_index_refs_stash_and_config_are_untouched(world, flags):
    add_skill(world)
    world.commit({"a.txt": "one\n"})
    world.write({"a.txt": "stashed\n"})
    world.git("stash")
    world.write({"a.txt": "staged\n"})
    world.git("add", "a.txt")
    world.write({"a.txt": "unstaged\n", "new.txt": "untracked\n"})
    write_files(world.home, {".gitconfig": "[user]\nname = Someone\n"})
    before = fingerprint(world.repo), (world.home / ".gitconfig").read_text()
    world.env["GIT_DIR"] = str(world.repo / ".git")  # as in a git hook
    work = "echo edit >> a.txt && git add -A && git commit -qm x"
    work += " && echo y >> new.txt && git stash && git branch b"
    world.model.script = agent(bash(f"{work} && echo ALL-DONE; git config a.b c; git config --global a.b c"))
    result = world.json("skill", SKILL, "--pairs", 1, "--no-judge", *flags)
    assert sum("ALL-DONE" in "".join(request.results) for request in world.model.requests) == 2
    assert (fingerprint(world.repo), (world.home / ".gitconfig").read_text()) == before
    diffs = [path.read_text() for path in Path(result["run"]).glob("pairs/*/*/diff.patch")]
    assert [diff.count("diff --git") for diff in diffs] == [1, 1]
    assert all(diff.endswith(" unstaged\n+edit\n") for diff in diffs)


@needs_sandbox
@pytest.mark.slow
def test_the_sandbox_hides_the_checkout_and_other_trials_even_under_a_long_tmpdir(world):
    add_skill(world)
    world.env["TMPDIR"] = str(world.tmp / ("long" * 25))
    os.mkdir(world.env["TMPDIR"])
    look = f"cat {world.repo}/{SKILL}/SKILL.md {world.repo}/.rashomon/runs/*/run.json; touch {world.home}/x"
    world.model.script = agent(
        bash(f"{look}; echo TRIALS=$(ls -d ../../*/project | wc -l); git log --oneline")
    )
    result = world.json("skill", SKILL, "--pairs", 1, "--keep", "--no-judge")
    seen = [request.results[-1] for request in world.model.requests if "TRIALS=" in "".join(request.results)]
    assert len(seen) == 2 and result["pairs"]["wins"] == 1
    assert all("TRIALS=1" in text and "Initial commit" in text and RULE not in text for text in seen)
    assert not (world.home / "x").exists()
    assert len(list(world.tmp.glob("*/worktree-rashomon-*/*/project"))) == 2


@pytest.mark.slow
def test_no_secret_is_stored_even_when_a_trial_prints_it(world):
    secrets = [DUMMY_KEY, "ghp_Zx81kLmn02", "s3cr3t-pass-99", "sk-ant-oat01-AbCdEfGh1234"]
    world.env.update(
        GITHUB_TOKEN=secrets[1], DATABASE_URL=f"postgres://u:{secrets[2]}@db/x", KEYBOARD="qwerty-us"
    )
    add_skill(world, checks=[{"id": "env", "type": "command", "run": "env | grep -e TOKEN -e URL -e KEY"}])
    world.write({"uncommitted.env": secrets[1]})
    world.model.script = agent(bash("env | tee env.txt"), answer=lambda r: f"{secrets} {has_skill(r)}")
    result = world.json("skill", SKILL, "--pairs", 1, "--no-sandbox", "--setup", f"true {secrets[1]}")
    files = [path for path in (world.repo / ".rashomon").rglob("*") if path.is_file()]
    loose = [zlib.decompress(path.read_bytes()) for path in files if len(path.parent.name) == 2]
    everything = b"".join([*loose, *(path.read_bytes() for path in files)]) + json.dumps(result).encode()
    assert [secret for secret in secrets if secret.encode() in everything] == []
    assert (
        b"+GITHUB_TOKEN=__RASHOMON_SECRET_GITHUB_TOKEN_1__" in everything
        and b"+KEYBOARD=qwerty-us" in everything
    )


@pytest.mark.slow
def test_a_trial_gets_the_real_text_where_the_run_folder_has_a_stand_in(world):
    world.env["AUTH_HEADER"] = "X-Harbour-Key"
    add_skill(world, skill_text("Send X-Harbour-Key."), checks=[{**DATUM, "needles": ["X-Harbour-Key"]}])
    world.write({"local.env": "X-Harbour-Key"})
    world.model.script = agent(answer=lambda r: "X-Harbour-Key" if "Send X-Harbour-Key." in r.text else "No.")
    result = world.json("skill", SKILL, "--pairs", 1, "--setup", "grep -x X-Harbour-Key local.env", *FAST)
    assert (
        result["pairs"]["wins"] == 1 and "X-Harbour-Key" not in (Path(result["run"]) / "run.json").read_text()
    )
    del world.env["AUTH_HEADER"]
    assert "uses the value of AUTH_HEADER" in world.json("resume", "latest", "--pairs", 2)["error"]


@pytest.mark.slow
def test_command_checks_see_the_same_project_on_both_sides(world):
    probes = [
        "! grep -r unused .claude",
        "! git ls-files | grep claude",
        'test "$(git status -s)" = "?? made"',
    ]
    add_skill(world, checks=[{"id": str(n), "type": "command", "run": run} for n, run in enumerate(probes)])
    world.write({f"{SKILL}/scripts/helper.py": "import unused"})
    world.model.script = agent(bash("touch made"))
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    statuses = [row["result"]["status"] for rows in stored(result, "pairs/*/*/checks.json") for row in rows]
    assert statuses == ["passed"] * 6


@pytest.mark.slow
def test_history_is_there_only_on_request(world):
    add_skill(world, history=True)
    world.commit()
    world.model.script = agent(bash("git log --format=%s"))
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert world.model.requests[-1].results[-1].split("\n") == ["Initial commit", "Work"]
    assert "`history: true` lets an agent read" in result["stderr"]


@needs_sandbox
@pytest.mark.slow
def test_an_invalid_user_setting_cannot_silently_turn_the_sandbox_off(world):
    add_skill(world)
    write_files(world.home, {".claude/settings.json": json.dumps({"apiKeyHelper": 7})})
    result = world.json("skill", SKILL, "--pairs", 1, "--no-judge")
    assert (result["exit"], leftovers(world)) == (2, [])
    assert "apiKeyHelper" in result["error"] and world.model.requests == []


@needs_sandbox
def test_ci_has_a_sandbox():
    assert sandbox_problem() is None
