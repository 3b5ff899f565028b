"""A skill's grade, from what lint and the reviewer found."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Optional


class Severity(str, Enum):
    # From lint.
    ERROR = "error"
    WARNING = "warning"
    # From the reviewer, by pattern.
    CRITICAL = "critical"
    HIGH = "high"
    ENHANCEMENT = "enhancement"


PRIORITIES = {
    "BP-001": Severity.CRITICAL,
    "BP-002": Severity.CRITICAL,
    "BP-003": Severity.CRITICAL,
    "BP-004": Severity.HIGH,
    "BP-005": Severity.HIGH,
    "BP-006": Severity.HIGH,
    "BP-007": Severity.ENHANCEMENT,
    "BP-008": Severity.ENHANCEMENT,
    "BP-009": Severity.CRITICAL,
}
GRADE_MEANINGS = {"A": "ready", "B": "acceptable with notes", "C": "revise first"}
MOST_HIGH_FOR_B = 2


@dataclass(frozen=True)
class Finding:
    rule: str  # a lint rule's name, or a pattern id
    severity: Severity
    file: str  # relative to the skill's folder
    line: int
    message: str
    fix: str
    quote: str = ""


@dataclass(frozen=True)
class Review:
    grade: Optional[str] = None  # None: not reviewed, and lint has no error
    findings: tuple[Finding, ...] = ()


def grade(findings: Sequence[Finding], reviewed: bool) -> str | None:
    """Lint alone can fail a skill but cannot pass it, since it does not read the instructions."""
    count = Counter(finding.severity for finding in findings)
    if count[Severity.ERROR] or count[Severity.CRITICAL] or count[Severity.HIGH] > MOST_HIGH_FOR_B:
        return "C"
    if not reviewed:
        return None
    return "B" if count[Severity.HIGH] else "A"
