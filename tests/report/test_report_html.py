import html
import re
import tracemalloc
from dataclasses import replace

import pytest

from made_runs import (
    EVERY_KIND,
    REVIEW,
    SKILL,
    TASKS,
    TRIGGERS,
    blame_run,
    make_run,
    prompt_run,
    skill_arm,
)
from rashomon.cli.registry import summarise
from rashomon.model.manifest import Settings
from rashomon.model.task import Suite
from rashomon.model.trial import Side, Step
from rashomon.model.triggers import Observation
from rashomon.report.html import render_html
from rashomon.report.html.long_text import diff_block
from rashomon.report.html.markup import tag
from rashomon.report.section import section_of
from rashomon.report.sentences.newcomer import how_it_was_tested, how_sure
from rashomon.report.sentences.rows import notes


def page(run):
    return render_html(summarise(run))


def words(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def part(markup, start, end):
    return markup[markup.index(start) :].split(end)[0]


def pair(markup, name):
    return next(
        own for own in re.split(r'<details class="card pair|</section>', markup) if f'id="{name}"' in own
    )


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_every_kind_of_run_opens_with_the_shared_wording(kind, tmp_path):
    summary = summarise(EVERY_KIND[kind](tmp_path))
    markup, said = render_html(summary), section_of(summary).statement()
    top = words(part(markup, "<main>", "<section")).replace("`", "")
    expected = [said.headline, said.reason, said.next_step, *notes(summary), *summary.manifest.notices]
    expected += [how_it_was_tested(summary), how_sure(summary)]
    facts = dict(section_of(summary).facts())
    assert bool(facts.pop("Net win rate", None)) == bool(facts.pop("Cost ratio", None)) == ("Likely" in top)
    for sentence in (*expected, *facts.values()):
        assert sentence.replace("`", "") in top
    assert set(re.findall(r'href="#([^"]*)"', markup)) <= set(re.findall(r' id="([^"]*)"', markup))


@pytest.mark.parametrize(
    ("kind", "shown"),
    [
        ("ship", ["not confirmed"]),
        ("confirmed", ["confirmed better"]),
        ("paused", ["paused"]),
        ("triggers", []),
        ("blame", ["confirmed"]),
    ],
)
def test_the_strength_is_beside_a_verdict_from_pairs(kind, shown, tmp_path):
    assert re.findall(r'class="strength[^>]*>([^<]*)', page(EVERY_KIND[kind](tmp_path))) == shown


def test_each_task_has_its_own_record_and_untried_tasks_are_named(tmp_path):
    records = part(page(make_run(tmp_path, "WL")), '<div class="records"', "</div>")
    assert "retry✓100clearance✕001All101" in words(records)
    assert "Not tried: comma" in records


def test_a_pair_shows_both_trials_the_checks_and_both_judgments(tmp_path):
    shown = words(pair(page(make_run(tmp_path)), "test-001-1"))
    for expected in (
        "Make fetch_page survive",
        "With the baseline shown firstPrefers the candidate (structural)The candidate is complete.",
        "With the candidate shown firstPrefers the candidate (structural)The candidate is complete.",
        "failed exit 1 outputFAILED (failures=1)✓passed exit 0",
        "3 steps; the skill loaded at step 2",
        "Skill tide-table ✓the skill loaded here",
    ):
        assert expected in shown
    order = ["The baseline is done.", "+height = 8", "The candidate is done.", "+height = 9"]
    assert sorted(order, key=shown.index) == order


def test_pairs_that_are_not_plain_say_why_before_they_are_unfolded(tmp_path):
    run = make_run(tmp_path, "ISUDP", work=lambda plan, side: {"denied_tools": ("WebFetch",)})
    titles = sorted(map(words, re.findall(r'<span class="number">.*?</summary>', page(run))))
    expected = ["invalidcandidate: API Error", "swayed tie", "unjudgedno usable", "disputed tie", "pending"]
    assert len(titles) == len(expected)
    for title, said in zip(titles, expected):
        assert said in title and "baseline was denied WebFetch" in title


def test_pairs_are_grouped_by_task_in_the_order_of_the_task_table(tmp_path):
    markup = page(make_run(tmp_path, "WLTWLTWWW"))
    pairs = part(markup, 'id="pairs"', "</section>")
    assert re.findall(r' id="(test-[^"]*)"', pairs) == re.findall(r'href="#(test-[^"]*)"', markup)
    assert re.findall(r"</span><b>(\w+)</b>", pairs) == [task.id for task in TASKS for _ in range(3)]
    assert re.findall(r'<h3 class="task">(\w+)', pairs) == [task.id for task in TASKS]


def test_the_first_loss_starts_unfolded(tmp_path):
    unfolded = r'class="card pair[^"]*" open=""><summary><span class="number">([^<]*)'
    assert re.findall(unfolded, page(make_run(tmp_path, "WLL"))) == ["Pair 2"]


def test_a_line_past_the_threshold_confirms_nothing_without_confirm(tmp_path):
    figure = words(part(page(make_run(tmp_path, "W" * 6)), 'id="evidence"', "</figure>"))
    assert "better 39.8" in figure  # (1.64 ** 6 + 1.98 ** 6) / 2
    assert "Not confirmed." in figure and "did not use --confirm" in figure


@pytest.mark.parametrize(
    ("wins", "caption"), [(5, "Reaching the threshold is not enough"), (6, "Confirmed: better.")]
)
def test_the_chart_confirms_only_at_the_end_of_a_round(wins, caption, tmp_path):
    markup = page(make_run(tmp_path, "W" * wins, settings=Settings(confirm=True)))
    assert caption in markup and ("Not confirmed." in markup) == (wins == 5)


@pytest.mark.parametrize(("wins", "above"), [(4, False), (5, True)])
def test_the_line_is_drawn_on_the_right_side_of_the_threshold(wins, above, tmp_path):
    markup = part(page(make_run(tmp_path, "W" * wins)), 'id="evidence"', "</figure>")
    threshold = float(re.search(r'<line class="threshold"[^>]* y1="([\d.]+)"', markup)[1])
    points = re.search(r'<polyline class="better" points="([^"]*)"', markup)[1].split()
    assert len(points) == wins + 1
    assert (float(points[-1].split(",")[1]) < threshold) == above


def test_the_charts_caption_agrees_with_its_lines_on_ties(tmp_path):
    markup = page(make_run(tmp_path, "TTF"))
    heights = {
        name: [float(point.split(",")[1]) for point in points.split()]
        for name, points in re.findall(r'<polyline class="(\w+)" points="([^"]*)"', markup)
    }
    assert len({*heights["better"], *heights["worse"]}) == 1
    assert heights["same"][0] > heights["same"][1] > heights["same"][2] == heights["same"][3]
    assert "A tie leaves those two level, and lifts the dotted line." in markup
    assert "A pair in doubt lifts no line, and this run has 1." in markup


def test_an_unknown_cost_is_a_question_mark_and_never_a_bar(tmp_path):
    run = make_run(tmp_path, "W", work=lambda _, side: {"cost_usd": None} if side is Side.CANDIDATE else {})
    markup = page(run)
    chart = part(markup, 'aria-label="Cost of', "</svg>")
    assert re.findall(r'<rect class="(\w+)"', chart) == ["baseline"]
    assert "<title>Pair 1, candidate: unknown</title>?" in chart
    assert "cost unknown · 4 turns" in markup and "$0.000" not in markup


def test_bars_are_in_proportion(tmp_path):
    chart = part(page(make_run(tmp_path, "W")), 'aria-label="Turns of', "</svg>")
    baseline, candidate = map(float, re.findall(r'<rect [^>]*height="([\d.]+)"', chart))
    assert baseline / candidate == pytest.approx(3 / 4)


def test_the_instructions_diff_covers_every_kind_of_file(tmp_path):
    long = "line\n" * 4000
    old = {"SKILL.md": SKILL, "gone.md": "x\n", "same.md": "y\n", "long.md": long, "run.sh": "ls\n"}
    new = {"SKILL.md": SKILL.replace("metres", "m\udce8tres"), "same.md": "y\n", "long.md": long + "z\n"}
    candidate = skill_arm("new", {**new, "logo.png": "\udc89PNG\0", "empty": "", "run.sh": "ls\n"})
    files = (*candidate.files[:-1], replace(candidate.files[-1], executable=True))
    markup = page(
        make_run(tmp_path, baseline=skill_arm("old", old), candidate=replace(candidate, files=files))
    )
    tested = part(markup, 'id="tested"', "</section>")
    assert "<del>-Heights are in metres.\n</del><ins>+Heights are in m\\udce8tres.\n</ins>" in tested
    for expected in (
        "gone.md removed",
        "logo.png addedA binary file.",
        "empty addedAn empty file.",
        "long.md changedToo long to compare",
        "run.sh made executableThe text is the same.",
    ):
        assert expected in words(tested)
    assert "same.md" not in tested


@pytest.mark.parametrize(("old_end", "new_end"), [("\r\n", "\r\n"), ("\n", "\r\n"), ("\r\n", "\n")])
def test_line_ends_are_no_change_to_a_line(old_end, new_end, tmp_path):
    old = {"SKILL.md": SKILL.replace("\n", old_end), "A.md": "x\n"}
    new = {"SKILL.md": SKILL.replace("metres", "feet").replace("\n", new_end), "A.md": "\ufeffx\r\n"}
    markup = page(make_run(tmp_path, baseline=skill_arm("old", old), candidate=skill_arm("new", new)))
    tested = part(markup, 'id="tested"', "</section>")
    assert re.findall("<(?:del|ins)>([^<]*)", tested) == [
        "-Heights are in metres.\n",
        "+Heights are in feet.\n",
    ]
    assert words(tested).index("SKILL.md changed") < words(tested).index(
        "A.md only line ends or a BOM differ"
    )


def test_both_prompts_are_shown_in_full(tmp_path):
    original, optimized = "Fix it. " * 20_000 + "First end.", "Fix that. " * 20_000 + "Second end."
    tested = part(page(prompt_run(tmp_path, original, optimized)), 'id="tested"', "</section>")
    assert original in tested and optimized in tested


def test_blame_shows_the_culprit_and_keeps_the_search_apart(tmp_path):
    markup = page(blame_run(tmp_path))
    assert "SKILL.md, line 8Ask for a ticket before any change." in words(part(markup, "<main>", "<section"))
    assert re.findall("<del>(.*)\n", part(markup, 'id="tested"', "</section>")) == [
        "-Ask for a ticket before any change."
    ]
    assert 'id="search-' not in part(markup, 'id="pairs"', "</section>")
    assert "Without SKILL.md, lines 6-10" in pair(
        part(markup, 'id="search"', "</section>"), "reproduce-001-1"
    )


def test_findings_and_triggers_are_listed_with_the_misses_first(tmp_path):
    run = make_run(tmp_path, suite=Suite(TASKS, TRIGGERS), review=REVIEW)
    run.write_observation("should-002-1", Observation(TRIGGERS.should[1], True, False, ("harbour",)))
    for repeat in (1, 2, 3):
        run.write_observation(f"should-not-001-{repeat}", Observation(TRIGGERS.should_not[0], False, None))
    shown = words(page(run))
    assert "highNo reason is given.BP-004 · SKILL.md, line 8Ask for a ticketFix: Say why." in shown
    assert (
        "Add a new tide stationshould✕ 2 of 3harbour"
        "Rename the config moduleshould not? not observed (3 runs failed)"
        "The tide at Brest is wrongshould✓ 3 of 3"
    ) in shown


def test_huge_work_is_cut_with_a_note_and_never_read_whole(tmp_path):
    huge = {"diff": "+a\n-b\n" * 850_000, "answer": "<" * 1_000_000, "steps": (Step("Read", "{}"),) * 500}
    summary = summarise(make_run(tmp_path, "W", work=lambda *_: {**huge, "loaded_at": 400}))
    tracemalloc.start()
    markup = render_html(summary)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 3_000_000 and len(markup) < 200_000
    for name in ("diff.patch", "trial.json"):
        assert f"Cut here. The run folder has more, in pairs/test-001-1/candidate/{name}" in words(markup)
    assert '<li class="loaded" value="401">' in markup and "419 more are in" in markup


def test_damaged_steps_are_not_shown_as_no_steps(tmp_path):
    run = make_run(tmp_path)
    (tmp_path / "pairs/test-001-1/candidate/steps.json").write_text("[{")
    assert "steps is missing or damaged" in pair(page(run), "test-001-1")


def test_lines_that_look_like_a_diffs_header_are_kept():
    diff = "diff --git a/q.sql b/q.sql\nindex 1..2\n--- a/q.sql\n+++ b/q.sql\n@@ -1 +1 @@\n--- old\n+++ new\n"
    shown = diff_block(diff, 1000, "")
    assert words(shown) == "q.sql\n@@ -1 +1 @@\n--- old\n+++ new\n"
    assert "<del>--- old\n</del><ins>+++ new\n</ins>" in shown


def test_a_string_is_text_unless_a_tag_made_it():
    assert tag("p", "<i>", [tag("b", "&")], title='"') == '<p title="&quot;">&lt;i&gt;<b>&amp;</b></p>'
    assert tag("p", tag("b") + "<i>") == "<p>&lt;b&gt;&lt;/b&gt;&lt;i&gt;</p>"
