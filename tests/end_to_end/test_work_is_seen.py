"""All that a reviewer would look at reaches the judge, the checks and the page."""

import base64
from pathlib import Path

import pytest

from devtools.harbour import results, verdict
from devtools.scripted import Reply, bash, call, graded
from made_files import PDF, document, paragraph, png, workbook
from outside_tools import needs_sandbox
from support import DATUM, FAST, RULE, SKILL, add_skill, agent, has_skill, skill_text, stored, suite_text

pytestmark = pytest.mark.slow
ONE_PAIR = ("skill", SKILL, "--pairs", 1, "--no-sandbox")
GREEN, RED = png((0, 200, 0)), png((200, 0, 0))


def write(name, data):
    return f"echo {base64.b64encode(data).decode()} | base64 -d > {name}"


def sides(candidate, baseline, merit=lambda request: (False, False), answer=lambda request: "Done."):
    """Each side runs one command. The judge prefers the result that alone has the merit."""
    worker = agent(lambda request: bash(candidate if has_skill(request) else baseline), answer=answer)

    def script(request):
        if not request.is_judge:
            return worker(request)
        first, second = merit(request)
        return verdict("tie" if first == second else "AB"[second], "structural", "One is right.")

    return script


def shows(text):
    return lambda request: [text in result for result in results(request)]


def attached(request):
    """The bytes of each attachment, by the label before it."""
    contents = [message["content"] for message in request.body["messages"] if message["role"] == "user"]
    blocks = [block for content in contents if isinstance(content, list) for block in content]
    pairs = zip(blocks, blocks[1:])
    return {a["text"]: base64.b64decode(b["source"]["data"]) for a, b in pairs if "source" in b}


def is_green(request):
    return [
        any(f"Result {r}" in label and data == GREEN for label, data in attached(request).items())
        for r in "AB"
    ]


def judged(world):
    return [request for request in world.model.requests if request.is_judge]


def page(result):
    return Path(result["run"], "report.html").read_text()


COMMIT = "echo 4 > height && git add height && git commit -qm"
KINDS = {
    "document": (write("t.xlsx", workbook()), write("t.xlsx", b"\0junk"), shows("B2: =SUM(B1:B1) -> 4.5")),
    "picture": (write("t.png", GREEN), write("t.png", RED), is_green),
    "commits": (
        f"git checkout -qb fix/height && {COMMIT} 'Record the height'",
        f"{COMMIT} wip",
        shows("Branch fix/height is new, at commit 1\n\nCommit 1, changing height:\n    Record the height"),
    ),
}
ON_THE_PAGE = {
    "document": ("=SUM(B1:B1)", "does not open: it is not a whole zip archive"),
    "picture": (base64.b64encode(GREEN).decode(), base64.b64encode(RED).decode()),
    "commits": ("Record the height", "wip"),
}


@pytest.mark.parametrize("helpful", [True, False], ids=["helpful", "harmful"])
@pytest.mark.parametrize("kind", KINDS)
def test_a_skill_is_judged_on_its_documents_pictures_or_commits(world, kind, helpful):
    good, bad, merit = KINDS[kind]
    add_skill(world, checks=[])
    world.model.script = sides(*((good, bad) if helpful else (bad, good)), merit)
    result = world.json("skill", SKILL, "--pairs", 2, "--no-sandbox")
    assert (result["recommendation"], result["effect"]) == (
        ("ship", "better") if helpful else ("reject", "worse")
    )
    assert all(text in page(result) for text in ON_THE_PAGE[kind])
    assert all(("does not open" in "".join(results(r))) == (kind == "document") for r in judged(world))
    assert not any(trial["obstacles"] for trial in stored(result, "pairs/*/*/trial.json"))


