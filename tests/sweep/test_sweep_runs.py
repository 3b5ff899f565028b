"""The arms that a sweep gives its runs under --changed."""

from pathlib import Path

from rashomon.claude.binary import Claude
from rashomon.model.manifest import Settings
from rashomon.suites.reader import read_suite
from rashomon.sweep.changes import Changes
from rashomon.sweep.plan import plan_rows
from rashomon.sweep.record import Status, Sweep
from rashomon.sweep.runs import RunPlanner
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
