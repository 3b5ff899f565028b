import shlex
from pathlib import Path

import pytest

from devtools.blame_demo import HARM, planted_skill, script
from devtools.harbour import working_folder
from devtools.scripted import Reply
from rashomon.instructions.passages import split
from support import FAST, RULE, SKILL, add_skill, skill_text, suite_text, trials


@pytest.mark.parametrize("section", [0, 8, 15])
@pytest.mark.slow
def test_blame_names_just_the_planted_paragraph(world, section):
    text = planted_skill(section)
    add_skill(world, text)
    world.model.script = script
    result = world.json("blame", SKILL, "--force-load", *FAST)
    line = text.split("\n").index(HARM) + 1
    assert result["culprit"] == {"file": "SKILL.md", "start_line": line, "end_line": line, "text": HARM}
    assert result["exit"] == 0 and result["trials"] == len(trials(world)) <= 48
    assert (world.repo / SKILL / "SKILL.md").read_text() == text
    report = world.rashomon("report", "latest", "--format", "markdown").stdout
    assert "the candidate lacks the suspect lines" in report
    world.git("apply", result["patch"])
    assert (world.repo / SKILL / "SKILL.md").read_text() == text.replace(f"{HARM}\n", "")


@pytest.mark.slow
def test_with_nothing_planted_it_names_nothing(world):
    add_skill(world, planted_skill(None))
    world.model.script = script
    result = world.json("blame", SKILL, "--force-load", *FAST)
    assert (result["exit"], result["culprit"], result["patch"]) == (3, None, None)
    assert "did not reproduce" in result["reason"]
    assert "The text that was searched: SKILL.md" in Path(result["report"]).read_text()


@pytest.mark.slow
def test_blame_starts_from_a_runs_lost_task_obeys_its_budget_and_patches_a_reference(world):
    add_skill(world, skill_text("See the ports."), tasks=("Dover?", "Calais?"))
    reference = world.repo / SKILL / "my ports.md"
    reference.write_bytes(f"\ufeff- Fine.\r\n- {HARM}".encode())

    def reader(request):
        path = working_folder(request) / SKILL / reference.name
        harmed = "Dover?" in request.text and path.exists() and HARM in path.read_text(encoding="utf-8")
        return Reply("No." if harmed else "datum")

    world.model.script = reader
    world.json("skill", SKILL, "--force-load", "--pairs", 2, *FAST)
    world.model.requests.clear()
    paused = world.json("blame", SKILL, "--run", "latest", "--max-cost", 0.03)
    assert (paused["exit"], paused["culprit"], paused["status"]) == (3, None, "unfinished")
    result = world.json("resume", "latest", "--max-cost", 5)
    assert (result["culprit"]["file"], result["culprit"]["start_line"]) == ("my ports.md", 2)
    assert all("Dover?" in request.text for request in trials(world))
    world.git("apply", result["patch"])
    assert reference.read_bytes() == "\ufeff- Fine.\r\n".encode()


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_paragraphs_and_list_items_split_but_front_matter_and_fences_do_not(ending):
    body = (
        f"# Title\n{RULE}\nMore.\n\n- one\n  still one\n- two\n\n````\n# no heading\n\n- no item\n```\n````\n"
    )
    text = "\ufeff" + skill_text(body).replace("\n", ending)
    spans = [(p.span.start_line, p.span.end_line, p.heading) for p in split("SKILL.md", text)]
    assert spans == [(6, 6, True), (7, 8, False), (10, 11, False), (12, 12, False), (14, 19, False)]


def harmed_by_the_rule(request):
    return Reply("No." if HARM in request.text else "datum")


def next_command(result):
    return shlex.split(result["next_step"].split("`")[1])


@pytest.mark.slow
def test_blame_follows_a_files_run_as_printed_and_patches_through_a_link(world):
    world.write({"AGENTS.md": f"- Be kind.\r\n- {HARM}\r\n".encode(), "suite.json": suite_text()})
    (world.repo / "CLAUDE.md").symlink_to("AGENTS.md")
    world.commit()
    world.model.script = harmed_by_the_rule
    lost = world.json("file", "CLAUDE.md", "--suite", "suite.json", "--pairs", 2, *FAST)
    result = world.json(*next_command(lost)[1:])
    assert result["culprit"] == {"file": "CLAUDE.md", "start_line": 2, "end_line": 2, "text": f"- {HARM}"}
    assert world.run(*next_command(result), cwd=world.tmp).returncode == 0
    assert (world.repo / "AGENTS.md").read_bytes() == b"- Be kind.\r\n"


@pytest.mark.slow
def test_a_plugins_skill_with_an_unconfirmed_suspect_shows_the_suspect_and_the_text(world):
    folder = "my kit/skills/tide-table"
    text = skill_text(f"Be kind.\n\n{HARM}")
    world.commit({f"{folder}/SKILL.md": text, "my kit/.claude-plugin/plugin.json": '{"name": "kit"}'})
    world.write({"suite.json": suite_text()})
    world.model.script = harmed_by_the_rule
    result = world.json("blame", folder, "--suite", "suite.json", "--force-load", "--max-pairs", 3, *FAST)
    assert (result["status"], result["culprit"], result["suspect"]["text"]) == ("not-confirmed", None, HARM)
    assert "The best suspect is SKILL.md, line 8" in result["reason"]
    for form in ("text", "markdown"):
        assert "6  Be kind." in world.rashomon("report", result["run"], "--format", form).stdout
    assert "6  Be kind." in Path(result["report"]).read_text()
    result = world.json("resume", result["run"], "--max-pairs", 9)
    assert world.run(*next_command(result)).returncode == 0
    assert (world.repo / folder / "SKILL.md").read_text() == text.replace(f"{HARM}\n", "")
