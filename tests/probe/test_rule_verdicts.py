"""From the grader's marks to a verdict for each rule, the choice of tasks, and the page."""

import re
from collections import Counter
from dataclasses import replace
from html import unescape
from types import SimpleNamespace

import pytest

from made_runs import manifest, summary_of
from rashomon.model.check import Check, CheckType
from rashomon.model.done import Done
from rashomon.model.manifest import Settings
from rashomon.model.steps import Answer, PairPlan
from rashomon.model.task import Suite, Task
from rashomon.model.trial import (
    CriterionResult,
    Ending,
    Grade,
    Mark,
    Obstacle,
    ObstacleKind,
    ScoredTrial,
    Trial,
)
from rashomon.probe.marked_text import marked_text
from rashomon.probe.rules import Rule, rule_result
from rashomon.probe.section import ProbeSection
from rashomon.probe.statements import measured
from rashomon.probe.study import Probe, wanted_tasks
from rashomon.verdict.pair_table import decide_pair

RULE = Rule("r", "Be brief.", "SKILL.md", 1, 0)
MARKS = {"y": CriterionResult.MET, "n": CriterionResult.NOT_MET, "-": CriterionResult.NOT_EXERCISED}


def scored(letter, rules=("r",), grade=None, **fields):
    marks = {rule: Mark("", MARKS[letter]) for rule in rules if letter in MARKS}
    return ScoredTrial(replace(Trial(Ending.COMPLETED), **fields), {}, grade or Grade(), marks)


def pair(with_it, without, task="t"):
    return decide_pair(PairPlan(0, 0, task), (), without, with_it, None)


@pytest.mark.parametrize(
    ("with_it", "without", "verdict"),
    [
        ("yyy", "nnn", "needed"),
        ("yyy", "ynn", "needed"),
        ("yyn", "nnn", "needed"),
        ("yyn", "ynn", "unclear"),
        ("yyy", "yyn", "unclear"),
        ("yyyy", "yynn", "unclear"),
        ("yyy", "yyy", "redundant"),
        ("nny", "yyy", "unclear"),
        ("yyy", "yy-", "unclear"),
        ("yyy", "yy?", "unclear"),
        ("yyy", "---", "unclear"),
        ("ynn", "nnn", "ignored"),
        ("nn?", "nnn", "unclear"),
        ("---", "?--", "untested"),
    ],
)
def test_the_verdict_table(with_it, without, verdict):
    pairs = [pair(scored(one), scored(other)) for one, other in zip(with_it, without)]
    assert rule_result(RULE, pairs).verdict.value == verdict
    assert rule_result(replace(RULE, guard=True), pairs).verdict.value == "guard"


@pytest.mark.parametrize(
    "spoilt",
    [
        {"ending": Ending.API},
        {"ending": Ending.OUT_OF_TIME},
        {"loaded": False},
        {"grade": Grade(failure="it replied in prose")},
        {"grade": Grade((Obstacle(ObstacleKind.BLOCKED_HOST, "a host was blocked", "Allow it."),))},
    ],
)
def test_a_spoilt_trial_counts_for_no_verdict(spoilt):
    result = rule_result(RULE, [pair(scored("n", **spoilt), scored("n"))] * 3)
    assert (result.with_it.exercised, result.verdict.value in ("unclear", "untested")) == (0, True)


@pytest.mark.parametrize(
    "stopped",
    [
        {"ending": Ending.OUT_OF_TIME},
        {"grade": Grade((Obstacle(ObstacleKind.BLOCKED_HOST, "a host was blocked", "Allow it."),))},
    ],
)
@pytest.mark.parametrize(("mark", "verdict"), [("n", "unclear"), ("y", "redundant"), ("-", "redundant")])
def test_a_rule_that_a_stopped_trial_broke_is_not_redundant(stopped, mark, verdict):
    pairs = [pair(scored("y"), scored("y"))] * 3 + [pair(scored("y"), scored(mark, **stopped))]
    assert rule_result(RULE, pairs).verdict.value == verdict


def played(tasks, never=()):
    """How often each task runs, if every rule of it arises but those in `never`."""
    rules = [replace(RULE, id=name) for name in sorted(set("".join(tasks)))]
    suite = [Task(name, "", tuple(Check(rule, CheckType.RULE) for rule in name)) for name in tasks]
    pairs = []
    while wave := wanted_tasks(rules, suite, pairs):
        pairs += [pair(*[scored("y", set(name) - set(never))] * 2, name) for name in wave]
    return Counter(each.plan.task for each in pairs), [rule_result(rule, pairs).shortfall for rule in rules]


def test_tasks_run_until_each_rule_has_arisen_and_share_the_work():
    assert played(["ab", "ba", "abc", "cba", "bca"])[0].most_common(1)[0][1] == 1
    assert played(["ab", "c"]) == ({"ab": 3, "c": 3}, [0, 0, 0])


def test_twelve_rules_fit_the_default_budget():
    runs, missing = played(["abc", "def", "ghi", "jkl", "adg", "bej", "chk", "fil"])
    assert (2 * sum(runs.values()) <= 36, set(missing)) == (True, {0})


def test_a_task_that_does_not_raise_its_rule_is_given_up():
    assert played(["a", "x"], never="x") == ({"a": 3, "x": 2}, [0, 3])


def test_the_page_shows_all_of_the_text_once_as_text_even_where_rules_overlap():
    text = "<b>One</b> two\nthree & four.\n" + "filler\n" * 20 + "five six\nseven"
    quotes = ["<b>One</b>", "two\nthree & four.", "One</b> two", "four", "six\nseven"]
    results = [rule_result(Rule(q, q, "<i>.md", 1, text.index(q)), []) for q in quotes]
    summary = SimpleNamespace(manifest=SimpleNamespace(noun="skill", suite=Suite()), all_pairs=[])
    page = marked_text(summary, {"<i>.md": text}, results)
    shown = [unescape(re.sub("<[^>]+>", "", lines)) for lines in re.findall('(?s)"lines">(.*?)</div>', page)]
    assert "\n".join(shown).split() == text.split()
    assert ("<b>One" in page, "<i>" in page, page.count('class="finding')) == (False, False, 5)


@pytest.mark.parametrize(("lost", "said"), [(False, "--rejudge"), (True, "missing or damaged")])
def test_a_probe_that_measured_nothing_names_the_failed_grader_or_the_lost_answer(tmp_path, lost, said):
    task = Task("t", "Do it.", (Check("r", CheckType.RULE),))
    study = Probe(
        manifest(kind="probe", study="probe", suite=Suite((task,)), settings=Settings(max_trials=2))
    )
    rules = [{"id": "r", "quote": "Heights are in metres.", "guard": False}]
    answers = [] if lost else [Answer("probes-1", {"rules": rules, "tasks": []})]
    ungraded = scored("?", grade=Grade(failure="prose"))
    done = Done().plus([pair(ungraded, ungraded), *answers])
    assert said in str(ProbeSection(summary_of(tmp_path, study, done, ProbeSection)).statement())


@pytest.mark.parametrize("loaded", [True, False])
def test_nothing_is_measured_if_the_instruction_never_loads(loaded):
    result = rule_result(RULE, [pair(scored("y", loaded=loaded), scored("n"))])
    assert measured(SimpleNamespace(results=[result])) is loaded
