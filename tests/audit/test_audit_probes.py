"""Audits with probes, through the real loop of steps. The writer's answers and the trials are made up."""

from dataclasses import dataclass, field, replace

import pytest

from made_runs import summary_of
from rashomon.audit.plan import reach
from rashomon.audit.probes import briefs, in_batches
from rashomon.audit.section import AuditSection
from rashomon.audit.study import Audit
from rashomon.instructions.passages import sections
from rashomon.model.arm import SKILLS, Arm, Part, PartKind
from rashomon.model.check import Check, CheckType, result
from rashomon.model.done import Done
from rashomon.model.item import Item, ItemKind
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.steps import Answer, ModelQuestion, Span
from rashomon.model.task import File, Suite, Task
from rashomon.model.trial import (
    Classification,
    CriterionResult,
    Ending,
    Grade,
    Judgment,
    Mark,
    Obstacle,
    ObstacleKind,
    ScoredTrial,
    Side,
    Trial,
)
from rashomon.probe.quotes import unquoted
from rashomon.probe.suite_file import suite_text
from rashomon.report.html import render_html
from rashomon.report.result import as_json
from rashomon.runner.loop import run_steps
from rashomon.suites.joined import joined_suite
from rashomon.suites.reader import read_suite
from rashomon.verdict.pair_table import decide_pair

TABS, DOCS, UNITS = "Indent with tabs.", "Give each function a docstring.", "End each length in its unit."
GUARD, STALL = "Never force-push.", "Ask before every edit."
UNITS_AGAIN = "A length says its unit."
IDS = {UNITS_AGAIN: "units-again", TABS: "tabs", DOCS: "docs", UNITS: "units", GUARD: "push", STALL: "stall"}
FILE = Part(PartKind.INSTRUCTIONS, "CLAUDE.md", "CLAUDE.md")
FIX = Task("fix", "Fix the parser.", (Check("solved", CheckType.COMMAND, run="make test"),))
EVEN = [Judgment(side, None, Classification.VARIANCE) for side in Side]


def library(bodies=(), skills=(), tasks=(), probes=True, seed=0):
    """A CLAUDE.md whose sections are A, B, C and so on, and skills that are named s0, s1 and so on."""
    text = "".join(f"## {chr(65 + n)}\n\n{body}\n\n" for n, body in enumerate(bodies))
    parts = [Part(PartKind.SKILL, f"s{n}", f"{SKILLS}/s{n}") for n in range(len(skills))]
    files = [File(f"{part.path}/SKILL.md", body) for part, body in zip(parts, skills)]
    items = [Item(p.name, ItemKind.SKILL, Span(f.path, 1, 1), p.label) for p, f in zip(parts, files)]
    items += [
        Item(f"#{name}", ItemKind.SECTION, span, FILE.label) for name, span in sections("CLAUDE.md", text)
    ]
    arm = Arm("the full set", (File("CLAUDE.md", text), *files), parts=(FILE, *parts))
    settings = Settings(pairs=40, confirm=True, seed=seed)
    items = in_batches(arm, items) if probes else tuple(items)
    return Manifest("audit", "it", arm, arm, Suite(tuple(tasks)), settings, "audit", items=items)


def reply(*quotes, guards=(), tasks=("parser", "printer")):
    rules = [{"id": IDS.get(q, "other"), "quote": q, "guard": q in guards} for q in (*quotes, *guards)]
    criteria = [{"rule": rule["id"], "text": rule["id"]} for rule in rules if not rule["guard"]]
    return {
        "rules": rules,
        "tasks": [{"id": t, "prompt": f"Add a {t}.", "criteria": criteria} for t in tasks],
    }


