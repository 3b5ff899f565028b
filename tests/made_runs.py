"""Run folders written directly, with no binary and no model, for the tests of reports."""

import hashlib
import json
import random
from dataclasses import replace

from devtools.simulate_audit import audit_of, play
from rashomon.audit.section import AuditSection
from rashomon.audit.study import Audit
from rashomon.cli.registry import study_of
from rashomon.model.arm import Arm, Part, PartKind
from rashomon.model.check import Check, CheckType, Target, result, scoring_key
from rashomon.model.done import Done
from rashomon.model.manifest import Manifest, Settings
from rashomon.model.review import Finding, Review, Severity
from rashomon.model.steps import PairPlan
from rashomon.model.task import File, Suite, Task, Triggers
from rashomon.model.trial import Classification, Ending, Judgment, Side, Step, Trial
from rashomon.model.triggers import Observation, trigger_runs
from rashomon.runner.budget import spend
from rashomon.store.done import load_done
from rashomon.store.pairs import load_pair, work_digest
from rashomon.store.run import Call, Pause, PauseCause, RunFolder
from rashomon.store.trial_folder import SavedWork
from rashomon.studies.summary import Summary
from rashomon.verdict.power import made_trial

SKILL = """---
name: tide-table
description: Use when changing how tides are read.
---

Heights are in metres.

Ask for a ticket before any change.

Record each change in CHANGELOG.md.
"""
CHECKS = (
    Check("tests", CheckType.COMMAND, weight=3, run="python3 -m unittest"),
    Check("changelog", CheckType.CONTAINS, needles=("CHANGELOG.md",), target=Target.DIFF),
    Check("api", CheckType.MANUAL, description="The public API is unchanged."),
)
TASKS = (
    Task("retry", "Make fetch_page survive HTTP 429 and 503.", CHECKS),
    Task("comma", "Read heights that have a decimal comma.", CHECKS),
    Task("clearance", "Accept a vessel with exactly the required clearance.", CHECKS),
)
TRIGGERS = Triggers(("The tide at Brest is wrong", "Add a new tide station"), ("Rename the config module",))
REVIEW = Review(
    "B",
    (
        Finding(
            "BP-004", Severity.HIGH, "SKILL.md", 8, "No reason is given.", "Say why.", "Ask for a ticket"
        ),
        Finding("BP-007", Severity.ENHANCEMENT, "SKILL.md", 10, "There is no example.", "Show one entry."),
    ),
)
HOSTILE = (
    "</pre></title></style></svg></details><script>document.title='ran'</script><img src=leak.png> "
    '" onfocus="x | [a](leak.html) @team `rashomon <i>x</i>` \x1b[31m \u202e \udc80 潮汐\n```\n# posing\n'
)


def skill_arm(label, files):
    folder = ".claude/skills/tide-table"
    placed = tuple(File(f"{folder}/{name}", text) for name, text in files.items())
    return Arm(label, placed, folder=folder, parts=(Part(PartKind.SKILL, "tide-table", folder),))


def manifest(**changes):
    candidate = skill_arm("skills/tide-table", {"SKILL.md": SKILL})
    made = Manifest("skill", "tide-table", Arm("no skill"), candidate, Suite(TASKS))
    made = replace(made, **{"created": "2026-01-05T09:00:00+00:00", **changes})
    return replace(made, revision=bool(made.baseline.files) and not made.compares_prompts)


def make_run(path, outcomes="WWW", *, work=None, words="", **changes):
    """A pair for each letter of `outcomes`: Win, Tie, Loss, Swayed, Disputed, Invalid, Unjudged, Pending,
    or F for a tie in which both sides fail.

    `work(plan, side)` gives a trial's `diff`, `steps`, check `output` and any fields of its record.
    `words` ends each of the judge's reasons. `changes` are fields of the manifest.
    """
    valid = sum(letter not in "IU" for letter in outcomes)
    made = manifest(**{"settings": Settings(pairs=max(valid, 1)), **changes})
    run = RunFolder(path)
    run.write_manifest(made)
    slot = attempt = 0
    for letter in outcomes:
        write_pair(run, made, PairPlan(slot, attempt, made.goal.task_at(slot)), letter, work, words)
        slot, attempt = (slot, attempt + 1) if letter in "IU" else (slot + 1, 0)
    for sent in trigger_runs(made.suite.triggers):
        run.write_observation(sent.id, Observation(sent.request, sent.should, sent.should))
    return run


