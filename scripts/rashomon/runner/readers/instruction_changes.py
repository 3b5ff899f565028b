"""What the judge may see of an agent's changes to the instruction's own files, whose diff would quote it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from rashomon.model.arm import Arm
from rashomon.model.outputs import Change, ChangedFile, Form
from rashomon.verdict.diffs import FileDiff, sections

_ADDED_LINES = "@@ the added lines; the rest of this file is not shown @@\n"


def is_instruction(path: str, arms: Sequence[Arm]) -> bool:
    """Whether this is one of the instruction's files, or a copy of one."""
    return any(
        f"{path}/".startswith(f"{hidden}/") or (hidden.startswith(".claude/") and f"/{hidden}/" in f"{path}/")
        for arm in arms
        for hidden in arm.blind_paths
    )


def is_hidden(path: str, arms: Sequence[Arm]) -> bool:
    """Even its path would give an arm away, as one in a skill's folder does and CLAUDE.md does not."""
    single_file = any(path in arm.blind_paths for arm in arms)
    named = any(PurePosixPath(path).stem in arm.blind_names for arm in arms)
    return is_instruction(path, arms) and (named or not single_file)


def judged_files(files: Sequence[ChangedFile], arms: Sequence[Arm]) -> tuple[ChangedFile, ...]:
    """An instruction file that one arm lacks must not read as added there and as edited in the other."""
    return tuple(
        replace(file, change=Change.EDITED) if is_instruction(file.path, arms) else file
        for file in files
        if not is_instruction(file.path, arms) or _shows_added_lines(file, arms)
    )


def judged_sections(files: Sequence[ChangedFile], diff: str, arms: Sequence[Arm]) -> list[FileDiff]:
    return [
        _added_lines(part) if is_instruction(part.file.path, arms) else part
        for part in sections(judged_files(files, arms), diff)
    ]


def withheld(files: Sequence[ChangedFile], diff: bytes, arms: Sequence[Arm]) -> tuple[str, ...]:
    """The changed files of the instruction that the judge will see only in part, or not at all."""
    instructions = [file for file in files if is_instruction(file.path, arms)]
    shown = [file for file in instructions if _shows_added_lines(file, arms)]
    parts = sections(shown, diff.decode("utf-8", "replace")) if shown else []
    whole = {part.file.path for part in parts if not _lines(part, "-", "+")}
    return tuple(file.path for file in instructions if file.path not in whole)


def _shows_added_lines(file: ChangedFile, arms: Sequence[Arm]) -> bool:
    has_diff = file.form is Form.TEXT and not file.ignored  # an ignored file is saved whole
    return has_diff and file.change is not Change.DELETED and not is_hidden(file.path, arms)


def _added_lines(part: FileDiff) -> FileDiff:
    lines = "".join(f"+{line}\n" for line in _lines(part, "+", "-"))
    return replace(part, text=f"diff --git a/{part.file.path} b/{part.file.path}\n{_ADDED_LINES}{lines}")


def _lines(part: FileDiff, sign: str, opposite: str) -> list[str]:
    """The added or removed lines, without those that only moved or gained a line end."""
    lines = part.text.split("\n")
    moved = {line[1:] for line in lines if line.startswith(opposite)}
    return [line[1:] for line in lines if line.startswith(sign) and line[1:] not in moved]
