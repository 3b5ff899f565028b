"""What an edit may not do. The mender reads what trials printed, which anyone could have written."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from rashomon.authoring.lint_fields import field_findings
from rashomon.improve.edits import Edit, Refused, applied
from rashomon.instructions.fences import fenced
from rashomon.instructions.frontmatter import clean_text, parse_front_matter
from rashomon.instructions.imports import import_paths
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.review import Severity
from rashomon.subjects.pages import Pages
from rashomon.system.secrets import Secrets

COPIED_WORDS = 8
MOST_ADDED = 1500  # characters
# Claude Code runs !`command` as it loads a skill, and ```!command``` even in the middle of a sentence.
_COMMAND = re.compile(r"```!(?:.*?```)?|(?<!\w)!`[^`]*`?", re.DOTALL)
# Whoever reviews the rendered page sees no comment and no link definition.
_HIDDEN = re.compile(r"<!--(?s:.*?-->)?|^ {0,3}\[[^]\n]+\]:.*|[\U000e0100-\U000e01ef]", re.MULTILINE)
# Scripts that are written without spaces have no other unit than the character.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


def checked(pages: Pages, edit: Edit, sources: Iterable[str]) -> Pages:
    """The pages with the edit made. `sources` are the task and what its checks printed."""
    if len(edit.new) - len(edit.old) > MOST_ADDED:
        raise Refused(f"It adds more than {MOST_ADDED:,} characters.")
    if Secrets(()).found_in(edit.new):  # the user's own have become stand-ins by now
        raise Refused("It holds a secret.")
    edited = applied(pages, edit)
    require_sound(pages, edited)
    new_runs = _word_runs(edit.new) - _word_runs("\n".join(pages.values()))
    if any(new_runs & _word_runs(source) for source in sources):
        raise Refused(f"It copies {COPIED_WORDS} words in a row from the task or a check's output.")
    return edited


def require_sound(pages: Pages, edited: Pages) -> None:
    if edited == pages:
        raise Refused("It changes nothing.")
    for name, before in pages.items():
        if edited[name] != before and (fault := _fault(name, before, edited[name])):
            raise Refused(fault)


@lru_cache(maxsize=256)  # the study reads every earlier edit again before each step
def _fault(name: str, before: str, after: str) -> str:
    if _other_fields(after) != _other_fields(before):
        return "It changes front matter other than the description."
    if _beyond_prose(after) != _beyond_prose(before):
        return "It adds, changes or removes a code block, a command, an @import or hidden text."
    if name == SKILL_FILE and (errors := lint_errors(after)):
        return f"It fails lint: {errors[0]}"
    return ""


def lint_errors(skill_page: str) -> list[str]:
    front = parse_front_matter(skill_page)
    findings = field_findings(front, clean_text(skill_page).rstrip("\n").split("\n"), front.text("name"))
    return [finding.message for finding in findings if finding.severity is Severity.ERROR]


def _other_fields(text: str) -> object:
    front = parse_front_matter(text)
    return {**front.fields, "description": None}, [key for key, _ in front.keys], front.lost


def _beyond_prose(text: str) -> Counter[str]:
    text = clean_text(text)
    lines = text.split("\n")
    runs = itertools.groupby(zip(fenced(lines), lines), key=lambda marked: marked[0])
    blocks = ("\n".join(line for _, line in run).strip() for inside, run in runs if inside)
    invisible = (c for c in text if unicodedata.category(c) in ("Cc", "Cf", "Cs") and c not in "\t\n")
    return Counter(
        [*blocks, *_COMMAND.findall(text), *_HIDDEN.findall(text), *import_paths(text), *invisible]
    )


@lru_cache(maxsize=256)
def _word_runs(text: str) -> set[tuple[str, ...]]:
    words = _WORD.findall(unicodedata.normalize("NFKC", text).casefold())
    return set(zip(*(words[start:] for start in range(COPIED_WORDS))))
