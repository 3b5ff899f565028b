import re
import shutil
import subprocess
from contextlib import contextmanager

import pytest

from devtools.browser import CHROMIUM, chromium
from made_runs import EVERY_KIND, HOSTILE, audit_summary, hostile_run, make_run, realistic_run, skill_arm
from outside_tools import required
from rashomon.cli.registry import summarise
from rashomon.report.html import render_html
from rashomon.studies.summary import Summary
from rashomon.terminal_text import plain

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("report_browser")]
PHONE, DESKTOP = {"width": 320, "height": 640}, {"width": 1280, "height": 720}
COMMON_PHONE = {"width": 375, "height": 667}
UNFOLD = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
# A box that clips its content would hide an overflow from the page's own width.
TOO_WIDE = """[document.documentElement, ...document.querySelectorAll('.hero, .hero > *, .card, pre')]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.tagName + '.' + box.className)"""
LINES_OF = """(box, words) => {
    const range = document.createRange(), start = box.firstChild.data.indexOf(words);
    range.setStart(box.firstChild, start);
    range.setEnd(box.firstChild, start + words.length);
    const {top, bottom} = range.getBoundingClientRect();
    return [range.getClientRects().length, top, bottom];
}"""
LEAST_CONTRAST = """() => {
    const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => c / 255)
        .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
        .reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);
    const behind = box => {
        const colour = getComputedStyle(box).backgroundColor;
        return colour.startsWith('rgb(') ? colour : behind(box.parentElement);
    };
    return Math.min(...[...document.querySelectorAll('body *')]
        .filter(box => [...box.childNodes].some(node => node.nodeType == Node.TEXT_NODE))
        .map(box => light(getComputedStyle(box).color) / light(behind(box)))
        .map(ratio => Math.max(ratio, 1 / ratio)));
}"""


@pytest.fixture(scope="module")
def tab():
    required(CHROMIUM, "chromium")
    with chromium() as browser:
        yield browser.new_page(offline=True)


