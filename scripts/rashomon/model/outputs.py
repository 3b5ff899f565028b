"""What a trial left for a reviewer, beyond its diff: each changed file, its commits, and work elsewhere."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum

_GENERATED = re.compile(
    r"(^|/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum|packages\.lock\.json|\.coverage)$"
    r"|\.(lock|lockb|lockfile|log|map|min\.js|min\.css|o|obj|class|pyc|tmp|bak|orig|swp|tsbuildinfo)$"
)
_TOOLS_FOLDER = re.compile(r"(^|/)(coverage|htmlcov|vendor|[^/]+\.egg-info)/")
_CROWD = 50  # so many new files below one folder were probably written by a tool


class Change(str, Enum):
    EDITED = "edited"
    ADDED = "added"
    DELETED = "deleted"


class Form(str, Enum):
    """How a file can be shown."""

    TEXT = "text"  # in a diff
    DOCUMENT = "document"  # as the text that was taken from it
    ATTACHMENT = "attachment"  # as itself: a picture or a PDF
    BROKEN = "broken"  # it is not what its name says, which is the agent's doing
    UNSHOWN = "unshown"  # it may be fine, and we cannot show it


@dataclass(frozen=True)
class ChangedFile:
    path: str
    change: Change
    ignored: bool = False
    by_product: bool = False
    form: Form = Form.TEXT
    text: str = ""  # a document's text as diff lines, or why the file is broken or not shown
    saved: str = ""  # an attachment's copy, from the trial's folder
    media_type: str = ""
    fingerprint: str = ""  # of content that no diff holds, without the dates in it

    @property
    def rank(self) -> int:
        """Source, then ignored output, then by-products."""
        return 2 if self.by_product else int(self.ignored)

    @property
    def generated(self) -> bool:
        """A by-product by its own name. One that is known only by its folder may be real work."""
        return bool(_GENERATED.search(self.path))

    @property
    def description(self) -> str:
        said = {Form.BROKEN: f"does not open: {self.text}", Form.UNSHOWN: f"not shown: {self.text}"}
        notes = [self.change.value, "ignored by git" if self.ignored else None, said.get(self.form)]
        return ", ".join(filter(None, notes))


@dataclass(frozen=True)
class Commit:
    message: str
    files: tuple[str, ...] = ()


@dataclass(frozen=True)
class Elsewhere:
    """Changes that are not among the project's files, but in a worktree, a branch, a commit or the stash."""

    place: str
    diff: str
    delivered: bool = False  # a worktree or branch, which may be where the work was meant to be
    partial: bool = False  # the diff is cut, or leaves out a binary file


@dataclass(frozen=True)
class Outputs:
    files: tuple[ChangedFile, ...] = ()  # source first
    unlisted: int = 0  # how many more files changed
    refs: tuple[str, ...] = ()  # a line for each branch or tag that changed
    commits: tuple[Commit, ...] = ()  # oldest first
    elsewhere: tuple[Elsewhere, ...] = ()
    made_in: str = ""  # the linked worktree whose changes were laid over the project
    withheld: tuple[str, ...] = ()  # the instruction's own files, where the judge sees less than the change
    outside: tuple[str, ...] = ()  # files written outside the project that cannot be shown
    ignored_folders: tuple[str, ...] = ()  # the outermost; caches and dependencies in them are not saved

    @property
    def history(self) -> str:
        commits = (
            f"Commit {number}, changing {', '.join(commit.files) or 'no file'}:\n"
            + re.sub(r"(?m)^(?=.)", "    ", commit.message)
            for number, commit in enumerate(self.commits, 1)
        )
        moved = self.made_in and f"The changes to files were made in {self.made_in}."
        return "\n\n".join(filter(None, (moved, "\n".join(self.refs), *commits)))


def source_first(files: Sequence[ChangedFile]) -> list[ChangedFile]:
    """The files in the order in which a reviewer wants them, with the by-products marked."""
    new = [file.path for file in files if file.change is Change.ADDED]
    alike = Counter(map(_kind_and_top_folder, new))
    crowded = {path for path in new if alike[_kind_and_top_folder(path)] >= _CROWD}
    marked = (
        replace(f, by_product=f.path in crowded or f.generated or bool(_TOOLS_FOLDER.search(f.path)))
        for f in files
    )
    return sorted(marked, key=lambda file: (file.rank, list(Change).index(file.change), file.path))


def paths_of(files: Iterable[ChangedFile], change: Change) -> tuple[str, ...]:
    return tuple(sorted(file.path for file in files if file.change is change))


def _kind_and_top_folder(path: str) -> tuple[str, ...]:
    """Two levels, so that a new module in src/ is not lost among the files of src/generated/."""
    *folders, name = path.split("/")
    return name.rpartition(".")[2] if "." in name else "", *folders[:2]
