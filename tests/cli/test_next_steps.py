"""Each report's "Next" line, followed as printed, up to where a model would be called."""

import functools
import json
import os
import subprocess
from dataclasses import replace

import pytest

from audit.test_report_audit import CASES as AUDITS
from devtools import simulate_audit
from devtools.reference import _subparsers
from devtools.simulate_improve import new_skill_study
from devtools.world import scratch_world
from improve import test_improve_study as improving
from in_process import run, run_json
from made_history import feet_history
from made_plugins import plugin_files
from made_runs import make_run, summary_of, write_pair
from rashomon.audit.section import AuditSection
from rashomon.cli import evaluation, resume
from rashomon.cli.main import build_parser
from rashomon.cli.registry import study_of, summarise
from rashomon.improve.section import ImproveSection
from rashomon.model.done import Done
from rashomon.model.review import Review
from rashomon.model.trial import Ending, Side
from rashomon.model.triggers import Observation, trigger_runs
from rashomon.report.section import section_of
from rashomon.report.sentences.commands import split_commands
from rashomon.report.sentences.follow_up import CARRIED
from rashomon.store.done import load_done
from rashomon.store.run import Pause, PauseCause, RunFolder
from rashomon.verdict.power import made_trial
from support import RULE, SKILL, skill_text, suite_text

pytestmark = [pytest.mark.xdist_group("next steps"), pytest.mark.slow]
OPTIONS = ("--suite", "my tasks.yaml", "--setup", "echo 'a' && true", "--model", "sonnet", "--max-cost", "9")
SUBJECTS = {
    "skill": ("skill", SKILL),
    "revision": ("skill", SKILL, "--against", "old"),
    "file": ("file", "draft.md", "--as", "CLAUDE.md", "--empty"),
    "plugin": ("plugin", "kit"),
    "prompt": ("prompt", "High water?", "High water, in `metres`?\n\n- Be  brief", "--suite", "checks.yaml"),
    "other model": ("skill", SKILL, "--baseline-model", "opus"),
}
TASKS = [f"High water at berth {number}?" for number in range(6)]
BLOCKED = improving.BLOCKED


class Started(BaseException):
    """A command has got as far as its first trial."""


def _stop_at_create(manifest, *_):
    raise Started(manifest)


def _stop_at_resume(args, folder, claude):
    summary = summarise(folder)
    assert not summary.finished or summary.done.left_over, "the run has nothing more to do"
    raise Started(folder.manifest())


_find_claude = functools.cache(evaluation.find_claude)


@pytest.fixture(scope="module")
def project():
    with scratch_world() as world:
        feet_history(world)
        triggers = {"should": ["When is it high?"], "should_not": ["Hello"]}
        world.commit(
            {
                f"{SKILL}/SKILL.md": skill_text(f"{RULE}\n\nAsk for a ticket."),
                "old/SKILL.md": skill_text("Use feet."),
                "draft.md": f"{RULE}\n\nAsk for a ticket.\n",
                "my tasks.yaml": suite_text(tasks=TASKS),
                "checks.yaml": suite_text(tasks=()).replace(', "tasks": []', ""),
                "triggers.yaml": suite_text(triggers=triggers),
                **plugin_files(),
            }
        )
        yield world


@pytest.fixture(autouse=True)
def in_the_project(project, monkeypatch):
    for name in list(os.environ):
        monkeypatch.delenv(name)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    monkeypatch.chdir(project.repo)
    for module in (evaluation, resume):
        monkeypatch.setattr(module, "find_claude", _find_claude)
    monkeypatch.setattr(evaluation, "paying_account", lambda *_: "a key")
    monkeypatch.setattr("rashomon.studies.plan.manifest_warnings", lambda *_: ())
    monkeypatch.setattr(evaluation, "create_run", _stop_at_create)
    monkeypatch.setattr(resume, "require_snapshots", lambda *_: None)
    monkeypatch.setattr(resume, "work_on", _stop_at_resume)


def start(*words):
    with pytest.raises(Started) as caught:
        pytest.fail(f"{words} started nothing: {run(*words)}")
    return caught.value.args[0]


@functools.cache
def planned(*words):
    options = OPTIONS[2:] if "--suite" in words else OPTIONS
    return start(*words, *options, "--no-sandbox")


