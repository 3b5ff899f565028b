"""Audits through the real binary. The scripted agent follows a rule only if its text reached it."""

import json
import re
from pathlib import Path

import pytest

from devtools.harbour import listed_skill
from devtools.scripted import Reply, call
from support import FAST, trials

DATUM, NO_UNITS = "Name the datum.", "Leave out the units."
TASKS = [
    {
        "id": "height",
        "prompt": "How high is the tide?",
        "checks": [{"id": "said", "type": "contains", "needles": ["datum"]}],
    },
    {
        "id": "depth",
        "prompt": "How deep is the berth?",
        "checks": [{"id": "said", "type": "contains", "needles": ["metres"]}],
    },
]
WIDE = ("--margin", 0.5, "--seed", 1)  # so that few pairs confirm


def skill(name, topic, rule):
    return {
        f".claude/skills/{name}/SKILL.md": f"---\ndescription: Use for {topic} ({name}).\n---\n\n{rule}\n"
    }


def agent(request):
    topic = "tides" if "How high" in request.text else "berths"
    offered = re.findall(rf"Use for {topic} \(([\w-]+)\)", request.text)
    wanted = [listed_skill(request, f"({name})") for name in dict.fromkeys(offered)]
    if request.step < len(wanted):
        return call("Skill", skill=wanted[request.step])
    datum = " above datum" * (DATUM in request.text)
    return Reply(f"I looked it up. It is 4{' metres' * (NO_UNITS not in request.text)}{datum}.")


@pytest.mark.slow
def test_a_library_and_a_claude_md_are_pruned_of_what_was_put_to_the_test(world):
    kept = "\ufeff# Harbour\r\n\r\n## Data\r\n\r\nNever run migrations against production.\r\n\r\n"
    kept += "## Safety\r\n\r\nNever push. Use /polite.\r\n\r\n"
    world.commit(
        {
            **skill("datum", "tides", DATUM),
            **skill("brief", "berths", "Be brief."),
            **skill("polite", "tides", "Be polite."),
            **skill("payroll", "wages", "Round up."),
            "CLAUDE.md": f"{kept}## Units <b>\r\n\r\n{NO_UNITS}".encode(),
            "suite.json": json.dumps({"tasks": TASKS}),
        }
    )
    world.model.script = agent
    options = ("--suite", "suite.json", "--keep-item", "safety", "--pairs", 20, *WIDE, *FAST)
    paused = world.json("audit", *options, "--max-cost", 0.05)
    assert (paused["exit"], paused["status"], paused["proposal"]["patch"]) == (3, "unfinished", None)
    assert Path(paused["run"]).name in paused["next_step"]
    result = world.json("resume", paused["run"], "--max-cost", 50)

    verdicts, proposal = {item["name"]: item["verdict"] for item in result["items"]}, result["proposal"]
    assert (result["exit"], proposal["confirmed"]) == (0, True)
    assert set(proposal["remove"]) == {"brief", "polite", "CLAUDE.md#Units <b>"}
    assert (verdicts["CLAUDE.md#Units <b>"], verdicts["polite"]) == ("hurts", "no-sign")
    assert verdicts["payroll"] == verdicts["CLAUDE.md#Data"] == "untested"
    assert result["trials"] <= len(trials(world)) and all("Never push." in r.text for r in trials(world))
    assert world.json("rescore", result["run"])["proposal"] == proposal
    assert world.git("status", "--porcelain") == ""

    text, markdown = (
        world.rashomon("report", result["run"], "--format", f).stdout for f in ("text", "markdown")
    )
    assert text.startswith("Remove brief, polite, CLAUDE.md#Units <b> (2 of 4 skills and 1 of 3 sections): ")
    assert "no task tries" in text
    assert (
        re.search(r"^payroll +untested +0 of \d+ ", text, re.MULTILINE) and "| polite | no-sign |" in markdown
    )
    assert "Text that stays still names polite." in text
    page = Path(result["report"]).read_text()
    assert "did not load" not in text and "How the evidence grew" not in page
    assert page.count('<svg class="estimate') == 4 and "Units &lt;b&gt;" in page and "Units <b>" not in page

    assert world.json("resume", result["run"], "--keep-item", "polit")["exit"] == 2
    searched = sorted(Path(result["run"]).glob("pairs/search-*"))
    result = world.json("resume", result["run"], "--keep-item", "polite")
    assert (result["status"], set(result["proposal"]["remove"])) == (
        "confirmed",
        {"brief", "CLAUDE.md#Units <b>"},
    )
    assert sorted(Path(result["run"]).glob("pairs/search-*")) == searched
    assert [item["name"] for item in result["items"] if item["kept"]] == ["polite", "CLAUDE.md#Safety"]

    assert world.run("sh", "-c", result["next_step"].split("`")[1], cwd=world.tmp).returncode == 0
    assert sorted(path.name for path in (world.repo / ".claude/skills").iterdir()) == [
        "datum",
        "payroll",
        "polite",
    ]
    assert (world.repo / "CLAUDE.md").read_bytes() == kept.encode()
