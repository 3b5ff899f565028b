"""Reports of real runs, read and followed as a user would."""

import html
import re
import sys
from pathlib import Path

import pytest

from devtools.scripted import Reply
from devtools.world import LAUNCHER, write_files
from support import FAST, RULE, SKILL, add_skill, agent, skill_text, suite_text

pytestmark = pytest.mark.slow


def page(result):
    return Path(result["report"]).read_text("utf-8")


def what_was_tested(result):
    return page(result).split('id="tested"')[1].split("</section>")[0]


def follow(world, result, command, more=""):
    """Paste the page's first such command into a shell."""
    line = html.unescape(re.search(f"<code>(rashomon {command} .*?)</code>", page(result))[1])
    return world.run("sh", "-c", f'rashomon() {{ "{sys.executable}" "{LAUNCHER}" "$@"; }}; {line} {more}')


def test_a_pages_commands_run_as_printed_and_on_its_own_run(world):
    world.repo = world.repo.rename(world.folder / "Zoë's project #2")
    first = "my skills/tide-table"
    add_skill(world)
    write_files(world.repo / first, {"SKILL.md": skill_text("Be brief."), "evals/suite.yaml": suite_text()})
    world.commit()
    world.model.script = agent(answer=lambda request: "4 m." if "Be brief." in request.text else "datum")
    paused = world.json("skill", first, "--pairs", 2, "--jobs", 1, "--max-cost", 0.02, *FAST)
    other = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert not paused["finished"]

    assert follow(world, paused, "resume").returncode == 1
    result = world.json("report", paused["run"])
    assert (result["cause"], result["trials"]) == ("harm", 4)
    assert world.json("report", other["run"])["trials"] == 2
    planned = follow(world, result, "blame", "--dry-run")
    assert planned.returncode == 0, planned.stderr


@pytest.mark.parametrize("autocrlf", ["false", "true"])
def test_one_changed_word_in_a_crlf_skill_is_one_line(world, autocrlf):
    world.git("config", "core.autocrlf", autocrlf)
    text = skill_text(f"{RULE}\n\nUse feet.\n\nBe brief.").replace("\n", "\r\n")
    add_skill(world, text)
    world.commit({f"{SKILL}/notes.md": "Dover\r\nBrest\r\n"})
    world.write({f"{SKILL}/SKILL.md": text.replace("feet", "metres")})
    world.model.script = agent()
    result = world.json("skill", SKILL, "--against", "HEAD", "--pairs", 1, *FAST)
    assert re.findall("<(?:del|ins)>([^<]*)", what_was_tested(result)) == ["-Use feet.\n", "+Use metres.\n"]
    comment = world.rashomon("report", result["run"], "--format", "markdown").stdout.split("```diff")[1]
    assert re.findall("^[-+].*", comment, re.MULTILINE) == ["-Use feet.", "+Use metres."]


def test_a_file_that_both_arms_have_is_not_shown_as_added(world):
    world.commit({"old.md": "Old.\n", "new.md": "New.\n", "own.md": "Own.\n", ".gitignore": "own.md\n"})
    world.model.script = lambda request: Reply("Done.")
    world.write({"suite.json": suite_text()})
    prompts = "Follow old.md.", "Follow new.md and own.md."
    result = world.json("prompt", *prompts, "--suite", "suite.json", "--pairs", 1, *FAST)
    shown = re.findall(r'<summary><code>(.*?)</code> <span class="aside">(\w+)', what_was_tested(result))
    assert shown == [("own.md", "added")]  # git ignores it, so only the prompt that names it has it