def typed(step):
    """The folder and the words of each command of ours, as a shell reads them."""
    lines = [part for part, code in split_commands(step) if code and part.startswith(("rashomon ", "cd "))]
    assert len(lines) == step.count("`rashomon ") + step.count("`cd "), step
    for line in lines:
        script = f"""rashomon() {{ printf '%s\\0' "$PWD" "$@"; }}; {line}"""
        folder, *words, _ = subprocess.check_output(["bash", "-c", script]).decode().split("\0")
        yield folder, words


def follow(step, first, but=()):
    """What the step's commands start. Each has the first run's tasks, set-up, project, model and cap."""
    manifests = []
    for folder, words in typed(step):
        os.chdir(folder)
        manifests.append(new := start(*words))
        kept = {
            "setup": new.suite.setup == first.suite.setup,
            "empty": new.empty == first.empty,
            "subject": new.subject == first.subject,
            "model": new.settings.model == first.settings.model or "When the model changes" in step,
            "cap": new.settings.max_cost == first.settings.max_cost,
            "tasks": new.kind in ("probe", "blame") or new.suite.tasks == first.suite.tasks,
        }
        assert {name for name, same in kept.items() if not same} <= set(but), step
    return manifests


def next_step(folder):
    """From the text report, where a line could be cut."""
    (line,) = (line for line in run("report", folder.path)[1].splitlines() if line.startswith("Next"))
    assert line.endswith(run_json("report", folder.path)["next_step"])
    return line


def played(path, first, outcomes, trial=None, **changes):
    confirm = len(outcomes) > 3 and "I" not in outcomes
    settings = replace(first.settings, confirm=confirm, judge=True)
    fields = {**vars(first), "settings": settings, "created": "2026-01-05T09:00:00+00:00", **changes}
    folder = make_run(path, "", **fields)
    made, letters = replace(folder.manifest(), revision=first.revision), iter(outcomes * 20)
    folder.write_manifest(made)
    while wave := study_of(made).next_steps(load_done(folder, made)):
        for plan in wave:
            write_pair(folder, made, plan, next(letters), lambda _, side: dict(given(side, trial)))
    return folder


def given(side, trial):
    return (
        {"loaded": True, "model": "sonnet", **(trial or {})}
        if side is Side.CANDIDATE
        else {"model": "sonnet"}
    )


@pytest.mark.parametrize(
    ("subject", "outcomes", "trial", "changes", "cause", "commands"),
    [
        ("skill", "WWW", None, {}, "benefit", ["skill"]),
        ("skill", "WWWW", None, {}, "benefit", ["probe"]),
        ("skill", "LLL", None, {}, "harm", ["blame"]),
        ("skill", "TTT", None, {}, "unsettled", ["probe", "skill"]),
        ("skill", "WTT", None, {}, "unsettled", ["skill"]),
        ("skill", "FFF", None, {}, "failing-checks", ["skill"]),
        ("skill", "SSS", None, {}, "murky-ties", ["skill"]),
        ("skill", "I", None, {}, "api-failed", ["skill"]),
        ("skill", "TTT", {"loaded": False}, {}, "not-loaded", ["skill"]),
        ("skill", "LLL", {"obstacles": (BLOCKED,)}, {}, "not-measured", ["skill"]),
        ("skill", "TTT", {"ending": Ending.OUT_OF_TIME, "seconds": 1800}, {}, "time-limit", ["skill"]),
        ("skill", "WWW", None, {"review": Review("C")}, "grade", ["skill"]),
        ("revision", "TTTT", {"cost_usd": 0.03}, {}, "either-version", ["skill"]),
        ("revision", "TTTT", {"cost_usd": 0.09}, {}, "dearer", ["skill"]),
        ("revision", "WWW", None, {"lost_to_none": "an-earlier-run"}, "benefit", ["skill"]),
        ("other model", "LLL", None, {}, "harm", ["skill"]),
        ("file", "LLL", None, {}, "harm", ["blame"]),
        ("file", "TTTT", None, {}, "no-benefit", ["probe"]),
        ("plugin", "LLL", None, {}, "harm", ["plugin"]),
        ("plugin", "WWWW", None, {}, "benefit", ["plugin"]),
        ("prompt", "LLL", None, {}, "harm", ["prompt"]),
        ("prompt", "WWWW", None, {}, "benefit", ["prompt"]),
    ],
)
def test_after_a_comparison(tmp_path, subject, outcomes, trial, changes, cause, commands):
    first = planned(*SUBJECTS[subject])
    folder = played(tmp_path / "a run", first, outcomes, trial, **changes)
    assert run_json("report", folder.path)["cause"] == cause
    started = follow(next_step(folder), first)
    assert [new.kind for new in started] == commands
    new = started[-1]
    assert (new.settings.timeout == 3600) == (cause == "time-limit")
    assert new.revision == (cause == "dearer") or subject == "prompt"
    assert not new.baseline.model and (subject != "prompt" or new.arms == first.arms)


