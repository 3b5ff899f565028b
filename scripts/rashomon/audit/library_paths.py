"""From the paths that the user gave an audit to the skills, plugins and files that they stand for."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from rashomon.audit.library_imports import imported, page_text
from rashomon.authoring.lint import find_skills
from rashomon.claude.settings import ROOT_PAGES
from rashomon.errors import UserError
from rashomon.instructions.plugin import MANIFEST, plugin_of, read_plugin
from rashomon.instructions.skill import SKILL_FILE, absolute, skill_file_name, skill_folder
from rashomon.model.arm import SKILLS, PartKind
from rashomon.subjects.skill import is_project_code
from rashomon.subjects.subject import label_of


@dataclass
class LibraryPaths:
    given: list[Path]
    skills: dict[Path, Path | None] = field(default_factory=dict)  # each folder, with its plugin's
    files: list[Path] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)

    @property
    def plugins(self) -> list[Path]:
        return list(dict.fromkeys(filter(None, self.skills.values())))


def library_paths(root: Path, paths: Sequence[Path]) -> LibraryPaths:
    found = LibraryPaths(list(dict.fromkeys(map(_as_typed, paths))) or _of_the_project(root))
    for path in found.given:
        if (path / MANIFEST).is_file():
            parts = read_plugin(path).named_parts()
            found.skills.update({path / part.path: path for part in parts if part.kind is PartKind.SKILL})
        elif path.is_dir() or path.name.lower() == SKILL_FILE.lower():
            for folder in find_skills([path]):
                _add_skill(root, folder, found)
        elif not path.exists():
            raise UserError(
                f"{path} does not exist. Give a folder of skills, a plugin or an instruction file."
            )
        elif not any(map(path.samefile, found.files)):
            found.files.append(path)
    return found


def _as_typed(path: Path) -> Path:
    """In full, but not through its links: .claude/skills may be one, and is still where the skills load."""
    return Path(os.path.abspath(os.path.expanduser(path)))


def loaded_at_start(root: Path) -> list[Path]:
    """The project's CLAUDE.md, or else its AGENTS.md, and then all that these import."""
    files = [root / name for name in ROOT_PAGES if (root / name).is_file()]
    if not files and (root / "AGENTS.md").is_file():
        files = [root / "AGENTS.md"]
    imports = [page for file in files for page in imported(root, file, page_text(file))]
    return list(dict.fromkeys(files + imports))


def _of_the_project(root: Path) -> list[Path]:
    # Another import, such as a README, may be there for people too, and no trial shows what they need.
    files = [page for page in loaded_at_start(root) if page.name in ("CLAUDE.md", "AGENTS.md")]
    has_skills = any(folder.is_dir() and skill_file_name(folder) for folder in (root / SKILLS).glob("*"))
    if not (files or has_skills):
        raise UserError(
            f"The project has no CLAUDE.md, and no skill in {SKILLS}. "
            "Give a folder of skills, a plugin or an instruction file."
        )
    return [root / SKILLS, *files] if has_skills else files


def _add_skill(root: Path, folder: Path, found: LibraryPaths) -> None:
    try:
        skill_folder(folder)
    except UserError as problem:
        found.notices.append(f"Left out: {problem}")
        return
    if folder.is_relative_to(root / SKILLS) and folder.parent != root / SKILLS:
        found.notices.append(f"Left out: Claude Code does not look as deep as {label_of(root, folder)}.")
    elif folder.parent == root / SKILLS:
        found.skills[folder] = None
    elif root.is_relative_to(absolute(folder)) or is_project_code(root, folder):
        found.notices.append(
            f"Left out: removing the skill in {folder.name} would delete the project's own files with it. "
            "To see which of its rules are needed, use `rashomon probe`."
        )
    else:
        found.skills[absolute(folder)] = plugin_of(absolute(folder))