@dataclass
class Played:
    """The agent follows a rule if it can read it, or by habit. It fails FIX if it is told to stall."""

    manifest: Manifest
    written: dict = None
    habits: tuple = ("tabs", "docs")
    ignores: tuple = ()
    never_arise: tuple = ()
    blocked_on: str = ""
    done: Done = field(default_factory=Done)
    asked: list = field(default_factory=list)

    def __post_init__(self):
        self.done = run_steps(lambda done: Audit(self.manifest).next_steps(done), self._play, self.done)

    def report(self, path):
        self.summary = summary_of(path, Audit(self.manifest), self.done, AuditSection)
        self.json = as_json(self.summary)
        self.decisions = {item["name"]: item["decision"] for item in self.json["items"]}
        self.removed = self.json["proposal"]["remove"] if self.json["status"] == "confirmed" else []
        return self

    def _play(self, wave):
        for step in wave:
            suite = self.manifest.suite
            if isinstance(step, Task):
                self.manifest = replace(self.manifest, suite=replace(suite, tasks=(*suite.tasks, step)))
            elif isinstance(step, ModelQuestion):
                self.asked.append(step.prompt(None))
                yield Answer(step.id, self.written, "" if self.written else "only prose")
            else:
                task = suite.task(step.task)
                yield decide_pair(step, task.checks, *(self._trial(step, task, side) for side in Side), EVEN)

    def _trial(self, plan, task, side):
        arm = Audit(self.manifest).arm(plan, side)
        read = [name for quote, name in IDS.items() if any(quote in file.text for file in arm.files)]
        marks = {c.id: self._mark(c.description, read) for c in task.checks if c.type is CheckType.RULE}
        used = tuple(part.label for part in arm.parts if part is not FILE or arm.files[0].text)
        denied = [Obstacle(ObstacleKind.DENIED_TOOL, "Db", "Allow it.")] if task.id == self.blocked_on else []
        trial = Trial(Ending.COMPLETED, answer=side.value, used=used, loaded=bool(used), obstacles=(*denied,))
        return ScoredTrial(trial, {"solved": result("stall" not in read, "")}, Grade(), marks)

    def _mark(self, rule, read):
        if rule in self.never_arise:
            return Mark(rule, CriterionResult.NOT_EXERCISED)
        follows = rule[:4] in (name[:4] for name in (*self.habits, *read)) and rule not in self.ignores
        return Mark(rule, CriterionResult.MET if follows else CriterionResult.NOT_MET)


def test_with_no_suite_a_section_goes_if_the_agent_follows_or_ignores_all_of_its_rules(tmp_path):
    made = library([TABS, DOCS, UNITS, GUARD])
    run = Played(made, reply(TABS, DOCS, UNITS, guards=[GUARD]), ignores=("docs",)).report(tmp_path)
    assert run.json["headline"] == "Remove #A, #B (2 of 4 sections): no worse on these tasks"
    assert run.decisions == {
        "#A": "remove: 1 rule followed anyway",
        "#B": "remove: 1 rule ignored",
        "#C": f"keep: the agent needs “{UNITS}”",
        "#D": "keep: it holds a guard",
    }
    guard = made.items[3].span
    assert not any(guard in pair.plan.removed_from(side) for pair in run.done.pairs for side in Side)
    least, most = Audit(made).trial_range()
    assert len(run.asked) == 1 and least <= run.summary.trials <= most
    assert run.json["pairs"] and "1 rule ignored" in render_html(run.summary)


@pytest.mark.parametrize(
    ("body", "quotes", "habits", "why"),
    [
        (f"{DOCS} {GUARD}", [DOCS], {}, "keep: some of its text was not probed"),
        (f"- {DOCS}\n- No sudo", [DOCS], {}, "keep: some of its text was not probed"),
        (f"{DOCS} {UNITS}", [DOCS, "Lengths have units."], {}, "keep: some of its text was not probed"),
        (DOCS, [], {}, "keep: no task is known to call for it"),
        (
            f"{DOCS} {UNITS}",
            [DOCS, UNITS],
            {"never_arise": ("units",)},
            f"keep: “{UNITS}” did not arise 3 times",
        ),
        (f"{DOCS} {UNITS}", [DOCS, UNITS], {}, f"keep: the agent needs “{UNITS}”"),
    ],
)
def test_one_redundant_rule_does_not_speak_for_the_rest_of_its_section(tmp_path, body, quotes, habits, why):
    run = Played(library([TABS, body]), reply(TABS, *quotes), **habits).report(tmp_path)
    assert (run.removed, run.decisions["#B"]) == (["#A"], why)


