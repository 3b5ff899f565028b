import json
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timezone

import pytest

from lab_support import Lab, contains, manual, regex, run
from rashomon.lab import steps
from rashomon.lab.workspace import Workspace
from rashomon.system.patterns import TimedMatcher


def record(lab, variant, number=1):
    words = ["--fixture-id", "f", "--variant", variant, "--run", number, "--source", "潮.md"]
    return run("--record", "--out-dir", lab.root, *words)


def test_a_total_is_passed_weight_over_judged_weight(tmp_path):
    criteria = [
        {"id": "both", "type": "contains", "needles": ["high", "TIDE"]},
        regex("span", "High.*noon", r"\d", weight=2.5),
        contains("free", 0),
        manual("kind", 4),
    ]
    outputs = {"f/A-run1": "High tide\nat 12 noon TODO", "f/B-run1": "High at noon, free"}
    lab = Lab(tmp_path, criteria, outputs, {"f": ["no todo", "noon", "is brief"]})
    done = lab.score()
    # A passes 1 + 2.5 + "noon"; B passes only the two properties and the weightless criterion.
    assert (lab.scores("A")["total"], lab.scores("B")["total"]) == (4.5 / 5.5, 2 / 5.5)
    assert (lab.scores()["pending_manual"], lab.scores()["pending_weight"]) == (2, 5)
    assert "A: total 0.818, pending_manual 2" in done.out and "B: total 0.364, pending_manual 2" in done.out


def test_scores_json_has_the_documented_shape(tmp_path):
    lab = Lab(tmp_path, [manual("kind", 2)], {"f/A-run1": "abc"}, {"f": ["contains b"]})
    lab.score()
    pending = {"type": "manual", "weight": 2, "judged": False, "pass": None, "reason": ""}
    passed = {"type": "contains", "weight": 1, "judged": True, "pass": True, "reason": "found: 'b'"}
    scored = {
        "run": 1,
        "output_file": str(lab.root / "f" / "A-run1.txt"),
        "output_sha256": "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad",
        "score": 1,
        "criteria": {"kind": {**pending, "judge": "Is polite."}},
        "expected_properties": [{"property": "contains b", **passed, "judge": None}],
    }
    head = {"format": 1, "variant": "A", "total": 1, "pending_manual": 1, "pending_weight": 2}
    assert lab.scores() == {**head, "fixtures": [{"id": "f", "score": 1, "runs": [scored]}], "set_aside": []}


def test_each_run_is_scored_from_its_own_file_and_each_fixture_from_its_own_runs(tmp_path):
    outputs = {"f/A-run1": "x y", "f/A-run2": "y", "g/A-run1": "z", "g/A-run2": "x z"}
    lab = Lab(tmp_path, [contains("x", 3), contains("y")], outputs, {"g": ["z"]})
    lab.score(runs=2)
    fixtures = lab.scores()["fixtures"]
    assert [[r["score"] for r in f["runs"]] for f in fixtures] == [[1, 1 / 4], [1 / 5, 4 / 5]]
    assert [f["score"] for f in fixtures] == [5 / 8, 5 / 10]
    assert lab.scores()["total"] == 10 / 18


@pytest.mark.parametrize("criterion", [manual("kind"), contains("x", 0)])
def test_with_no_judged_weight_there_is_no_total_and_no_winner(tmp_path, criterion):
    lab = Lab(tmp_path, [criterion], {"f/A-run1": "x", "f/B-run1": "y"})
    done = lab.compare()
    assert lab.scores()["total"] is None
    assert "A: total n/a" in done.out and done.verdict.endswith(
        "none, because a variant has no judged weight."
    )


@pytest.mark.parametrize("output", [{}, {"f/B-run1": ""}, {"f/B-run1": "\ufeff \r\n"}])
def test_a_missing_or_empty_output_earns_nothing_and_is_listed(tmp_path, output):
    properties = {"f": ["does not contain TODO"]}
    lab = Lab(tmp_path, [regex("any", ".*")], {"f/A-run1": "x", **output}, properties)
    done = lab.score()
    assert (lab.scores("A")["total"], lab.scores("B")["total"]) == (1, 0)
    assert f"B-run1.txt ({'empty' if output else 'missing'})" in done.err


