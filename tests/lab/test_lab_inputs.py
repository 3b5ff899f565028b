import json

import pytest

from devtools.world import ROOT, write_files
from lab_support import Lab, contains, manual, regex, run
from rashomon.lab.inputs import load_fixtures
from rashomon.lab.properties import JUDGING_VERBS, read_property


@pytest.mark.parametrize(
    ("phrase", "reading", "doubtful"),
    [
        ("does not contain TODO", "absent: 'TODO'", False),
        ("Does  Not contain: TODO", "absent: 'TODO'", False),
        ("no `eval(`", "absent: 'eval('", False),
        ("without “as an AI”", "absent: 'as an AI'", False),
        ("no invented numbers", "absent: 'invented numbers'", True),
        ("no hallucinations", "absent: 'hallucinations'", True),
        (" contains 'high tide' ", "present: 'high tide'", False),
        ('contains "a" or "b"', """present: '"a" or "b"'""", True),
        ("contains ```", "present: '```'", False),
        ("contains 'don't'", '''present: "don't"''', False),
        ("contains is polite", "present: 'is polite'", True),
        ('"no entry"', "present: 'no entry'", False),
        ("nothing", "present: 'nothing'", False),
        ("no-op", "present: 'no-op'", False),
        ("no", "present: 'no'", False),
        ("containsKey", "present: 'containsKey'", False),
        ("island time", "present: 'island time'", True),
        ("manually", "present: 'manually'", False),
        ("Manual: no invented numbers", "manual: no invented numbers", False),
        ("is polite", "manual: is polite", False),
        ("Explains the trade-off", "manual: Explains the trade-off", False),
    ],
)
def test_how_a_property_is_read(phrase, reading, doubtful):
    found = read_property(phrase, "here")
    assert (found.reading, found.doubtful, found.check.weight) == (reading, doubtful, 1)


def test_the_manual_lists_every_judging_verb():
    page = (ROOT / "docs" / "prompt-lab.md").read_text(encoding="utf-8")
    row = next(line for line in page.splitlines() if line.startswith("| starts with"))
    assert tuple(row.split("`")[1::2]) == JUDGING_VERBS


def test_checking_fixtures_prints_each_reading_and_warns_of_literal_phrases_and_unread_keys():
    entry = {"id": 7, "input": "x", "expected_properties": ["no invented numbers", "is kind"], "expect": []}
    done = run("--check-fixtures", json.dumps([entry]))
    assert done.code == 0
    assert "no invented numbers -> absent: 'invented numbers'\n    is kind -> manual: is kind" in done.out
    assert "matched literally" in done.err and "7: no invented numbers" in done.err
    assert "is kind" not in done.err
    assert done.err.endswith("\n  expect\n")


def test_fixtures_come_from_an_object_an_array_a_folder_or_the_command_line(tmp_path):
    one, two, three = ({"id": name, "input": "x"} for name in "abc")
    files = {"1.json": json.dumps(one), "2.JSON": json.dumps([two, three]), "._1.json": "\0", "x.md": "#"}
    write_files(tmp_path, files)
    sources = [tmp_path / "1.json", tmp_path / "2.JSON", tmp_path, json.dumps([three, one] + [two])]
    assert ["".join(f.id for f in load_fixtures(str(s))) for s in sources] == ["a", "bc", "abc", "cab"]


def fixture(**fields):
    return json.dumps([{"id": "a", "input": "x", **fields}])


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("[]", "no fixtures found"),
        ("[1]", "[0]: expected an object"),
        ('[{"id": "a",]', "line 1, column"),
        ("no-such-file.json", "Cannot read no-such-file.json"),
        (fixture(id="../x"), "[0]: the id '../x' is not usable"),
        (fixture(id="Comparison.md"), "the name of the report"),
        (fixture(input=" "), '[0] (a): "input" is missing or empty'),
        (fixture(expected_property=[]), "Did you mean 'expected_properties'?"),
        (fixture(expected_properties="no x"), "(a): expected_properties: expected a list"),
        (fixture(expected_properties=["x", 3]), "expected_properties[1]: an expected property is text"),
        (fixture(expected_properties=["x", "x "]), "listed twice"),
        *((fixture(expected_properties=[p]), "names nothing") for p in ("", "contains", "no ''", "manual:")),
        ('[{"id": "a", "input": "x"}, {"id": "A", "input": "y"}]', "the id 'A' is used twice"),
    ],
)
def test_bad_fixtures_are_refused_with_the_reason_and_place(source, message):
    done = run("--check-fixtures", source)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("criteria", "message"),
    [
        ([], '"criteria" is missing or empty'),
        ([{**contains("a"), "needles": "tide"}], 'criteria[0] (a): a contains check needs "needles"'),
        ([contains("a"), contains("a")], "the id 'a' is used twice"),
        ([contains("a", float("nan"))], 'criteria[0] (a): "weight" must be a number'),
        ([manual("../x")], "criteria[0]: the id '../x' is not usable"),
        ([contains("a"), regex("b", "(")], "criteria[1] (b): invalid pattern '('"),
        ([{"id": "a", "type": "command", "run": "true"}], "one of contains, regex, manual"),
    ],
)
def test_a_degenerate_rubric_is_refused_with_the_entry_named(tmp_path, criteria, message):
    done = run("--check-rubric", Lab(tmp_path, criteria, {"f/A-run1": "x"}).rubric)
    assert (done.code, done.out) == (2, "")
    assert message in done.err and "rubric.json" in done.err


def test_a_rubric_without_weight_is_accepted_with_a_warning(tmp_path):
    done = run("--check-rubric", Lab(tmp_path, [contains("a", 0)], {"f/A-run1": "x"}).rubric)
    assert (done.code, done.out) == (0, "Rubric OK: 1 criterion\n  a: contains, weight 0\n")
    assert "every weight is 0" in done.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_json_saved_on_windows_scores_like_a_clean_file(tmp_path, encoding):
    outputs = {"f/A-run1": "潮汐", "f/B-run1": "ebb"}
    lab = Lab(tmp_path, [contains("潮汐", 2), manual("kind")], outputs, {"f": ["no 潮"]})
    lab.score()
    lab.judge("kind", True)
    for path in (lab.rubric, lab.fixtures, lab.path()):
        text = json.dumps(json.loads(path.read_bytes()), indent=2, ensure_ascii=False)
        path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    lab.score()
    assert (lab.scores("A")["total"], lab.scores("B")["total"]) == (3 / 4, 1 / 3)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "Scoring needs --rubric, --fixture, --out-dir, --variants"),
        (["--record", "--variant", "A"], "--record needs --out-dir, --fixture-id, --source"),
        (["--aggregate"], "--aggregate needs --rubric, --out-dir, --variants"),
    ],
)
def test_each_step_names_the_options_it_lacks(words, message):
    done = run(*words)
    assert done.code == 2 and message in done.err


@pytest.mark.parametrize(("variants", "message"), [(("A", "a"), "used twice"), (("A", "../B"), "not usable")])
def test_variant_names_must_be_distinct_file_names(tmp_path, variants, message):
    done = Lab(tmp_path, [contains("a")], {"f/A-run1": "a"}).score(variants=variants)
    assert done.code == 2 and message in done.err
