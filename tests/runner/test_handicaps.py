"""Obstacles that the arm and the task show before any trial."""

import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from devtools.world import write_files
from rashomon.instructions.plugin import plugin_of, read_plugin
from rashomon.instructions.skill import Skill
from rashomon.model.arm import SKILLS, Arm
from rashomon.model.task import File, Task
from rashomon.runner.obstacles.handicaps import handicaps
from rashomon.subjects.plugin import plugin_arm
from rashomon.subjects.skill import skill_arm
from rashomon.workspace.checkout import Checkout


def hindered(name, prompt, revision=False):
    """Whether the baseline and the candidate are."""
    candidate = skill_arm(Arm("new"), Skill(name, (File("SKILL.md", ""),)), f"{SKILLS}/{name}", name, False)
    run = SimpleNamespace(baseline=candidate if revision else Arm("none"), candidate=candidate)
    return [any(handicaps(run, arm, Task("t", prompt))) for arm in (run.baseline, candidate)]


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("pdf", "Merge them with the PDF skill."),
        ("pdf", "Load the skill `pdf` first"),
        ("tide-table", "Use the **Tide Table** skill"),
        ("tide-table", "Nimm den tide-table-Skill"),
        ("tide-table", "\u4f7f\u7528tide-table skill\u67e5\u8be2"),
        ("pdf", 'Use the skill called "pdf".'),
        ("tide-table", "Answer with the tide_table skill"),
        ("tide-table", "Run /tide-table for Dover."),
        ("tide-table", "Follow .claude/skills/tide-table/SKILL.md"),
    ],
)
def test_a_task_that_names_the_skill_hinders_a_baseline_without_it(name, prompt):
    assert hindered(name, prompt) == [True, False]
    assert hindered(name, prompt, revision=True) == [False, False]


@pytest.mark.parametrize(
    ("name", "prompt"),
    [
        ("pdf", "Merge these pdf files"),
        ("review", "Write a skill review for GET /review"),
        ("rate-limit", "Add a rate-limit in src/rate-limit.ts and /rate-limit/status"),
        ("rate-limit", "Make POST /rate-limit answer 429, and add a `/rate-limit` page"),
        ("table", "Use the tide-table skill"),
        ("tide-table", "/tide-table Dover"),
    ],
)
def test_a_task_about_the_skills_topic_hinders_nobody(name, prompt):
    assert hindered(name, prompt) == [False, False]


def test_a_plugins_option_has_its_default_and_is_an_obstacle_without_one(tmp_path):
    server = {"command": "db", "args": ["${user_config.home}", "${user_config.port}", "${user_config.token}"]}
    options = {"home": {"default": 'C:\\"a"'}, "port": {"default": 5}, "token": {}}
    manifest = {"name": "kit", "userConfig": options, "mcpServers": {"db": server}}
    write_files(tmp_path, {"kit/.claude-plugin/plugin.json": json.dumps(manifest)})
    arm = plugin_arm(Checkout(tmp_path), read_plugin(tmp_path / "kit"), tmp_path / "kit", "kit")
    assert json.loads(arm.mcp_servers)["plugin:kit:db"]["args"][:2] == ['C:\\"a"', "5"]
    (obstacle,) = handicaps(SimpleNamespace(baseline=Arm("none"), candidate=arm), arm, Task("t", "Go"))
    assert "option token" in obstacle.name


@pytest.mark.parametrize(
    ("listing", "name"),
    [
        (
            {"plugins": [{"name": "a", "source": {"source": "github"}}, {"name": "b", "source": "./p/kit/"}]},
            "b",
        ),
        ({"metadata": {"pluginRoot": "./p"}, "plugins": [{"name": "c", "source": "kit"}]}, "c"),
        ({"plugins": [{"name": "some", "source": "./p/kit", "skills": ["./skills/x"]}]}, None),
        ({"plugins": [{"name": "other", "source": "./p"}]}, None),
        ({"plugins": ["p/kit"]}, None),
        ([], None),
    ],
)
def test_a_marketplace_makes_a_plugin_of_a_folder_that_it_offers_whole(tmp_path, listing, name):
    text = "\ufeff" + json.dumps(listing, indent=1).replace("\n", "\r\n")
    write_files(tmp_path, {".claude-plugin/marketplace.json": text, "p/kit/skills/x/SKILL.md": ""})
    folder = plugin_of(Path(tmp_path, "p/kit/skills/x"))
    assert (folder and read_plugin(folder).name) == name
