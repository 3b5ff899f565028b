"""What the judge is shown: the task, and two results as a reviewer would look at them."""

from __future__ import annotations

import base64
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from rashomon.markdown import fenced
from rashomon.model.arm import Arm
from rashomon.model.check import CheckType
from rashomon.model.manifest import Manifest
from rashomon.model.outputs import Commit, Outputs
from rashomon.model.steps import PairPlan
from rashomon.model.task import Task
from rashomon.model.trial import Message, Side, Speaker, Trial
from rashomon.runner.readers.blinding import Blinding
from rashomon.runner.readers.instruction_changes import is_hidden, judged_files, judged_sections
from rashomon.store.run import RunFolder
from rashomon.store.trial_folder import TrialFolder
from rashomon.terminal_text import one_line
from rashomon.verdict.diffs import JUDGED_ROOM, cut, fair_limit, files_in, fitted

# In characters, for one result.
_ANSWERS_ROOM = 30_000
_NARRATION_ROOM = 8_000
_FILE_LIST_ROOM = 50_000
_HISTORY_ROOM = 15_000
_ELSEWHERE_ROOM = 30_000
_LEAST_A_MESSAGE = 500


@dataclass(frozen=True)
class JudgeInput:
    prompt: str
    attachments: tuple[dict[str, Any], ...]  # content blocks of the Messages API
    names_one_side: bool  # only one result still names the instruction


def judge_input(run: RunFolder, manifest: Manifest, plan: PairPlan, first: Side) -> JudgeInput:
    folders = [run.side(plan, side) for side in (first, first.other)]
    trials = [trial for folder in folders if (trial := folder.trial())]
    assert len(trials) == len(folders)
    parts = list(_brief(manifest.suite.task(plan.task)))
    outputs = [_without_instruction(folder.outputs(), manifest.arms) for folder in folders]
    diffs = [
        fitted(judged_sections(work.files, folder.whole_diff(), manifest.arms), JUDGED_ROOM)
        for work, folder in zip(outputs, folders)
    ]
    blinding = Blinding(manifest.arms, trials, "\n".join(parts), "\n".join(diffs))
    attachments: list[dict[str, Any]] = []
    results = []
    for letter, folder, trial, work, diff in zip("AB", folders, trials, outputs, diffs):
        said = list(_said(trial, blinding))
        result = [f"# Result {letter}", *_remarks(trial), "## Changed files", _block(_file_list(work))]
        result += ["## Diff", _block(diff), *_history(work, blinding, "\n".join(said)), *said]
        results.append("\n\n".join(result))
        attachments += _attachments(letter, folder, work)
    return JudgeInput("\n\n".join([*parts, *results]), tuple(attachments), blinding.tells_apart(*results))


def _block(text: str) -> str:
    return fenced(text) if text.strip() else "(none)"


def _brief(task: Task) -> Iterator[str]:
    criteria = "\n".join(
        f"- {check.description}" + (f" (weight {check.weight:g})" if check.weight != 1 else "")
        for check in task.checks
        if check.type is CheckType.MANUAL and check.weight
    )
    yield from ("# Task", _block(task.prompt), "# Criteria", _block(criteria))
    for title, text in (
        ("Added context", task.context),
        ("What the user knew", task.user),
        ("The user's fixed replies", "\n".join(f"{n}. {reply}" for n, reply in enumerate(task.replies, 1))),
    ):
        if text:
            yield from (f"# {title}", _block(text))


def _without_instruction(outputs: Outputs, arms: Sequence[Arm]) -> Outputs:
    return replace(
        outputs,
        files=judged_files(outputs.files, arms),
        commits=tuple(
            replace(commit, files=tuple(name for name in commit.files if not is_hidden(name, arms)))
            for commit in outputs.commits
        ),
        elsewhere=tuple(
            replace(other, diff=fitted(parts, _ELSEWHERE_ROOM // len(outputs.elsewhere)))
            for other in outputs.elsewhere
            if (parts := judged_sections(files_in(other.diff), other.diff, arms))
        ),
    )


def _remarks(trial: Trial) -> list[str]:
    stopped = (
        [f"This attempt did not finish: it {trial.ending.how_it_stopped}."] if trial.ending.ran_out else []
    )
    return stopped + (["Its diff was over 5 MB; the longest files are missing."] if trial.diff_cut else [])


def _file_list(outputs: Outputs) -> str:
    lines = [
        f"{file.path} ({file.description}{', attached' if file.saved else ''})" for file in outputs.files
    ]
    more = f"\n[cut: {outputs.unlisted:,} more files]" if outputs.unlisted else ""
    return cut("\n".join(lines), _FILE_LIST_ROOM) + more


def _history(outputs: Outputs, blinding: Blinding, said: str) -> Iterator[str]:
    name = partial(blinding.name, said=said)
    commits = tuple(Commit(blinding.prose(commit.message), commit.files) for commit in outputs.commits)
    refs, made_in = tuple(map(name, outputs.refs)), name(outputs.made_in)
    if history := replace(outputs, refs=refs, commits=commits, made_in=made_in).history:
        yield from ("## Commits and branches", _block(cut(history, _HISTORY_ROOM)))
    for other in outputs.elsewhere:
        yield from ("## Changes elsewhere", _block(f"Only in {name(other.place)}:\n{other.diff}"))


def _said(trial: Trial, blinding: Blinding) -> Iterator[str]:
    """Narration has room of its own, so that it cannot crowd out an answer."""
    messages = [message for message in blinding.messages(trial.messages) if message.text]
    main = [message.text for message in messages if not _is_narration(message)]
    narration = [message.text for message in messages if _is_narration(message)]
    room = _NARRATION_ROOM
    main_limit, narration_limit = fair_limit(main, _ANSWERS_ROOM), fair_limit(narration, room)
    for message in messages:
        if not _is_narration(message):
            title = "## Answer" if message.speaker is Speaker.AGENT else "## The user's reply"
            yield from (title, _block(cut(message.text, main_limit)))
        elif room > 0:
            shown = cut(message.text, max(narration_limit, _LEAST_A_MESSAGE))
            room -= len(shown)
            yield from ("## Said while working", _block(shown))
    if not main:
        yield from ("## Answer", _block(""))


def _is_narration(message: Message) -> bool:
    return message.speaker is Speaker.AGENT and not message.closing


def _attachments(letter: str, folder: TrialFolder, outputs: Outputs) -> Sequence[dict[str, Any]]:
    blocks: list[dict[str, Any]] = []
    for file in outputs.files:
        if file.saved and (data := base64.b64encode(folder.content(file.saved)).decode()):
            kind = "image" if file.media_type.startswith("image/") else "document"
            blocks.append(
                {"type": "text", "text": f"From Result {letter}:\n{fenced(one_line(file.path, 300))}"}
            )
            blocks.append(
                {"type": kind, "source": {"type": "base64", "media_type": file.media_type, "data": data}}
            )
    return blocks