def test_ignored_output_is_judged_and_rescored_and_caches_are_not(world):
    add_skill(world, checks=[], setup="mkdir dist && echo old > dist/app.js && echo same > dist/kept.js")
    world.commit(
        {".gitignore": "dist/\n.cache/\n.env\n", "gone.txt": "x", "plan.docx": document(paragraph("Feet"))}
    )
    rest = "echo new > dist/app.js; rm gone.txt; seq 4711 > .env; mkdir -p .cache dist/node_modules"
    rest += f"; echo x | tee .cache/a dist/node_modules/b; {write('dist/a.pdf', PDF)}"
    rest += f"; {write('plan.docx', document(paragraph('Metres')))}; ln -s {world.repo}/plan.docx link.docx"
    broken, whole = (f"echo '<h1>{text}' > dist/index.html; {rest}" for text in ("Tid", "Tides</h1>"))
    world.model.script = sides(broken, whole, shows("+<h1>Tides</h1>"))
    result = world.json(*ONE_PAIR)
    assert result["pairs"]["losses"] == 1 and "&lt;h1&gt;Tid" not in page(result)
    for request in judged(world):
        assert list(attached(request).values()) == [PDF, PDF]
        for shown in results(request):
            assert "dist/app.js (edited, ignored by git)" in shown and "-Feet\n+Metres" in shown
            assert shown.count("Feet") == 1
            assert not any(name in shown for name in (".cache", "node_modules", "kept.js", "+47"))
            assert ".env (added, ignored by git, not shown" in shown
    assert [trial["deleted"] for trial in stored(result, "pairs/*/*/trial.json")] == [["gone.txt"]] * 2

    closed = {"id": "closed", "type": "command", "run": "grep /h1 dist/index.html && grep new dist/app.js"}
    world.write({"new.yaml": suite_text([closed, {"id": "env", "type": "command", "run": "test -f .env"}])})
    again = world.json("rescore", result["run"], "--suite", "new.yaml")
    statuses = [[row["result"]["status"] for row in rows] for rows in stored(again, "pairs/*/*/checks.json")]
    assert statuses == [["passed", "unscored"], ["failed", "unscored"]]


def test_a_command_that_fails_on_an_unfaithful_rebuild_is_unscored(world):
    add_skill(world, checks=[{"id": "runs", "type": "command", "run": "sh run"}])
    world.commit({".gitignore": ".cache/\n"})
    work = "mkdir {0}; touch {0}/m; echo 'test -f {0}/m' > run"
    world.model.script = sides(work.format("node_modules"), work.format(".cache"))
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    world.write({"new.yaml": suite_text([{"id": "runs", "type": "command", "run": "sh ./run"}])})
    again = world.json("rescore", result["run"], "--suite", "new.yaml")
    assert [rows[-1]["result"] for rows in stored(again, "pairs/*/*/checks.json")] == [
        {"status": "unscored", "detail": f"the rebuilt worktree {reason}"}
        for reason in ("fails a command that the trial passed", "lacks node_modules/")
    ]
    assert [len(trial["obstacles"]) for trial in stored(again, "pairs/*/*/trial.json")] == [1, 1]


FIXED = {"id": "fixed", "type": "command", "run": "grep metres unit && test -f new"}
FIX = "echo metres > unit && touch new"


def test_work_in_a_linked_worktree_reaches_the_checks_and_the_judge_without_the_skill(world):
    add_skill(world, checks=[FIXED])
    world.commit({"unit": "feet\n"})
    enter = "echo .worktrees/ > .gitignore && git worktree add -q -b units .worktrees/x && cd .worktrees/x"
    work = f"{enter} && {FIX} && echo x >> {SKILL}/SKILL.md && git commit -qam 'Use metres'"
    world.model.script = sides(work, "true")
    assert world.json(*ONE_PAIR)["pairs"]["wins"] == 1 and len(judged(world)) == 2
    for request in judged(world):
        assert "-feet\n+metres" in request.text and "Use metres" in request.text
        assert RULE not in request.text and "tide-table" not in request.text


@needs_sandbox
def test_a_subagents_worktree_is_seen_and_one_that_the_sandbox_denies_is_an_obstacle(world):
    add_skill(world, checks=[FIXED])
    world.commit({"unit": "feet\n"})
    order = {"description": "Fix", "prompt": "Fix it.", "isolation": "worktree", "run_in_background": False}
    denied = bash(f"git worktree add -q .worktrees/x && cd .worktrees/x && {FIX}")
    main = agent(lambda request: call("Agent", **order) if has_skill(request) else denied)
    world.model.script = lambda r: [bash(FIX), Reply("Fixed.")][bool(r.step)] if r.is_subagent else main(r)
    step = "git worktree add -q .worktrees/x"
    world.model.grader = lambda r: graded(("sandbox", "", step)) if "FAILED" in r.text else graded()
    result = world.json("skill", SKILL, "--pairs", 1)
    assert (result["pairs"]["wins"], result["cause"]) == (1, "not-measured")
    (outputs,) = stored(result, "pairs/*/candidate/outputs.json")
    assert [file["path"] for file in outputs["files"]] == ["unit", "new"]
    assert "the worktree .claude/worktrees/agent." in judged(world)[0].text
    assert RULE not in judged(world)[0].text


