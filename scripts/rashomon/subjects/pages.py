"""The prose of an instruction, as a model is given it to read."""

from __future__ import annotations

from collections.abc import Mapping

from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.arm import Arm
from rashomon.model.task import File

Pages = Mapping[str, str]  # each Markdown file's text by its name, the main one first


def page_files(arm: Arm) -> dict[str, File]:
    files = arm.named_files
    if not arm.folder:  # one instruction file, though links may give it several names
        return {name: file for name, file in files.items() if file.text == arm.files[0].text}
    others = [name for name, file in files.items() if name.lower().endswith(".md") and not file.ignored]
    return {name: files[name] for name in (SKILL_FILE, *others)}


def pages_of(arm: Arm) -> Pages:
    """A page that has several names, as through a link, comes once."""
    first_names: dict[str, str] = {}
    for name, file in page_files(arm).items():
        first_names.setdefault(file.text, name)
    return {name: text for text, name in first_names.items()}
