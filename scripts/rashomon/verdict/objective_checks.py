"""What a trial produced, and the objective checks that need no process to score it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Callable, Optional

from rashomon.model.check import Check, CheckResult, CheckStatus, CheckType, Target, ToolMatch, result
from rashomon.model.trial import Step
from rashomon.terminal_text import counted
from rashomon.verdict.text_checks import Matcher, score_patterns, score_text

# The wildcards of `claude plugin eval`, where brackets and braces are ordinary characters.
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": r"[^/\n]*", "?": "."}


@dataclass(frozen=True)
class Work:
    answer: str
    diff: str
    steps: tuple[Step, ...]  # in order, with subagents' calls and failed ones
    created: tuple[str, ...]  # new files' relative paths
    trace: Callable[[], str]  # the stream-json transcript
    read_file: Callable[[str], Optional[str]]  # the text of a worktree file, None if absent
    messages: str = ""  # all that the agent said to the user


class _OutOfTime(Exception):
    """The pattern in the message took too long."""


def score_check(check: Check, work: Work, matcher: Matcher) -> CheckResult:
    """Score any objective check but a `command`."""
    try:
        return _SCORERS[check.type](check, work, matcher)
    except _OutOfTime as pattern:
        return CheckResult(CheckStatus.UNSCORED, f"the pattern {pattern} ran out of time; simplify it")


def _text(check: Check, work: Work, matcher: Matcher) -> CheckResult:
    if check.target is Target.FILES:
        return score_patterns(check, "\n".join(sorted(work.created)), matcher)
    if check.target is Target.FILE:
        text = work.read_file(check.path)
        if text is None:
            return result(False, f"{check.path} does not exist")
        return score_patterns(check, text.removeprefix("\ufeff"), matcher)
    if check.target is Target.TRACE:
        return score_text([check], work.trace(), matcher)[0]
    if check.target is Target.MESSAGES:
        return score_text([check], work.messages, matcher)[0]
    text = _changed_lines(work.diff, check.absent) if check.target is Target.DIFF else work.answer
    return score_text([check], text, matcher)[0]


def _changed_lines(diff: str, absent: bool) -> str:
    """Context lines are not the agent's work, and removing forbidden text is no offence."""
    skipped = r"[ -].*\n?" if absent else r" .*\n?"
    return re.sub(rf"(?m)^{skipped}", "", re.sub(r"(?m)^(@@ .*? @@).*", r"\1", diff))


def _tool_used(check: Check, work: Work, matcher: Matcher) -> CheckResult:
    calls = sum(1 for _ in _positions(check.tools[0], work, matcher))
    within = calls >= check.at_least and (check.at_most is None or calls <= check.at_most)
    wanted = f"at least {check.at_least}" if check.at_most is None else f"{check.at_least} to {check.at_most}"
    return result(within, f"{counted(calls, 'matching call')} of {check.tools[0].tool}; wanted {wanted}")


def _tool_order(check: Check, work: Work, matcher: Matcher) -> CheckResult:
    firsts = []
    for wanted in check.tools:
        position = next(_positions(wanted, work, matcher), None)
        if position is None:
            return result(False, f"no matching call of {wanted.tool}")
        firsts.append(position)
    detail = ", ".join(f"{wanted.tool} first at step {at}" for wanted, at in zip(check.tools, firsts))
    return result(firsts[0] < firsts[1], detail)


def _positions(wanted: ToolMatch, work: Work, matcher: Matcher) -> Iterator[int]:
    for position, step in enumerate(work.steps, 1):
        if step.tool == wanted.tool and (
            not wanted.input_pattern or _matches(wanted.input_pattern, "", step.input, matcher)
        ):
            yield position


def _file_exists(check: Check, work: Work, matcher: Matcher) -> CheckResult:
    parts = re.findall(r"\*\*/?|.", check.path, re.DOTALL)
    pattern = "".join(_WILDCARDS.get(part) or re.escape(part) for part in parts)
    found = bool(work.created) and _matches(f"^{pattern}$", "m", "\n".join(work.created), matcher)
    return result(found != check.absent, f"{'a' if found else 'no'} new file matches {check.path}")


def _matches(pattern: str, flags: str, text: str, matcher: Matcher) -> bool:
    count = matcher([(pattern, flags, 1)], text)[0]
    if count is None:
        raise _OutOfTime(repr(pattern))
    return count > 0


_SCORERS = {
    CheckType.CONTAINS: _text,
    CheckType.REGEX: _text,
    CheckType.TOOL_USED: _tool_used,
    CheckType.TOOL_ORDER: _tool_order,
    CheckType.FILE_EXISTS: _file_exists,
}
