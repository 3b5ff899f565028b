"""The front doors' part: two arms for a skill, a prompt or an instruction file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from rashomon.authoring.skill import SKILL_FILE, Skill, absolute, is_skill_content, read_skill
from rashomon.errors import UserError
from rashomon.files import read_bytes, read_text
from rashomon.host.checkout import files_at
from rashomon.scoring.checks import Check
from rashomon.store.home import HOME
from rashomon.store.manifest import SKILLS, Arm
from rashomon.store.task import File, Suite

_MENTIONED_TEXT_FILE = re.compile(r"[\w./-]+\.(?:md|markdown|txt|prompt)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Arms:
    subject: str
    baseline: Arm
    candidate: Arm
    source: Path | None = None
    hidden: tuple[Path, ...] = ()  # what holds either instruction, and must stay out of the snapshot


def in_project(root: Path, path: Path) -> str | None:
    """The path from the repository's root, as typed if that stays inside, or else through its links."""
    for form in (Path(os.path.abspath(path)), absolute(path), Path(os.path.realpath(path))):
        if form.is_relative_to(root):
            return form.relative_to(root).as_posix()
    return None


def skill_arm(skill: Skill, name: str, label: str, force_load: bool) -> Arm:
    prefix = ""
    if force_load or skill.user_only:
        by_command = skill.user_invocable and not re.search(r"\s", name)
        prefix = f"/{name}" if by_command else f"Use the {name} skill for this."
    return Arm(label, tuple(replace(f, path=f"{SKILLS}/{name}/{f.path}") for f in skill.files), prefix=prefix)


def skill_arms(root: Path, folder: Path, skill: Skill, against: str, force_load: bool) -> Arms:
    arms = Arms(
        skill.name,
        Arm("no skill"),
        skill_arm(skill, skill.name, str(in_project(root, folder) or folder), force_load),
        folder,
        (folder,),
    )
    if against.lower() == "none":
        return arms
    other = Path(against).expanduser()
    # A branch may share its name with a folder, such as `docs`. Only a skill's folder wins over a ref.
    if (other / SKILL_FILE).exists() or (other.name == SKILL_FILE and other.exists()):
        baseline = skill_arm(read_skill(other), skill.name, against, force_load)
        return replace(arms, baseline=baseline, hidden=(folder, other.parent if other.is_file() else other))
    # A draft, or a skill from elsewhere, is compared with the one that it would replace.
    places = dict.fromkeys(filter(None, (in_project(root, folder), f"{SKILLS}/{skill.name}")))
    for place in places:
        found = [File.of(*file) for file in files_at(root, against, "" if place == "." else place)]
        files = sorted((file for file in found if is_skill_content(file.path)), key=lambda file: file.path)
        if any(file.path == SKILL_FILE for file in files):
            old = Skill(skill.name, tuple(files))
            return replace(arms, baseline=skill_arm(old, skill.name, f"the version at {against}", force_load))
    raise UserError(f"{against} has no skill at {' or '.join(places)}. For a new skill use --against none.")


def file_arms(root: Path, path: Path, against: str, place: str | None) -> Arms:
    read_text(path)  # Claude Code would load UTF-16 as noise, and the file would seem useless
    inside = in_project(root, path)
    subject = in_project(root, Path(place)) if place else inside
    if not place and (not inside or inside.startswith(f"{HOME}/")):
        subject = path.name if path.name in ("CLAUDE.md", "AGENTS.md") else None
    if not subject:
        raise UserError(f"Say where in the project {path} belongs, such as --as .claude/rules/{path.name}.")
    # A link such as CLAUDE.md -> AGENTS.md is one file under two names, which the snapshot sorts out.
    hidden = (path,) if inside != subject else ()
    arms = Arms(
        subject, Arm("no file"), Arm(str(inside or path), (File.of(subject, read_bytes(path)),)), path, hidden
    )
    if against.lower() == "none":
        return arms
    if (other := Path(against).expanduser()).is_file():
        baseline = Arm(against, (File.of(subject, read_bytes(other)),))
        same_place = os.path.realpath(other) == os.path.realpath(root / subject)
        return replace(arms, baseline=baseline, hidden=hidden if same_place else (*hidden, other))
    found = [data for name, data, _ in files_at(root, against, subject) if not name]
    if not found:
        raise UserError(f"{against} has no file {subject}. For a new file use --against none.")
    return replace(arms, baseline=Arm(f"the version at {against}", (File.of(subject, found[0]),)))


def prompt_arms(root: Path, original: str, optimized: str, replacements: Sequence[Sequence[str]]) -> Arms:
    texts, hidden = [], []
    for given in (original, optimized):
        is_file = os.path.isfile(given)
        if not is_file and _MENTIONED_TEXT_FILE.fullmatch(given):
            raise UserError(f"There is no file {given}. Give an existing file, or the prompt's text.")
        texts.append((read_text(Path(given)) if is_file else given).strip())
        hidden += [Path(given)] if is_file else []
    if not all(texts):
        raise UserError("A prompt is empty. Give its text, or a file that holds it.")
    # Laid into the arms by name, a file that a prompt refers to is there even if git ignores it.
    before, after = (dict(_mentioned_files(root, text)) for text in texts)
    for path, draft in replacements:
        name = in_project(root, Path(path))
        if name is None:
            raise UserError(f"{path} is outside the repository, where trials cannot read. Copy it inside.")
        before[name], after[name] = (
            File.of(name, read_bytes(Path(path))),
            File.of(name, read_bytes(Path(draft))),
        )
        hidden.append(Path(draft))
    baseline, candidate = (
        Arm(label, tuple(files[name] for name in sorted(files)), text)
        for label, files, text in zip(("the original", "the optimized prompt"), (before, after), texts)
    )
    return Arms("prompt", baseline, candidate, hidden=tuple(hidden))


def _mentioned_files(root: Path, text: str) -> Iterator[tuple[str, File]]:
    for word in {word for word in text.split() if len(word) < 500}:
        for mention in _MENTIONED_TEXT_FILE.findall(word):
            name = in_project(root, root / mention)
            if name and os.path.isfile(root / name) and not name.startswith(".git/"):
                yield name, File.of(name, read_bytes(root / name))


def all_checks(suite: Suite) -> tuple[Check, ...]:
    """A prompt is its own task, so it takes every check of the suite."""
    checks = {check.id: check for check in suite.checks}
    for task in suite.tasks:
        for check in task.checks:
            if check not in checks.values():
                name = f"{task.id}.{check.id}" if check.id in checks else check.id
                checks[name] = replace(check, id=name)
    return tuple(checks.values())