def test_the_writer_is_told_once_what_it_overlooked():
    first, second = Played(library([TABS, f"{DOCS} {GUARD}"]), reply(TABS, DOCS)).asked
    assert "list every rule" in first and f"This text of #B is in no quote: {GUARD}" in second


@pytest.mark.parametrize(
    ("section", "quotes", "left"),
    [
        ("## Style\n\n1. Use tabs, and **sort imports**.\n", ["Use tabs", "sort imports"], []),
        ("Style\n-----\nRun this:\n\n```python\ncheck()\n```\n", ["Run this:", "check()"], []),
        ("## Style\nUse tabs, and never push.\n", ["Use tabs"], [", and never push."]),
        ("## Run\n```sh\n# not in prod\nmake all\n```\n", ["make all"], ["# not in prod"]),
        ("Use tabs。禁止强推。\n", ["Use tabs"], ["。禁止强推。"]),
        ("## Stack\n- Vue 3\n- Use tabs.\n\n---\n", ["Use tabs."], ["- Vue 3 -"]),
        ("Test with:\n```\ntox\n```\n| 80 | 443 |", ["Test with:"], ["tox", "| 80 | 443 |"]),
    ],
)
def test_only_markup_and_joining_words_need_no_quote(section, quotes, left):
    assert unquoted(section, quotes) == left


@pytest.mark.parametrize(
    ("body", "written", "why"),
    [
        (STALL, reply(TABS), "remove: lost"),
        (f"{STALL} {GUARD}", reply(TABS, guards=[GUARD]), "keep: it holds a guard"),
        (STALL, reply(TABS, STALL), "keep: the agent needs"),
    ],
)
def test_a_section_that_hurts_goes_unless_it_has_a_guard_or_a_needed_rule(tmp_path, body, written, why):
    run = Played(library([TABS, body], tasks=[FIX]), written).report(tmp_path)
    assert run.decisions["#B"].startswith(why)
    assert any("The work was worse with #B" in note for note in run.json["notes"]) == ("needs" in why)


def test_a_harmful_section_that_has_to_stay_is_in_the_headline(tmp_path):
    run = Played(library([STALL], tasks=[FIX]), reply(STALL)).report(tmp_path)
    assert run.json["headline"] == "Nothing to remove whole, but the work was worse with #A"


def test_a_rule_that_the_agent_follows_only_now_and_then_keeps_its_section(tmp_path):
    class Unsteady(Played):
        def _trial(self, plan, task, side):
            self.habits = ("tabs", "docs") if plan.slot % 3 else ("tabs",)
            return super()._trial(plan, task, side)

    run = Unsteady(library([TABS, DOCS]), reply(TABS, DOCS)).report(tmp_path)
    assert (run.removed, run.decisions["#B"]) == (["#A"], f"keep: the agent may need “{DOCS}”")


def test_a_skill_that_loads_stays_for_a_guard_or_a_needed_rule(tmp_path):
    made = library(skills=[TABS, UNITS, f"{DOCS} {GUARD}"])
    run = Played(made, reply(TABS, UNITS, DOCS, guards=[GUARD])).report(tmp_path)
    assert run.removed == ["s0"] and [item["guard"] for item in run.json["items"]] == [False, False, True]
    assert [rule["verdict"] for rule in run.json["items"][1]["rules"]] == ["needed"]


def test_a_guard_keeps_every_item_that_repeats_it(tmp_path):
    run = Played(library(skills=[GUARD] * 100), reply(guards=[GUARD], tasks=())).report(tmp_path)
    assert set(run.decisions.values()) == {"keep: it holds a guard"} and not run.done.pairs
    assert run.json["status"] == "nothing-to-remove" and "holds a guard" in run.json["headline"]


@pytest.mark.parametrize("tasks", [[], [FIX]])
@pytest.mark.parametrize("written", [None, reply(TABS, DOCS, guards=["Do not force-push."])])
def test_nothing_goes_if_the_writer_fails_or_misquotes_a_guard(tmp_path, written, tasks):
    run = Played(library([TABS, DOCS], skills=[GUARD], tasks=tasks), written).report(tmp_path)
    assert (run.json["headline"], len(run.asked)) == ("Not measured: no usable probes were written", 2)
    assert set(run.decisions.values()) == {"keep: it could not be checked for guards"} and not run.done.pairs


