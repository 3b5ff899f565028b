"""The free part of an audit, and its refusals. No test here runs a trial."""

import re

import pytest

from devtools.scripted import Reply
from support import skill_text, suite_text


def library(count):
    """One description is short, and may fit where those before it do not."""
    texts = (f"---\ndescription: {'d' * (20 if n == 12 else 300)}\n---\nBody.\n" for n in range(count))
    return {f".claude/skills/s{n:03}/SKILL.md": text for n, text in enumerate(texts)}


@pytest.mark.slow
@pytest.mark.parametrize(("model", "count"), [("claude-haiku-4-5", 14), ("claude-opus-4-7", 90)])
def test_the_descriptions_said_to_have_no_room_are_those_that_claude_code_leaves_out(world, model, count):
    world.commit(
        {
            **library(count),
            ".claude/skills/s001/SKILL.md": skill_text(extra="disable-model-invocation: true\n"),
        }
    )
    items = world.json("audit", "--dry-run", "--model", model)["items"]
    assert not world.model.requests
    world.model.script = lambda request: Reply("Hello.")
    world.run("claude", "-p", "Hello", "--model", model, "--setting-sources", "project")
    lines = dict(re.findall(r"^- (s\d+)(.*)$", world.model.requests[-1].text, re.MULTILINE))
    bare = [name for name, rest in lines.items() if not rest]
    assert bare and [item["name"] for item in items if item["no_room"]] == bare
    assert [item["tokens_in_every_request"] for item in items[:2]] == [78, 0] and "s001" not in lines


@pytest.mark.slow
def test_a_plan_for_200_skills_joins_their_suites_and_says_what_it_cannot_settle(world):
    suites = {f".claude/skills/s00{n}/evals/suite.yaml": suite_text(setup=f"echo {n % 2}") for n in range(3)}
    broken = {
        ".claude/skills/s199/SKILL.md": "No front matter.\n",
        ".claude/skills/low/skill.md": skill_text(),
    }
    world.commit({**library(200), **suites, **broken, "CLAUDE.md": "# A\nOne.\n# B\nTwo.\n"})
    plan = world.json("audit", "--dry-run", "--keep-item", "CLAUDE.md")
    assert plan["tasks"] == ["s000.t1", "s001.t1", "s002.t1"] and len(plan["items"]) == 202
    assert [item["name"] for item in plan["items"] if item["kept"]] == ["CLAUDE.md#A", "CLAUDE.md#B"]
    assert [item["name"] for item in plan["items"] if item["lint_errors"]] == ["s199"]
    assert any("Rename it to SKILL.md" in warning for warning in plan["warnings"])
    text = world.rashomon("audit", "--dry-run", "--max-pairs", 12).stdout
    assert "at least 98 of the 200 will be `untested`" in text and "12 pairs cannot confirm" in text
    assert re.search(r"^s198 +\d+ +2 +no room for its description$", text, re.MULTILINE)
    assert "writes 24 to 48 tasks for them, in 12 to 24 calls" in text
    unprobed = world.json("audit", "--dry-run", "--keep-item", "CLAUDE.md", "--no-judge")
    assert all(plan["trials"][end] > unprobed["trials"][end] for end in ("least", "most"))
    usd = [p["estimate"]["cost_usd"][1] / (p["trials"]["most"] + n) for p, n in ((plan, 24), (unprobed, 0))]
    assert usd[0] == pytest.approx(usd[1])
    assert not world.model.requests and not (world.repo / ".rashomon").exists()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["nowhere"], "does not exist"),
        (["--no-judge"], "There is no task"),
        (["--keep-item", "s00"], "Did you mean 's001'?"),
        (["--keep-item", "S000", "--keep-item", "s001", "--task", "Go."], "names every item"),
        ([".claude/agents/rev.md"], "is not one"),
        ([".claude/skills", "drafts"], "Two items are named s000"),
        ([".claude/rules/empty.md"], "no skill or section"),
    ],
)
def test_bad_input_is_refused_with_its_cause(world, words, message):
    others = {".claude/agents/rev.md": skill_text(), "drafts/s000/SKILL.md": skill_text()}
    world.commit({**library(2), **others, ".claude/rules/empty.md": "\n"})
    result = world.json("audit", *words)
    assert result["exit"] == 2 and message in result["error"]
