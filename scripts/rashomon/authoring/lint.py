"""What a script can know about a skill.

An error means that Claude Code does not load the skill, drops some of its front matter, or has no
description by which the model could pick it. Everything else is a warning.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from rashomon.authoring.lint_fields import error, field_findings, warning
from rashomon.authoring.lint_links import link_findings
from rashomon.errors import UserError
from rashomon.instructions.frontmatter import clean_text, parse_front_matter
from rashomon.instructions.skill import LITTER, SKILL_FILE, absolute, path_text, skill_file_name
from rashomon.model.review import Finding

LARGEST_SKILL_FILE = 1_000_000  # bytes; Claude Code skips a larger one
ADVISED_LINES = 500
_NOT_SEARCHED = LITTER | {"node_modules"}
# A skill below one of these is a test's input, and often broken on purpose.
TEST_FOLDERS = ("test", "tests", "__tests__", "fixtures", "__fixtures__", "testdata", "test_data", "evals")


def find_skills(paths: Iterable[Path]) -> list[Path]:
    """The skills at or below these paths. One that several paths or links lead to is listed once."""
    skills: dict[Path, Path] = {}
    for path in paths:
        for folder in _skills_below(Path(os.path.expanduser(path))):
            skills.setdefault(folder.resolve(), folder)
    return list(skills.values())


def _skills_below(path: Path) -> list[Path]:
    if path.name.lower() == SKILL_FILE.lower() and path.is_file():
        return [path.parent]
    if not path.is_dir():
        cause = "is not a folder" if path.exists() else "does not exist"
        raise UserError(f"{path} {cause}. Give a skill's folder, or a folder of skills.")
    skills, seen = [], set(path.resolve().parents)
    skips_tests = path.resolve().name.lower() not in TEST_FOLDERS
    # Links wait until the end, so that a skill is reported under its own path where it has one.
    folders = [path]
    links: list[Path] = []
    while folders or links:
        folder = folders.pop() if folders else links.pop(0)
        real = folder.resolve()
        if real in seen:
            continue
        seen.add(real)
        if skill_file_name(folder):
            skills.append(folder)
            continue
        if skips_tests and folder.name.lower() in TEST_FOLDERS and real.parent.name != "skills":
            continue
        for child in sorted(folder.iterdir()):
            if child.name not in _NOT_SEARCHED and child.is_dir():
                (links if child.is_symlink() else folders).append(child)
    if not skills:
        raise UserError(f"There is no {SKILL_FILE} in or below {path}. Check the path.")
    return sorted(skills)


def lint_skill(folder: Path) -> list[Finding]:
    try:
        findings = list(_findings(absolute(folder)))
    except OSError as problem:
        message = f"Cannot read {problem.filename}: {problem.strerror}."
        findings = [error("unreadable", 1, message, "Make it a file that you can read.")]
    return sorted(findings, key=lambda finding: (finding.file != SKILL_FILE, finding.file, finding.line))


def _findings(folder: Path) -> Iterator[Finding]:
    spelling = skill_file_name(folder) or SKILL_FILE
    path = folder / spelling
    if spelling != SKILL_FILE:
        message = f"On Linux, Claude Code does not find a skill whose file is named {spelling}."
        yield replace(error("file-name", 1, message, f"Rename it to {SKILL_FILE}."), file=spelling)
    elif not path.is_file():
        yield error(
            "unreadable", 1, f"{SKILL_FILE} is missing, a folder or a broken link.", "Make it a file."
        )
    elif os.path.getsize(path) > LARGEST_SKILL_FILE:
        message = f"Claude Code skips a {SKILL_FILE} of over {LARGEST_SKILL_FILE:,} bytes."
        yield error("too-large", 1, message, "Move reference material to files that it links to.")
    else:
        yield from _content_findings(folder, path.read_bytes())


def _content_findings(folder: Path, data: bytes) -> Iterator[Finding]:
    raw = data.decode("utf-8", "replace")
    text = clean_text(raw)
    if not text.strip():
        yield error("empty", 1, "The file is empty.", "Write the front matter and the instructions.")
        return
    if text.lstrip("\ufffd\0").startswith(("-\0-\0-", "---\r")):
        message = "Claude Code finds no front matter in a file that is UTF-16 or has bare CR line ends."
        yield error("encoding", 1, message, "Save it as UTF-8, with LF or CRLF line ends.")
        return
    try:
        data.decode("utf-8")
    except UnicodeDecodeError as problem:
        line = data.count(b"\n", 0, problem.start) + 1
        yield warning("encoding", line, "This is not UTF-8, so the model sees � here.", "Save it as UTF-8.")
    page, lines = parse_front_matter(raw), text.rstrip("\n").split("\n")
    yield from field_findings(page, lines, path_text(folder.name))
    if not page.body.strip():
        yield warning("no-body", len(lines), "There are no instructions.", "Write them below the `---`.")
    if len(lines) > ADVISED_LINES:
        message = f"The file has {len(lines):,} lines, and the spec advises at most {ADVISED_LINES}."
        yield warning("size", ADVISED_LINES + 1, message, "Move what few tasks need to linked files.")
    yield from link_findings(folder, text)
