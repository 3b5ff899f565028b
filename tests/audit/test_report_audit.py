"""What an audit's report says for each way that it can end."""

import re
import shlex
from dataclasses import replace

import pytest

from devtools.simulate_audit import agent, audit_of, play
from made_runs import audit_summary, summary_of
from rashomon.audit.section import AuditSection
from rashomon.audit.study import Audit
from rashomon.model.done import Done
from rashomon.model.trial import Ending, Obstacle, ObstacleKind, ScoredTrial, Trial
from rashomon.report.html import render_html
from rashomon.report.markdown import render_markdown
from rashomon.report.result import as_json
from rashomon.report.section import section_of
from rashomon.report.text import render_text
from rashomon.store.run import RunFolder
from rashomon.verdict.power import made_trial

DENIED = Obstacle(ObstacleKind.DENIED_TOOL, "the tool Db was denied", "Allow it.")


def costing(each):
    def trial(dice, task, skills, side):
        used = tuple(f"skill {n}" for n in skills)
        return made_trial(task > 0 or 0 in skills, side, used=used, cost_usd=1 + each * len(skills))

    return trial


def hindered(dice, task, skills, side):
    return made_trial(False, side, obstacles=(DENIED,))


def needs_all_or_none(dice, task, skills, side):
    return made_trial(task > 0 or len(skills) == 8, side, used=tuple(f"skill {n}" for n in skills))


def slowed(dice, task, skills, side):
    made = made_trial(True, side, used=tuple(f"skill {n}" for n in skills))
    return replace(made, trial=replace(made.trial, ending=Ending.OUT_OF_TIME)) if 0 in skills else made


CASES = {
    "Remove 0, 1, 2 and 5 more (8 of 8 skills): better on these tasks, within the time limit": (
        slowed,
        {},
        True,
    ),
    "Remove 1, 2, 3 and 4 more (7 of 8 skills): no worse on these tasks, and 39% cheaper": (
        costing(0.1),
        {},
        True,
    ),
    "Remove 1, 2, 3 and 4 more (7 of 8 skills): no worse on these tasks": (costing(0), {}, True),
    "Remove 0, 1, 2 and 5 more (8 of 8 skills): better on these tasks": (
        agent(lambda task, has: 0 not in has),
        {},
        True,
    ),
    "Could not tell whether 7 of 8 skills can go": (costing(0), {"max_pairs": 6}, None),
    "Nothing to remove: these tasks exercised no item": (agent(lambda *_: 1, lambda *_: False), {}, True),
    "Remove nothing yet: the smaller set did worse": (needs_all_or_none, {}, None),
    "Not measured: the trials were hindered": (hindered, {}, None),
    "Not measured: both sides failed the checks": (agent(lambda *_: 0), {}, None),
    "Could not tell: too many pairs were invalid": (
        lambda *_: ScoredTrial(Trial(Ending.API, "529")),
        {},
        None,
    ),
}


@pytest.mark.parametrize("headline", CASES)
def test_every_form_leads_with_one_sentence_and_only_a_confirmed_patch_is_advised(tmp_path, headline):
    trial, settings, success = CASES[headline]
    study = Audit(replace(audit_of(0, skills=8, tasks=3, **settings).manifest, source="/my project"))
    pairs, run = play(study, trial).pairs, RunFolder(tmp_path / "my run")
    summary = summary_of(run.path, study, Done().plus(pairs), AuditSection)
    result = as_json(summary)
    assert render_text(summary).startswith(f"{headline}.\n") and result["headline"] == headline
    assert render_markdown(summary).startswith(f"## {headline}") and headline in render_html(summary)
    assert section_of(summary).success() is success
    confirmed = headline.startswith("Remove") and bool(success)
    assert result["proposal"]["confirmed"] == (result["strength"] == "confirmed") == confirmed
    assert ("--timeout" in result["next_step"]) == result["rests_on_time_outs"] == (trial is slowed)
    commands = [shlex.split(command) for command in result["next_step"].split("`")[1::2]]
    assert (["git", "-C", "/my project", "apply", str(run.path / "audit.patch")] in commands) == confirmed
    assert all(str(run.path) in command for command in commands if command[0] == "rashomon")


def test_what_would_go_is_named_in_the_reason_and_heads_the_table(tmp_path):
    section = section_of(audit_summary(tmp_path))
    assert section.statement().reason.startswith("Without tickets, the set had 0 wins")
    assert [row[-1].partition(":")[0] for row in section.blocks()[0].items] == ["remove", *["keep"] * 3]


def test_the_page_says_why_its_two_costs_differ_and_numbers_each_pair_once(tmp_path):
    summary = audit_summary(tmp_path)
    page = render_html(summary)
    assert '<h3>Typical cost</h3><b class="value">the same' in page
    mean = re.search(r'data-label="Ratio">(×0[.\d]+)', page)[1]
    assert f"which is {mean}: a few pairs can move a mean" in page
    numbers = re.findall(r'class="number">Pair (\d+)', page)
    assert len(set(numbers)) == len(summary.all_pairs) > len(summary.pairs)


def test_the_json_does_not_remark_on_a_side_that_loaded_none_of_its_items(tmp_path):
    study = audit_of(0, skills=4, tasks=3)

    def trial(dice, task, skills, side):
        return made_trial(True, side, used=tuple(f"skill {n}" for n in skills), loaded=False)

    done = Done().plus(play(study, trial).pairs)
    outcomes = AuditSection(summary_of(tmp_path, study, done, AuditSection)).json()["outcomes"]
    assert outcomes and not any(outcome["remarks"] for outcome in outcomes)
