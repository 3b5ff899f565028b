"""What a check is, and its result."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from enum import Enum
from typing import Optional


class CheckType(str, Enum):
    CONTAINS = "contains"
    REGEX = "regex"
    MANUAL = "manual"
    RULE = "rule"  # did the agent follow the instruction? The grader marks it, and the judge never sees it
    COMMAND = "command"
    TOOL_USED = "tool_used"
    TOOL_ORDER = "tool_order"
    FILE_EXISTS = "file_exists"


class Target(str, Enum):
    ANSWER = "answer"
    MESSAGES = "messages"  # all that the agent said to the user
    DIFF = "diff"
    TRACE = "trace"
    FILES = "files"  # the names of the files that the agent created
    FILE = "file"  # the text of the file at `Check.path`


@dataclass(frozen=True)
class ToolMatch:
    tool: str
    input_pattern: str = ""


@dataclass(frozen=True)
class Check:
    id: str
    type: CheckType
    weight: float = 1.0
    needles: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    flags: str = "s"  # letters of Python's inline flags
    description: str = ""  # a criterion for a model; otherwise the check as its author wrote it, for display
    run: str = ""
    timeout: Optional[float] = None
    target: Target = Target.ANSWER
    path: str = ""
    absent: bool = False
    at_least: int = 1
    at_most: Optional[int] = None
    tools: tuple[ToolMatch, ...] = ()
    runs_hidden_tests: bool = False
    sandbox: bool = True  # a command is confined as the agent was
    quote: str = ""  # a rule's words in the instruction, by which an audit finds its item

    @property
    def objective(self) -> bool:
        return self.type not in (CheckType.MANUAL, CheckType.RULE)

    @property
    def wanted(self) -> str:
        """What it asks for, in its author's words."""
        return self.description or self.run or ", ".join(self.needles or self.patterns) or self.path

    @property
    def runs_git(self) -> bool:
        return bool(re.search(r"\bgit\s", self.run))

    @property
    def needs_worktree(self) -> bool:
        return self.type is CheckType.COMMAND or self.target is Target.FILE


def scoring_key(check: Check) -> Check:
    """What a result depends on. A check that is renamed or reweighted keeps its result."""
    return replace(check, id="", weight=1.0)


class CheckStatus(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_STARTED = "not-started"  # a command that the shell could not run
    HUNG = "hung"  # a command that ran out of time
    UNSCORED = "unscored"  # we could not tell, so it counts for neither side


@dataclass(frozen=True)
class CheckResult:
    status: CheckStatus
    detail: str = ""

    @property
    def passed(self) -> bool:
        return self.status is CheckStatus.PASSED


def result(passed: bool, detail: str) -> CheckResult:
    return CheckResult(CheckStatus.PASSED if passed else CheckStatus.FAILED, detail)