def test_ties_of_what_cannot_be_probed_lead_to_a_cheaper_model_under_the_same_judge(tmp_path):
    first = planned(*SUBJECTS["plugin"], "--pairs", "all")
    cheaper, confirming = follow(next_step(played(tmp_path, first, "TTT")), first, but=["model"])
    assert (cheaper.settings.model, cheaper.settings.judge_model) == ("haiku", "sonnet")
    assert confirming.settings.confirm


def test_typed_tasks_survive_whatever_they_hold_and_wherever_they_were_typed(tmp_path, project):
    os.chdir(project.repo / "old")
    tasks = ["-x `a` $(b) 'c'\\n\r\n\td  é\u202e", "Say why. " * 130]
    first = start("skill", f"../{SKILL}", *(word for task in tasks for word in ("--task", task)), "--json")
    os.chdir(project.repo)
    first_of_checks = replace(first, suite=replace(first.suite, tasks=planned("skill", SKILL).suite.tasks))
    (new,) = follow(next_step(played(tmp_path, first_of_checks, "FFF")), first)
    assert [task.prompt for task in new.suite.tasks] == tasks


def test_a_cap_that_resume_raised_is_the_one_that_is_carried_over(tmp_path):
    first = planned("skill", SKILL)
    raised = replace(first, settings=replace(first.settings, max_cost=12.5))
    assert follow(next_step(played(tmp_path, raised, "FFF")), raised)


def test_a_secret_in_an_option_is_not_printed(tmp_path):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    first = start("skill", SKILL, *OPTIONS[:2], "--setup", f"true\n{token}")
    step = next_step(played(tmp_path, first, "FFF"))
    assert "--setup" in step and token[4:] not in step


def test_a_run_that_kept_no_command_line_prints_no_guess(tmp_path):
    step = next_step(played(tmp_path, planned("skill", SKILL), "FFF", invocation=None))
    assert "`rashomon" not in step and "with this run's arguments" in step and "my tasks.yaml" in step


@pytest.mark.parametrize("cause", PauseCause)
def test_after_a_pause(tmp_path, cause):
    first = planned("skill", SKILL)
    folder = make_run(tmp_path, "W", **vars(first))
    folder.write_pause(Pause(cause, "it had to stop"))
    (new,) = follow(next_step(folder), first, but=["cap"])
    assert new.settings.max_cost == (18 if cause is PauseCause.BUDGET else 9)


@pytest.mark.parametrize("fires", [lambda should: should, lambda should: False, lambda should: None])
def test_after_a_trigger_check(tmp_path, fires):
    first = start("triggers", SKILL, "--suite", "triggers.yaml", "--empty", "--max-cost", 2, "--no-sandbox")
    folder = make_run(tmp_path, "", **vars(first))
    for sent in trigger_runs(first.suite.triggers):
        folder.write_observation(sent.id, Observation(sent.request, sent.should, fires(sent.should)))
    (new,) = follow(next_step(folder), first)
    assert new.suite.triggers == first.suite.triggers


@pytest.mark.parametrize("guilty", ["one paragraph", "both together", "neither"])
@pytest.mark.parametrize("from_a_run", [True, False])
def test_after_blame_the_whole_suite_is_run_again(tmp_path, guilty, from_a_run):
    first = planned("skill", SKILL)
    lost = played(tmp_path / "lost", first, "LLL")
    hunt = follow(next_step(lost), first)[0] if from_a_run else planned("blame", SKILL)
    folder = RunFolder(tmp_path / "hunt")
    folder.write_manifest(hunt)
    while wave := study_of(hunt).next_steps(load_done(folder, hunt)):
        for plan in wave:
            gone = {line for span in plan.removed for line in range(span.start_line, span.end_line + 1)}
            mended = {"one paragraph": {8}, "both together": {6, 8}, "neither": {0}}[guilty] <= gone
            write_pair(folder, hunt, plan, "W" if mended else "F")
    (new,) = follow(next_step(folder), first)
    assert new.kind == "skill" and new.settings.confirm == (guilty == "neither")


