import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from devtools.scripted import Reply, call
from devtools.world import LAUNCHER, ROOT, write_files
from outside_tools import required

pytestmark = pytest.mark.slow
TEXT = (ROOT / "docs" / "rashomon.yml").read_text("utf-8")
WITH_COMMENT = TEXT + re.search(r"```yaml\n(.*?)```", (ROOT / "docs" / "ci.md").read_text("utf-8"), re.S)[1]
WORKFLOW = yaml.safe_load(TEXT)
STEPS = {step["id"]: step for job in WORKFLOW["jobs"].values() for step in job["steps"] if "id" in step}
SHELLS = {
    "bash": [shutil.which("bash"), "--noprofile", "--norc", "-eo", "pipefail"],
    "python": [sys.executable],
}
ODD_NAME = "a b'$(touch ran)*é"


def skill(name, body="Be brief."):
    return {
        f".claude/skills/{name}/SKILL.md": f"---\ndescription: Use when asked about tides.\n---\n\n{body}\n"
    }


def run_step(world, name, matrix=None, **env):
    """Run a step as the runner does: its script from a file, and its expressions filled in."""
    step, temp = STEPS[name], world.folder / "runner"
    launcher = f'#!/bin/sh\nexec {shlex.join([sys.executable, str(LAUNCHER)])} "$@"\n'
    write_files(temp, {"step": step["run"], "bin/rashomon": launcher})
    (temp / "bin" / "rashomon").chmod(0o755)
    known = {f"${{{{ matrix.skill.{key} }}}}": value for key, value in (matrix or {}).items()}
    known["${{ secrets.ANTHROPIC_API_KEY }}"] = world.env["ANTHROPIC_API_KEY"]
    variables = {
        **world.env,
        **{key: str(value) for key, value in WORKFLOW["env"].items()},
        **{key: known[value] for key, value in step.get("env", {}).items()},
        "PATH": f"{temp / 'bin'}{os.pathsep}{world.env['PATH']}",
        "RUNNER_TEMP": str(temp),
        "GITHUB_OUTPUT": str(temp / "output"),
        "GITHUB_STEP_SUMMARY": str(temp / "summary"),
        **env,
    }
    argv = [*SHELLS[step["shell"]], temp / "step"]
    return subprocess.run(argv, cwd=world.repo, env=variables, capture_output=True, encoding="utf-8")


def merge_request(world, files, removed=(), meanwhile=None):
    """Leave what actions/checkout leaves: the pull request merged into its base. Gives the base."""
    world.git("checkout", "-q", "-b", "request")
    for name in removed:
        shutil.rmtree(world.repo / ".claude" / "skills" / name)
    world.commit(files)
    world.git("checkout", "-q", "main")
    world.commit(meanwhile)
    base = world.git("rev-parse", "--short=12", "HEAD").strip()
    world.git("checkout", "-q", "--detach")
    world.git("merge", "-q", "--no-ff", "-m", "Merge", "request")
    return base


def changed_skills(world):
    done = run_step(world, "find")
    assert done.returncode == 0, done.stderr
    (line,) = (world.folder / "runner" / "output").read_text().splitlines()
    return json.loads(line.removeprefix("skills="))


@pytest.mark.parametrize("text", [TEXT, WITH_COMMENT], ids=["as it is", "with the comment job"])
def test_actionlint_accepts_the_workflow(text, tmp_path):
    found = shutil.which("actionlint") or shutil.which("actionlint", path=ROOT / ".tools/actionlint/bin")
    done = subprocess.run(
        [required(found, "actionlint"), "-"], input=text, cwd=tmp_path, capture_output=True, encoding="utf-8"
    )
    assert (done.returncode, done.stdout) == (0, "")


def test_no_expression_is_pasted_into_a_script():
    jobs = yaml.safe_load(WITH_COMMENT)["jobs"].values()
    scripts = [step["run"] for job in jobs for step in job["steps"] if "run" in step]
    assert scripts and not any("${{" in script for script in scripts)


def test_each_changed_skill_gets_a_job_with_the_right_baseline(world):
    for name in (
        "edited",
        "referenced",
        "untouched",
        "deleted",
        "suite-only",
        "crlf",
        "moved-on",
        "old-name",
    ):
        world.write(skill(name))
    world.commit()
    base = merge_request(
        world,
        {
            **skill("edited", "Be exact."),
            **skill("new-name"),
            **skill(ODD_NAME),
            **skill("*"),
            **{path: text.replace("\n", "\r\n") for path, text in skill("crlf").items()},
            ".claude/skills/referenced/references/ports.md": "Brest\n",
            ".claude/skills/suite-only/evals/suite.yaml": "tasks: []\n",
            ".claude/skills/README.md": "Not a skill.\n",
        },
        removed=("deleted", "old-name"),
        meanwhile=skill("moved-on", "Changed on the base branch."),
    )
    jobs = changed_skills(world)
    assert {job["path"].removeprefix(".claude/skills/"): job["against"] for job in jobs} == {
        "edited": base,
        "referenced": base,
        "new-name": "none",
        ODD_NAME: "none",
        "*": "none",
    }
    assert len({job["name"] for job in jobs if re.fullmatch(r"[\w-]+", job["name"], re.ASCII)}) == len(jobs)


def test_a_request_that_changes_no_skill_starts_no_job(world):
    world.commit(skill("tides"))
    merge_request(world, {"README.md": "Hello\n"})
    assert changed_skills(world) == []


def test_installing_stops_until_the_git_url_is_filled_in(world):
    done = run_step(world, "install", PATH=str(world.tmp))  # an empty folder, so nothing can be installed
    assert done.returncode == 1 and "RASHOMON_GIT_URL: Fill it in" in done.stderr


def test_a_run_that_reaches_its_cap_fails_the_job_and_still_reports(world):
    world.model.script = lambda request: [call("Skill", skill=ODD_NAME), Reply("Done.")][request.step]
    suite = {
        f".claude/skills/{ODD_NAME}/evals/suite.yaml": "tasks: [{id: tide, prompt: When is high tide}]\n"
    }
    world.commit({**skill(ODD_NAME), **suite})
    base = merge_request(world, skill(ODD_NAME, "Be exact."))
    (job,) = changed_skills(world)

    evaluated = run_step(world, "evaluate", job, MAX_COST="0.001")
    assert evaluated.returncode == 3, evaluated.stderr
    assert run_step(world, "report").returncode == 0

    temp = world.folder / "runner"
    summary = (temp / "summary").read_text("utf-8")
    assert "is paused" in summary and "-Be brief.\n+Be exact." in summary
    assert f"against the version at {base}" in (temp / "report" / "report.html").read_text("utf-8")
    (manifest,) = world.repo.glob(".rashomon/runs/*/run.json")
    assert json.loads(manifest.read_bytes())["settings"]["confirm"]
    assert not (world.repo / "ran").exists()
