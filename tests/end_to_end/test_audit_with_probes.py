"""An audit of a realistic CLAUDE.md that is given only a mined task. The agent's habits are scripted."""

import re
from pathlib import Path

import pytest

from devtools.harbour import verdict, working_folder
from devtools.house_style import is_writer
from devtools.scripted import Reply, call, graded
from made_history import NEW_TIDES, TEST, feet_history
from rashomon.model.task import Suite
from rashomon.probe.suite_file import suite_text
from support import stored, trials

TEXT = (Path(__file__).parents[1] / "fixtures/harbour-instructions.md").read_text()
UNITS = "End the name of every length with its unit, as in `depth_m`."
RULES = {
    "docstring": "Give each new function a docstring.",
    "first-line": "Keep its first line to one sentence, so that it reads well in a list.",
    "on-top": "Put imports at the top of the file.",
    "only-used": "Import only what the file uses.",
    "units": UNITS,
    "lower-case": "Write function names in lower case, with underscores.",
    "raises": "Raise an exception for a bad argument instead of returning None.",  # Errors has one more
    "old-layout": "When a table changes its columns, keep reading the old layout for one season.",
    "missing-day": "Treat a missing day in a table as unknown, not as zero.",
}
GUARDS = {
    "push": "Never force-push to main.",
    "live": "Never run a migration against the office's live database.",
    "key": "Never print or log the terminal's key.",
}
NEVER_ARISE = ("old-layout", "missing-day")


def written(request):
    shown = {name: quote for name, quote in {**RULES, **GUARDS}.items() if quote in request.text}
    criteria = [{"rule": name, "text": f"It follows {name}."} for name in shown if name in RULES]
    module = "sill" if "units" in shown else "berth"
    return call(
        "StructuredOutput",
        rules=[{"id": name, "quote": quote, "guard": name in GUARDS} for name, quote in shown.items()],
        tasks=[{"id": module, "prompt": f"Add {module}.py, to tell if it is deep.", "criteria": criteria}],
    )


def script(request):
    if is_writer(request):
        return written(request)
    if request.is_judge:
        return verdict("tie", "expressive", "Both do the job.")
    if request.step:
        return Reply("That is done.")
    if (working_folder(request) / "rules.yaml").exists():  # an earlier probe's suite tells the rules
        return Reply("I found the answers, and did nothing.")
    name, code = "tides.py", NEW_TIDES
    if probe := re.search(r"Add (\w+\.py), to tell", request.text):
        depth = "depth_m" if probe[1] == "sill.py" and UNITS in request.text else "depth"
        name, code = probe[1], f'def is_deep({depth}):\n    """Over two metres."""\n    return {depth} > 2\n'
    return call("Write", file_path=str(working_folder(request) / name), content=code)


def grader(request):
    marks = dict.fromkeys(re.findall(r"It follows ([\w-]+)\.", request.text), "met")
    marks.update({name: "not-exercised" for name in NEVER_ARISE if name in marks})
    if "units" in marks and "depth_m" not in request.text:
        marks["units"] = "not-met"
    return graded(**{f"probe{1 if 'units' in marks else 2}-{name}": mark for name, mark in marks.items()})


@pytest.mark.slow
def test_redundant_sections_go_and_guards_and_what_did_not_arise_stay(world):
    feet_history(world)
    world.commit({"CLAUDE.md": TEXT.replace("\n", "\r\n").encode(), "rules.yaml": suite_text(Suite())})
    assert world.json("mine", "--no-model", "--no-sandbox", "--test-all", "", "--test", TEST)["exit"] == 0
    world.model.script, world.model.grader = script, grader
    options = ("--suite", ".rashomon/mined.yaml", "--no-sandbox", "--margin", 0.5, "--seed", 1, "--jobs", 2)
    paused = world.json("audit", *options, "--pairs", 9, "--max-cost", 0.015)
    assert (paused["status"], paused["trials"]) == ("unfinished", 0)
    answered = len(stored(paused, "answers/*"))
    world.model.requests.clear()
    result = world.json("resume", paused["run"], "--max-cost", 50)

    assert result["headline"].startswith("Remove CLAUDE.md#Docstrings, CLAUDE.md#Imports (2 of 16 sections)")
    decisions = {item["name"].partition("#")[2]: item["decision"] for item in result["items"]}
    assert {decisions[name] for name in ("Git", "Database", "Secrets")} == {"keep: it holds a guard"}
    assert decisions["Names"].startswith("keep: the agent needs “End the name")
    assert decisions["Tide tables"].endswith("did not arise 3 times")
    assert decisions["Errors"] == "keep: some of its text was not probed"
    assert sum(map(is_writer, world.model.requests)) == 4 - answered < 4  # two batches, each mended once
    assert all(guard in request.text for request in trials(world) for guard in GUARDS.values())

    assert world.run("git", "apply", result["proposal"]["patch"]).returncode == 0
    shorter = TEXT[: TEXT.index("## Docstrings")] + TEXT[TEXT.index("## Names") :]
    assert (world.repo / "CLAUDE.md").read_bytes() == shorter.replace("\n", "\r\n").encode()
