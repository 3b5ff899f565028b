"""Links in a skill's Markdown that lead nowhere."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from rashomon.instructions.fences import fenced
from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.instructions.skill import EVALS, SKILL_FILE, path_text
from rashomon.model.review import Finding, Severity

# Code spans, comments and escaped brackets show a link without making one. No span leaves its paragraph.
_SHOWN = re.compile(
    r"\\.|(?<!`)(`+)(?!`)(?:[^\n]|\n(?![ \t]*\n)){1,2000}?(?<!`)\1(?!`)|<!--(?s:.*?)(?:-->|\Z)"
)
_TARGET = r"(?:<(?P<{0}_angled>[^<>\n]+)>|(?P<{0}>(?:[^\s()]|\([^\s()]*\))+))"
_TITLE = r"""(?:[ \t]+["'(][^\n]{0,300}?["')])?[ \t]*"""
_LINK = re.compile(
    rf"\[(?:[^\[\]]|\[[^\[\]]*\])*\]\([ \t]*{_TARGET.format('inline')}{_TITLE}\)"
    rf"|^ {{0,3}}\[[^\^\[\]\n][^\[\]\n]*\]:[ \t]*{_TARGET.format('defined')}{_TITLE}$",
    re.MULTILINE,
)
# A URL, a path outside the skill's control, or a placeholder that the agent is to fill in.
_UNKNOWABLE = re.compile(r"^(?:[A-Za-z][\w+.-]*:|[/~]|www\.)|[${}<>*…]|\.\.\.")
_SKILL_DIR = "${CLAUDE_SKILL_DIR}/"


def link_findings(folder: Path, text: str) -> list[Finding]:
    """For SKILL.md, whose text is given, and every Markdown file of the skill that links lead to."""
    findings = []
    pending, seen = [(SKILL_FILE, text)], {os.path.realpath(folder / SKILL_FILE)}
    for name, content in pending:
        lines_of = defaultdict(list)
        for line, target in _links(content):
            lines_of[target].append(line)
        for target, lines in lines_of.items():
            path = _destination(folder, name, target)
            problem = _problem(folder, path)
            if problem:
                rule, cause, fix = problem
                file, message = path_text(name), f"The link to {target} {cause}."
                findings += [
                    Finding(rule, Severity.WARNING, file, n, message, fix) for n in sorted(set(lines))
                ]
            elif _is_page_of_skill(folder, path) and (real := os.path.realpath(folder / path)) not in seen:
                seen.add(real)
                pending.append((path, (folder / path).read_bytes().decode("utf-8", "replace")))
    return findings


def _links(text: str) -> Iterator[tuple[int, str]]:
    page = parse_front_matter(text)
    lines = page.body.split("\n")
    prose = "\n".join("" if code else line for line, code in zip(lines, fenced(lines)))
    prose = _SHOWN.sub(_blanked, prose)
    line, position = page.body_line, 0
    for link in _LINK.finditer(prose):
        group = link.lastgroup or 0
        line += prose.count("\n", position, link.start(group))
        position = link.start(group)
        target = re.split("[#?]", link.group(group))[0].replace("\\_", "_")
        is_path = "." in target or "/" in target  # unlike `[title](url)` and `[Note]: careful`
        if is_path and not _UNKNOWABLE.search(target.removeprefix(_SKILL_DIR)):
            yield line, target


def _blanked(shown: re.Match[str]) -> str:
    text = shown.group()
    return text if text[0] == "\\" and text[1] not in "[]`" else "*" + "\n" * text.count("\n")


def _destination(folder: Path, source: str, target: str) -> str:
    """Relative to the skill's folder. An agent tries from the linking file, and from that folder."""
    bases = [""] if target.startswith(_SKILL_DIR) else [os.path.dirname(source), ""]
    target = target.removeprefix(_SKILL_DIR)
    # A file name is UTF-8 on the disk, whatever the locale says.
    spellings = [os.fsdecode(spelling.encode()) for spelling in (unquote(target), target)]
    paths = [os.path.normpath(os.path.join(base, spelling)) for base in bases for spelling in spellings]
    return next((path for path in paths if os.path.exists(folder / path)), paths[0])


def _problem(folder: Path, path: str) -> tuple[str, str, str] | None:
    if not os.path.exists(folder / path):
        return "dead-link", "leads to no file", "Add the file, or mend the path, letter case included."
    if Path(path).parts[:1] == (EVALS,):
        return "link-to-evals", "leads into evals/, which trials never see", "Move the file out of evals/."
    return None


def _is_page_of_skill(folder: Path, path: str) -> bool:
    return path.lower().endswith(".md") and not path.startswith("..") and (folder / path).is_file()
