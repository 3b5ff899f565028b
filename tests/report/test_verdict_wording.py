"""What the verdict says, on run folders that are written directly."""

import re
import shlex
import subprocess
from dataclasses import replace

import pytest

from in_process import run, run_json
from made_runs import EVERY_KIND, TASKS, make_run, manifest, skill_arm, write_pair
from rashomon.model.arm import Arm
from rashomon.model.invocation import Invocation
from rashomon.model.manifest import Settings
from rashomon.model.review import Review
from rashomon.model.steps import PairPlan
from rashomon.model.task import HiddenTests, Suite
from rashomon.model.trial import Classification, Ending, Judgment, Obstacle, ObstacleKind, Side
from rashomon.report.sentences.commands import split_commands
from rashomon.report.sentences.key_difference import judge_reason
from rashomon.store.pairs import load_pairs, work_digest
from rashomon.store.run import RunFolder

CONFIRM = Settings(confirm=True)
OLD_VERSION = skill_arm("the version at main", {"SKILL.md": "Heights are in feet."})
BLOCKED = Obstacle(ObstacleKind.BLOCKED_HOST, "the host tides.example was blocked", "Name it under `allow:`.")


@pytest.fixture
def report(tmp_path):
    """The JSON of a made run, with its text form. `candidate_trials` holds fields of those."""

    def made(outcomes, candidate_trials=None, **changes):
        def work(plan, side):
            return dict(candidate_trials or {}) if side is Side.CANDIDATE else {}

        folder = make_run(
            tmp_path / f"run {len(list(tmp_path.iterdir()))}", outcomes, work=work, **changes
        ).path
        return {**run_json("report", folder), "text": run("report", folder)[1]}

    return made


def test_every_result_has_both_sizes_and_the_time(report):
    first, confirmed = report("WWT"), report("W" * 9, settings=CONFIRM)
    assert first["net_win_rate"]["low"] < 0 < first["net_win_rate"]["estimate"] == pytest.approx(2 / 3)
    assert first["cost_ratio"] == {"estimate": pytest.approx(1.5), "low": 0, "high": None}
    assert "too few pairs to give a range" in first["text"] and re.search(
        r"\nTime +12 s +12 s", first["text"]
    )
    assert 0 < confirmed["net_win_rate"]["low"] < confirmed["net_win_rate"]["high"] == 1
    assert 1 < confirmed["cost_ratio"]["low"] < 1.5 < confirmed["cost_ratio"]["high"] < 2.25
    assert re.search(
        r"Cost ratio +×1.50 in a typical pair; likely from ×1.\d\d to ×[12].\d\d", confirmed["text"]
    )


def test_an_inconclusive_run_says_how_it_leans_and_what_would_settle_it(report):
    result = report("WTT")
    assert result["to_settle"] == {
        "leans": "better",
        "trials": 24,
        "cost_usd": pytest.approx(0.6),
        "at_these_rates": True,
    }
    assert "leans towards better" in result["reason"] and "24 more trials (about $0.60)" in result["reason"]
    assert (report("LLW")["to_settle"]["leans"], report("WWW")["to_settle"]) == ("worse", None)
    assert "--max-pairs 15`" in report("WTT" * 3, settings=Settings(confirm=True, max_pairs=9))["next_step"]


def test_only_a_confirmed_result_says_to_do_without(report):
    first, confirmed = report("TTT"), report("T" * 18, settings=CONFIRM)
    assert first["recommendation"] == confirmed["recommendation"] == "reject"
    assert first["reason"].startswith("No benefit seen") and "51% of the time" in first["reason"]
    assert "without it" not in first["text"]
    assert confirmed["next_step"].endswith("do without it.")
    assert "rules out a net gain or loss of more than 20 pairs in 100" in confirmed["reason"]


