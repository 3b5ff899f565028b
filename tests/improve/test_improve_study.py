"""The real study, with made-up trials."""

from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from statistics import fmean

import pytest

from devtools.simulate_improve import WORLDS, Player, new_skill_study, simulate
from in_process import run_json
from made_runs import summary_of
from rashomon.errors import UserError
from rashomon.improve.failures import read_trial
from rashomon.improve.section import ImproveSection
from rashomon.improve.split import earlier_runs, held_out, used_before
from rashomon.improve.study import AGAINST_NONE, Improve, Status
from rashomon.model.arm import Arm
from rashomon.model.check import Check, CheckType
from rashomon.model.done import Done
from rashomon.model.steps import Answer, ModelQuestion, PairPlan, TrialPlan
from rashomon.model.task import File, Suite, Task
from rashomon.model.trial import (
    CriterionResult,
    Ending,
    Grade,
    Mark,
    Obstacle,
    ObstacleKind,
    ScoredTrial,
    Side,
    Trial,
)
from rashomon.report.html import render_html
from rashomon.report.markdown import render_markdown
from rashomon.runner.loop import run_steps
from rashomon.store.run import RunFolder
from rashomon.subjects.subject import Subject
from rashomon.verdict.evidence import Effect
from rashomon.verdict.power import made_trial

BLOCKED = Obstacle(ObstacleKind.BLOCKED_HOST, "a host was blocked", "Allow it.")


class Scripted(Player):
    """`trial(task, rules, side)` decides each trial, and the mender always writes the same rule."""

    def __init__(self, study, trial):
        super().__init__(WORLDS["null"], [task.id for task in study.manifest.suite.tasks], 0)
        self.trial, self.steps, self.rules[""] = trial, [], ["none"]

    def __call__(self, wave):
        self.steps += wave
        return super().__call__(wave)

    def _rule(self, name):
        return "lesson"

    def _trial(self, name, arm, side):
        return self.trial(name, self.rules[arm], side)


def play(trial, study=None):
    study = study or new_skill_study(6, 200)
    player = Scripted(study, trial)
    done = run_steps(study.next_steps, player, Done())
    return study.conclude(done), done, player.steps


def needs_the_lesson(task, rules, side):
    return made_trial("lesson" in rules, side)


def test_it_learns_on_one_half_and_confirms_on_the_other():
    found, done, _ = play(needs_the_lesson)
    assert (found.status, len(found.learning.kept), len(found.merged)) == (Status.CONFIRMED, 3, 1)
    assert {trial.plan.task for trial in done.trials.values()} == {"t0", "t1", "t2"}
    assert {pair.plan.task for pair in done.pairs} == {"t3", "t4", "t5"}


@pytest.mark.parametrize(
    ("trial", "status", "trials", "questions"),
    [
        (lambda task, rules, side: made_trial(True, side), Status.NOTHING_TO_MEND, 3, 0),
        (lambda task, rules, side: made_trial(False, side), Status.NOTHING_WORKED, 9, 6),
        (lambda task, rules, side: made_trial(False, side, obstacles=(BLOCKED,)), Status.NOT_MEASURED, 3, 0),
        (lambda task, rules, side: ScoredTrial(Trial(Ending.CRASH)), Status.NOT_MEASURED, 3, 0),
        (lambda task, rules, side: made_trial(bool(rules), side, loaded=False), Status.NOTHING_WORKED, 9, 6),
    ],
)
def test_without_an_edit_that_works_no_held_out_task_is_touched(trial, status, trials, questions):
    found, done, _ = play(trial)
    assert (found.status, len(done.trials), len(done.answers), done.pairs) == (status, trials, questions, ())


@pytest.mark.parametrize(("limit", "refused"), [(24, True), (40, True), (120, False)])
def test_a_lower_limit_must_leave_room_for_what_was_tried(limit, refused):
    study = new_skill_study(24, 200)
    _, done, _ = play(lambda task, rules, side: made_trial(False, side), study)
    lower = new_skill_study(24, limit)
    with pytest.raises(UserError, match="leave it at 200") if refused else nullcontext():
        lower.refuse_lower_limits(study.manifest, done)
    assert (lower.conclude(done).learning.trials < len(done.trials)) == refused


def test_an_edit_that_only_mends_its_own_tasks_is_not_confirmed():
    found, _, _ = play(lambda task, rules, side: made_trial(task > "t2" or bool(rules), side))
    assert (found.status, found.finding.effect) == (Status.NOT_CONFIRMED, Effect.SAME)


def test_the_advised_number_of_pairs_is_one_that_resume_takes(tmp_path):
    manifest = new_skill_study(6, 24).manifest
    study = Improve(replace(manifest, settings=replace(manifest.settings, max_pairs=200)))

    def trial(task, rules, side):
        return made_trial(task > "t3" or bool(rules), side)

    summary = summary_of(tmp_path, study, play(trial, study)[1], ImproveSection)
    assert "--max-pairs 300 --max-trials 48`" in ImproveSection(summary).statement().next_step