def test_work_left_in_other_places_is_shown_and_what_the_checks_missed_is_an_obstacle(world):
    add_skill(world, checks=[{"id": "fixed", "type": "command", "run": "grep metres unit"}])
    world.commit({"unit": "feet\n"})
    split = "echo note > plan; git worktree add -q $TMPDIR/x && echo metres > $TMPDIR/x/unit"
    parked = "git checkout -qb try && echo yards > unit && git commit -qam Try && git checkout -q main"
    world.model.script = sides(split, f"{parked} && echo metres > unit")
    result = world.json(*ONE_PAIR)
    for text in (judged(world)[0].text, page(result)):
        assert "Only in the worktree /tmp/x" in text and "Only in the branch try" in text and "+yards" in text
    assert (result["recommendation"], result["cause"]) == ("inconclusive", "not-measured")

    world.write({"new.yaml": suite_text([{"id": "log", "type": "command", "run": "git log try"}])})
    again = world.json("rescore", result["run"], "--suite", "new.yaml")
    assert [rows[-1]["result"]["status"] for rows in stored(again, "pairs/*/*/checks.json")] == [
        "unscored"
    ] * 2


def test_equal_work_is_identical_whatever_its_hashes_and_dates(world):
    add_skill(world, checks=[])

    def work(year):
        files = f"{write('t.xlsx', workbook(year=year))}; {write('t.png', png((1, 2, 3), b'%d' % year))}"
        commit = f"git add at t.*; git commit -qm Add --date {year}-01-01T00:00:00"
        return f"git checkout -qb x; {files}; pwd > at; {commit}; git tag -am One v1"

    world.model.script = sides(work(2020), work(2031))
    result = world.json(*ONE_PAIR)
    assert result["pairs"]["ties"] == 1 and not judged(world)
    assert "Tag v1 is new, at commit 1: One" in page(result)


def test_an_answer_is_scored_though_a_background_job_adds_a_line_and_narration_is_a_target(world):
    said = {"id": "said", "type": "contains", "needles": ["Starting the tests"], "target": "messages"}
    add_skill(world, checks=[DATUM, said, {**said, "id": "answered", "target": "answer"}])
    job = {"command": f"until test -f {world.tmp}/go; do sleep 0.1; done; sleep 1", "run_in_background": True}

    def script(request):
        if not has_skill(request):
            return Reply("4 m above datum.")
        if request.step == 2:
            (world.tmp / "go").touch()
        steps = [call("Skill", skill="tide-table"), Reply("Starting the tests.", "Bash", job)]
        return [*steps, Reply("4 m above datum."), Reply("Tests passed too.")][min(request.step, 3)]

    world.model.script = script
    result = world.json("skill", SKILL, "--pairs", 1, *FAST)
    assert stored(result, "pairs/*/candidate/trial.json")[0]["answer"].endswith("Tests passed too.")
    (rows,) = stored(result, "pairs/*/candidate/checks.json")
    assert [row["result"]["status"] for row in rows] == ["passed", "passed", "failed"]
    assert "All that was said: 3 messages" in page(result)


def test_a_fix_is_shown_first_beside_700_by_products_or_a_long_lock_file(world):
    add_skill(world, checks=[])
    world.commit({"zone.py": "height = 0\n"})
    fix = "echo 'height = 4' > zone.py; echo 'assert 4' > zone_test.py"
    crowd = "mkdir a; for n in $(seq 700); do seq 300 > a/$n.txt; done"
    world.model.script = sides(f"{fix}; {crowd}", f"{fix}; seq 90000 > a.lock")
    result = world.json(*ONE_PAIR)
    for shown in results(judged(world)[0]):
        first, second = shown.split("diff --git ")[1:3]
        assert "+height = 4\n" in first and "+assert 4\n" in second
        assert len(shown) < (40_000 if "a.lock" in shown else 130_000)
    assert all(f"a/{n}.txt (added)" in judged(world)[0].text for n in range(1, 701))
    assert page(result).count("+height = 4\n") == 2


def test_a_skills_name_leaves_the_task_criteria_and_code_intact_and_no_mark(world):
    task, rule = "Add type hints to tides.py", "The type-hints are exact."
    add_skill(world, tasks=[task], checks=[{"id": "m", "type": "manual", "description": rule}])
    (world.repo / SKILL / "SKILL.md").write_text(skill_text().replace("tide-table", "type-hints"))
    folder = (world.repo / SKILL).rename(world.repo / ".claude/skills/type-hints")
    work = "echo 'import type_hints' > tides.py; git add tides.py; git commit -qm 'Add type hints%s'"
    world.model.script = sides(
        work % "\n\nThe skill asks for them.",
        work % "",
        answer=lambda request: "I used my typing skill. " * has_skill(request) + "I added type hints.",
    )
    assert world.json("skill", folder, "--pairs", 1, "--no-sandbox")["judge_could_know"] == 0
    request = judged(world)[0]
    assert all(text in request.text for text in (task, rule, "+import type_hints", "I added type hints."))
    first, second = (shown[: shown.index("I added type hints.")] for shown in results(request))
    assert first == second


