import os
import random
import shlex
import shutil
import subprocess
import sys
from fractions import Fraction

import pytest

from devtools.world import ROOT
from lab_support import Lab, contains, manual, run

WORDS = [f"w{number}x" for number in range(10)]


def tenths(folder, runs=1, **passed):
    """Each variant passes its number of ten equal checks, in every run."""
    outputs = {
        f"f/{variant}-run{number}": " ".join(["-", *WORDS[:count]])
        for variant, count in passed.items()
        for number in range(1, runs + 1)
    }
    return Lab(folder, [contains(word, 0.1) for word in WORDS], outputs)


@pytest.mark.parametrize(
    ("a", "b", "runs", "finding"),
    [
        (8, 7, 1, "too close to call."),
        (3, 4, 1, "too close to call."),
        (5, 5, 1, "too close to call."),
        (8, 6, 1, "A wins by 0.2."),
        (0, 10, 1, "B wins by 1."),
        (8, 7, 2, "A leads by 0.1, a gap narrow enough to be chance."),
        (5, 5, 2, "a tie."),
    ],
)
def test_the_verdict_follows_the_gap_and_the_number_of_runs(tmp_path, a, b, runs, finding):
    assert tenths(tmp_path, runs, A=a, B=b).compare(runs).verdict.startswith(f"Verdict: {finding}")


def test_a_gap_just_over_a_tenth_has_a_winner(tmp_path):
    lab = Lab(tmp_path, [contains("x", 101), contains("y", 899)], {"f/A-run1": "y", "f/B-run1": "x y"})
    assert lab.compare().verdict == "Verdict: B wins by 0.101."


@pytest.mark.parametrize("names", [("zeta", "alpha"), ("alpha", "zeta")])
def test_roles_come_from_the_order_given_and_not_from_the_names(tmp_path, names):
    done = tenths(tmp_path, **dict(zip(names, (2, 9)))).compare(variants=names)
    assert "(total) 0.200 0.900 +0.700" in " ".join(done.out.split())
    assert done.verdict == f"Verdict: {names[1]} wins by 0.7."


def test_nothing_wins_against_a_variant_that_was_never_run(tmp_path):
    lab = tenths(tmp_path, A=9)
    assert (
        lab.compare().verdict == f"Verdict: none, because B has no outputs. Expected {lab.root}/f/B-run1.txt."
    )


def test_the_verdict_says_when_it_rests_on_missing_outputs(tmp_path):
    lab = Lab(tmp_path, [contains("x")], {"f/A-run1": "x", "f/B-run1": "x", "g/A-run1": "x"})
    caveat = "Every objective check failed on 1 missing or empty output of B."
    assert lab.compare().verdict == f"Verdict: A wins by 0.5. {caveat}"


def test_aggregating_needs_both_variants_scored_on_the_same_runs(tmp_path):
    lab = tenths(tmp_path, runs=2, A=1, B=5, C=9)
    assert "A/scores.json does not exist" in lab.aggregate().err
    lab.score(runs=2)
    lab.score(runs=1, variants=("B", "C"))
    done = lab.aggregate()
    assert done.code == 2 and "do not hold the same fixtures" in done.err


def test_aggregating_after_the_outputs_are_gone_keeps_the_scores(tmp_path):
    lab = tenths(tmp_path, A=10, B=5)
    lab.score()
    shutil.rmtree(lab.root / "f")
    assert "No outputs found" in lab.aggregate().err
    assert lab.scores()["total"] == 1


def test_the_page_has_each_criterions_result_in_each_run(tmp_path):
    outputs = {"f/A-run1": "x", "f/A-run2": "y", "f/B-run1": "x", "f/B-run2": "x y"}
    lab = Lab(tmp_path, [contains("x", 2)], outputs, {"f": ["no y"]})
    verdict = lab.compare(runs=2).verdict
    assert {
        verdict,
        r"| f | 0.500 | 0.833 | \+0.333 |",
        "| x | 2 | 1 pass, 1 fail | 2 pass |",
        "| x | 2 | pass; fail (not found: 'x') | pass; pass |",
        "| expected: no y | 1 | pass; fail (found: 'y') | pass; fail (found: 'y') |",
    } <= set(lab.page().splitlines())


def test_markup_and_terminal_escapes_stay_text(tmp_path):
    text = "</script> | ``` \x1b[2J\n# [a](b)"
    lab = Lab(tmp_path, [manual("kind")], {"f/A-run1": text, "f/B-run1": "x"}, {"f": [f"is {text}"]})
    lab.score()
    lab.edit("kind", {"judged": True, "pass": True, "reason": text})
    lab.judge(f"is {text}", True)
    lab.aggregate()
    assert lab.page().count(r"&lt;/script&gt; \| \`\`\` \\x1b\[2J # \[a\](b)") == 2
    lab.write({"f/A-run1": "changed"})
    for shown in (lab.aggregate().err, run("--check-fixtures", lab.fixtures).out):
        assert "\x1b" not in shown and r"\x1b[2J" in shown