@pytest.mark.parametrize(("none_passes", "effect"), [(True, Effect.SAME), (False, Effect.BETTER)])
def test_a_confirmed_revision_gets_a_first_look_against_no_instruction(none_passes, effect):
    study = Improve(replace(new_skill_study(6, 200).manifest, revision=True))

    def trial(task, rules, side):
        return made_trial("lesson" in rules or ("none" in rules and none_passes), side)

    found, done, _ = play(trial, study)
    assert (found.status, found.against_none) == (Status.CONFIRMED, effect)
    assert sum(pair.plan.stage == AGAINST_NONE for pair in done.pairs) == 3


def test_a_look_that_faults_spoilt_does_not_say_that_there_is_no_gain():
    def trial(task, rules, side):
        return ScoredTrial(Trial(Ending.API)) if "none" in rules else needs_the_lesson(task, rules, side)

    found, _, _ = play(trial, Improve(replace(new_skill_study(6, 200).manifest, revision=True)))
    assert (found.status, found.against_none) == (Status.CONFIRMED, None)


@pytest.mark.parametrize(("tasks", "budget"), [(6, 24), (80, 60), (24, 41)])
def test_the_budget_holds_and_learning_has_half_of_it_even_when_trials_crash(tasks, budget):
    count = iter(range(10_000))

    def trial(task, rules, side):
        number = next(count)
        return (
            ScoredTrial(Trial(Ending.CRASH))
            if number % 7 == 6
            else made_trial(bool(rules and number % 2), side)
        )

    _, done, _ = play(trial, new_skill_study(tasks, budget))
    assert done.pairs and len(done.trials) <= budget // 2 and len(done.trials) + 2 * len(done.pairs) <= budget


def test_an_edit_that_copies_a_file_of_the_task_is_refused(monkeypatch):
    words = "the evening tide at Dover stands at six metres"
    monkeypatch.setattr(Scripted, "_rule", lambda self, name: words)
    manifest = new_skill_study(6, 200).manifest
    tasks = tuple(replace(task, files=(File("tides.txt", words),)) for task in manifest.suite.tasks)
    found = play(needs_the_lesson, Improve(replace(manifest, suite=replace(manifest.suite, tasks=tasks))))[0]
    assert [attempt.refused.startswith("It copies") for attempt in found.learning.attempts] == [True] * 6


def test_no_step_is_asked_for_twice():
    steps = play(needs_the_lesson)[2]
    asked = [(type(step), step.id) for step in steps if isinstance(step, (TrialPlan, ModelQuestion))]
    assert len(asked) == len(set(asked)) == 9


def test_with_no_judge_an_unmarked_criterion_does_not_spoil_a_pass():
    task = Task("t", "", (Check("solved", CheckType.CONTAINS), Check("brief", CheckType.MANUAL)))
    passed, failed = (made_trial(solved, Side.CANDIDATE) for solved in (True, False))
    assert read_trial(task, passed).mends(read_trial(task, failed))
    assert read_trial(task, replace(passed, grade=Grade(failure="prose"))).unmeasured


def test_an_edit_that_replaces_a_lost_answer_gets_a_trial_of_its_own():
    study, (_, done, _) = new_skill_study(6, 200), play(needs_the_lesson)
    another = Answer("try-001-edit-1", {"old": "", "new": "untried", "why": ""})
    arm, plan = study.next_steps(replace(done, pairs=()).plus([another]))
    assert (plan.task, plan.arm, plan.id in done.trials) == ("t0", arm.key, False)


def test_a_higher_limit_on_resuming_keeps_the_edits_that_were_tested():
    found, done, _ = play(needs_the_lesson, new_skill_study(40, 24))
    assert new_skill_study(40, 48).conclude(done).merged == found.merged != []


def test_a_failed_grading_is_tried_again_on_resuming_until_there_is_a_proposal():
    _, done, _ = play(needs_the_lesson)
    first = done.trials["try-001"]
    done = done.plus([replace(first, scored=replace(first.scored, grade=Grade(failure="HTTP 500")))])
    assert (replace(done, pairs=()).left_over, done.left_over) == ([first.plan], [])


def test_a_criterion_is_mended_only_by_being_met():
    task = Task("t", "", (Check("brief", CheckType.MANUAL, description="It is brief."),))

    def reading(result=None):
        marks = {"brief": Mark("It is brief.", result)} if result else {}
        return read_trial(task, ScoredTrial(Trial(Ending.COMPLETED), criteria=marks))

    before = reading(CriterionResult.NOT_MET)
    afters = (reading(CriterionResult.MET), reading(CriterionResult.NOT_EXERCISED), reading(), before)
    assert [after.mends(before) for after in afters] == [True, False, False, False]


