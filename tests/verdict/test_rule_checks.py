"""Rule checks break ties, and nothing else."""

from dataclasses import replace

import pytest

from made_pairs import CHECKS, conclude, pair
from made_runs import manifest, summary_of
from rashomon.model.check import Check, CheckType
from rashomon.model.done import Done
from rashomon.model.steps import PairPlan
from rashomon.model.task import Suite, Task
from rashomon.model.trial import CriterionResult, Mark, Side
from rashomon.report.studies.compare import CompareSection
from rashomon.studies.compare import Compare
from rashomon.verdict.pair_table import decide_pair

RULES = (Check("a", CheckType.RULE), Check("b", CheckType.RULE, weight=2))
MARKS = {"y": CriterionResult.MET, "n": CriterionResult.NOT_MET, "-": CriterionResult.NOT_EXERCISED}


def marked(letter, candidate="yy", baseline="nn", slot=0, change=lambda judgments: judgments, **fields):
    made = pair(letter, PairPlan(slot, 0, "a"), **fields)
    sides = (
        replace(side, criteria={c.id: Mark("", MARKS[m]) for c, m in zip(RULES, marks) if m in MARKS})
        for side, marks in zip(made.sides, (baseline, candidate))
    )
    return decide_pair(made.plan, (*CHECKS, *RULES), *sides, change(made.judgments))


@pytest.mark.parametrize(
    ("candidate", "baseline", "outcome"),
    [
        ("yy", "yn", "win"),
        ("yn", "ny", "loss"),
        ("yn", "yn", "tie"),
        ("yy", "--", "tie"),
        ("yy", "??", "tie"),
    ],
)
def test_rules_that_arose_on_both_sides_break_a_tie(candidate, baseline, outcome):
    assert marked("T", candidate, baseline).outcome.value == outcome


@pytest.mark.parametrize("letter", "WLJSDFUI")
@pytest.mark.parametrize("marks", [("yy", "nn"), ("nn", "yy")])
def test_rules_change_no_pair_that_is_decided_or_in_doubt(letter, marks):
    plain, with_rules = marked(letter, "??", "??"), marked(letter, *marks)
    assert (with_rules.outcome, with_rules.basis) == (plain.outcome, plain.basis)


def test_rules_do_not_overrule_half_a_preference_or_part_identical_work():
    def one_for_the_baseline(judgments):
        return [replace(judgments[0], winner=Side.BASELINE), judgments[1]]

    assert marked("T", change=one_for_the_baseline).outcome.value == "tie"
    same = pair("T", PairPlan(0, 0, "a"), candidate={"answer": "baseline"})
    followed = replace(same.candidate, criteria=marked("T").candidate.criteria)
    ignored = replace(same.baseline, criteria=marked("T").baseline.criteria)
    assert decide_pair(same.plan, RULES, ignored, followed, []).basis.value == "identical"


@pytest.mark.parametrize(
    ("letters", "confirm", "expected"),
    [
        ("TTT", False, ("ship", "follows-rules")),
        ("WTT", False, ("ship", "follows-rules")),
        ("WWT", False, ("ship", "benefit")),
        ("JJJ", False, ("reject", "harm")),
        ("TTTTTTTJ", False, ("inconclusive", "unsettled")),
        ("TTTTTTTTTJJ", False, ("reject", "harm")),
        ("T" * 12, True, ("ship", "follows-rules")),
        ("TTTJ" * 10, True, ("reject", "harm")),
    ],
)
def test_a_skill_that_is_always_followed_ships_only_if_its_work_is_no_worse(letters, confirm, expected):
    _, verdict = conclude([marked(letter, slot=n) for n, letter in enumerate(letters)], confirm=confirm)
    assert (verdict.recommendation.value, verdict.cause.value) == expected


@pytest.mark.parametrize(("losses", "cause"), [(5, "unsettled"), (7, "harm")])
@pytest.mark.parametrize("in_the_work", [True, False])
def test_the_work_and_the_rules_share_one_chance_of_a_false_worse(losses, cause, in_the_work):
    if in_the_work:
        pairs = [marked("J" if n < losses else "T", slot=n) for n in range(12)]
    else:
        pairs = [marked("T", "nn", "yy" if n < losses else "nn", slot=n) for n in range(12)]
    assert conclude(pairs, confirm=True)[1].cause.value == cause


@pytest.mark.parametrize("confirm", [True, False])
def test_breaking_rules_is_no_harm_where_the_work_is_better(confirm):
    pairs = [marked(letter, "nn", "yy", slot=n) for n, letter in enumerate("W" + "T" * 17)]
    assert conclude(pairs, confirm=confirm)[1].recommendation.value == "inconclusive"


def test_a_report_of_harm_says_how_much_of_it_is_only_rules(tmp_path):
    study = Compare(manifest(suite=Suite((Task("a", "Do it.", (*CHECKS, *RULES)),))))
    done = Done().plus(marked(letter, "nn", "yy", slot=n) for n, letter in enumerate("JTT"))
    said = CompareSection(summary_of(tmp_path, study, done, CompareSection)).statement()
    assert "In 2 of them the work was as good" in said.reason