def realistic_run(path, pairs=30):
    """A finished revision with a review and triggers. A trial has 20-40 steps and 100-250 diff lines."""
    chance = random.Random(0)

    def work(plan, side):
        turns, lines = chance.randint(20, 40), chance.randint(100, 250)
        body = (f"{chance.choice('++-  ')}    height_{n} = read(station, {n})\n" for n in range(lines))
        return {
            "diff": _diff("".join(body)),
            "steps": tuple(
                _step("Edit", file_path="tides.py", new_string="x = 1\n" * 50) for _ in range(turns)
            ),
            "answer": f"The {side.value} reads each height once and keeps the unit. " * 20,
            "turns": turns,
            "tokens": turns * 9000,
            "cost_usd": turns * chance.uniform(0.008, 0.012),
        }

    return make_run(
        path,
        "".join(chance.choices("WTLS", (12, 5, 2, 1), k=pairs)),
        work=work,
        baseline=skill_arm("the version at main", {"SKILL.md": SKILL.replace("metres", "feet")}),
        suite=Suite(TASKS, TRIGGERS),
        review=REVIEW,
    )


def blame_run(path, line=8, skill=SKILL):
    """A whole hunt, in which taking out this line of the skill wins."""
    arm = skill_arm("the skill as it is", {"SKILL.md": skill})
    places = {"source": str(path), "repository": str(path)}
    suite, settings = Suite(TASKS[:1]), Settings(confirm=True)
    made = manifest(
        kind="blame", study="blame", baseline=arm, candidate=arm, suite=suite, settings=settings, **places
    )
    run = RunFolder(path)
    run.write_manifest(made)
    while wave := study_of(made).next_steps(load_done(run, made)):
        for plan in wave:
            mended = any(span.start_line <= line <= span.end_line for span in plan.removed)
            write_pair(run, made, plan, "W" if mended else "F")
    return run


def summary_of(path, study, done, section):
    """For a study that was played in memory."""
    evidence, found = study.evidence(done), study.conclude(done)
    return Summary(RunFolder(path), study.manifest, study, done, evidence, found, spend([]), None, section)


def audit_summary(path, names=("house_style_of_release_notes", "migrations", "conventions", "tickets")):
    """The first three skills each decide one task, and the last can go. Only the first task's cost varies."""

    def trial(dice, task, skills, side):
        used, cost = tuple(f"skill {n}" for n in skills), 1 if task else 1 + len(skills)
        return made_trial(task in skills or task == 3, side, used=used, cost_usd=cost)

    numbered = audit_of(0, skills=4, tasks=4)
    items = tuple(replace(item, name=name) for item, name in zip(numbered.manifest.items, names))
    named = Audit(replace(numbered.manifest, items=items, source="/home/me/harbour"))
    return summary_of(path, named, Done().plus(play(numbered, trial).pairs), AuditSection)


def write_pair(run, made, plan, letter, work=None, words=""):
    run.write_plan(plan)
    for side in [Side.BASELINE] if letter == "P" else Side:
        if not (side is Side.BASELINE and plan.baseline_from):
            _write_trial(run, made, plan, side, letter, work(plan, side) if work else {})
    if letter in "IP":
        return
    digest = work_digest(load_pair(run, made, plan))
    for first in Side:
        winner = {"W": Side.CANDIDATE, "L": Side.BASELINE, "D": Side.BASELINE, "S": first}.get(letter)
        if winner:
            kind, reason = Classification.STRUCTURAL, f"Result {'AB'[winner is not first]} is complete."
        else:
            kind, reason = (None, "only prose") if letter == "U" else (Classification.VARIANCE, "Alike.")
        run.write_judgment(plan, Judgment(first, winner, kind, reason + words, about=digest), made.judging)