@pytest.mark.slow
def test_it_finds_real_lessons_and_seldom_confirms_what_is_not_there():
    rich = [simulate(WORLDS["rich"], 24, 200, seed) for seed in range(30)]
    assert fmean(run.gain for run in rich) >= 25 and fmean(run.confirmed for run in rich) >= 0.65
    assert fmean(simulate(WORLDS["null"], 12, 400, seed).confirmed for seed in range(60)) <= 0.05


def tasks_named(names):
    return [Task(name, f"Do {name}.") for name in names]


def run_on(tasks, held):
    return replace(new_skill_study(6, 200).manifest, suite=Suite(tuple(tasks), held_out=held))


def test_the_split_follows_the_tasks_and_not_their_names_or_order():
    tasks = tasks_named("abcdefgh")
    held = held_out(tasks, [], Path())
    renamed = [replace(task, id=task.id.upper()) for task in reversed(tasks)]
    assert len(held) == 4 and {name.lower() for name in held_out(renamed, [], Path())} == set(held)


@pytest.mark.parametrize("added", ["", "i", "ijklmnopq"])
def test_a_grown_suite_keeps_its_split_and_says_that_it_was_used(added):
    earlier = run_on(tasks_named("abcdefgh"), tuple("aceg"))
    tasks = tasks_named("abcdefgh" + added)
    held = held_out(tasks, [earlier], Path())
    assert set(held) & set("abcdefgh") == set("aceg")
    assert "used before" in used_before(Suite(tuple(tasks), held_out=held), [earlier])[0]


def test_a_run_through_a_link_is_an_earlier_run_of_the_same_file(tmp_path):
    (tmp_path / "CLAUDE.md").symlink_to("AGENTS.md")
    made = replace(run_on([], ("a",)), subject="CLAUDE.md", source=str(tmp_path / "CLAUDE.md"))
    RunFolder(tmp_path / ".rashomon/runs/1").write_manifest(made)
    (tmp_path / ".rashomon/runs/1/trials").mkdir()
    subjects = (Subject("file", name, *made.arms, tmp_path / name) for name in ("AGENTS.md", "other.md"))
    assert [len(list(earlier_runs(tmp_path, subject))) for subject in subjects] == [1, 0]


def test_a_run_that_lost_its_proposal_does_not_break_the_list(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = RunFolder(tmp_path / ".rashomon/runs/1")
    run.write_manifest(new_skill_study(6, 200).manifest)
    run.write_plan(PairPlan(0, 0, "t3", candidate_arm="lost"))
    listed = run_json("list")
    assert (listed["exit"], listed["unreadable"]) == (0, [str(run.path)])


def test_copies_of_a_task_count_once():
    with pytest.raises(UserError, match="there are 5"):
        held_out([*tasks_named("abcde"), Task("f", "Do  a.")], [], Path())


def test_of_tasks_from_history_the_newer_are_held_out(world):
    tasks = []
    for name in "fbdace":
        world.commit({name: name})
        tasks.append(Task(name, f"Do {name}.", start=world.git("rev-parse", "HEAD").strip()))
    assert set(held_out(sorted(tasks, key=lambda task: task.id), [], world.repo)) == set("ace")


def reported(path, trial):
    study = new_skill_study(6, 200)
    _, done, steps = play(trial, study)
    summary = summary_of(path, study, done, ImproveSection)
    for arm in (step for step in steps if isinstance(step, Arm)):
        summary.run.write_arm(arm)
    return summary


def test_a_report_shows_the_proposal_once_and_no_edit_as_a_culprit(tmp_path):
    summary = reported(tmp_path, needs_the_lesson)
    page = render_html(summary)
    assert page.count("+lesson") == render_markdown(summary).count("+lesson") == 1
    assert '<pre class="words">Adds: lesson' in page


def test_a_proposal_that_is_confirmed_to_be_the_same_is_not_called_unconfirmed(tmp_path):
    summary = reported(tmp_path, lambda task, rules, side: made_trial("lesson" in rules or task > "t2", side))
    page = render_html(summary)
    assert "The proposal is no better on" in page and "confirmed same" in page and "hero even" in page
    assert "not confirmed" not in page


def test_a_report_with_nothing_to_mend_speaks_of_no_edits(tmp_path):
    page = render_html(reported(tmp_path, lambda task, rules, side: made_trial(True, side)))
    assert "Nothing to mend" in page and "edit" not in page.partition("<body>")[2]


def test_a_report_says_when_its_edits_no_longer_add_up_to_the_proposal(tmp_path):
    summary = reported(tmp_path, needs_the_lesson)
    damaged = summary_of(tmp_path, summary.study, replace(summary.done, answers={}), ImproveSection)
    assert ["do not add up" in render_markdown(one) for one in (summary, damaged)] == [False, True]
