"""What one trial said and left behind, with nothing blinded. Files that Git ignores are only named."""

from __future__ import annotations

import base64
from collections.abc import Iterator

from rashomon.files import MEGABYTE
from rashomon.model.outputs import Form, Outputs
from rashomon.model.trial import Speaker, Trial
from rashomon.report.html.long_text import changes_block, diff_block, text_block
from rashomon.report.html.marks import badge
from rashomon.report.html.markup import Content, Html, fold, join, tag
from rashomon.store.trial_folder import TrialFolder
from rashomon.studies.summary import Summary
from rashomon.terminal_text import counted, one_line
from rashomon.verdict.diffs import fair_limit, sections
from rashomon.work.changes import LONG_DIFF

_PICTURES_A_PAGE = 12 * MEGABYTE
_MOST_LISTED = 1_000
_MOST_MESSAGES = 100
_UNFOLDED_FILES = 8


def said(trial: Trial, folder_name: str, limit: int) -> Html:
    """The answer, and folded below it all that was said. A dialogue starts unfolded."""
    whole, messages = f"{folder_name}/trial.json", trial.messages[-_MOST_MESSAGES:]
    answer = text_block(trial.answer, limit, whole) if trial.answer else None
    if all(message.closing for message in messages):
        return join(answer)
    most = max(fair_limit([message.text for message in messages], limit), 200)
    turns = (
        (tag("p.aside", m.speaker.value.capitalize()), text_block(m.text, most, whole)) for m in messages
    )
    dialogue = any(message.speaker is Speaker.USER for message in messages)
    title = f"All that was said: {counted(len(trial.messages), 'message')}"
    return join(answer, fold("said", title, turns, open=dialogue))


def changes(summary: Summary, trial: Trial, folder: TrialFolder, limit: int) -> Html:
    outputs, folder_name = folder.outputs(LONG_DIFF), summary.run.name_of(folder.path)
    record = f"{folder_name}/outputs.json"
    parts: list[Content] = []
    if outputs.files:
        size = f"{counted(trial.diff_lines, 'line')} in {counted(trial.changed_files, 'file')}"
        readable = sections([file for file in outputs.files if not file.ignored], folder.diff(LONG_DIFF))
        parts += [tag("h4", f"Diff: {size}" if trial.diff_lines else "Diff"), _file_list(outputs)]
        parts += [changes_block(readable, limit, f"{folder_name}/diff.patch")] if readable else []
        parts += _attachments(outputs, folder, folder_name, _PICTURES_A_PAGE // (2 * len(summary.all_pairs)))
    if outputs.history:
        parts += [tag("h4", "Commits and branches"), text_block(outputs.history, limit // 4, record, "code")]
    for other in outputs.elsewhere:
        room = limit // (2 * len(outputs.elsewhere))
        parts += [tag("h4", f"Only in {one_line(other.place)}"), diff_block(other.diff, room, record)]
    return join(parts)


def _file_list(outputs: Outputs) -> Html:
    items = (
        tag(
            "li",
            tag("code", one_line(file.path, 300)),
            " ",
            (badge("bad", "broken"), " ") if file.form is Form.BROKEN else None,
            tag("span.aside", one_line(file.description, 300)),
        )
        for file in outputs.files[:_MOST_LISTED]
    )
    total = len(outputs.files) + outputs.unlisted
    more = tag("p.cut", f"And {total - _MOST_LISTED:,} more.") if total > _MOST_LISTED else None
    few = total <= _UNFOLDED_FILES
    listed = tag("ul", items, tabindex=False if few else 0)
    return fold("files", counted(total, "changed file"), listed, more, open=few)


def _attachments(outputs: Outputs, folder: TrialFolder, folder_name: str, room: int) -> Iterator[Html]:
    """Pictures are in the page while there is room, so that it can be sent on. The rest are linked."""
    for file in (file for file in outputs.files if file.saved):
        yield tag("p.aside", tag("a", one_line(file.path, 300), href=f"{folder_name}/{file.saved}"))
        if (
            file.media_type.startswith("image/")
            and not file.ignored
            and 0 < folder.size_of(file.saved) <= room
        ):
            room -= folder.size_of(file.saved)
            data = base64.b64encode(folder.content(file.saved)).decode()
            image = tag("img.picture", src=f"data:{file.media_type};base64,{data}", alt=file.path)
            yield Html(image.removesuffix("</img>"))
