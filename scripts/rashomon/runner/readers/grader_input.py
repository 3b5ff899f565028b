"""What the grader is shown of one trial. However long the trial was, this stays within a fixed size."""

from __future__ import annotations

from collections.abc import Container, Sequence
from dataclasses import dataclass, replace

from rashomon.markdown import fenced
from rashomon.model.arm import Arm
from rashomon.model.manifest import Manifest
from rashomon.model.task import Task
from rashomon.model.trial import Speaker, Step, Trial, criteria_of
from rashomon.runner.obstacles.lacks import lacks_of
from rashomon.runner.readers.instruction_changes import judged_files, judged_sections
from rashomon.store.trial_folder import TrialFolder
from rashomon.terminal_text import both_ends
from rashomon.verdict.diffs import fair_limit, fitted

# In characters.
_TASK_ROOM = 20_000
_STEPS_ROOM = 50_000
_MESSAGES_ROOM = 16_000
_LISTING_ROOM = 4_000
_DIFF_ROOM = 50_000
_DIFF_ROOM_WITHOUT_CRITERIA = 4_000  # an obstacle shows in steps and messages, so a glance will do
_STEP_INPUT = 500
_SUCCESSFUL_OUTPUT = 700
_LEAST_AN_ENTRY = 300
_NOT_SHOWN = "[not shown]"
_LINE_NUMBER = "0123456789: \t"  # as `cat -n` and `grep -n` write it


@dataclass(frozen=True)
class GraderInput:
    prompt: str
    quotable: str  # the steps and messages, in which an obstacle's quote must be


def grader_input(
    manifest: Manifest, task: Task, trial: Trial, folder: TrialFolder, withheld: Container[Step] = ()
) -> GraderInput:
    """The output of the `withheld` steps is left out."""
    lacks = "\n".join(f"- `{lack.value}`: {words}" for lack, words in lacks_of(manifest, task).items())
    criteria = "\n".join(f"{check.id}: {check.description}" for check in criteria_of(task))
    steps = _steps(
        [
            replace(step, output=_NOT_SHOWN if step in withheld else _shown_output(step, manifest.arms))
            for step in folder.steps() or ()
        ]
    )
    messages = _messages(trial)
    outputs = folder.outputs()
    files = "\n".join(f"{f.path} ({f.description})" for f in judged_files(outputs.files, manifest.arms))
    diff = judged_sections(outputs.files, folder.whole_diff(), manifest.arms)
    optional = {
        "What the user knew, and the task leaves out": both_ends(f"{task.context}\n{task.user}", _TASK_ROOM),
        "Commits and branches": both_ends(outputs.history, _LISTING_ROOM),
        "How it ended": "It was stopped at its limit." if trial.ending.ran_out else "",
    }
    parts = [
        _section("Task", both_ends(task.prompt, _TASK_ROOM)),
        f"# What this trial lacked\n\n{lacks}",
        _section("Criteria", criteria),
        _section("Steps", steps),
        _section("Changed files", both_ends(files, _LISTING_ROOM)),
        _section("Diff", fitted(diff, _DIFF_ROOM if criteria else _DIFF_ROOM_WITHOUT_CRITERIA)),
        *(_section(title, text) for title, text in optional.items() if text.strip()),
        _section("Messages", messages),
    ]
    return GraderInput("\n\n".join(parts), f"{fenced(steps)}\n{fenced(messages)}")


def _section(title: str, text: str) -> str:
    return f"# {title}\n\n{fenced(text) if text.strip() else '(none)'}"


def _shown_output(step: Step, arms: Sequence[Arm]) -> str:
    """The grader must not take the instruction's word for what the task needs."""
    if step.failed or not any(path in step.input for arm in arms for path in arm.blind_paths):
        return step.output
    if step.tool in ("Read", "Grep"):
        return _NOT_SHOWN
    # A command may print the instruction, run its script or do both, and what the script met must show.
    prose = "\n".join(file.text for arm in arms for file in arm.files if file.path.endswith((".md", ".txt")))
    lines = step.output.split("\n")
    return "\n".join(line for line in lines if line.lstrip(_LINE_NUMBER).strip() not in prose) or _NOT_SHOWN


def _steps(steps: Sequence[Step]) -> str:
    """Failed steps are served first, so that a long trial cannot crowd one out."""
    failed, others = {}, {}
    for number, step in enumerate(steps, 1):
        call = f"[{number}] {step.tool} {both_ends(step.input, _STEP_INPUT)}"
        if step.failed:
            failed[number] = f"{call}\nFAILED: {step.output}"
        else:
            others[number] = f"{call}\n{both_ends(step.output, _SUCCESSFUL_OUTPUT)}"
    shown = _fit(failed, _STEPS_ROOM // 2)
    shown.update(_fit(others, _STEPS_ROOM - sum(map(len, shown.values()))))
    return _joined(shown, len(steps))


def _messages(trial: Trial) -> str:
    """The agent's last words say what became of the task, so narration cannot crowd them out."""
    main, narration = {}, {}
    for number, message in enumerate(trial.messages):
        if message.speaker is Speaker.USER:
            main[number] = f"[The user] {message.text}"
        elif message.closing:
            main[number] = f"[The agent, ending its turn] {message.text}"
        else:
            narration[number] = f"[The agent, while working] {message.text}"
    shown = {**_fit(main, _MESSAGES_ROOM * 3 // 4), **_fit(narration, _MESSAGES_ROOM // 4)}
    return _joined(shown, len(trial.messages))


def _fit(entries: dict[int, str], room: int) -> dict[int, str]:
    """The longest are cut first. If there are too many even so, those in the middle go."""
    numbers, half = list(entries), room // _LEAST_AN_ENTRY // 2
    kept = numbers if len(numbers) <= 2 * half else numbers[:half] + numbers[-half:]
    limit = fair_limit([entries[number] for number in kept], room)
    return {number: both_ends(entries[number], limit) for number in kept}


def _joined(shown: dict[int, str], total: int) -> str:
    left_out = [f"[cut: {total - len(shown):,} more, from the middle]"] if len(shown) < total else []
    return "\n\n".join([*(shown[number].rstrip() for number in sorted(shown)), *left_out])