def test_a_blocked_probe_does_not_end_the_audit(tmp_path):
    run = Played(library([TABS, UNITS]), reply(TABS, UNITS), blocked_on="probe1-parser").report(tmp_path)
    assert run.removed == ["#A"] and {pair.plan.task for pair in run.summary.pairs} == {"probe1-printer"}


def test_keeping_an_item_later_does_not_ask_the_writer_again(tmp_path):
    run = Played(library([TABS, DOCS]), reply(TABS, DOCS))
    first, second = run.manifest.items
    kept = replace(run.manifest, items=(replace(first, kept=True), second))
    again = Played(kept, done=run.done).report(tmp_path)
    assert (again.removed, again.asked) == (["#B"], [])


def checked(*quotes, quoted=True):
    checks = (Check(IDS[q], CheckType.RULE, description=IDS[q], quote=q if quoted else "") for q in quotes)
    return Task("own", "Add a parser.", tuple(checks))


@pytest.mark.parametrize(("quoted", "removed"), [(True, ["#A"]), (False, [])])
def test_a_suites_own_rule_checks_count_for_the_items_that_they_quote(tmp_path, quoted, removed):
    task = checked(TABS, DOCS, UNITS, quoted=quoted)
    run = Played(library([TABS, f"{DOCS} {GUARD}", UNITS], tasks=[task], probes=False)).report(tmp_path)
    assert (run.removed, run.asked) == (removed, [])


def test_a_suite_that_probe_saved_keeps_the_quotes_that_an_audit_needs(tmp_path):
    suite = Played(library([TABS, UNITS]), reply(TABS, UNITS)).manifest.suite
    (tmp_path / "saved.yaml").write_text(suite_text(suite))
    made = library([TABS, UNITS], tasks=read_suite(tmp_path / "saved.yaml").tasks, probes=False)
    assert Played(made).report(tmp_path).removed == ["#A"]


def test_a_guard_that_probe_saved_keeps_its_skill_though_no_probes_are_written(tmp_path):
    saved = Suite((checked(TABS, DOCS),), guards=(GUARD, "Reworded since."))
    (tmp_path / "saved.yaml").write_text(suite_text(saved))
    suite = joined_suite({"s0": read_suite(tmp_path / "saved.yaml")})
    made = replace(library(skills=[f"{TABS} {GUARD}", DOCS], probes=False), suite=suite)
    assert Played(made).report(tmp_path).removed == ["s1"]
    assert "so it keeps none: Reworded since." in " ".join(reach(made))


@pytest.mark.parametrize("seed", range(4))
def test_a_needed_rule_that_two_sections_state_is_not_taken_for_redundant(tmp_path, seed):
    made = library([UNITS, UNITS, TABS], tasks=[checked(UNITS, TABS)], probes=False, seed=seed)
    run = Played(made).report(tmp_path)
    assert not {"#A", "#B"} & set(run.removed)
    assert run.json["items"][0]["rules"][0]["without"]["met"] == 0


def test_two_wordings_of_a_needed_rule_do_not_both_go_though_each_may_look_redundant():
    """With this seed, the coins put the two on opposite sides of every pair of the search."""
    run = Played(library([UNITS, UNITS_AGAIN], seed=273), reply(UNITS, UNITS_AGAIN, tasks=["parser"]))
    state = Audit(run.manifest).state(run.done.pairs, run.done.answers)
    assert (len(state.search.proposal()), len(state.put_back), len(state.remove)) == (2, 1, 1)


@pytest.mark.parametrize(("size", "read"), [(2_000, 200), (20_000, 72)])
def test_200_skills_take_twelve_batches_and_none_is_shown_in_part(size, read):
    made = library(skills=["x" * size] * 200)
    asked = briefs(made).values()
    assert Audit(made).writer_calls() == (12, 24) and sum(brief.most_tasks for brief in asked) == 48
    assert sum(len(brief.pages) for brief in asked) == read
    assert any("so they stay" in line for line in AuditSection.plan_json(made)["reach"]) == (read < 200)
