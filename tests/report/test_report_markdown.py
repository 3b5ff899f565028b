import html
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from made_runs import (
    EVERY_KIND,
    HOSTILE,
    REVIEW,
    audit_summary,
    blame_run,
    hostile_run,
    make_run,
    prompt_run,
    skill_arm,
)
from rashomon.cli.registry import summarise
from rashomon.model.review import Review
from rashomon.report.html import render_html
from rashomon.report.markdown import render_markdown
from rashomon.report.section import section_of
from rashomon.report.sentences.rows import notes
from rashomon.report.text import render_text

COMMENT_LIMIT = 65_536
CUT = "Cut to fit a comment."


def comment(run):
    return render_markdown(summarise(run))


def rendered(markdown):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)


def read(markdown):
    return html.unescape(re.sub(r"<[^>]*>", "", rendered(markdown)))


def elements(markdown):
    return re.findall(r"<(/?\w+)", rendered(markdown))


@pytest.mark.parametrize("kind", EVERY_KIND)
def test_every_kind_of_run_reads_in_the_shared_wording(kind, tmp_path):
    summary = summarise(EVERY_KIND[kind](tmp_path))
    shown, said = read(render_markdown(summary)).replace("`", ""), section_of(summary).statement()
    assert shown.startswith(f"{said.headline}: ") and CUT not in shown
    expected = [said.reason, said.next_step, *notes(summary), *summary.manifest.notices]
    for sentence in (*expected, *(text for _, text in section_of(summary).facts())):
        assert sentence.replace("`", "") in shown


def test_a_comment_has_the_verdict_the_tasks_and_the_folded_details(tmp_path):
    markdown = comment(EVERY_KIND["ship"](tmp_path))
    assert markdown.startswith("## Ship: tide-table (indicative)\n")
    assert f"be sure first with `rashomon resume {tmp_path} --confirm`." in markdown
    assert "| retry | 1 | 0 | 0 |" in markdown and "\n+Heights are in metres.\n" in markdown
    assert "- **Compared:** skills/tide-table against no skill\n" in markdown
    folded = re.findall("<summary>(.*)</summary>", markdown)
    assert folded == ["Pairs", "Cost", "Findings", "Triggers", "What was tested"]


def test_murky_and_invalid_pairs_are_marked(tmp_path):
    markdown = comment(make_run(tmp_path, "ISD"))
    for cells in ("| invalid | candidate: API Error", "| swayed tie |", "| disputed tie |"):
        assert cells in markdown


def test_blame_quotes_the_culprit(tmp_path):
    assert "line 8**\n\n```text\nAsk for a ticket before any change.\n```" in comment(blame_run(tmp_path))


def test_both_prompts_are_quoted(tmp_path):
    markdown = comment(prompt_run(tmp_path, "One.", "Two."))
    assert "```text\nOne.\n```" in markdown and "```text\nTwo.\n```" in markdown


def test_hostile_text_makes_no_element_that_harmless_text_does_not(tmp_path):
    hostile = comment(hostile_run(tmp_path / "a"))
    assert elements(hostile) == elements(comment(hostile_run(tmp_path / "b", "harmless")))
    assert HOSTILE[:80] in read(hostile)
    assert "@team" not in re.sub(r"(?s)<pre>.*?</pre>", "", rendered(hostile))
    assert not set("\x1b\u202e\udc80") & set(hostile)


def test_the_name_of_an_item_stays_text_in_an_audits_headline(tmp_path):
    name = "#Use <details> and *not* [links](x.html)"
    heading = render_markdown(audit_summary(tmp_path, ("a", "b", "c", name))).partition("\n")[0]
    assert elements(heading) == ["h2", "/h2"] and f"Remove {name} (" in read(heading)


def test_a_key_in_an_items_name_is_hidden_in_the_headline_of_every_form(tmp_path):
    summary = audit_summary(tmp_path, ("a", "b", "c", "#Log in with password=k8Zq2LmX9vTb4Rw7"))
    for render in (render_markdown, render_text, render_html):
        shown = render(summary)
        assert "Log in with password=" in shown and "k8Zq2LmX9vTb4Rw7" not in shown


@pytest.mark.parametrize("unit", ["@", "`", "🌊", "\x1b", "x\n"], ids=ascii)
def test_no_run_outgrows_a_comment(unit, tmp_path):
    text = unit * 70_000
    summary = summarise(hostile_run(tmp_path, text[:500], "WL"))
    files = {f"{n}{text[:300]}": text if n < 2 else "" for n in range(30)}
    manifest = replace(
        summary.manifest,
        candidate=replace(skill_arm(text, files), prompt=text),
        notices=(text[:1000],) * 40,
        review=Review("B", (replace(REVIEW.findings[0], message=text[:400]),) * 60),
    )
    markdown = render_markdown(replace(summary, manifest=manifest, pairs=summary.pairs * 20))
    assert len(markdown.encode()) < COMMENT_LIMIT
    found = elements(markdown)
    assert CUT in markdown and found.count("details") == found.count("/details") == 7
    assert found[-3:] == ["sub", "/sub", "/p"]  # no cut left a fence open


def test_a_long_diff_keeps_its_start_and_says_that_it_is_cut(tmp_path):
    skill = skill_arm("long", {"SKILL.md": "".join(f"Rule {n}.\n" for n in range(20_000))})
    markdown = comment(make_run(tmp_path, candidate=skill))
    assert "+Rule 1000.\n" in markdown and f"```\n\n*{CUT}" in markdown
