"""Changes to the instruction's own files reach the judge without the instruction, or are an obstacle."""

import pytest

from rashomon.model.arm import Arm
from rashomon.model.outputs import Outputs
from rashomon.runner.readers.instruction_changes import judged_sections, withheld
from rashomon.verdict.diffs import files_in
from rashomon.verdict.unseen import unseen_work

PATHS = ("CLAUDE.md", ".claude/skills/tide", ".claude/commands/ship.md")
ARMS = [Arm("none"), Arm("with", blind_paths=PATHS, blind_names=("tide", "ship"))]


def change(path, body, mode=""):
    return f"diff --git a/{path} b/{path}\n{mode}--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@ Rules\n{body}"


def judged(diff):
    return [(part.file, part.text) for part in judged_sections(files_in(diff), diff, ARMS)]


def obstacles(diff, mentions):
    files = files_in(diff)
    outputs = Outputs(tuple(files), withheld=withheld(files, diff.encode(), ARMS))
    return [found.kind.value for found in unseen_work(outputs, diff, mentions, [])]


def test_added_lines_read_alike_whether_or_not_the_arm_had_the_file():
    edited = change("CLAUDE.md", " Use tabs.\n-Be kind.\n\\ No newline at end\n+Be kind.\n+Run pytest.\n")
    assert judged(edited) == judged(change("CLAUDE.md", "+Run pytest.\n", "new file mode 100644\n"))
    assert judged(edited)[0][1].endswith("is not shown @@\n+Run pytest.\n")
    assert obstacles(edited, "Record it in CLAUDE.md") == []


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("CLAUDE.md", "-Use tabs.\n"),
        (".claude/skills/tide/SKILL.md", "+Use tabs.\n"),
        (".claude/commands/ship.md", "+Use tabs.\n"),
    ],
)
def test_a_change_that_would_give_the_arm_away_is_an_obstacle_if_it_is_named(path, body):
    diff = change(path, body)
    assert "tabs" not in str(judged(diff))
    assert obstacles(diff, f"Tidy {path}.") == ["unreadable-output"]
    assert obstacles(diff, "When is high water?") == []