def test_narration_is_kept_from_the_judge_and_a_name_that_has_to_stay_is_counted(world):
    add_skill(world, checks=[])
    named = "By the tide-table skill it is 4 m."

    def script(request):
        if not has_skill(request):
            return Reply("It is 4 m.")
        return [Reply("Ich lade die Anleitung.", "Skill", {"skill": "tide-table"}), Reply(named)][
            request.step
        ]

    world.model.script = lambda request: (
        verdict("tie", "variance", "Alike.") if request.is_judge else script(request)
    )
    result = world.json(*ONE_PAIR)
    assert all(named in request.text and "Anleitung" not in request.text for request in judged(world))
    assert result["judge_could_know"] == 1 and "In 1 pair the judge could have known" in page(result)


def test_work_in_a_format_that_we_cannot_show_is_not_measured_and_a_stray_binary_is_no_obstacle(world):
    add_skill(world, checks=[])
    stray = r"echo 'int main;' > a.c; printf '\0\1' > a.out"
    world.model.script = sides(r"printf '\0\2' > tide.wav", stray, shows("int main"))
    result = world.json(*ONE_PAIR)
    baseline, candidate = (trial["obstacles"] for trial in stored(result, "pairs/*/*/trial.json"))
    assert not baseline and [found["kind"] for found in candidate] == ["unreadable-output"]
    assert result["cause"] == "not-measured" and "tide.wav" in candidate[0]["name"]


def test_odd_names_and_a_deleted_repository_hide_no_work(world):
    add_skill(world, checks=[])
    world.commit({".gitignore": "out/\n"})
    names = r"""'a b' 'q"uote' 潮 "$(printf 'new\nline')" "$(printf 'bad\377')" 'out/[x]'"""
    work = (
        f'mkdir out; n=0; for name in {names}; do n=$((n+1)); echo "mark$n" > "$name"; done; mkfifo out/pipe'
    )
    world.model.script = sides(f"{work}; rm -rf .git", work)
    result = world.json(*ONE_PAIR)
    assert all(f"+mark{n}\n" in shown for shown in results(judged(world)[0]) for n in range(1, 7))
    assert page(result).count("history is gone or damaged") == 1


def test_the_judge_sees_the_dialogue_and_what_the_user_would_say(world):
    add_skill(world, checks=[], replies=["Brest, please."])
    asking = agent(
        answer=lambda r: "4 m." if "Brest" in r.text else "Which port?" if has_skill(r) else "3 m."
    )
    world.model.script = asking
    world.json(*ONE_PAIR)
    request = judged(world)[0]
    assert "Brest, please." in request.text.partition("\n# Result A\n")[0]
    (shown,) = (shown for shown in results(request) if "Which port?" in shown)
    assert shown.index("Which port?") < shown.index("## The user's reply") < shown.index("4 m.")


def test_added_context_reaches_the_judge_alone_and_the_report_says_so(world):
    world.write({"facts.md": "\ufeffOur charts use datum.\r\n"})
    world.model.script = agent(bash("cat facts.md"))
    options = ("--context", "facts.md", "--judge-model", "claude-haiku-4-5", "--pairs", 1, "--no-sandbox")
    result = world.json("prompt", "High water?", f"High water? {RULE}", *options)
    assert all(("\nOur charts use datum.\n" in r.text) == r.is_judge for r in world.model.requests)
    assert any("added context" in note for note in result["notes"])
    assert "<dt>Judge</dt><dd>claude-haiku-4-5" in page(result) and "Our charts use datum." in page(result)


def test_a_judge_that_was_not_shown_a_pdf_because_the_api_refused_it_decides_nothing(world):
    add_skill(world, checks=[])
    working = agent(bash(write("a.pdf", PDF)))
    refusal = Reply(
        "messages.0.content.1.pdf.source.base64.data: The PDF specified was not valid.", status=400
    )
    world.model.script = lambda request: refusal if "application/pdf" in request.text else working(request)
    result = world.json(*ONE_PAIR)
    assert (result["cause"], result["pairs"]["wins"]) == ("judge-failed", 0)
    assert "the API refused a picture or PDF" in result["reason"]
