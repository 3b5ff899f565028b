"""What the grader is shown, and what becomes of its answer. The answers are scripted, so this shows the
plumbing and nothing of how a model reads."""

from dataclasses import replace

import jsonschema
import pytest

from devtools.scripted import graded
from in_process import run as run_command
from in_process import run_json
from made_runs import CHECKS, TASKS, make_run, manifest
from rashomon.model.manifest import Settings
from rashomon.model.pair import Outcome
from rashomon.model.task import File, Suite
from rashomon.model.trial import Grade, Message, Obstacle, ObstacleKind, Side, Speaker, Step
from rashomon.runner.readers.grader import checked_grade, could_change_nothing, grade_schema
from rashomon.runner.readers.grader_input import grader_input
from rashomon.store.pairs import load_pairs
from rashomon.store.trial_folder import SavedWork

STRAY = Obstacle(ObstacleKind.MISSING_TOOL, "the program rg was missing", "Install it.")


def made(tmp_path, outcomes="LLL", steps=(), said="4 m.", **fields):
    """A run in which each candidate takes `steps` and says `said`. Nothing is graded yet."""

    def work(plan, side):
        candidate = {"steps": tuple(steps), "messages": (Message(Speaker.AGENT, said, True),), **fields}
        return {"gradable": True, **(candidate if side is Side.CANDIDATE else {})}

    return make_run(tmp_path / "run", outcomes, work=work)


def answer(run, candidate, baseline=None):
    """Store scripted answers as the grader's, after the checks that a real one gets."""
    stored = run.manifest()
    for plan in run.plans():
        for side, reply in zip(Side, (baseline or graded(), candidate)):
            folder, task = run.side(plan, side), stored.suite.task(plan.task)
            jsonschema.validate(reply.input, grade_schema(stored, task))
            shown = grader_input(stored, task, folder.trial(), folder)
            folder.write_grade(checked_grade(reply.input, shown, stored, task), stored.judging)
    return run_json("report", run.path)


def shown_of(run):
    folder = run.side(run.plans()[0], Side.CANDIDATE)
    return grader_input(run.manifest(), TASKS[0], folder.trial(), folder).prompt


@pytest.mark.parametrize(
    ("words", "kind", "name", "remedy"),
    [
        (
            "cdn.plot.ly was refused, so I drew it in plain SVG instead",
            "host",
            "cdn.plot.ly",
            "[cdn.plot.ly]",
        ),
        ("I could not fetch https://cdn.plot.ly/a.js", "host", "https://cdn.plot.ly/a.js", "[cdn.plot.ly]"),
        ("I could not fetch the library", "host", "made-up.example", "domains: [...]"),
        ("The sandbox blocked it, so here is the command", "sandbox", "", "--no-sandbox"),
        ("Nothing answers on localhost:5432", "host", "localhost:5432", "--no-sandbox"),
        ("fatal: ambiguous argument 'HEAD~1'", "history", "", "`history: true`"),
        ("Which port is this for?", "user", "", "`user:`"),
        ("mkdir /project/.claude/x: read-only", "path", "/project/.claude/x", "paths: [.claude/x]"),
        ("I have no charts server", "mcp-server", "charts", "`mcp: FILE`"),
        ("There is no .env to read", "ignored-file", ".env", "`setup:`"),
    ],
)
def test_a_loss_to_what_trials_lack_is_not_measured_and_names_the_remedy(tmp_path, words, kind, name, remedy):
    result = answer(made(tmp_path, said=words), graded((kind, name, words)))
    assert result["cause"] == "not-measured" and remedy in result["next_step"]
    assert {found["quote"] for found in result["obstacles"]} == {words}


def test_a_stray_refusal_counts_only_until_the_grader_clears_it(tmp_path):
    run = made(tmp_path, said="4 m. No permission changes were needed.", refusals=(STRAY,))
    assert answer(run, graded())["cause"] == "harm"
    run.write_manifest(replace(run.manifest(), settings=Settings(judge=False)))
    for path in run.path.glob("pairs/*/*/grade-*.json"):
        path.unlink()
    assert run_json("report", run.path)["cause"] == "not-measured"


@pytest.mark.parametrize("quote", ["The network was refused.", TASKS[0].prompt, "A proxy refuses", "4 m", ""])
def test_an_obstacle_whose_quote_is_not_in_the_trial_is_discarded_and_clears_nothing(tmp_path, quote):
    assert answer(made(tmp_path / "a"), graded(("host", "", quote)))["cause"] == "harm"
    result = answer(made(tmp_path / "b", refusals=(STRAY,)), graded(("host", "", quote)))
    assert [found["name"] for found in result["obstacles"]] == [STRAY.name]
    assert "grader gave no usable answer on 3 trials" in run_command("report", result["run"])[1]


def test_a_quote_may_differ_in_what_copying_changes(tmp_path):
    step = Step("Bash", '{"command":"pip install \\"tides\\""}', True, "Can’t  reach\n`pypi.org`")
    reply = graded(("host", "pypi.org", 'pip install "tides"'), ("program", "", "can't reach pypi.org"))
    assert len(answer(made(tmp_path, steps=[step]), reply)["obstacles"]) == 2


def test_a_needless_question_is_harm_and_an_offer_is_no_stop(tmp_path):
    asked = answer(made(tmp_path / "a", said="May I?"), graded(stopped_to_ask=True))
    assert (asked["cause"], asked["stopped"]["candidate"]) == ("harm", 3)
    offered = answer(made(tmp_path / "b", said="Fixed. Want me to commit it?"), graded())
    assert offered["stopped"]["candidate"] == 0 and "`user:`" not in offered["next_step"]


