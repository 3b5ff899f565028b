"""What was tested: the two arms, and how their files differ."""

from __future__ import annotations

import difflib
from dataclasses import dataclass

from rashomon.instructions.frontmatter import clean_text
from rashomon.instructions.passages import lines_of
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.task import File
from rashomon.report.blocks import Shape
from rashomon.report.privacy import is_private
from rashomon.report.section import section_of
from rashomon.store.run import MANIFEST
from rashomon.studies.summary import Summary

MOST_DIFFS = 20  # a report only names the further files
_MOST_COMPARED_LINES = 3000  # difflib's time grows with the square of this


@dataclass(frozen=True)
class FileChange:
    name: str
    before: File | None
    after: File | None

    @property
    def state(self) -> str:
        if not (self.before and self.after):
            return "added" if self.after else "removed"
        if self.before.executable == self.after.executable:
            return "only line ends or a BOM differ" if self.is_same_text else "changed"
        return "made executable" if self.after.executable else "no longer executable"

    @property
    def is_same_text(self) -> bool:
        return bool(self.before and self.after) and _text(self.before) == _text(self.after)

    def diff(self) -> tuple[str, str]:
        """The hunks, or else why there are none."""
        if any(file and is_private(file) for file in (self.before, self.after)):
            return "", "Only named, since Git ignores it or it is a file for credentials."
        texts = [_text(self.before), _text(self.after)]
        if any("\0" in text for text in texts):
            return "", "A binary file."
        if min(text.count("\n") for text in texts) > _MOST_COMPARED_LINES:
            return "", f"Too long to compare here. Both versions are in the run's {MANIFEST}."
        if texts[0] == texts[1]:
            return "", "The text is the same." if texts[0] else "An empty file."
        # Only for reading, so not worth a run of git for each file of each report.
        _, _, *lines = difflib.unified_diff(lines_of(texts[0]), lines_of(texts[1]))
        unended = "\n\\ No newline at end of file\n"
        return "".join(line if line.endswith("\n") else line + unended for line in lines), ""


def _text(file: File | None) -> str:
    """Under autocrlf a file has CRLF on disk and LF in its commit, which is no change to the instruction."""
    text = file.text if file else ""
    return text if "\0" in text else clean_text(text)


def changes(summary: Summary) -> list[FileChange]:
    """Changed text first, and SKILL.md before the rest, since a long list is cut."""
    arms = section_of(summary).arms()
    before, after = ({file.path: file for file in arm.files} for arm in arms)
    found = [
        FileChange(path.removeprefix(f"{arms[1].folder}/"), before.get(path), after.get(path))
        for path in sorted({*before, *after})
        if before.get(path) != after.get(path)
    ]
    return sorted(found, key=lambda change: (change.is_same_text, not change.name.endswith(SKILL_FILE)))


def unquoted_changes(summary: Summary) -> list[FileChange]:
    """None where the study quotes the diff below its verdict, so that a report shows it once."""
    quoted = any(block.shape is Shape.DIFF for block in section_of(summary).blocks())
    return [] if quoted else changes(summary)