def follow_in_memory(summary, first):
    """A study that was played in memory cannot be resumed, so that command is only read."""
    started = replace(summary.manifest, invocation=first.invocation, source=first.source)
    step = section_of(replace(summary, manifest=started)).statement().next_step
    commands = [words for _, words in typed(step)]
    assert commands or "`git " in step, step
    if commands and commands[0][0] == "resume":
        kept = build_parser("resume").parse_args(*commands).keep_item
        assert set(kept) <= {item.name for item in summary.manifest.items}
    else:
        follow(step, first, but=["model"] if "cheaper" in step else [])


@pytest.mark.parametrize("headline", AUDITS)
def test_after_an_audit(tmp_path, headline):
    trial, settings, _ = AUDITS[headline]
    study = simulate_audit.audit_of(0, skills=8, tasks=3, **settings)
    done = Done().plus(simulate_audit.play(study, trial).pairs)
    follow_in_memory(summary_of(tmp_path, study, done, AuditSection), planned("audit", ".claude/skills"))


@pytest.mark.parametrize("subject", [(SKILL,), ("--new", "house-rules")])
@pytest.mark.parametrize(
    "trial",
    [
        lambda task, rules, side: made_trial(True, side),
        lambda task, rules, side: made_trial(False, side),
        lambda task, rules, side: made_trial(False, side, obstacles=(BLOCKED,)),
        lambda task, rules, side: made_trial(task > "t2" or bool(rules), side),
        lambda task, rules, side: made_trial((task > "t2") != bool(rules), side),
        lambda task, rules, side: made_trial(bool(rules), side),
    ],
    ids=["nothing to mend", "nothing worked", "not measured", "no better", "worse", "no better than none"],
)
def test_after_improving(tmp_path, subject, trial):
    first = planned("improve", *subject)
    study = improving.Improve(replace(new_skill_study(6, 200).manifest, revision=first.revision))
    _, done, _ = improving.play(trial, study)
    summary = summary_of(tmp_path, study, done, ImproveSection)
    follow_in_memory(summary, first)


def test_after_mining(project):
    def step(*words):
        return run(*words)[1].splitlines()[-1]

    mining = ("mine", "--test", "PYTHONPATH=. python3 {tests}", "--no-model", "--no-sandbox")
    ((_, for_real),) = typed(step(*mining, "--dry-run"))
    ((_, on_a_skill),) = typed(step(*for_real))
    assert all(task.hidden_tests for task in start(*on_a_skill).suite.tasks)
    among_several = step(*mining, "--commits", 1)  # the tasks could be for any of the skills
    ((_, repeated),) = typed(among_several)
    assert "--commits" in repeated and "an audit writes its own tasks" in among_several
    hidden = [(project.repo / name).rename(project.folder / name) for name in ("old", "kit")]
    with_one_skill = step(*mining, "--commits", 1)
    for folder in hidden:
        folder.rename(project.repo / folder.name)
    _, (_, probing) = typed(with_one_skill)
    assert start(*probing).kind == "probe"


@pytest.mark.parametrize(
    ("quote", "changes", "kept"),
    [
        ("Ask for  a ticket.", {}, True),
        ("description:", {}, False),
        ("Ask for", {"review": Review("C")}, False),
    ],
)
def test_findings_are_kept_unless_they_are_about_what_must_be_edited(tmp_path, quote, changes, kept):
    finding = {"pattern": "BP-004", "quote": quote, "problem": "Unclear.", "fix": "Say why."}
    (tmp_path / "findings.json").write_text(json.dumps({"findings": [finding]}))
    first = planned("skill", SKILL, "--findings", tmp_path / "findings.json")
    step = next_step(played(tmp_path / "run", first, "TTT", {"loaded": bool(changes)}, **changes))
    (new,) = follow(step, first)
    assert (new.review.grade is not None, "from a new review" in step) == (kept, not kept)


@pytest.mark.parametrize("command", CARRIED)
def test_a_command_takes_every_option_that_is_carried_over_to_it(command):
    parser = _subparsers(build_parser(command))[command]
    assert set(CARRIED[command]) <= {name for action in parser._actions for name in action.option_strings}