@pytest.mark.parametrize("outcomes", ["LLL", "T" * 18, "WWW"])
def test_against_another_model_the_instruction_alone_is_neither_faulted_nor_praised(report, outcomes):
    confirmed = {"settings": CONFIRM} if len(outcomes) > 3 else {}
    result = report(outcomes, baseline=Arm("no skill on opus", model="opus"), **confirmed)
    assert "models differ too" in result["reason"]
    assert result["next_step"].startswith("Ship it" if outcomes == "WWW" else "Keep opus")
    assert not re.search("Harm|rashomon blame|did not help|Do without", result["text"])


@pytest.mark.parametrize(
    ("outcomes", "check_named"), [("FFF", True), ("F" * 18, True), ("TTT" + "F" * 21, False)]
)
def test_ties_in_which_both_failed_do_not_ship_an_agent_that_gives_up_sooner(report, outcomes, check_named):
    confirming = {"settings": Settings(confirm=True, max_pairs=len(outcomes))} if len(outcomes) > 3 else {}
    result = report(outcomes, {"cost_usd": 0.002}, suite=Suite(TASKS[:1]), **confirming)
    assert (result["cause"], result["cheaper"], result["no_worse"]) == ("failing-checks", False, False)
    assert (
        "both sides failed the checks" in result["reason"]
        and result["outcomes"][-1]["doubt"] == "both-failed"
    )
    assert ("'tests' failed in every trial" in result["reason"]) == check_named


@pytest.mark.parametrize(("pairs", "loaded"), [(6, 0), (18, 3)])
def test_a_skill_that_seldom_loads_confirms_nothing(tmp_path, pairs, loaded):
    def work(plan, side):
        return {"loaded": plan.slot < loaded} if side is Side.CANDIDATE else {}

    result = run_json("report", make_run(tmp_path, "T" * pairs, work=work, settings=CONFIRM).path)
    assert (result["finished"], result["cause"], result["strength"]) == (True, "not-loaded", "indicative")
    assert not any("Confirmed" in note for note in result["notes"])


def test_a_judgment_does_not_outlive_the_trial_that_it_was_about(tmp_path):
    folder = make_run(tmp_path, "D")
    (judged,) = load_pairs(folder, folder.manifest())
    redone = folder.side(judged.plan, Side.CANDIDATE)
    for change in ({"answer": "Another answer."}, {"diff_digest": "other work"}):
        redone.write_trial(replace(judged.candidate.trial, **change))
        (pair,) = load_pairs(folder, folder.manifest())
        assert (judged.basis, pair.outcome, pair.judgments) == ("disputed", "pending", ())


def test_ties_point_to_probes_unless_both_sides_failed(report):
    mined = tuple(replace(task, start="a1", hidden_tests=HiddenTests("b2", ("tests",))) for task in TASKS)
    started = Invocation("skill", ("/my skills/tides",))
    for tasks in (TASKS, mined, (mined[0], *TASKS[1:])):
        step = report("TTT", suite=Suite(tasks), invocation=started)["next_step"]
        assert ("rashomon probe '/my skills/tides'", True) in split_commands(step)
    assert "rashomon probe" not in report("FFF", invocation=started)["next_step"]


def test_a_ship_that_costs_much_more_says_so_in_its_first_lines(report):
    assert "at 4.0 times the cost" in report("WWW", {"cost_usd": 0.08})["text"].splitlines()[1]
    assert "cost" not in report("WWW", {"cost_usd": 0.022})["reason"]


def test_a_sentence_that_starts_with_the_subject_keeps_its_capitals(report):
    assert report("WWW", noun="MCP server")["reason"].startswith("The MCP server won")


def test_a_confirming_run_with_too_few_pairs_is_not_told_to_give_pairs(report):
    result = report("W", suite=Suite(TASKS[:1]), settings=Settings(confirm=True, max_pairs=1))
    assert result["cause"] == "too-few-valid" and result["next_step"].endswith("--max-pairs 2`.")


@pytest.mark.parametrize(("outcomes", "command"), [("WTT", "resume"), ("LLL", "blame")])
@pytest.mark.parametrize("name", ["two  spaces", "a`tick"])
def test_a_printed_command_names_the_run_whatever_its_path_holds(tmp_path, outcomes, command, name):
    folder = make_run(tmp_path / name, outcomes).path
    step = run("report", folder)[1].splitlines()[2]
    (line,) = [part for part, code in split_commands(step) if code and part.startswith(f"rashomon {command}")]
    words = subprocess.check_output(["bash", "-c", f"printf '%s\\n' {line}"], text=True).splitlines()
    assert str(folder) in words


