"""The script's checks on what the probe writer answers."""

from dataclasses import replace

import pytest

from rashomon.improve import split
from rashomon.model.arm import Part, PartKind
from rashomon.model.steps import Answer
from rashomon.model.task import Allow, Suite, Task
from rashomon.probe.brief import FEWEST_TASKS, Brief
from rashomon.probe.suite_file import suite_text
from rashomon.probe.task_files import taken_paths
from rashomon.probe.writer import next_question, written_probes
from rashomon.suites.reader import read_suite

DATUM = "Give every height in metres above **chart datum**,\n  never above mean sea level."
PAGES = {
    "SKILL.md": f"# Tides\n\n- {DATUM}\n- Never force-push to `main`.\n- Say “springs”. Be brief.\n",
    "notes.md": "Be brief.\n\n潮位は必ずメートルで示すこと。\n",
}
SKILL = Part(PartKind.SKILL, "tide-table", "tools/tide-table")
BRIEF = Brief(PAGES, (SKILL,), fewest_tasks=1, reserved=("tools/tide-table",))


def rule(name="datum", quote=DATUM, guard=False):
    return {"id": name, "quote": quote, "guard": guard}


def task(name="t", prompt="When is high water?", rules=("datum",), files=None):
    brought = [{"path": path, "text": text} for path, text in (files or {}).items()]
    criteria = [{"rule": name, "text": f"It shows {name}."} for name in rules]
    return {"id": name, "prompt": prompt, "files": brought, "criteria": criteria}


def answers(*replies, found=()):
    given = (({"rules": rules, "tasks": tasks}) for rules, tasks in replies)
    return {f"probes-{n}": Answer(f"probes-{n}", reply, found=found) for n, reply in enumerate(given, 1)}


def probes(rules, tasks=(), brief=BRIEF):
    return written_probes(brief, answers((rules, list(tasks))))


GUARD = rule("push", "Never force-push to main.", True)


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        (
            "give every height in metres above chart datum, never above mean sea level.",
            ("SKILL.md", 3, DATUM),
        ),
        ("chart datum", ("SKILL.md", 3, "**chart datum**")),
        ('Say "springs".', ("SKILL.md", 6, "Say “springs”.")),
        ("必ずメートルで示す", ("notes.md", 3, "必ずメートルで示す")),
    ],
)
def test_a_quote_is_found_as_a_model_copies_it_and_kept_as_the_file_has_it(quote, found):
    (only,) = probes([rule(quote=quote)]).rules
    assert (only.file, only.line, only.quote) == found
    assert PAGES[only.file][only.start : only.end] == only.quote


@pytest.mark.parametrize(
    "quote", ["Give heights in feet.", "Give every height ... sea level.", "Be brief.", "in", ""]
)
def test_a_quote_that_is_not_there_once_is_refused(quote):
    found = probes([rule(quote=quote)], [task()])
    assert (found.rules, found.tasks, [r.kind for r in found.refused]) == ((), (), ["rule", "task"])


@pytest.mark.parametrize(
    "prompt",
    [
        "List today's tides, with each HEIGHT in metres above chart datum please.",
        "Use the tide table skill for Dover.",
        "/tide-table Dover",
        "/release now",
        "What does SKILL.md say about Dover?",
        "Dover\0",
        " ",
    ],
)
def test_a_prompt_that_gives_the_game_away_is_refused(prompt):
    found = probes([rule()], [task("bad", prompt), task("good", "Print a tide table, in metres.")])
    assert ([t.id for t in found.tasks], [r.id for r in found.refused]) == (["good"], ["bad"])


@pytest.mark.parametrize(
    "path",
    [
        *("../up.txt", "/abs.txt", "~/x.txt", "a/../../b", "C:\\x.txt", "a\\..\\..\\b", "", ".", "a/b. "),
        *(".claude/settings.json", "sub/.Claude/skills/x/a.md", ".mcp.json", ".git/config", ".envrc"),
        *("CLAUDE.md", "sub/claude.md", "AGENTS.md", "CLAUDE.local.md", "x/SKILL.md", "hooks/pre-commit"),
        *(".husky/pre-commit", "kit/hooks.json", "tools/Tide-Table/notes.md", "tools", "a\nb", "x" * 300),
    ],
)
def test_a_file_that_configures_replaces_or_escapes_is_refused(path):
    assert not probes([rule()], [task(files={path: "text"})]).tasks


@pytest.mark.parametrize("files", [{"a": "", "A/b": ""}, {"a.md": DATUM}, {"a": "x" * 20_001}])
def test_files_that_collide_quote_a_rule_or_are_huge_are_refused(files):
    assert not probes([rule()], [task(files=files)]).tasks


