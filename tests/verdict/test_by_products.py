"""Real work that looks like a by-product is not cut while there is room."""

import pytest

from rashomon.model.outputs import Outputs
from rashomon.verdict.diffs import JUDGED_ROOM, files_in, fitted, sections
from rashomon.verdict.unseen import unseen_work

LINE = "+a line of real work, forty characters\n"


def added(paths, lines):
    return "".join(
        f"diff --git a/{p} b/{p}\nnew file mode 100644\n@@ -0,0 +1 @@\n{LINE * lines}" for p in paths
    )


@pytest.mark.parametrize(
    ("paths", "lines", "whole", "obstacles"),
    [
        (["src/coverage/policy.py"], 200, True, []),
        ([f"docs/{n}.md" for n in range(50)], 30, True, []),
        ([f"docs/{n}.md" for n in range(50)], 100, False, ["unreadable-output"]),
        (["uv.lock"], 5000, False, []),
    ],
)
def test_what_is_taken_for_a_by_product_uses_the_room_that_source_leaves(paths, lines, whole, obstacles):
    diff = added(paths, lines)
    files = files_in(diff)
    assert (fitted(sections(files, diff), JUDGED_ROOM).count(LINE) == lines * len(paths)) == whole
    assert [found.kind.value for found in unseen_work(Outputs(tuple(files)), diff, "", [])] == obstacles
