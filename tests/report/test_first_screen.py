"""The first screen, for a reviewer who has never heard of Rashomon."""

import html
import re
from dataclasses import replace

import pytest

from made_runs import EVERY_KIND, TASKS, audit_summary, make_run
from rashomon.cli.registry import summarise
from rashomon.model.invocation import Invocation
from rashomon.model.manifest import Settings
from rashomon.model.task import Suite
from rashomon.model.trial import CriterionResult, Grade, Mark, Obstacle, ObstacleKind, Side
from rashomon.report.html import render_html
from rashomon.report.markdown import render_markdown
from rashomon.report.result import as_json
from rashomon.report.section import section_of
from rashomon.report.sentences.newcomer import how_it_was_tested, how_sure
from rashomon.report.sentences.sizes import sizes
from rashomon.report.text import render_text
from rashomon.runner.obstacles.lacks import Lack, obstacle_for

CONFIRM = Settings(confirm=True)
BLOCKED = Obstacle(ObstacleKind.BLOCKED_HOST, "the host tides.example was blocked", "Allow it.")


@pytest.fixture
def made(tmp_path):
    """`candidate` holds fields of that side's trials."""

    def summary(outcomes, settings=None, **candidate):
        def work(plan, side):
            return dict(candidate) if side is Side.CANDIDATE else {}

        changes = {"settings": settings} if settings else {}
        return summarise(make_run(tmp_path, outcomes, work=work, **changes))

    return summary


def picture(summary):
    """The markup of the effect and of the cost."""
    figure = re.search(r'<figure class="sizes">(.*?)<figcaption>', render_html(summary))[1]
    return figure.split('<div class="size ')[1:]


def places(markup, element, *attributes):
    """As shares of the scale's width."""
    found = re.search(f"<{element}[^>]*>", markup)[0]
    return [float(re.search(f' {name}="([\\d.]+)%"', found)[1]) / 100 for name in attributes]


@pytest.mark.parametrize(
    ("outcomes", "settings", "said"),
    [
        ("WWW", None, "not proof. If the two sides were equally good, luck would make the candidate look "
         "this good up to 12.5% of the time."),
        ("LL", None, "look this bad up to 25% of the time."),
        ("TTT", None, "A real difference can hide in 3 pairs."),
        ("W" * 6, CONFIRM, "Confirmed on these tasks: the candidate is better. A false claim passes"),
        ("T" * 18, CONFIRM, "as good as the baseline, within a margin of 20 pairs in 100."),
        ("WLT", Settings(confirm=True, max_pairs=3), "Not confirmed."),
    ],
)  # fmt: skip
def test_every_form_says_how_sure_the_verdict_is(made, outcomes, settings, said):
    summary = made(outcomes, settings)
    forms = render_text(summary), render_markdown(summary), render_html(summary), as_json(summary)["notes"][0]
    assert all(said in form for form in forms)


def test_a_pair_is_explained_with_this_runs_sides_and_what_really_decided(made):
    said = how_it_was_tested(made("WW", Settings(pairs=2, judge=False)))
    assert "with the skill (the candidate), and with no skill (the baseline)" in said
    assert said.endswith("going by the task's checks.")


def test_a_trigger_check_explains_itself_and_no_pair(tmp_path):
    markup = render_html(summarise(EVERY_KIND["triggers"](tmp_path)))
    assert "A trigger check sends" in markup and "A pair is" not in markup and "How sure" not in markup


def test_the_effect_is_drawn_to_scale_with_its_interval_and_the_margin(made):
    summary = made("WWTWWTWWL", Settings(pairs=9, margin=0.3))
    (net, _), (effect, _) = sizes(summary), picture(summary)
    drawn = places(effect, 'line class="interval closed"', "x1", "x2") + places(effect, "circle", "cx")
    assert [2 * at - 1 for at in drawn] == pytest.approx([net.low, net.high, 5 / 9], abs=1e-3)
    assert places(effect, 'rect class="margin"', "x", "width") == [0.35, 0.3]
    assert "so the two sides may be equal" in effect


def test_a_confirmed_saving_is_drawn_on_a_ratio_scale_and_its_bet_is_charted(made):
    summary = made("T" * 18, CONFIRM, cost_usd=0.01)
    (_, ratio), (effect, cost) = sizes(summary), picture(summary)
    assert "50% less" in cost and "1/4 the cost" in cost
    drawn = places(cost, 'line class="interval closed"', "x1", "x2") + places(cost, "circle", "cx")
    assert [4 ** (2 * at - 1) for at in drawn] == pytest.approx([ratio.low, ratio.high, 0.5], abs=1e-3)
    assert effect.startswith("even") and cost.startswith("good")
    assert float(re.search(r">no worse ([\d.]+)<", render_html(summary))[1]) >= 20


