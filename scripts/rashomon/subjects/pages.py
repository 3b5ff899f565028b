"""The prose of an instruction, as a model is given it to read."""

from __future__ import annotations

from collections.abc import Mapping

from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.arm import Arm

Pages = Mapping[str, str]  # each Markdown file's text by its name, the main one first


def pages_of(arm: Arm) -> Pages:
    files = arm.named_files
    if not arm.folder:  # one instruction file, though links may give it several names
        return {arm.files[0].path: arm.files[0].text}
    others = [name for name, file in files.items() if name.lower().endswith(".md") and not file.ignored]
    return {name: files[name].text for name in (SKILL_FILE, *others)}
