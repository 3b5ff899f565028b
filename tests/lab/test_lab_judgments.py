import json

import pytest

from lab_support import Lab, contains, manual

CRITERIA = [contains("x"), manual("kind", 3)]


@pytest.fixture
def lab(tmp_path):
    """Scored, with A's "kind" passed and its "is brief" failed: 4 of 5."""
    made = Lab(tmp_path, CRITERIA, {"f/A-run1": "x\n", "f/B-run1": "y\n"}, {"f": ["is brief"]})
    made.score()
    made.judge("kind", True)
    made.judge("is brief", False)
    return made


def test_aggregating_counts_judgments_at_once(lab):
    # B still has 4 pending, of 10 in all.
    done = lab.aggregate()
    assert done.verdict == "Verdict (provisional: 2 manual items pending, 40% of the weight): A wins by 0.8."
    lab.judge("kind", False, variant="B")
    lab.judge("is brief", True, variant="B")
    assert lab.aggregate().verdict == "Verdict: A wins by 0.6."
    assert (lab.scores("A")["total"], lab.scores("B")["total"]) == (4 / 5, 1 / 5)


def test_a_judgment_survives_new_line_ends_a_new_weight_and_new_neighbours(lab):
    lab.write({"f/A-run1": "\ufeffx\r\n"})
    lab.set_rubric([manual("kind", 5), contains("q", 2), contains("x")])
    lab.set_fixtures({"f": ["no q", "is brief"]})
    assert "reopened" not in lab.score().err
    assert (lab.scores()["total"], lab.item("kind")["reason"]) == (7 / 10, "As read.")


@pytest.mark.parametrize("step", [Lab.score, Lab.aggregate])
def test_a_changed_output_reopens_its_judgments_with_one_notice(lab, step):
    lab.write({"f/A-run1": "z"})
    notice = step(lab).err
    assert "reopened" in notice and "f, run 1, kind\n  f, run 1, expected: is brief" in notice
    assert (lab.scores()["total"], lab.scores()["pending_manual"]) == (0, 2)
    assert "reopened" not in step(lab).err


@pytest.mark.parametrize(
    "criteria", [[manual("kind", 3, "Is rude.")], [], [{**contains("q", 0), "id": "kind"}]]
)
def test_a_judgment_on_a_changed_criterion_is_set_aside_and_returns_with_it(lab, criteria):
    lab.set_rubric([contains("x"), *criteria])
    assert "f, run 1, kind" in lab.score().err
    assert lab.scores()["total"] == 1 / 2
    assert [(e["item"], e["pass"], e["reason"]) for e in lab.scores()["set_aside"]] == [
        ("kind", True, "As read.")
    ]
    lab.set_rubric(CRITERIA)
    lab.score()
    assert (lab.scores()["total"], lab.scores()["set_aside"]) == (4 / 5, [])


def test_scoring_fewer_runs_by_mistake_loses_no_judgment(lab):
    lab.write({"f/A-run2": "x\n"})
    lab.score(runs=2)
    assert lab.scores()["pending_manual"] == 2  # the same text in another run is judged afresh
    lab.judge("kind", False, run=1)
    assert "f, run 2, kind" in lab.score(runs=1).err
    lab.score(runs=2)
    assert lab.scores()["total"] == 5 / 9


def test_the_reason_for_leaving_an_item_unjudged_is_kept(lab):
    lab.edit("kind", {"reason": "Needs the style guide."}, variant="B")
    lab.aggregate()
    assert lab.scores("B")["pending_manual"] == 2
    assert "| kind | 3 | pass (As read.) | pending (Needs the style guide.) |" in lab.page()


@pytest.mark.parametrize("step", [Lab.score, Lab.aggregate])
def test_an_edited_objective_result_is_recomputed_with_a_notice(lab, step):
    lab.edit("x", {"pass": True, "weight": 9}, variant="B")
    assert "always recomputed" in step(lab).err
    assert lab.scores("B")["total"] == 0


@pytest.mark.parametrize("step", [Lab.score, Lab.aggregate])
@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"judged": True, "pass": "false"}, '"pass" must be true or false, without quotes, not "false"'),
        ({"judged": True, "pass": 1}, '"pass" must be true or false'),
        ({"judged": True}, '"pass" must be true or false'),
        ({"judged": "true", "pass": True}, '"judged" must be true or false'),
        ({"pass": True}, '"pass" is set but "judged" is false'),
        ({"passed": True}, 'unknown field "passed"'),
        ({"reason": ["a"]}, '"reason" must be text'),
    ],
)
def test_a_half_written_judgment_is_an_error_that_names_the_field(lab, step, fields, message):
    lab.edit("kind", fields, variant="B")
    before = [lab.path(variant).read_bytes() for variant in "AB"]
    done = step(lab)
    assert done.code == 2 and f"B/scores.json: fixture f, run 1, kind: {message}" in done.err
    assert [lab.path(variant).read_bytes() for variant in "AB"] == before


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"fixtures": [', "not valid JSON"),
        ("[]", '"fixtures" must be a list'),
        ('{"format": 2}', "has format 2"),
        ('{"fixtures": [{"id": "f", "runs": [null]}]}', '"run" must be a whole number'),
        ('{"fixtures": [], "set_aside": [{}]}', 'set_aside[0]: "fixture" must be text'),
    ],
)
def test_a_scores_file_that_cannot_be_understood_is_not_written_over(lab, content, message):
    lab.path().write_text(content)
    done = lab.score()
    assert (done.code, lab.path().read_text()) == (2, content)
    assert message in done.err


def test_a_judgment_that_no_longer_says_what_it_was_about_is_kept_but_not_counted(lab):
    document = lab.scores()
    document["fixtures"][0]["runs"][0]["criteria"]["kind"] = {"judged": True, "pass": True}
    lab.path().write_text(json.dumps(document))
    assert "f, run 1, kind" in lab.aggregate().err
    assert (lab.scores()["total"], len(lab.scores()["set_aside"])) == (1 / 2, 1)
