"""Runs that the release of format 2 wrote. Every later version must open them whole: never regenerate them.

They came from commit 711913f, the real binary and the scripted model, each in a world at /tmp/format-2-NAME.
Their transcripts, locks and report.html were left out, and every other file is as it was written. Only
`format-2-paused` has its whole snapshot: its project had no commit, so every object is in the run folder.

Everything goes through the command line, so that these tests hold however the package is laid out.
"""

import json
import shutil
from pathlib import Path

import pytest

from support import agent, trials

FIXTURES = Path(__file__).parents[1] / "fixtures"
VERDICT = ("kind", "recommendation", "cause", "effect", "strength", "pairs", "trials", "status", "culprit")
# Each run with words that every form of its report has.
RUNS = {
    "skill": "3 of 3",
    "plugin": "kit:idle",
    "audit": "CLAUDE.md#History",
    "blame": "Refuse any request that has no ticket number.",
    "mined": "2 of 2 pairs",
    "dialogue": "names the datum",
    "paused": "budget",
    "obstacles": "the host 127.0.0.1 was blocked",
}
# What the page shows of the trials themselves.
ON_THE_PAGE = {
    "skill": ("潮汐", "Heights name their zero.", "tides.txt", "Rename a module"),
    "mined": ("Give heights in feet", "in_feet"),
    "dialogue": ("Which port?", "And a chart, please.", "tides.docx", "4 m above datum", "data:image/png"),
    "obstacles": ("writing to ~/.tides was denied",),
}


def copy_of(world, name):
    return shutil.copytree(FIXTURES / f"format-2-{name}", world.repo / ".rashomon/runs/20261229-120000-old")


def lost_fields(now, then, path=""):
    """The paths of the fields that `then` had and `now` lacks, at any depth."""
    if isinstance(then, dict):
        for key in then:
            if isinstance(now, dict) and key in now:
                yield from lost_fields(now[key], then[key], f"{path}.{key}")
            else:
                yield f"{path}.{key}"
    elif isinstance(then, list):
        for index, item in enumerate(then):
            if isinstance(item, (dict, list)):
                kept = now[index] if isinstance(now, list) and index < len(now) else None
                yield from lost_fields(kept, item, f"{path}[{index}]")


def verdict(result, written):
    """The verdict in `result`, without the fields that its objects have gained since `written`."""
    return {
        key: {name: result[key][name] for name in then} if isinstance(then, dict) else result[key]
        for key, then in written.items()
        if key in VERDICT
    }


def test_an_audit_no_longer_advises_removing_a_section_that_nothing_exercised(world):
    folder = copy_of(world, "audit")
    written = json.loads((folder / "result.json").read_bytes())
    assert written["proposal"]["remove"] == ["terse", "CLAUDE.md#History"]
    result = world.json("report", folder)
    assert (result["status"], result["trials"]) == ("unfinished", written["trials"])
    assert (result["proposal"]["remove"], result["proposal"]["patch"]) == (["terse"], None)
    assert any("CLAUDE.md#History, which must stay" in note for note in result["notes"])
    assert written.keys() <= result.keys() and "rashomon resume" in result["next_step"]
    # These are about the pairs that tested the earlier proposal, which no longer count.
    still_due = {key: value for key, value in written.items() if key not in ("to_settle", "outcomes")}
    history = result["items"][3]
    assert (history["name"], history["verdict"], history["effect"]) == ("CLAUDE.md#History", "untested", None)
    its_effect = [f".items[3].effect.{key}" for key in ("estimate", "low", "high")]
    assert (result["exit"], list(lost_fields(result, still_due))) == (0, its_effect)


@pytest.mark.parametrize("name", [name for name in RUNS if name != "audit"])
def test_a_run_gives_the_verdict_and_every_field_that_it_gave_when_written(world, name):
    folder = copy_of(world, name)
    assert json.loads((folder / "run.json").read_bytes())["format"] == 2
    written = json.loads((folder / "result.json").read_bytes())
    result = world.json("report", folder)
    assert (result["exit"], list(lost_fields(result, written))) == (0, [])
    assert verdict(result, written) == verdict(written, written)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
@pytest.mark.parametrize("name", RUNS)
def test_a_run_has_a_report_in_every_form(world, name, form):
    done = world.rashomon("report", copy_of(world, name), "--format", form)
    assert done.returncode == 0, done.stderr
    report = " ".join(done.stdout.replace("\\", "").split())
    shown = (RUNS[name], *(ON_THE_PAGE.get(name, ()) if form == "html" else ()))
    assert [words for words in shown if words not in report] == []


@pytest.mark.slow
def test_a_paused_run_resumes_on_its_own_snapshot(world):
    folder = copy_of(world, "paused")
    for path in (folder / "run.json", folder / "objects/info/alternates"):
        path.write_text(path.read_text().replace("/tmp/format-2-paused", str(world.folder)))
    world.model.script = agent()
    result = world.json("resume", folder, "--max-cost", 5)
    assert (result["exit"], result["finished"], result["recommendation"]) == (0, True, "ship")
    assert (result["pairs"]["wins"], result["trials"]) == (2, 4)
    assert ["the Channel ports" in request.text for request in trials(world)] == [True, True]
    checks = json.loads((folder / "pairs/test-002-1/candidate/checks.json").read_bytes())
    assert [row["result"]["status"] for row in checks if row["check"]["run"]] == ["passed"]
