"""The overview, on runs that were written directly."""

import re
import shlex
import shutil
from dataclasses import replace

import pytest

from devtools.browser import CHROMIUM, chromium
from in_process import run, run_json
from made_runs import HOSTILE
from made_sweeps import make_sweep
from outside_tools import required
from rashomon.cli.main import build_parser
from rashomon.model.task import File
from rashomon.sweep.forms import as_json, publish_overview, render_markdown
from rashomon.sweep.page import render_html
from rashomon.sweep.plan import digest_of_rows
from rashomon.sweep.record import Status, new_sweep
from rashomon.sweep.results import Standing


@pytest.fixture
def root(tmp_path, monkeypatch):
    (tmp_path / ".rashomon/runs").mkdir(parents=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def repeated(overview, names):
    """Another sweep, in which the rows' runs come round again under these names."""
    rows = overview.sweep.rows
    rows = tuple(replace(rows[n % len(rows)], path=name, typed=name) for n, name in enumerate(names))
    return publish_overview(new_sweep(overview.folder.home, replace(overview.sweep, rows=rows)))


def test_rows_come_worst_first_and_every_next_step_is_a_command(root):
    table = {"good": ("WWW", "WWT"), "bare": Status.NO_SUITE, "open": ("WTL", "WWW"), "bad": ("WWW", "LLT")}
    make_sweep(root, {**table, "useless": ("TTT", "WWW")})
    result = run_json("report", "latest")
    assert [(subject["path"], subject.get("recommendation")) for subject in result["subjects"]] == [
        ("bad", "reject"),
        ("useless", "reject"),
        ("open", "inconclusive"),
        ("bare", None),
        ("good", "ship"),
    ]
    assert 'up to 1.3 of 8 first looks "ship", on average. The sweep found 5.' in result["notes"][0]
    report, resume, probe = (shlex.split(step)[1:] for step in result["next"])
    assert run(*report)[1].startswith("REJECT") and probe[:2] == ["probe", "bare"]
    assert build_parser("resume").parse_args(resume).confirm
    run("report", "latest", "--format", "markdown", "--output", "out/page.md")
    links = re.findall(r"\]\((.*?)\)", (root / "out/page.md").read_text())
    assert len(links) == 8 and all((root / "out" / link).is_file() for link in links)


@pytest.mark.parametrize(
    ("outcomes", "standing"),
    [("TTT", Standing.SHIP), ("WTT", Standing.SHIP), ("WTL", Standing.INCONCLUSIVE), ("LLT", Standing.REJECT)]
    + [("FFF", Standing.INCONCLUSIVE)],
)
def test_an_edit_passes_once_it_is_no_worse(root, outcomes, standing):
    assert make_sweep(root, {"edited": (outcomes,)}, ("model",), commit="abc").standing is standing


def test_a_sweep_that_was_to_go_on_has_not_passed(root):
    overview = make_sweep(root, {"good": ("WWW", "WWW")}, stopped="the budget of $1 is spent")
    assert overview.standing is Standing.UNFINISHED and overview.headline().endswith("passed so far")


def test_what_changed_since_the_last_sweep_is_marked_even_on_a_new_model(root):
    make_sweep(root, {"steady": ("WWW",), "fallen": ("WWW",)}, ("old",))
    make_sweep(root, {"fallen": ("LLL",)}, ("old",), commit="abc")  # a gate asks another question
    now = make_sweep(root, {"steady": ("WWT",), "fallen": ("TTT",), "added": ("WWW",)}, ("new",))
    marks = {line.row.path: (line.results[0].before, line.is_new) for line in now.rows}
    assert marks == {"steady": ("", False), "fallen": ("Ship on old", False), "added": ("", True)}


@pytest.mark.parametrize(
    ("first", "second", "same_tasks", "ahead"),
    [("WWW", "LLL", True, False), ("W" * 8, "L" * 8, False, False), ("W" * 8, "L" * 8, True, True)],
)
def test_a_winner_is_named_only_on_the_same_tasks_with_intervals_apart(
    root, first, second, same_tasks, ahead
):
    overview = make_sweep(root, {"v1": (second,), "v2": (first,)}, ("model",), same_tasks=same_tasks)
    assert [note.split()[0] for note in overview.notes() if "is ahead" in note] == (["v2"] if ahead else [])


def test_joining_refuses_parts_that_could_hide_a_subject(root):
    whole = make_sweep(root, {"a": ("WWW",), "b": ("WWW",)}, ("model",)).sweep
    whole = replace(whole, all_rows=digest_of_rows(whole.rows))
    publish_overview(new_sweep(root / ".rashomon", replace(whole, rows=whole.rows[:1])), root / "parts/1")
    assert "lacks the plan" in run_json("sweep", "--join", "parts")["error"]

    rows = tuple(replace(row, status=Status.PLANNED, cells=()) for row in whole.rows)
    new_sweep(root / "parts/plan", replace(whole, rows=rows))
    joined = run_json("sweep", "--join", "parts")
    assert joined["exit"] == 3 and "no machine delivered 1 subject" in joined["reason"]
    assert "Start a new one" in run_json("resume", "latest")["error"]

    publish_overview(new_sweep(root / ".rashomon", replace(whole, rows=whole.rows[1:])), root / "parts/2")
    assert run_json("sweep", "--join", "parts")["exit"] == 0
    for home in ("parts/2", ".rashomon"):
        shutil.rmtree(root / home / "runs" / whole.rows[1].cells[0].run)
    assert run_json("sweep", "--join", "parts")["exit"] == 3

    for difference in ({"options": ("--model=other",)}, {"head": "an earlier commit"}):
        other = new_sweep(root / "parts/other", replace(whole, **difference))
        assert "different sweeps" in run_json("sweep", "--join", "parts")["error"]
        shutil.rmtree(other.path)


def test_a_copy_leaves_out_what_a_report_only_names(root):
    overview = make_sweep(root, {"a": ("WWW",)}, ("model",))
    (stored,) = overview.folder.runs(overview.sweep)
    manifest = stored.manifest()
    files = (*manifest.candidate.files, File(".env", "TOKEN=hunter2", ignored=True))
    stored.write_manifest(replace(manifest, candidate=replace(manifest.candidate, files=files)))
    publish_overview(overview.folder, root / "copy")
    copied = {path.name: path.read_bytes() for path in (root / "copy").rglob("*") if path.is_file()}
    assert "report.html" in copied and b"hunter2" not in b"".join(copied.values())


def test_markdown_fits_a_comment_and_names_stay_text(root):
    overview = repeated(make_sweep(root, {"a": ("WWW", "LLL")}), [f"{n}{HOSTILE}" for n in range(200)])
    text = render_markdown(overview, "runs")
    assert len(text.encode()) < 65_536 and "more rows" in text and len(as_json(overview)["subjects"]) == 200
    assert "<script" not in text and "\n# posing" not in text and "\x1b" not in text


@pytest.mark.slow
@pytest.mark.xdist_group("report_browser")
def test_a_hundred_rows_fit_a_phone_and_the_keyboard_reaches_a_report(root):
    required(CHROMIUM, "chromium")
    table = {"a": ("WWW", "LLT"), "b": ("WTL", "WWT"), "c": Status.NO_SUITE, "d": Status.ERROR}
    names = [HOSTILE, "x" * 150, HOSTILE + "!", *(f"plugins/kit/skills/tides-{n}" for n in range(97))]
    overview = repeated(make_sweep(root, table), names)
    with chromium() as browser:
        tab, seen = browser.new_page(offline=True), []
        tab.on("console", lambda message: seen.append(message.text))
        tab.goto((overview.folder.path / "overview.html").as_uri())
        for width in (1280, 360):
            tab.set_viewport_size({"width": width, "height": 640})
            boxes = "[document.documentElement, ...document.querySelectorAll('.hero > *, .card')]"
            assert tab.evaluate(f"{boxes}.every(box => box.scrollWidth <= box.clientWidth + 1)")
        first_step = tab.locator(".next").first.bounding_box()
        assert first_step["y"] + first_step["height"] < 640
        assert (tab.locator("tbody tr").count(), tab.locator("script, img").count(), seen) == (100, 0, [])
        for key in ("Tab", "Enter", "Tab", "Tab"):
            tab.keyboard.press(key)
        with tab.expect_navigation():
            tab.keyboard.press("Enter")
        assert tab.title().startswith("Reject: ")


def test_a_reject_for_ties_does_not_look_like_one_for_harm(root):
    page = render_html(make_sweep(root, {"a": ("TTT", "LLL")}), "runs")
    assert re.findall(r'class="said">.*?class="badge (\w+)', page) == ["even", "bad"]
