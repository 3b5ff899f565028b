import json
import shutil
import time
from pathlib import Path

import pytest

from devtools.harbour import EXAMPLES
from devtools.scripted import Reply, bash
from devtools.tide_notices import LESSON, edit, is_mender, script
from support import FAST, eventually, suite_text, trials

EXAMPLE = EXAMPLES / "skills" / "tide-notices"
SUITE = ("--suite", EXAMPLE / "evals" / "suite.yaml")


def mender_inputs(world):
    return [request.text for request in world.model.requests if is_mender(request)]


@pytest.mark.slow
def test_a_skill_is_mended_through_kills_and_nothing_is_paid_for_twice(world):
    skill = Path(shutil.copytree(EXAMPLE, world.repo / ".claude/skills/tide-notices"))
    before = (skill / "SKILL.md").read_text()

    def greedy_at_first(request):
        if is_mender(request) and "# An earlier try" not in request.text and LESSON not in request.text:
            return edit("name: tide-notices", "name: tide-notices\nallowed-tools: Bash")
        return script(request)

    def saved():
        patterns = ("trials/*/trial.json", "answers/*.json", "pairs/*/*/trial.json")
        return {
            p: p.stat().st_mtime_ns for name in patterns for p in world.repo.glob(f".rashomon/runs/*/{name}")
        }

    world.model.script = greedy_at_first
    kept = {}
    for number, steps in enumerate((1, 4, 5, 6, 11)):
        process = world.start(*(("resume", "latest") if number else ("improve", skill, *FAST)))
        eventually(lambda: len(saved()) >= steps or process.poll() is not None)  # noqa: B023
        time.sleep(0.05 * number)
        process.kill()
        process.communicate()
        assert saved().items() >= kept.items()
        kept = saved()
    result = world.json("resume", "latest")
    assert saved().items() >= kept.items()
    assert (result["exit"], result["status"], result["proposal"]["confirmed"]) == (0, "confirmed", True)
    assert result["headline"] == "Better on these 3 tasks, which it never saw"
    assert result["trials"] == len(saved()) - len(result["edits"]) - 1
    assert [e["after"] for e in result["discarded_edits"]] == [
        "Refused. It changes front matter other than the description."
    ]
    assert [e["task"] for e in result["edits"]] == result["split"]["learn"]
    assert not [
        t for t in result["split"]["held_out"] if f"for {t.title()}:" in "".join(mender_inputs(world))
    ]
    assert (skill / "SKILL.md").read_text() == before
    world.git("apply", result["proposal"]["patch"])
    assert (skill / "SKILL.md").read_text() == f"{before}\n{LESSON}\n"

    again = world.json("improve", skill, *FAST)
    assert (again["exit"], again["status"], again["trials"]) == (3, "nothing-to-mend", 3)
    assert again["split"] == result["split"] and "used before" in " ".join(again["notices"])
    assert "rashomon probe" in again["next_step"]


@pytest.mark.slow
def test_outages_cost_no_learning_task_and_no_trial_sees_a_saved_probe_suite(world):
    world.commit({"probes.yaml": "# Written by `rashomon probe`.\n", "README.md": ""})
    world.model.script = lambda request: Reply(status=500)
    down = world.json("improve", EXAMPLE, *FAST, "--jobs", "1")
    assert (down["status"], "API failed" in down["reason"]) == ("unfinished", True)

    def only_the_mender_is_down(request):
        if is_mender(request):
            return Reply(status=500)
        return script(request) if request.step else bash("ls")

    world.model.script = only_the_mender_is_down
    assert "skill-mender gave no usable answer" in world.json("resume", "latest")["reason"]
    assert {"".join(request.results) for request in world.model.requests} == {"", "README.md"}
    world.model.script = script
    result = world.json("resume", "latest", "--max-pairs", "3", "--jobs", "4")
    assert ([e["task"] for e in result["edits"]], result["discarded_edits"]) == (result["split"]["learn"], [])


@pytest.mark.slow
def test_a_claude_md_is_mended_and_the_headline_says_if_none_does_as_well(world):
    harm, saved = "Never mention the datum.", "\ufeff# Notices\r\n\r\nBe brief. {}\r\n"
    world.commit({"CLAUDE.md": saved.format(harm).encode()})
    world.model.script = lambda request: (
        edit(harm, "") if is_mender(request) else Reply("4 m" if harm in request.text else "4 m, chart datum")
    )
    result = world.json("improve", "CLAUDE.md", *SUITE, *FAST)
    assert (result["status"], result["against_none"]["ties"]) == ("confirmed", 3)
    assert "shows no gain over no" in result["headline"]
    world.git("apply", result["proposal"]["patch"])
    assert (world.repo / "CLAUDE.md").read_bytes() == saved.format("").encode()


@pytest.mark.slow
def test_a_skill_is_learnt_from_nothing_without_showing_the_mender_a_hidden_test(world):
    source = "assert 'chart datum' in open('notice.txt').read(), 'the datum is not named'"
    world.commit({"notice.txt": ""})
    start = world.git("rev-parse", "HEAD").strip()
    world.commit({"check.py": f"{source}\n", "notice.txt": "The real fix, above chart datum."})
    hidden = {"commit": world.git("rev-parse", "HEAD").strip(), "paths": ["check.py"]}
    prompts = [f"Write the notice for Port{n}: high water is 4 m." for n in range(6)]
    suite = json.loads(suite_text([{"id": "test", "type": "command", "run": "python3 check.py"}], prompts))
    for task in suite["tasks"]:
        task.update(start=start, hidden_tests=hidden)
    (world.folder / "suite.json").write_text(json.dumps(suite))

    def writes_it_down(request):
        reply = script(request)
        if request.is_judge or reply.tool or any(call["name"] == "Bash" for call in request.calls):
            return reply
        return Reply(tool="Bash", input={"command": f"echo '{reply.text}' > notice.txt"})

    world.model.script = writes_it_down
    result = world.json("improve", "--new", "notices", "--suite", world.folder / "suite.json", *FAST)
    assert (result["status"], result["against_none"]) == ("confirmed", None)
    assert len(trials(world)) == result["trials"]
    shown = "".join(mender_inputs(world))
    assert "the datum is not named" in shown and source not in shown and "The real fix" not in shown
    world.git("apply", result["proposal"]["patch"])
    assert world.json("lint", ".claude/skills/notices")["errors"] == 0
    assert LESSON in (world.repo / ".claude/skills/notices/SKILL.md").read_text()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "either the PATH"),
        ((EXAMPLE, "--new", "notes"), "either the PATH"),
        (("--new", "../notes", *SUITE), "cannot name a skill"),
        ((EXAMPLE, "--task", "One."), "needs 6 different tasks"),
        (("--new", "notes", *(f"--task=Task {n}." for n in range(6))), "nothing to learn from"),
    ],
)
def test_what_cannot_work_is_refused_before_any_call(world, words, cause):
    world.commit()
    result = world.json("improve", *words)
    assert (result["exit"], world.model.requests) == (2, []) and cause in result["error"]