def test_a_first_look_has_no_colour_and_an_unbounded_cost_has_no_ends(made):
    effect, cost = picture(made("WWW"))
    assert effect.startswith("even") and cost.startswith("even")
    assert places(cost, 'line class="interval open"', "x1", "x2") == [0, 1]
    assert "Too few pairs to give a range." in cost and "Likely" not in cost


def test_a_first_look_has_no_colour_however_clear_it_is(made):
    assert all(size.startswith("even") for size in picture(made("W" * 9)))


def test_an_unknown_cost_is_not_drawn(made):
    _, cost = picture(made("WWW", cost_usd=None))
    assert "unknown" in cost and "<svg" not in cost


def test_figures_that_were_not_measured_say_so(made):
    summary = made("LLL", obstacles=(BLOCKED,))
    assert "prove nothing" in how_sure(summary) and "did worse" not in render_text(summary)
    assert "The set-up may have caused these figures." in render_html(summary)


def test_a_ship_with_a_task_that_only_failed_is_not_green(made):
    assert '<div class="hero warn">' in render_html(made("WWIII", Settings(pairs=3)))


def test_ties_do_not_look_like_harm_and_a_record_says_whose_it_is(tmp_path):
    ties, harm = (render_html(summarise(make_run(tmp_path / name, name))) for name in ("TTT", "LLL"))
    assert '<div class="hero even">' in ties and '<div class="hero bad">' in harm
    assert not re.search(r"\barms?\b", re.sub(r"(?s)<style>.*</style>|<[^>]*>", " ", ties))
    assert "baseline (the candidate had 0 wins, 0 ties, 3 losses" in harm


def hindered(path, lack, **changes):
    usual = make_run(path / "usual", "").manifest()
    obstacle = obstacle_for(lack, "tides.example", usual, TASKS[0])
    work = {Side.CANDIDATE: {"obstacles": (obstacle,)}, Side.BASELINE: {}}
    suite = Suite(TASKS, sources=("/my project/suite.yaml",))
    run = make_run(
        path, "LLL", work=lambda _, side: dict(work[side]), suite=suite, repository="/p", **changes
    )
    return html.unescape(re.search(r"Next step</b>(.*?)</p>", render_html(summarise(run)))[1])


@pytest.mark.parametrize("lack", Lack)
def test_a_run_that_was_not_measured_gives_its_remedy_suite_and_command_as_code(lack, tmp_path):
    step = hindered(
        tmp_path, lack, invocation=Invocation("skill", ("a b",), (("--against=main",),), "/p/sub")
    )
    assert "`" not in step and "<code>'/my project/suite.yaml'</code>" in step
    assert "<code>cd /p/sub && rashomon skill 'a b' --against=main</code>" in step


def test_a_command_that_would_bury_the_verdict_is_only_described(tmp_path):
    started = Invocation("skill", options=(("--task", "long " * 999),))
    assert hindered(tmp_path, Lack.HOST, invocation=started).endswith("(with this run's arguments).")


def test_the_patch_that_the_next_step_applies_is_linked(tmp_path):
    for name in ("audit.patch", "other.patch"):
        (tmp_path / name).write_text("")
    assert re.findall(r'href="([^#"]*)"', render_html(audit_summary(tmp_path))) == ["audit.patch"]


def test_a_task_that_only_the_search_drew_is_not_called_untried(tmp_path):
    summary = audit_summary(tmp_path)
    page = render_html(replace(summary, pairs=[pair for pair in summary.pairs if pair.plan.task != "2"]))
    assert "Not drawn for the pairs that count: 2" in page and "Not tried" not in page


def test_a_criterion_that_tasks_share_has_one_row(tmp_path):
    run, wanted = make_run(tmp_path), TASKS[0].checks[-1].description
    for plan in run.plans():
        for side in Side:
            met = CriterionResult.MET if plan.slot or side is Side.CANDIDATE else CriterionResult.NOT_MET
            run.side(plan, side).write_grade(Grade(marks=(Mark(wanted, met),)), 1)
    (table,) = section_of(summarise(run)).blocks()
    assert table.items == [(wanted, "retry, comma, clearance", "2 of 3", "3 of 3")]
