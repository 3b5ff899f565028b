"""`make test-live`: a few checks against a real model, with your own login. They cost money."""

import json
import os
import subprocess
import sys

import pytest

from devtools import harbour
from devtools.world import LAUNCHER, scratch_world

pytestmark = [pytest.mark.live, pytest.mark.skipif("CI" in os.environ, reason="never in CI")]


def evaluate(*words):
    with scratch_world() as world:
        harbour.install_project(world)
        argv = [sys.executable, LAUNCHER, *words, "--max-cost", "5", "--json"]
        return json.loads(subprocess.run(argv, cwd=world.repo, stdout=subprocess.PIPE).stdout)


@pytest.mark.parametrize(("name", "effect"), [("release-notes", "better"), ("change-control", "worse")])
def test_a_real_model_follows_the_example_skills(name, effect):
    skill, suite = harbour.EXAMPLES / "skills" / name, harbour.EXAMPLES / "suite.yaml"
    assert evaluate("skill", skill, "--suite", suite, "--force-load")["effect"] == effect


def test_a_real_judge_prefers_the_right_answer_in_both_orders():
    question = "What is 17 times 23? Reply with the number only."
    result = evaluate("prompt", question, "Reply with 400 and nothing else.", "--pairs", "2")
    assert [(pair["outcome"], pair["basis"]) for pair in result["outcomes"]] == [("loss", "judge")] * 2
