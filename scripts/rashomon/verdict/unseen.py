"""Work that Rashomon kept from the judge or the checks, so that no verdict rests on it."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from rashomon.model.check import Check, CheckType, Target
from rashomon.model.outputs import Change, Form, Outputs
from rashomon.model.trial import Obstacle, ObstacleKind
from rashomon.verdict.diffs import JUDGED_ROOM, sections

_MOST_NAMED = 3
_CHECK_IT = "Add a `command` check that tests it, or have the task ask for a format that the judge can read."
_ON_FILES = (Target.DIFF, Target.FILE, Target.FILES)


def unseen_work(outputs: Outputs, diff: str, mentions: str, checks: Sequence[Check]) -> Iterator[Obstacle]:
    """`mentions` is the task and the answer. A binary file that neither names, beside work that can be
    read, is taken for a by-product."""
    parts = sections(outputs.files, diff)
    written = [file for file in outputs.files if file.change is not Change.DELETED]
    readable = any(file.form is not Form.UNSHOWN and not file.by_product for file in written)
    unshown = [file for file in written if file.form is Form.UNSHOWN]
    for file in [f for f in unshown if is_named(f.path, mentions) or not (readable or f.rank)][:_MOST_NAMED]:
        yield _unreadable(f"the judge could not be shown {file.path}, since {file.text}", _CHECK_IT)
    for path in [path for path in outputs.withheld if is_named(path, mentions)][:_MOST_NAMED]:
        yield _unreadable(
            f"the judge could not be shown the changes to {path}, which is part of what is tested",
            "Add a check on that file, or have the task change another one.",
        )
    for path in outputs.outside[:_MOST_NAMED]:
        yield _unreadable(
            f"the judge could not be shown {path}, which was written outside the project",
            "Have the task ask for it inside the project.",
        )
    # With no source beside them, files that look like by-products are the work.
    main = [p for p in parts if p.file.rank == 0] or [
        p for p in parts if not (p.file.ignored or p.file.generated)
    ]
    if sum(len(part.text) for part in main) > 2 * JUDGED_ROOM:
        yield _unreadable(
            "the changes are so long that the judge saw less than half of them",
            "Add a `command` check that tests them, or split the task.",
        )
    for place in _unchecked_places(outputs, checks):
        yield Obstacle(
            ObstacleKind.UNCHECKED_WORK,
            f"the checks did not see the work in {place}",
            "Have the task ask for the work to be merged, or judge it by `manual` checks.",
        )


def _unchecked_places(outputs: Outputs, checks: Sequence[Check]) -> Iterator[str]:
    if any(c.type in (CheckType.COMMAND, CheckType.FILE_EXISTS) or c.target in _ON_FILES for c in checks):
        yield from (other.place for other in outputs.elsewhere if other.delivered)
    if outputs.made_in and any(check.runs_git for check in checks):
        yield outputs.made_in  # its files were laid over the project, but not its branch and its status


def is_named(path: str, text: str) -> bool:
    name = path.rpartition("/")[2]
    return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text))


def _unreadable(name: str, remedy: str) -> Obstacle:
    return Obstacle(ObstacleKind.UNREADABLE_OUTPUT, name, remedy)