def _write_trial(run, made, plan, side, letter, given):
    loads = bool(made.arm(side).files) and not made.compares_prompts
    usual = (_step("Read", file_path="tides.py"), _step("Bash", command="python3 -m unittest"))
    steps = given.pop("steps", usual[:1] + (_step("Skill", skill=made.subject),) * loads + usual[1:])
    diff = given.pop("diff", _diff(f"-height = 0\n+height = {len(side.value)}\n")).encode("utf-8", "replace")
    failed = letter == "F" or side is {"W": Side.BASELINE, "D": Side.BASELINE, "L": Side.CANDIDATE}.get(
        letter
    )
    output = given.pop("output", "exit 1\nFAILED (failures=1)" if failed else "exit 0\nRan 3 tests\n\nOK")
    trial = Trial(
        Ending.COMPLETED,
        answer=f"The {side.value} is done.",
        loaded=loads or None,
        loaded_at=1 if loads else None,
        model="scripted",
        turns=len(steps) + 1,
        tokens=4000,
        cost_usd=0.02 + 0.01 * loads,
        seconds=12.0,
        changed_files=1,
        diff_lines=diff.count(b"\n"),
        diff_bytes=len(diff),
        diff_digest=hashlib.sha256(diff).hexdigest(),
    )
    if letter == "I" and side is Side.CANDIDATE:
        trial = Trial(Ending.API, "API Error: 529 overloaded", diff_bytes=len(diff))
    trial = replace(trial, **given)
    folder = run.side(plan, side)
    folder.write_work(SavedWork(diff), steps)
    tests, *others = (check for check in made.suite.task(plan.task).checks if check.objective)
    results = {scoring_key(check): result(True, "found") for check in others}
    folder.write_results({**results, scoring_key(tests): result(not failed, output)})
    folder.write_trial(trial)
    run.write_call(Call("trial", trial.cost_usd))


def hostile_run(path, text=HOSTILE, outcomes="WLSI"):
    """A run with `text` wherever a user or a model can put any."""
    check = Check(text, CheckType.COMMAND, run=text)
    finding = Finding(text, Severity.HIGH, text, 1, text, text, text)

    def work(plan, side):
        own = {"answer": text + side.value, "detail": text, "model": text, "denied_tools": (text,)}
        steps = (Step(text, text), _step("Bash", command=text))
        return {
            "diff": _diff(f"+{text}diff --git a/{text}"),
            "steps": steps,
            "output": f"{text}\n{text}",
            **own,
        }

    return make_run(
        path,
        outcomes,
        work=work,
        words=text,
        subject=text,
        baseline=Arm(text, (File(text, text),), text, text),
        candidate=Arm(text, (File(text, f"new\n{text}"),), text, text),
        suite=Suite((Task(text, text, (check,)),), Triggers((text,), ())),
        review=Review("B", (finding,)),
        notices=(text,),
    )


def paused_run(path):
    run = make_run(path, "WP", settings=Settings(pairs=2, max_cost=1))
    run.write_pause(Pause(PauseCause.BUDGET, "the budget of $1 is spent"))
    return run


def prompt_run(path, original="Fix it.", optimized="Fix parse_height, and keep its signature."):
    arms = {
        "baseline": Arm("the original", (), original),
        "candidate": Arm("the optimized prompt", (), optimized),
    }
    return make_run(path, kind="prompt", noun="prompt", subject="prompt", suite=Suite(TASKS[:1]), **arms)


def file_run(path):
    arms = {"baseline": Arm("no file"), "candidate": Arm("CLAUDE.md", (File("CLAUDE.md", "Use metres.\n"),))}
    return make_run(path, kind="file", noun="file", subject="CLAUDE.md", **arms)


EVERY_KIND = {
    "ship": lambda path: make_run(path, suite=Suite(TASKS, TRIGGERS), review=REVIEW, notices=("A notice.",)),
    "reject": lambda path: make_run(path, "LLL"),
    "mixed": lambda path: make_run(path, "WISLUDT"),
    "confirmed": lambda path: make_run(path, "W" * 6, settings=Settings(confirm=True)),
    "all invalid": lambda path: make_run(path, "I"),
    "not started": lambda path: make_run(path, ""),
    "paused": paused_run,
    "prompt": prompt_run,
    "file": file_run,
    "blame": blame_run,
    "no culprit": lambda path: blame_run(path, line=0),
    "triggers": lambda path: make_run(path, "", kind="triggers", study="triggers", suite=Suite((), TRIGGERS)),
}


def _diff(body):
    return (
        f"diff --git a/tides.py b/tides.py\nindex 1..2\n--- a/tides.py\n+++ b/tides.py\n@@ -1 +1 @@\n{body}"
    )


def _step(tool, **given):
    return Step(tool, json.dumps(given, separators=(",", ":"), ensure_ascii=False))
