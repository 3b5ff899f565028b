"""rashomon lint: what a script can know about skills, and the grade of a reviewed one."""

from __future__ import annotations

import argparse
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path

from rashomon.authoring.lint import find_skills
from rashomon.authoring.review import review_skill
from rashomon.cli.output import ExitCode, print_json, show
from rashomon.errors import UserError
from rashomon.instructions.skill import path_text
from rashomon.model.review import GRADE_MEANINGS, Finding, Review, Severity
from rashomon.terminal_text import counted, one_line


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folders", metavar="DIR", nargs="+", type=Path, help="a skill, or a tree of skills")
    parser.add_argument(
        "--findings", metavar="FILE", type=Path, help="a reviewer's findings, to grade one skill"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def run(args: argparse.Namespace) -> ExitCode:
    folders = find_skills(args.folders)
    if args.findings and len(folders) > 1:
        raise UserError(f"--findings grades one skill, and there are {len(folders)} here. Name its folder.")
    reviews = {folder: review_skill(folder, args.findings) for folder in folders}
    count = Counter(finding.severity for review in reviews.values() for finding in review.findings)
    passed = all(review.grade != "C" for review in reviews.values())
    if args.json:
        skills = [{"path": path_text(folder), **asdict(review)} for folder, review in reviews.items()]
        totals = {"errors": count[Severity.ERROR], "warnings": count[Severity.WARNING]}
        grade = reviews[folders[0]].grade if len(folders) == 1 else None
        print_json({"format": 1, "passed": passed, "grade": grade, **totals, "skills": skills})
    else:
        _show(reviews, count, graded=bool(args.findings))
    return ExitCode.OK if passed else ExitCode.NEGATIVE


def finding_text(folder: Path, finding: Finding) -> str:
    """Starts with `file:line:`, which editors and terminals follow."""
    location = f"{Path(path_text(folder), finding.file)}:{finding.line}"
    lines = [f"{location}: {finding.severity.value} [{finding.rule}] {one_line(finding.message, 1000)}"]
    if finding.quote:
        lines.append(f"    quote: {one_line(finding.quote)}")
    return "\n".join([*lines, f"    fix: {one_line(finding.fix, 1000)}"])


def _show(reviews: Mapping[Path, Review], count: Counter[Severity], graded: bool) -> None:
    for folder, review in reviews.items():
        for finding in review.findings:
            show(finding_text(folder, finding))
    errors, warnings = counted(count[Severity.ERROR], "error"), counted(count[Severity.WARNING], "warning")
    show(f"{counted(len(reviews), 'skill')}: {errors}, {warnings}.")
    grade = next(iter(reviews.values())).grade
    if graded and grade:
        priorities = (Severity.CRITICAL, Severity.HIGH, Severity.ENHANCEMENT)
        tally = ", ".join(f"{count[priority]} {priority.value}" for priority in priorities)
        show(f"Grade {grade}, {GRADE_MEANINGS[grade]}. The reviewer found {tally}.")