def random_lab(folder, seed):
    """A scored workspace with some judgments, and each variant's total worked out in exact fractions."""
    chance = random.Random(seed)
    runs, fixtures = chance.randint(1, 3), [f"f{number}" for number in range(chance.randint(1, 3))]
    weights = {word: chance.choice(["0", "0.1", "0.7", "1", "3"]) for word in WORDS[:4]}
    places = [(v, f, r) for v in "AB" for f in range(len(fixtures)) for r in range(runs)]
    words = {place: chance.sample(WORDS[:5], chance.randint(0, 5)) for place in places}
    outputs = {f"f{f}/{v}-run{r + 1}": " ".join(said) for (v, f, r), said in words.items()}
    criteria = [*(contains(word, float(weight)) for word, weight in weights.items()), manual("kind", 2)]
    lab = Lab(folder, criteria, outputs, {name: [f"no {WORDS[4]}"] for name in fixtures})
    lab.score(runs)
    passed, judged = dict.fromkeys("AB", 0), dict.fromkeys("AB", 0)
    for (variant, fixture, number), said in words.items():
        passed[variant] += sum(Fraction(weights.get(word, 0)) for word in said)
        passed[variant] += bool(said) and WORDS[4] not in said
        judged[variant] += sum(map(Fraction, weights.values())) + 1
        if (judgment := chance.choice([True, False, None])) is not None:
            lab.judge("kind", judgment, variant=variant, fixture=fixture, run=number)
            passed[variant] += 2 * judgment
            judged[variant] += 2
    return lab, runs, [float(passed[variant] / judged[variant]) for variant in "AB"]


def table_rows(done):
    return [[float(n) for n in line.split()[1:]] for line in done.out.split("\n\n")[1].splitlines()[1:]]


@pytest.mark.parametrize("seed", range(20))
def test_swapping_the_variants_mirrors_the_result(tmp_path, seed):
    lab, _, totals = random_lab(tmp_path, seed)
    forward, backward = lab.aggregate(("A", "B")), lab.aggregate(("B", "A"))
    assert [lab.scores(variant)["total"] for variant in "AB"] == pytest.approx(totals)
    assert table_rows(backward) == [[b, a, -gap] for a, b, gap in table_rows(forward)]
    assert forward.verdict.split(" Every")[0] == backward.verdict.split(" Every")[0]


@pytest.mark.parametrize("seed", range(20))
def test_rescoring_twice_changes_nothing(tmp_path, seed):
    lab, runs, _ = random_lab(tmp_path, seed)
    lab.write({"f0/A-run1": "changed, which sets its judgment aside"})

    def rescore():
        done = lab.compare(runs)
        return done, lab.page(), lab.path("A").read_bytes(), lab.path("B").read_bytes()

    assert rescore() == rescore()


def test_the_script_needs_no_site_packages_and_no_utf8_locale(tmp_path):
    outputs = {"潮汐/旧-run1": "→", "潮汐/新-run1": "潮汐 → ✅"}
    lab = Lab(tmp_path, [contains("潮汐")], outputs, {"潮汐": ["contains ✅"]})
    script = [sys.executable, "-S", ROOT / "scripts" / "score_outputs.py", *lab.words(("旧", "新"))]
    env = {"PATH": os.defpath, "LC_ALL": "C"}
    for step in (["--fixture", lab.fixtures], ["--aggregate"]):
        done = subprocess.run([*script, *step], env=env, capture_output=True, check=True, encoding="utf-8")
    assert "Verdict: 新 wins by 1." in done.stdout
    assert done.stdout == lab.aggregate(("旧", "新")).out


def test_the_manuals_example_prints_what_the_manual_shows(tmp_path, monkeypatch):
    page = (ROOT / "docs" / "prompt-lab.md").read_text(encoding="utf-8")
    shutil.copytree(ROOT / "examples" / "prompt-lab", tmp_path / "examples" / "prompt-lab")
    monkeypatch.chdir(tmp_path)
    shutil.copytree("examples/prompt-lab/outputs", "W")
    _, done = (run(*shlex.split(line)[2:]) for line in page.splitlines() if line.startswith("python3 "))
    assert (done.code, done.err) == (0, "")
    assert f"```text\n{done.out}```" in page