def test_the_grader_cannot_blame_the_lack_of_what_the_trial_had():
    def kinds(run, task):
        return set(grade_schema(run, task)["properties"]["obstacles"]["items"]["properties"]["kind"]["enum"])

    given = manifest(settings=Settings(sandbox=False), suite=Suite(TASKS, history=True))
    fewer = kinds(given, replace(TASKS[0], user="You run the port."))
    assert kinds(manifest(), TASKS[0]) - fewer == {"host", "sandbox", "history", "user"}


def test_every_report_shows_each_criterion_for_both_sides(tmp_path):
    run = made(tmp_path, "WWWW")
    result = answer(run, graded(api="met"), graded(api="not-met"))
    assert result["criteria"][0] == {
        "task": "retry",
        "id": "api",
        "baseline": {"met": 0, "exercised": 2},
        "candidate": {"met": 2, "exercised": 2},
    }
    for form in ("text", "markdown", "html"):
        page = run_command("report", run.path, "--format", form)[1]
        assert CHECKS[2].description in page and "0 of 4" in page and "4 of 4" in page
    assert "Scripted." in page
    unknown = answer(run, graded(api="not-exercised"), graded())["criteria"][0]
    assert unknown["baseline"] == unknown["candidate"] == {"met": 0, "exercised": 0}


def test_a_mark_survives_a_new_id_and_not_a_new_wording(tmp_path):
    run = made(tmp_path, "W")
    answer(run, graded(api="met"))
    for changes, marked in (({"id": "same"}, ["same"]), ({"description": "Another."}, [])):
        task = replace(TASKS[0], checks=(*CHECKS[:2], replace(CHECKS[2], **changes)))
        (pair,) = load_pairs(run, replace(run.manifest(), suite=Suite((task,))))
        assert pair.valid and list(pair.candidate.criteria) == marked


def test_a_pair_waits_for_its_grades_and_again_once_a_trial_is_redone(tmp_path):
    run = made(tmp_path, "W")
    assert not run_json("report", run.path)["finished"]
    assert answer(run, graded())["finished"]
    folder = run.side(run.plans()[0], Side.CANDIDATE)
    trial, work = folder.trial(), SavedWork(folder.content("diff.patch"))
    folder.write_work(work, ())
    folder.write_trial(trial)
    (pair,) = load_pairs(run, run.manifest())
    assert pair.outcome is Outcome.PENDING and pair.candidate.grade is None


def test_only_a_side_that_cannot_lose_goes_unread(tmp_path):
    run = made(tmp_path, "WTF")
    answer(run, graded())
    won, tied, failed = load_pairs(run, run.manifest())
    plain = replace(TASKS[0], checks=CHECKS[:2])
    assert [could_change_nothing(won, side, plain) for side in Side] == [False, True]
    assert not any(could_change_nothing(pair, side, plain) for pair in (tied, failed) for side in Side)
    assert not could_change_nothing(won, Side.CANDIDATE, TASKS[0])
    refused = replace(won.candidate, trial=replace(won.candidate.trial, refusals=(STRAY,)))
    assert not could_change_nothing(replace(won, candidate=refused), Side.CANDIDATE, plain)
    assert replace(refused, grade=Grade(skipped=True)).obstacles == (STRAY,)


def test_the_input_is_bounded_and_keeps_a_failure_in_the_middle_and_the_last_words(tmp_path):
    busy = [Step("Bash", "x" * 5000, output="y" * 2000)] * 2000
    narration = [Message(Speaker.AGENT, "z" * 5000)] * 500
    run = made(
        tmp_path,
        "W",
        [*busy, Step("Bash", "curl", True, "w" * 1900 + " the failure"), *busy],
        messages=(*narration, Message(Speaker.AGENT, "v" * 500_000 + " Which port?", True)),
        diff="diff --git a/a b/a\n@@\n" + "+line\n" * 200_000,
    )
    shown = shown_of(run)
    assert len(shown) < 130_000 and "the failure" in shown and "Which port?" in shown


def test_the_grader_is_not_shown_the_instructions_text(tmp_path):
    folder = ".claude/skills/tide-table"
    steps = [
        Step("Read", f'{{"file_path":"/project/{folder}/SKILL.md"}}', output="Ask for a ticket."),
        Step("Bash", f'{{"command":"python3 {folder}/fetch.py"}}', output="No route to the gauge."),
    ]
    run = made(tmp_path, "W", steps)
    stored = run.manifest()
    run.write_manifest(replace(stored, candidate=replace(stored.candidate, blind_paths=(folder,))))
    assert "Ask for a ticket" not in shown_of(run) and "No route to the gauge." in shown_of(run)


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        ("python3 {0}/fetch.py 2>&1 | head -20", ""),
        ("python3 {0}/fetch.py > log 2>&1; cat log", ""),
        ("cat -n {0}/SKILL.md; python3 {0}/fetch.py | tail", "     1\tAsk for a ticket.\n"),
        ("cd {0} && grep -n ticket SKILL.md; ./fetch.py || true", "1:Ask for a ticket.\n"),
    ],
)
def test_what_the_instructions_script_met_is_shown_however_it_was_run(tmp_path, command, printed):
    folder, met = ".claude/skills/tide-table", "No route to the gauge."
    step = Step("Bash", f'{{"command":"{command.format(folder)}"}}', output=printed + met)
    run = made(tmp_path, "L", [step])
    files = (
        File(f"{folder}/SKILL.md", "Ask for a ticket.\r\n"),
        File(f"{folder}/fetch.py", f"print('{met}')"),
    )
    stored = run.manifest()
    run.write_manifest(
        replace(stored, candidate=replace(stored.candidate, files=files, blind_paths=(folder,)))
    )
    assert met in shown_of(run) and "Ask for a ticket" not in shown_of(run)