def test_a_folder_with_no_outputs_is_an_error_that_names_the_expected_path(tmp_path):
    lab = Lab(tmp_path, [contains("x")], {}, {"f": []})
    done = lab.score()
    assert done.code == 2 and str(lab.root / "f" / "A-run1.txt") in done.err
    assert not lab.root.exists()


def test_runs_beyond_those_asked_for_are_pointed_out(tmp_path):
    lab = Lab(tmp_path, [contains("x")], {"f/A-run1": "x", "f/A-run2": "y"})
    assert f"Raise --runs-per to count these outputs:\n  {lab.root}/f/A-run2.txt" in lab.score().err
    assert lab.scores()["total"] == 1


def test_a_long_list_of_warnings_is_cut_short(tmp_path):
    lab = Lab(tmp_path, [contains("x")], {"f/A-run1": "x"})
    assert "(missing)\n  and 9 more\n" in lab.score(runs=15).err


def test_an_invalid_pattern_fails_its_check_and_says_why(tmp_path):
    lab = Lab(tmp_path, [regex("bad", "(", weight=3), contains("x")], {"f/A-run1": "x ("})
    assert "(bad): invalid pattern '('" in lab.score().err
    assert lab.scores()["total"] == 1 / 4
    assert "missing ), unterminated subpattern" in lab.item("bad")["reason"]


def test_a_pattern_that_runs_out_of_time_stops_scoring_at_the_first_such_output(tmp_path, monkeypatch):
    texts = []

    class Impatient(TimedMatcher):
        def __call__(self, queries, text):
            texts.append(text)
            return super().__call__(queries, text)

    monkeypatch.setattr(steps, "TimedMatcher", lambda: Impatient(0.1))
    lab = Lab(tmp_path, [regex("slow", "(a+)+$")], {f"f{n}/A-run1": "a" * 60 + "!" for n in range(30)})
    done = lab.score()
    assert done.code == 2 and "Criterion slow" in done.err and "f0/A-run1.txt" in done.err
    assert len(texts) == 1 and not lab.path().exists()


def test_recording_appends_to_the_log_and_ends_the_warning(tmp_path):
    lab = Lab(tmp_path, [contains("x")], {"f/A-run1": "x", "f/B-run1": "x"})
    start = datetime.now(timezone.utc).replace(microsecond=0)
    record(lab, "A")
    assert "B-run2.txt does not exist" in record(lab, "B", 2).err
    warning = lab.score().err
    assert "no record in runs.json" in warning and "B-run1.txt" in warning and "A-run1.txt" not in warning
    record(lab, "B")
    assert lab.score().err == ""
    first, *rest = json.loads((lab.root / "f" / "runs.json").read_bytes())
    assert start <= datetime.strptime(first.pop("time"), "%Y-%m-%dT%H:%M:%S%z") <= datetime.now(timezone.utc)
    assert (first, len(rest)) == ({"fixture": "f", "variant": "A", "run": 1, "prompt_source": "潮.md"}, 2)


def test_runs_recorded_at_once_are_all_kept(tmp_path):
    workspace = Workspace(tmp_path)
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: workspace.record("f", "A", number, "a.md"), range(1, 25)))
    assert sorted(entry["run"] for entry in workspace.records("f")) == list(range(1, 25))


@pytest.mark.parametrize("damage", ["[{", '{"run": 1}'])
def test_a_damaged_log_is_left_alone_and_does_not_stop_scoring(tmp_path, damage):
    lab = Lab(tmp_path, [contains("x")], {"f/A-run1": "x"})
    log = lab.root / "f" / "runs.json"
    log.write_text(damage)
    assert (record(lab, "A").code, log.read_text()) == (2, damage)
    assert "logs cannot be read" in lab.score().err
    assert lab.scores()["total"] == 1
