"""The command to run after `rashomon mine`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from rashomon.mining.report import MiningReport
from rashomon.model.invocation import Invocation
from rashomon.report.sentences.commands import command_line


def next_step(report: MiningReport, started: Invocation, instructions: Sequence[Path]) -> str:
    """`instructions` are this project's skill folders and instruction files."""
    subject = next(iter(instructions), None)

    def printed(invocation: Invocation, *changes: str) -> str:
        return f"`{command_line(*invocation.words(*changes), folder=started.folder)}`"

    def on_the_subject(command: str, *changes: str) -> str:
        path = os.path.join(os.curdir, os.path.relpath(subject)) if subject else "CLAUDE.md"
        return printed(replace(started.only(["--claude"]), command=command, arguments=(path,)), *changes)

    if report.harvest.paused:
        return f"Finished work is kept. Go on with {printed(started)}."
    if report.dry_run and report.candidates:
        return f"Mine them with {printed(started)}."
    if report.suite:
        first = "Keep the tasks that your instruction is for" if subject else "Write a CLAUDE.md"
        command = on_the_subject(
            "skill" if subject and subject.is_dir() else "file", "--suite", str(report.suite)
        )
        return f"{first}, then try it on these tasks, as in {command}."
    retry = printed(started, "--retry") if report.candidates else printed(started)
    # Among several instructions, nothing says which one the tasks were wanted for.
    probe = on_the_subject("probe") if len(instructions) == 1 else "the probe command"
    return (
        f"If you can change what is named above, run {retry}. Otherwise go on without history: "
        f"an audit writes its own tasks, and {probe} writes some for one instruction."
    )
