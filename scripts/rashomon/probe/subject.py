"""How a probe's arms differ from those of an ordinary comparison."""

from __future__ import annotations

import os
import shlex
from dataclasses import replace

from rashomon.claude.settings import ROOT_PAGES
from rashomon.errors import UserError
from rashomon.instructions.frontmatter import clean_text
from rashomon.instructions.imports import import_paths
from rashomon.model.task import File
from rashomon.subjects.subject import Subject
from rashomon.workspace.checkout import Checkout


def always_loads(subject: Subject) -> bool:
    """To tell the agent to read such a file would give it more attention than it usually gets."""
    # The one notice that an AGENTS.md can have says that CLAUDE.md keeps it from loading.
    return subject.name in ROOT_PAGES or (subject.name == "AGENTS.md" and not subject.notices)


def against_its_imports(checkout: Checkout, subject: Subject) -> Subject:
    """The baseline keeps a CLAUDE.md with the imports alone, as the author would after cutting every rule.
    With no such file it would read AGENTS.md instead, and a rule that stands in both would seem redundant."""
    page = checkout.root / subject.name
    if page.name != "CLAUDE.md":
        return subject
    text = clean_text(subject.candidate.files[0].text)
    imports = [name for name in import_paths(text) if (page.parent / name).is_file()]
    if imports and all(word.startswith("@") for word in text.split()):
        target = shlex.quote(os.path.normpath(page.parent / imports[0]))
        raise UserError(
            f"CLAUDE.md only imports other files. Probe what it imports: `rashomon probe {target}`."
        )
    supplied = {file.path for file in subject.candidate.files}
    if not imports and not any(name.endswith("AGENTS.md") for name in checkout.entries.keys() - supplied):
        return subject
    lines = ["# Project", *("@" + name.replace(" ", "\\ ") for name in imports)]
    files = tuple(File(file.path, "\n".join(lines) + "\n") for file in subject.candidate.files)
    baseline = replace(subject.baseline, label="none of its own text", files=files)
    return replace(subject, baseline=baseline, notices=())