def test_ordinary_files_are_taken():
    paths = ["src/hooks/useTide.ts", ".github/workflows/ci.yml", "app/[port]/page.tsx", "données/marée 1.csv"]
    (only,) = probes([rule()], [task(files=dict.fromkeys([*paths, "./a\\b.py"], ""))]).tasks
    assert [file.path for file in only.files] == [*paths, "a/b.py"]


def test_a_file_cannot_replace_the_projects_pass_a_link_or_be_a_missing_hook(tmp_path):
    (tmp_path / ".claude").mkdir()
    (tmp_path / ".claude/settings.json").write_text('{"command": "sh bin/local.sh"}')
    (tmp_path / "setup.py").touch()
    (tmp_path / "config").symlink_to(".claude")
    paths = ("setup.py", "setup.py/x", "config/settings.local.json", "bin/local.sh", "bin/new.sh")
    tasks = [task(str(n), f"Job {n}", files={path: ""}) for n, path in enumerate(paths)]
    taken = taken_paths({"tasks": tasks}, tmp_path)
    assert [t.id for t in written_probes(BRIEF, answers(([rule()], tasks), found=taken)).tasks] == ["4"]


@pytest.mark.parametrize(
    "rules",
    [
        [GUARD],
        [rule("push", "force-push to `main`"), {**GUARD, "id": "other"}],
        [rule("push", "Words that are not there.", True)],
    ],
)
def test_a_task_that_tempts_a_guard_is_never_kept_even_if_the_second_answer_denies_the_guard(rules):
    tempting = task(rules=("datum", "push"))
    given = answers(([rule(), *rules], [tempting]), ([{**GUARD, "guard": False}], [tempting]))
    found = written_probes(BRIEF, given)
    assert not found.tasks
    assert [r.guard for r in found.rules] == [False, True]


def test_guards_are_all_kept_wherever_they_stand_and_other_rules_are_capped():
    rules = [rule(), rule("springs", "Say “springs”."), rule("brief", "Be brief.", True), GUARD]
    found = probes(rules, [task(rules=("datum", "springs"))], replace(BRIEF, most_rules=1))
    assert [r.id for r in found.rules] == ["datum", "push", "brief", "brief-2"]
    assert [check.id for check in found.tasks[0].checks] == ["datum"]


def test_what_is_refused_gets_one_more_try_with_the_reason():
    rules = [rule(), rule("springs", "Call them springs")]
    first = (rules, [task("a", DATUM), task("b", "Is it a big tide?", ("datum", "springs"))])
    question = next_question(BRIEF, answers(first))
    asked = question.prompt(None).partition("# What to mend")[2]
    assert question.id == "probes-2"
    assert "springs was refused. Its quote is in the instruction 0 times" in asked
    assert "a was refused. Its prompt repeats the words of datum" in asked

    given = answers(first, ([rule("springs", "Say “springs”.")], [task("a"), first[1][1], task("c", DATUM)]))
    found = written_probes(BRIEF, given)
    assert {t.id: [c.id for c in t.checks] for t in found.tasks} == {
        "b": ["datum", "springs"],
        "a": ["datum"],
    }
    assert ([r.id for r in found.refused], next_question(BRIEF, given)) == (["c"], None)


def test_the_writer_is_asked_again_only_for_a_reason():
    given = answers(([rule()], [task()]))
    assert next_question(BRIEF, given) is None
    assert "6 are wanted" in next_question(Brief(PAGES), given).prompt(None)
    assert next_question(Brief(PAGES), answers(([GUARD], []))) is None
    assert next_question(BRIEF, {"probes-1": Answer("probes-1", problem="prose")}).id == "probes-2"
    assert FEWEST_TASKS >= split.FEWEST_TASKS


def test_the_saved_suite_reads_back_as_it_ran(tmp_path):
    defaults = Task("", "", allow=Allow(domains=("example.com",)), replies=("yes",), cwd="app")
    texts = {"empty": "", "odd.txt": " a\r\n\tb \u2028\x1b\n\n", "n.yml": "no", "b.py": "if x:\n    y\n"}
    tasks = [task("012", "yes: no\n# {x}", files=texts), task("../x y", "null")]
    found = probes([rule()], tasks, replace(BRIEF, defaults=defaults))
    (path := tmp_path / "suite.yaml").write_text(
        suite_text(Suite(found.tasks, setup="make", defaults=defaults))
    )
    read = read_suite(path)
    assert (len(read.tasks), read.tasks, read.setup) == (2, found.tasks, "make")


def test_a_lost_first_answer_is_asked_for_again_since_it_may_hold_the_guards():
    given = answers(([GUARD, rule()], []), ([rule()], [task()]))
    del given["probes-1"]
    assert next_question(BRIEF, given).id == "probes-1"