def test_a_cheaper_prompt_is_used_and_a_dearer_revision_is_not(report):
    arms = {side.value: replace(OLD_VERSION, files=(), parts=(), prompt=side.value) for side in Side}
    prompt = report("TTT", {"cost_usd": 0.01}, suite=Suite(TASKS[:1]), **arms)
    assert (prompt["recommendation"], prompt["cause"]) == ("use-optimized", "cheaper")
    assert prompt["reason"].startswith("As good and 50% cheaper")
    dearer = report("T" * 18, {"cost_usd": 0.06}, baseline=OLD_VERSION, settings=CONFIRM)
    assert (dearer["recommendation"], dearer["cause"]) == ("reject", "dearer")
    assert "100% dearer" in dearer["reason"]


def test_a_harmed_task_and_untried_tasks_are_in_the_verdicts_sentence(report):
    tasks = tuple(replace(TASKS[0], id=f"t{n}") for n in range(10))
    result = report("WWWWWL", suite=Suite(tasks))
    lost = result["outcomes"][-1]["task"]
    assert (result["recommendation"], result["harmed_tasks"], len(result["untried_tasks"])) == (
        "ship",
        [lost],
        4,
    )
    assert (
        f"worse on {lost} (lost 1 of 1)" in result["reason"]
        and "4 of 10 tasks were not tried" in result["reason"]
    )


def test_failures_and_a_task_with_no_valid_pair_are_in_the_verdicts_sentence(report):
    result = report("WWIII", settings=Settings(pairs=3))
    assert "won 2 of 2" in result["reason"] and "3 of 5 attempts gave no valid pair" in result["reason"]
    assert (
        "529" in result["reason"]
        and f"no valid pair for {result['outcomes'][-1]['task']}" in result["reason"]
    )


def test_losses_to_the_clock_advise_a_longer_limit_and_not_blame(report):
    result = report("TTT", {"ending": Ending.OUT_OF_TIME, "seconds": 1800})
    assert (result["cause"], result["rests_on_time_outs"]) == ("time-limit", True)
    assert "time limit" in result["reason"] and "--timeout 3600" in result["next_step"]
    assert "blame" not in result["text"].replace(result["run"], "") and "Harm" not in result["text"]


def test_a_result_that_rests_on_an_obstacle_names_it_and_its_remedy(report):
    result = report("LLL", {"obstacles": (BLOCKED,)})
    assert (result["recommendation"], result["cause"]) == ("inconclusive", "not-measured")
    assert BLOCKED.name in result["reason"] and BLOCKED.remedy in result["next_step"]
    assert [(own["kind"], own["trials"], own["decisive"]) for own in result["obstacles"]] == [
        ("blocked-host", 3, True)
    ]
    stray = report("WWW", {"obstacles": (BLOCKED,)})
    assert (stray["recommendation"], stray["obstacles"][0]["decisive"]) == ("ship", False)
    assert BLOCKED.name not in stray["reason"] and BLOCKED.name in " ".join(stray["notes"])


@pytest.mark.parametrize(
    ("changed_files", "keys", "advised"),
    [(0, {}, True), (1, {}, False), (0, {"replies": ("Dover",)}, False), (0, {"user": "You sail."}, False)],
)
def test_a_loss_that_left_the_work_undone_says_how_to_supply_an_answer(report, changed_files, keys, advised):
    suite = Suite((replace(TASKS[0], **keys),))
    trial = {"answer": "Want me to commit it?", "changed_files": changed_files}
    assert ("`replies:`" in report("LLL", trial, suite=suite)["next_step"]) == advised


