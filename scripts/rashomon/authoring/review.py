"""A skill's review: lint, plus a reviewer's findings once they are checked against the skill."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from pathlib import Path

from rashomon.authoring.lint import lint_skill
from rashomon.errors import UserError
from rashomon.instructions.documents import TEXT, read_document, validate
from rashomon.instructions.frontmatter import clean_text
from rashomon.instructions.skill import SKILL_FILE, path_text, read_skill
from rashomon.model.review import PRIORITIES, Finding, Review, grade
from rashomon.terminal_text import one_line

_FINDING = {
    "type": "object",
    "required": ["pattern", "quote", "problem", "fix"],
    "properties": {
        "pattern": {"enum": list(PRIORITIES)},
        "file": TEXT,
        "quote": TEXT,
        "problem": TEXT,
        "fix": TEXT,
    },
}
FINDINGS_SCHEMA = {
    "type": "object",
    "required": ["findings"],
    "properties": {"findings": {"type": "array", "items": _FINDING}},
}


def review_skill(folder: Path, findings_file: Path | None) -> Review:
    findings = lint_skill(folder)
    if findings_file:
        findings += _reviewer_findings(folder, findings_file)
    return Review(grade(findings, reviewed=findings_file is not None), tuple(findings))


def _reviewer_findings(folder: Path, path: Path) -> list[Finding]:
    document = read_document(path)
    validate(document, FINDINGS_SCHEMA, str(path))
    texts = {
        path_text(file.path): clean_text(file.data.decode("utf-8", "replace"))
        for file in read_skill(folder).files
    }
    findings: dict[tuple[object, ...], Finding] = {}
    refusals = []
    for index, entry in enumerate(document["findings"]):
        pattern, quote = entry["pattern"], entry["quote"]
        names = _files_meant(entry.get("file"), texts, folder)
        location = _locate(quote, names, texts)
        if location:
            finding = Finding(pattern, PRIORITIES[pattern], *location, entry["problem"], entry["fix"], quote)
            # The same finding given twice must not cost a grade.
            findings.setdefault((pattern, *location, *quote.split()), finding)
        elif names:
            where = entry.get("file", "the skill")
            refusals.append(f"findings[{index}]: the quotation {one_line(quote, 80)!r} is not in {where}.")
        else:
            refusals.append(f"findings[{index}]: the skill has no file {entry['file']!r}.")
    if refusals:
        remedy = "Quote the skill's own words exactly, from a file inside it, or drop the finding."
        raise UserError(f"{path}: {' '.join(refusals)} {remedy}")
    return list(findings.values())


def _files_meant(given: str | None, texts: Mapping[str, str], folder: Path) -> list[str]:
    """The named file, from the skill's folder or from the current one. With no name, all of them."""
    if given is None:
        return sorted(texts, key=lambda name: name != SKILL_FILE)
    if given in texts:
        return [given]
    bases = {path_text(base) for base in (os.path.abspath(folder), os.path.realpath(folder))}
    meant = {os.path.normpath(os.path.join(start, given)) for start in (*bases, path_text(os.getcwd()))}
    return [name for name in texts if any(os.path.normpath(f"{base}/{name}") in meant for base in bases)]


def _locate(quote: str, names: list[str], texts: Mapping[str, str]) -> tuple[str, int] | None:
    words = re.compile(r"\s+".join(map(re.escape, quote.split())))
    for name in names:
        found = words.search(texts[name])
        if found:
            return name, texts[name].count("\n", 0, found.start()) + 1
    return None
