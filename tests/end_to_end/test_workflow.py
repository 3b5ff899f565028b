"""The workflows of the manual, played as GitHub plays them: each job in a folder of its own."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest
import yaml

from devtools.world import LAUNCHER, ROOT, write_files
from outside_tools import required
from support import agent, skill_text, suite_text

pytestmark = pytest.mark.slow
FILES = {path.stem: path for path in sorted((ROOT / "docs" / "workflows").glob("*.yml"))}
ODD_NAME = "a'$(touch${IFS}ran)*é"


class Actions:
    """Runs the scripts, and stands in for the actions and for the steps that install."""

    def __init__(self, world, name, expressions=None, **env):
        self.world, self.workflow = world, yaml.safe_load(FILES[name].read_text("utf-8"))
        self.env = {**self.workflow["env"], **env}
        self.folder, self.machines = world.folder / name, 0
        self.expressions = {
            "secrets.ANTHROPIC_API_KEY": world.env["ANTHROPIC_API_KEY"],
            "steps.upload.outputs.artifact-url": "https://example.com/artifact",
            **(expressions or {}),
        }
        launcher = f'#!/bin/sh\nexec {shlex.join([sys.executable, str(LAUNCHER)])} "$@"\n'
        write_files(self.folder, {"bin/rashomon": launcher})
        (self.folder / "bin/rashomon").chmod(0o755)

    def play(self, lost=()):
        """Whether the last job passed, and its summary. The machines in `lost` die before they begin."""
        shutil.rmtree(self.folder / "artifacts", ignore_errors=True)
        passed, temp = self.job("plan")
        assert passed
        self.shards = json.loads((temp / "output").read_text().removeprefix("shards="))
        for index, shard in enumerate(self.shards):
            if index not in lost:
                assert self.job("evaluate", {"matrix.shard": shard, "strategy.job-index": index})[0]
        skipped = json.dumps(len(lost) == len(self.shards))
        needs = {"needs.evaluate.result == 'skipped'": skipped, "needs.plan.outputs.shards": self.shards}
        passed, temp = self.job("overview", needs)
        return passed, (temp / "summary").read_text("utf-8")

    def job(self, name, given=None):
        self.machines += 1
        work, temp = (self.folder / f"{self.machines}-{part}" for part in ("work", "temp"))
        work.mkdir()
        temp.mkdir()
        known, passed = {**self.expressions, **(given or {}), "runner.temp": temp}, True

        def filled(values):
            return {
                k: re.sub(r"\$\{\{ (.*?) \}\}", lambda m: str(known[m[1]]), str(v)) for k, v in values.items()
            }

        for step in self.workflow["jobs"][name]["steps"]:
            if (not passed and "if" not in step) or step.get("name", "").startswith("Install"):
                continue
            if "uses" in step:
                self.action(step["uses"].partition("@")[0], filled(step["with"]), work)
                continue
            env = {k: v for k, v in self.world.env.items() if k != "ANTHROPIC_API_KEY"}
            env.update(filled({**self.env, **step.get("env", {})}), RUNNER_TEMP=str(temp))
            env.update(GITHUB_OUTPUT=str(temp / "output"), GITHUB_STEP_SUMMARY=str(temp / "summary"))
            env["PATH"] = f"{self.folder / 'bin'}{os.pathsep}{env['PATH']}"
            shell = ["bash", "-eo", "pipefail"] if step.get("shell") == "bash" else ["bash", "-e"]
            code = subprocess.run([*shell, "-c", step["run"]], cwd=work, env=env).returncode
            passed = passed and (code == 0 or step.get("continue-on-error", False))
        assert not (work / "ran").exists()
        shutil.rmtree(work)
        return passed, temp

    def action(self, name, given, work):
        artifacts, cache = self.folder / "artifacts", self.folder / "cache"
        if name == "actions/checkout":
            depth = given.get("fetch-depth", "1")
            shallow = [f"--depth={depth}"] if depth != "0" else []
            self.world.git("clone", "-q", *shallow, self.world.repo.as_uri(), work)
        elif name == "actions/upload-artifact":
            shutil.copytree(work / given["path"], artifacts / given["name"])
        elif name == "actions/download-artifact":
            for artifact in artifacts.glob(given["pattern"]):
                shutil.copytree(artifact, work / given["path"] / artifact.name)
        else:
            source, target = {"actions/cache/save": (work, cache), "actions/cache/restore": (cache, work)}[
                name
            ]
            write_files(
                target, {file.relative_to(source): file.read_bytes() for file in source.glob(given["path"])}
            )


def skill(name, text=None):
    folder = f"plugins/{len(name)}/skills/{name}"
    return {f"{folder}/SKILL.md": text or skill_text(), f"{folder}/evals/suite.yaml": suite_text()}


@pytest.mark.parametrize("name", ["pull-request", "schedule"])
def test_actionlint_accepts_the_workflow_and_no_expression_is_pasted_into_a_script(name, tmp_path):
    found = shutil.which("actionlint") or shutil.which("actionlint", path=ROOT / ".tools/actionlint/bin")
    done = subprocess.run([required(found, "actionlint"), FILES[name]], cwd=tmp_path, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    jobs = yaml.safe_load(FILES[name].read_text("utf-8"))["jobs"].values()
    assert not any("${{" in step.get("run", "") for job in jobs for step in job["steps"])


@pytest.mark.parametrize("name", ["pull-request", "schedule"])
def test_installing_stops_until_the_git_url_is_filled_in(name, tmp_path):
    workflow = yaml.safe_load(FILES[name].read_text("utf-8"))
    (step,) = [step for step in workflow["jobs"]["plan"]["steps"] if step.get("name") == "Install Rashomon"]
    # The path is an empty folder, so nothing can be installed.
    env = {"RASHOMON_GIT_URL": workflow["env"]["RASHOMON_GIT_URL"], "PATH": str(tmp_path)}
    write_files(tmp_path, {"step": step["run"]})
    done = subprocess.run([shutil.which("bash"), "-e", tmp_path / "step"], env=env, capture_output=True)
    assert done.returncode == 1 and b"RASHOMON_GIT_URL: Fill it in" in done.stderr


def test_a_pull_request_is_evaluated_on_several_machines_and_joined_into_one_page(world):
    required(shutil.which("jq"), "jq")
    world.model.script = agent()
    world.commit({**skill("harmless"), **skill(ODD_NAME), **skill("base")})
    world.git("checkout", "-q", "-b", "request")
    world.commit({**skill("harmless", skill_text() + "Be kind.\n"), **skill(ODD_NAME, skill_text("Guess."))})
    world.git("checkout", "-q", "main")
    world.commit(skill("base", skill_text("Changed on the base branch.")))
    world.git("merge", "-q", "--no-ff", "-m", "Merge", "request")

    options = "--changed HEAD^1 --pairs 2 --no-judge --no-sandbox"
    actions = Actions(world, "pull-request", OPTIONS=options)
    passed, summary = actions.play()
    assert not passed and actions.shards == ["1/2", "2/2"]
    assert "Reject: 1, Ship: 1, Unchanged: 1." in summary and "](https://example.com/artifact)" in summary
    assert "no worse" in summary and "of \\$20." in summary
    repeat = shlex.split(re.search("(?m)^rashomon (.*)", summary)[1])
    assert [subject["status"] for subject in world.json(*repeat, "--dry-run")["subjects"]] == ["planned"]
    overview = actions.folder / "artifacts/overview"
    links = re.findall(r'href="(runs/.*?)"', (overview / "overview.html").read_text("utf-8"))
    titles = [re.search("<title>(.*?):", (overview / link).read_text("utf-8"))[1] for link in links]
    assert titles == ["Reject", "Ship"] and not list(actions.folder.glob("artifacts/**/objects"))


def test_without_a_machine_a_version_bump_passes_and_the_edit_of_a_fork_fails(world):
    required(shutil.which("jq"), "jq")
    for version in (1, 2):
        world.commit(skill("tides", skill_text(extra=f"version: {version}\n")))
    actions = Actions(world, "pull-request")
    passed, summary = actions.play()
    assert "--confirm" in actions.env["OPTIONS"].split()
    assert passed and actions.shards == [] and summary.startswith("## Nothing to evaluate")

    world.commit(skill("tides", skill_text("Guess.")))
    passed, summary = actions.play(lost=[0])
    assert not passed and "gets no API key" in summary
    assert [actions.workflow["jobs"][job].get("if") for job in ("plan", "overview")] == [None, "always()"]


def test_the_schedule_takes_its_model_keeps_its_cap_and_fails_for_a_lost_machine(world):
    required(shutil.which("jq"), "jq")
    world.model.script = agent()
    world.commit({**skill("tides"), **skill("berths")})
    inputs = {"inputs.model || 'sonnet'": "claude-haiku-4-5", "inputs.max-cost || 100": 0.002}
    actions = Actions(world, "schedule", {**inputs, "github.run_id": 1, "github.run_attempt": 1})
    passed, summary = actions.play(lost=[1])
    assert not passed and "no machine delivered 1 subject" in summary and "Unfinished: 2" in summary
    assert [request.body["model"] for request in world.model.requests] == ["claude-haiku-4-5"]
    assert len(list(actions.folder.glob("cache/.rashomon/sweeps/*/result.json"))) == 1