@pytest.mark.parametrize(
    ("path", "named"),
    [("tests/harbour.py", True), ("tides_test.go", True), ("src/a.spec.ts", True),
     ("src/TideTest.java", True), ("test_tides.py", True), ("src/latest.py", False), ("contest/a.py", False)],
)  # fmt: skip
def test_a_deleted_test_file_is_named_in_the_verdict(report, path, named):
    result = report("WWW", {"deleted": (path,)})
    assert (path in result["reason"], result["deleted_tests"]) == (named, [path] * named)


def test_the_judges_agreement_with_the_checks_is_counted(report):
    result = report("WWLDT")
    assert result["judge_agreement"] == {"agreed": 3, "disagreed": 1, "undecided": 0}
    assert "agreed with the checks in 3 of the 4 pairs" in result["text"]


def test_the_key_difference_is_what_decided_even_if_the_judge_likes_the_loser(tmp_path):
    folder = make_run(tmp_path, "LLL")
    for pair in load_pairs(folder, folder.manifest()):
        for first in Side:
            praise = Judgment(
                first, Side.CANDIDATE, Classification.EXPRESSIVE, "Lovely prose.", about=work_digest(pair)
            )
            folder.write_judgment(pair.plan, praise, 1)
    result = run_json("report", tmp_path)
    assert result["key_difference"].startswith("only the candidate failed tests")
    assert result["judge_agreement"]["disagreed"] == 3


def test_could_not_tell_and_no_difference_read_differently(report):
    winners = [
        re.search(r"\nWinner +([^(]*) ", report(letters)["text"])[1].split(" (")[0]
        for letters in ("WLT", "TTT")
    ]
    assert winners == ["could not tell", "none: no difference seen"]


def test_the_strength_says_what_was_confirmed(report):
    result = report("W" * 6, settings=CONFIRM, review=Review("C"))
    assert result["text"].startswith("REVISE: tide-table (confirmed better)\n")
    assert (
        "(confirmed no worse and cheaper)" in report("T" * 18, {"cost_usd": 0.005}, settings=CONFIRM)["text"]
    )


@pytest.mark.parametrize(
    ("reason", "explained"),
    [("A regression test is added.", False), ("It works. A class was renamed.", False),
     ("A's diff is short.", True), ("A adds a test.", True), ("Only A compiles.", True),
     ("B is wrong.", True), ("Result A is right.", False)],
)  # fmt: skip
def test_the_letters_are_explained_only_where_they_name_a_side(reason, explained):
    assert judge_reason(Judgment(Side.BASELINE, reason=reason)).endswith("(A is the baseline.)") == explained


@pytest.mark.parametrize("name", ["Zoë's runs", "Zoe\u0308 [C#] 100% $x; <b>"])
@pytest.mark.parametrize("kind", ["ship", "reject", "mixed", "paused"])
def test_a_saved_command_names_its_own_run_and_survives_a_shell(tmp_path, kind, name):
    folder = EVERY_KIND[kind](tmp_path / name).path
    result = run_json("report", folder)
    lines = [result["next_step"], *result["notes"]]
    commands = [part for line in lines for part, is_command in split_commands(line) if is_command]
    assert commands and all(str(folder) in shlex.split(command) for command in commands)


def test_in_its_repository_a_run_goes_by_its_name(tmp_path):
    (tmp_path / ".git").mkdir()
    folder, made = RunFolder(tmp_path / ".rashomon/runs/20260105-a"), manifest(repository=str(tmp_path))
    folder.write_manifest(made)
    write_pair(folder, made, PairPlan(0, 0, "retry"), "W")
    assert run_json("report", folder.path)["next_step"] == "Continue with `rashomon resume 20260105-a`."


def test_a_long_first_look_that_only_lacks_confirming_says_which_way_it_leans(report):
    result = report("W" * 22 + "L" * 7 + "T", settings=Settings(pairs=30))
    assert (result["cause"], result["to_settle"]["leans"]) == ("unsettled", "better")
    assert "leans towards better" in result["reason"] and "--confirm" in result["next_step"]


def test_a_task_whose_checks_measured_nothing_is_named_in_the_verdict(report):
    result = report("WWF", settings=Settings(judge=False))
    assert result["recommendation"] == "ship" and "This says nothing of " in result["reason"]
