"""What was tested: the two arms, and how their files differ."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from rashomon.authoring.skill import SKILL_FILE
from rashomon.report.sections import section_of
from rashomon.store.run import MANIFEST
from rashomon.store.task import File
from rashomon.studies.patch import unified_diff
from rashomon.studies.summary import Summary

_MOST_COMPARED_LINES = 3000  # difflib's time grows with the square of this


@dataclass(frozen=True)
class Change:
    name: str
    before: File | None
    after: File | None

    @property
    def state(self) -> str:
        if not (self.before and self.after):
            return "added" if self.after else "removed"
        if self.before.executable == self.after.executable:
            return "changed"
        return "made executable" if self.after.executable else "no longer executable"

    def diff(self) -> tuple[str, str]:
        """The hunks, or else why there are none."""
        texts = [file.text if file else "" for file in (self.before, self.after)]
        if any("\0" in text for text in texts):
            return "", "A binary file."
        if min(text.count("\n") for text in texts) > _MOST_COMPARED_LINES:
            return "", f"Too long to compare here. Both versions are in the run's {MANIFEST}."
        hunks = unified_diff(texts[0], texts[1], "a", "b").split("\n", 2)[2:]
        return (hunks[0], "") if hunks else ("", "The text is the same." if texts[0] else "An empty file.")


def changes(summary: Summary) -> Iterator[Change]:
    """SKILL.md first, since a long list is cut."""
    arms = section_of(summary).arms()
    before, after = ({file.path: file for file in arm.files} for arm in arms)
    folder = f"{arms[1].folder}/"
    for path in sorted({*before, *after}, key=lambda path: (not path.endswith(SKILL_FILE), path)):
        if before.get(path) != after.get(path):
            yield Change(path.removeprefix(folder), before.get(path), after.get(path))
