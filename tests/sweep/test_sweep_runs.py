"""The runs that a sweep makes. No model is called."""

import json
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

from rashomon.claude.binary import Claude
from rashomon.model.manifest import Settings
from rashomon.model.task import Triggers
from rashomon.runner.before.start import require_snapshots
from rashomon.subjects import skill
from rashomon.suites.reader import read_suite
from rashomon.sweep.changes import Changes
from rashomon.sweep.plan import plan_rows
from rashomon.sweep.record import Status, Sweep
from rashomon.sweep.runs import RunPlanner, start_sweep
from rashomon.workspace.checkout import read_checkout
from support import skill_text, suite_text


def test_each_baseline_is_the_old_version_of_what_changed(world):
    world.commit(
        {
            "suite.yaml": suite_text(),
            "CLAUDE.md": "Old rule.",
            "kit/.claude-plugin/plugin.json": '{"name": "kit"}',
            "kit/evals/suite.yaml": suite_text(),
            "kit/lib/shared.md": "Old advice.",
            "kit/skills/tides/SKILL.md": skill_text(),
            "skills/before/SKILL.md": skill_text("Old text.", "Use for notes."),
        }
    )
    world.git("mv", "skills/before", "skills/after")
    world.write({"CLAUDE.md": "New rule.", "kit/lib/shared.md": "New advice."})
    world.write({"skills/after/SKILL.md": skill_text("New text.", "Use for notes.")})
    root, suite = world.repo, read_suite(world.repo / "suite.yaml")
    rows = plan_rows(root, [root], Changes(root, "HEAD", [root]), lambda _: suite)
    sweep = Sweep((), Settings(sandbox=False), commit="HEAD")
    planner = RunPlanner(read_checkout(root), sweep, Claude("true", {}, {}))

    differences = {}
    for row, _ in rows:
        assert row.status is Status.PLANNED
        (plan,) = planner.plans(row, suite)
        old, new = ({file.path: file.text for file in arm.files} for arm in plan.manifest.arms)
        assert old.keys() == new.keys() and plan.manifest.goal.question.accepts_no_worse
        differences[row.path] = {Path(n).name: old[n].split("\n\n")[-1] for n in old if old[n] != new[n]}
    assert differences == {
        "kit": {"shared.md": "Old advice."},
        "kit/skills/tides": {"shared.md": "Old advice."},
        "skills/after": {"SKILL.md": "Old text.\n"},
        "CLAUDE.md": {"CLAUDE.md": "Old rule."},
    }


def started(world, changed=False, **fields):
    """Each subject's run."""
    root = world.repo
    suite = replace(read_suite(root / "suite.yaml"), **fields)
    suites = dict(
        plan_rows(root, [root], Changes(root, "HEAD", [root]) if changed else None, lambda _: suite)
    )
    sweep = Sweep(tuple(suites), Settings(sandbox=False), commit="HEAD" if changed else "")
    planner = RunPlanner(read_checkout(root), sweep, Claude("true", {}, {}))
    folder = start_sweep(planner, suites, lambda *_: None)
    assert [row.note for row in folder.sweep().rows if not row.cells] == []
    return {row.path: folder.run(row.cells[0]) for row in folder.sweep().rows}


def test_an_edit_answers_only_for_the_lint_errors_and_triggers_that_it_can_have_changed(world):
    sound, broken = skill_text(), "---\nname: tides\n---\nIt has no description.\n"
    world.commit({"suite.yaml": suite_text(), "a/SKILL.md": broken, "b/SKILL.md": sound, "c/SKILL.md": sound})
    world.write({"a/SKILL.md": broken + "Be kind.\n", "b/SKILL.md": broken})
    world.write({"c/SKILL.md": skill_text(description="Use for anything at sea.")})
    runs = started(world, changed=True, triggers=Triggers(("When is high water?",)))
    found = {
        path: (run.manifest().review.grade, bool(run.manifest().suite.triggers)) for path, run in runs.items()
    }
    assert found == {"a": (None, False), "b": ("C", True), "c": (None, True)}


def test_changed_hooks_servers_and_imports_of_the_project_get_runs(world):
    def files(word):
        hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"echo {word}"}]}]}
        return {
            ".claude/settings.json": json.dumps({"hooks": hooks}),
            ".mcp.json": json.dumps({"mcpServers": {"sea": {"command": word}}}),
            "style.txt": word,
        }

    world.commit({"suite.yaml": suite_text(), "CLAUDE.md": "@style.txt", **files("old")})
    world.write(files("new"))
    runs = started(world, changed=True)
    assert runs.keys() == files("").keys()
    for path, run in runs.items():
        assert [arm.files[0].text for arm in run.manifest().arms] == [files("old")[path], files("new")[path]]


def test_a_run_does_not_store_or_read_again_what_the_other_skills_hold(world, monkeypatch):
    world.commit({"suite.yaml": suite_text(), **{f"skills/s{n}/SKILL.md": f"Rule {n}." for n in range(4)}})
    read = Mock(wraps=skill.parse_front_matter)
    monkeypatch.setattr(skill, "parse_front_matter", read)
    runs = started(world).values()
    assert read.call_count == 4
    assert len({pack.stat().st_ino for run in runs for pack in run.objects.glob("pack/*.pack")}) == 1
    for run in runs:
        assert len(list(run.objects.glob("??/*"))) == 2  # the trees of the root and of skills/
        require_snapshots(run, run.manifest())