@contextmanager
def opened(tab, run, size=DESKTOP, scheme="light"):
    """The run's page, which must log nothing and ask for nothing but itself."""
    summary = run if isinstance(run, Summary) else summarise(run)
    path, seen = summary.run.path / "report.html", []
    path.write_bytes(render_html(summary).encode())
    listeners = {
        "request": lambda request: seen.append(request.url),
        "console": lambda message: seen.append(message.text),
        "pageerror": lambda error: seen.append(error.message),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size(size)
    tab.emulate_media(color_scheme=scheme)
    tab.goto(path.as_uri())
    yield
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert seen == [path.as_uri()]


def test_every_layout_fits_a_phone(tab, tmp_path):
    runs = {name: EVERY_KIND[name] for name in ("ship", "mixed", "prompt", "blame")}
    runs["unbroken words"] = lambda path: hostile_run(path, "W" * 300, "WI")
    for name, make in runs.items():
        with opened(tab, make(tmp_path / name), PHONE):
            tab.evaluate(UNFOLD)
            assert tab.evaluate(TOO_WIDE) == [], name


def test_thirty_pairs_open_with_the_verdict_and_its_sizes_on_the_first_screen(tab, tmp_path):
    with opened(tab, realistic_run(tmp_path)):
        assert tab.evaluate("document.querySelectorAll('.pair').length") == 30
        assert tab.evaluate("document.querySelector('.hero').getBoundingClientRect().bottom") < 720
        left, right = tab.evaluate(
            "[...document.querySelectorAll('.pair[open] .diff')].map(d => d.getBoundingClientRect().toJSON())"
        )
        assert left["top"] == right["top"] and left["right"] < right["left"]


@pytest.mark.parametrize("kind", ["ship", "reject", "confirmed", "prompt", "blame"])
def test_a_phones_first_screen_says_how_it_was_tested_and_how_sure_the_verdict_is(tab, kind, tmp_path):
    with opened(tab, EVERY_KIND[kind](tmp_path), COMMON_PHONE):
        for words in ("A pair is", "How sure"):
            box = tab.locator(".verdict p", has_text=words).bounding_box()
            assert box["y"] + box["height"] <= COMMON_PHONE["height"]


def test_the_next_step_is_on_a_small_phones_first_screen(tab, tmp_path):
    ties = make_run(tmp_path / "ties", "TTT")  # with the longest reason and step
    for run in (ties, EVERY_KIND["blame"](tmp_path / "blame"), audit_summary(tmp_path)):
        with opened(tab, run, {"width": 360, "height": 640}):
            box = tab.locator(".verdict p", has_text="Next step").bounding_box()
            assert box["y"] + box["height"] <= 640


@pytest.mark.parametrize("size", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_mark_opens_its_pair_with_the_title_in_view(tab, size, tmp_path):
    with opened(tab, make_run(tmp_path, "WLTWLTWWW"), size):
        assert not tab.is_visible("#test-006-1")
        tab.get_by_label("Pair 6: tie").click()
        title = tab.locator(".pair:has(#test-006-1) > summary")
        assert tab.is_visible("#test-006-1") and title.inner_text().startswith("Pair 6")
        assert 0 <= title.bounding_box()["y"] < 200
        title.click()
        assert not tab.is_visible("#test-006-1")


def long_work(plan, side):
    name = f"{side.value}{plan.slot}"
    passes = "".join(f"tests/test_tides.py::test_height_{n} PASSED\n" for n in range(190))
    lines = "".join(f"+{name} line {n}\n" for n in range(100))
    return {
        "answer": f"answer-{name}\n" + "It reads each height once.\n" * 80,
        "output": f"exit 1\n[cut]\n{passes}log-{name}\n" + "the rest of the trace\n" * 10,
        "diff": "".join(f"diff --git a/f{n}.py b/f{n}.py\n@@ -0,0 +1,100 @@\n{lines}" for n in range(6)),
    }


def printed(tab, run):
    """The text of each page."""
    pdftotext = required(shutil.which("pdftotext"), "pdftotext")
    with opened(tab, run):
        pdf = tab.pdf(format="A4", margin=dict.fromkeys(("top", "right", "bottom", "left"), "1cm"))
    read = subprocess.run([pdftotext, "-layout", "-", "-"], input=pdf, capture_output=True, check=True)
    return read.stdout.decode().split("\f")[:-1]


def test_a_reject_of_three_pairs_with_long_work_prints_each_failure_in_eight_pages(tab, tmp_path):
    skill = skill_arm("long", {"SKILL.md": "A rule.\n" * 400})
    pages = printed(tab, make_run(tmp_path, "LLL", work=long_work, candidate=skill))
    paper = "".join(pages)
    assert len(pages) <= 8 and paper.count("Make fetch_page survive") == 2  # in the suite and in its pair
    for slot in range(3):
        assert f"log-candidate{slot}" in paper and f"log-baseline{slot}" not in paper
        assert re.search(f"answer-baseline{slot} +answer-candidate{slot}", paper)
        assert paper.count(f"+candidate{slot} line 0") == 4


def test_a_longer_run_prints_its_losses_and_one_win(tab, tmp_path):
    paper = "".join(printed(tab, make_run(tmp_path, "TWWLWW", work=long_work)))
    assert sorted(re.findall(r"answer-candidate(\d)", paper)) == ["1", "3"] and "Pair 6" in paper


def test_an_audit_prints_its_table(tab, tmp_path):
    first_page = printed(tab, audit_summary(tmp_path))[0]
    assert re.search(r"tickets +no-sign +\d+ of \d+ +0 +0 +remove", first_page)


def test_a_failed_checks_output_opens_at_its_end(tab, tmp_path):
    with opened(tab, make_run(tmp_path, "L", work=long_work)):
        tab.locator(".output summary", has_text="failed").click()
        log = tab.locator(".output[open] pre")
        box, (_, top, bottom) = log.bounding_box(), log.evaluate(LINES_OF, "log-candidate0")
        assert box["y"] < top < bottom < box["y"] + box["height"]


@pytest.mark.parametrize("width", [360, 830, 900, 1280])
def test_a_studys_table_keeps_names_whole_and_long_cells_inside_the_page(tab, width, tmp_path):
    name, size = "house_style_of_release_notes", {"width": width, "height": 640}
    with opened(tab, audit_summary(tmp_path, (name, "many words " * 30, "b", "c")), size):
        assert tab.locator(".items th", has_text=name).evaluate(LINES_OF, name)[0] == 1
        assert tab.evaluate(TOO_WIDE) == []


def test_text_is_legible_in_light_and_dark(tab, tmp_path):
    run, brightness = EVERY_KIND["mixed"](tmp_path), {}
    for scheme in ("light", "dark"):
        with opened(tab, run, scheme=scheme):
            assert tab.evaluate(LEAST_CONTRAST) >= 4.5  # WCAG AA
            brightness[scheme] = tab.evaluate(
                "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)"
            )
    assert brightness["dark"] < 60 and brightness["light"] > 200


def test_the_keyboard_reaches_a_pair_unfolds_it_and_scrolls_its_diff(tab, tmp_path):
    def tab_to(selector):
        for _ in range(15):
            tab.keyboard.press("Tab")
            if tab.evaluate("selector => document.activeElement.matches(selector)", selector):
                return
        pytest.fail(f"Tab never reached {selector}")

    with opened(tab, make_run(tmp_path, work=lambda *_: {"diff": "+line\n" * 200})):
        tab_to("a[href='#test-002-1']")
        tab.keyboard.press("Enter")
        tab_to("#test-002-1 .diff")
        assert tab.evaluate("getComputedStyle(document.activeElement).outlineStyle") == "solid"
        tab.keyboard.press("End")
        tab.wait_for_function("() => document.activeElement.scrollTop > 0")
        tab_to("#test-002-1 .steps > summary")
        tab.keyboard.press("Space")
        assert tab.is_visible("#test-002-1 .steps[open] li")


def test_hostile_text_stays_text(tab, tmp_path):
    with opened(tab, hostile_run(tmp_path)):
        assert (
            tab.evaluate(
                "document.querySelectorAll('script, img, i, [onfocus], a:not([href^=\"#\"])').length"
            )
            == 0
        )
        assert tab.title().startswith("Collect more evidence: </pre></title>")
        assert f"{plain(HOSTILE)}candidate" in tab.locator(".trial .words").all_text_contents()
        assert not set("\x1b\u202e") & set(tab.content())


def test_the_pages_policy_would_stop_a_script_that_got_in(tab, tmp_path):
    markup = render_html(summarise(make_run(tmp_path)))
    path = tmp_path / "tampered.html"
    path.write_bytes(markup.replace("<main>", "<main><script>document.title = 'ran'</script>").encode())
    tab.goto(path.as_uri())
    assert tab.title() == "Ship: tide-table · Rashomon"
