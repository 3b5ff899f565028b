"""Making a trial's binary files visible: documents as text, and pictures and PDFs as copies to attach."""

from __future__ import annotations

import os
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Callable

from rashomon.files import MEGABYTE, real_path
from rashomon.model.outputs import Change, ChangedFile, Form
from rashomon.verdict.diffs import cut
from rashomon.work.changes import output_head
from rashomon.work.formats import Broken, Unshowable
from rashomon.work.formats.archive import open_archive
from rashomon.work.formats.media import MEDIA_SUFFIXES, MOST_PAGES, PDF, identify, pages
from rashomon.work.formats.office import OFFICE_SUFFIXES, TEXT_LIMIT, is_cut, office_text
from rashomon.work.formats.workbook import without_result
from rashomon.workspace.git import GitError
from rashomon.workspace.worktree import Worktree

MOST_DOCUMENTS = 20
MOST_ATTACHMENTS = 10
ATTACHMENT_LIMIT = 5 * MEGABYTE
ALL_ATTACHMENTS_LIMIT = 10 * MEGABYTE  # two results, in base64, must fit the API's 32 MB
_COMPARED_TEXT = 4_000_000  # characters of each version of an edited document


@dataclass
class Previews:
    """Takes files in order of importance, until the limits are reached."""

    worktree: Worktree
    base_tree: str
    holds_secret: Callable[[bytes], bool]
    attachments: dict[str, bytes] = field(default_factory=dict)  # by `ChangedFile.saved`
    _documents: int = 0
    _pages: int = 0

    def of(self, file: ChangedFile) -> ChangedFile:
        path = self.worktree.path / file.path
        suffix = path.suffix.lower()
        known = suffix in OFFICE_SUFFIXES + MEDIA_SUFFIXES
        if file.change is Change.DELETED or (file.form is Form.TEXT and not known):
            return file
        # A link could lead us to a file that the agent itself was not allowed to read.
        if real_path(path) != path or not os.path.isfile(path):
            return file
        try:
            if known:
                return (
                    self._document(file, path) if suffix in OFFICE_SUFFIXES else self._attachment(file, path)
                )
            with suppress(Broken, Unshowable), open_archive(path) as archive:
                return replace(file, fingerprint=archive.fingerprint)
            return file
        except Broken as error:
            return replace(file, form=Form.BROKEN, text=str(error))
        except (Unshowable, PermissionError) as error:
            reason = str(error) if isinstance(error, Unshowable) else "it cannot be read"
            return replace(file, form=Form.UNSHOWN, text=reason)

    def _document(self, file: ChangedFile, path: Path) -> ChangedFile:
        self._documents += 1
        if self._documents > MOST_DOCUMENTS:
            raise Unshowable(f"there are more than {MOST_DOCUMENTS} documents")
        lines, fingerprint = office_text(path)
        earlier = self._earlier_copy(file)
        changes = self._changes(earlier, path) if earlier else ""
        if changes:
            text = cut(changes, TEXT_LIMIT)
        elif file.change is Change.EDITED and is_cut(lines):
            raise Unshowable("it is long, and no change shows in the text that was read")
        elif earlier and office_text(earlier)[1] != fingerprint:
            raise Unshowable(
                "what changed is not in its text, fonts or colours, but in its layout or the like"
            )
        elif earlier:
            text = "@@ no change in this document @@\n"
        else:
            text = "@@ the document's text @@\n" + "".join(f"+{line}\n" for line in lines)
        return replace(file, form=Form.DOCUMENT, text=text, fingerprint=fingerprint)

    def _earlier_copy(self, file: ChangedFile) -> Path | None:
        """If there is one that opens."""
        if file.change is Change.EDITED and not file.ignored:
            with suppress(Broken, Unshowable, GitError):
                data, _ = output_head(self.worktree.observer, "show", f"{self.base_tree}:{file.path}")
                copy = self.worktree.folder / "observer" / f"earlier{Path(file.path).suffix}"
                copy.write_bytes(data)
                office_text(copy)
                return copy
        return None

    def _changes(self, *versions: Path) -> str:
        """Hunks from git, since difflib can take minutes over a long sheet."""
        try:
            texts = [office_text(path, _COMPARED_TEXT)[0] for path in versions]
        except (Broken, Unshowable):  # only their starts can be read
            texts = [office_text(path)[0] for path in versions]
        if list(map(without_result, texts[0])) == texts[1]:  # saving did that, so the edit is elsewhere
            return ""
        git = self.worktree.observer
        contents = ("".join(f"{line}\n" for line in lines).encode("utf-8", "replace") for lines in texts)
        blobs = [git.line("hash-object", "-w", "--stdin", stdin=content) for content in contents]
        for context in (20, 0):
            diff, _ = output_head(git, "diff", "--text", f"-U{context}", *blobs)
            if len(diff) <= TEXT_LIMIT:
                break
        _, start, hunks = diff.decode("utf-8", "replace").partition("\n@@")
        return start[1:] + hunks

    def _attachment(self, file: ChangedFile, path: Path) -> ChangedFile:
        if len(self.attachments) >= MOST_ATTACHMENTS:
            raise Unshowable(f"there are more than {MOST_ATTACHMENTS} pictures and PDFs")
        if path.stat().st_size > ATTACHMENT_LIMIT:
            raise Unshowable(f"it is over {ATTACHMENT_LIMIT // MEGABYTE} MB")
        data = path.read_bytes()
        media_type, fingerprint = identify(data)
        page_count = pages(data) if media_type == PDF else 0
        if self._pages + page_count > MOST_PAGES:
            raise Unshowable(f"the PDFs have more than {MOST_PAGES} pages")
        if sum(map(len, self.attachments.values())) + len(data) > ALL_ATTACHMENTS_LIMIT:
            raise Unshowable(f"the pictures and PDFs come to over {ALL_ATTACHMENTS_LIMIT // MEGABYTE} MB")
        if self.holds_secret(data):
            raise Unshowable("it holds one of your secrets")
        saved = f"files/{len(self.attachments) + 1}.{media_type.partition('/')[2]}"
        self.attachments[saved], self._pages = data, self._pages + page_count
        return replace(
            file, form=Form.ATTACHMENT, text="", saved=saved, media_type=media_type, fingerprint=fingerprint
        )
