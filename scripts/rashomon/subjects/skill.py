"""A skill against no skill, or against another version. One that lives in a plugin keeps its plugin."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from rashomon.errors import UserError
from rashomon.instructions.frontmatter import parse_front_matter
from rashomon.instructions.plugin import plugin_of
from rashomon.instructions.skill import EVALS, SKILL_FILE, Skill, is_skill_content, read_skill, skill_folder
from rashomon.model.arm import SKILLS, Arm, Part, PartKind
from rashomon.model.task import File
from rashomon.subjects.plugin import folder_at, plugin_arm, read_plugin_without
from rashomon.subjects.subject import (
    Notices,
    Subject,
    excluding,
    in_project,
    is_none,
    label_of,
    marking_ignored,
    with_ignored,
    without_answers,
)
from rashomon.workspace.checkout import SYMLINK, Checkout
from rashomon.workspace.commits import files_at

_UNUSED_PATHS = "paths-when-not-forced"
_PACKAGE_SIGNS = ("__init__.py", "pyproject.toml", "go.mod", "Cargo.toml", "index.js", "index.ts")


def skill_subject(
    checkout: Checkout,
    folder: Path,
    against: str = "none",
    force_load: bool = False,
    answers: Sequence[str] = (),
) -> Subject:
    """`answers` are the suite's own files, which may lie inside the skill or its plugin."""
    root, skill = checkout.root, read_skill_without(folder, answers)
    other = _other_folder(against)
    # A draft has no plugin of its own, but the skill that it would replace may.
    home = next((path for path in (folder, other) if path and plugin_of(path)), None)
    old, notices = None, _takes_source_along(root, folder)
    if other:
        old = read_skill_without(other, answers)
    elif not is_none(against):
        where, files = _files_at(root, folder, against, in_plugin=home is not None)
        files, lent = with_ignored(without_answers(files, where, answers), skill.files, where)
        old, notices = Skill(folder.name, files), notices + lent
    shared, path, name = _surroundings(checkout, skill.name, home, answers)
    candidate = skill_arm(replace(shared, label=label_of(root, folder)), skill, path, name, force_load)
    baseline = replace(shared, label="no skill")
    if old:
        label = against if other else f"the version at {against}"
        baseline = skill_arm(replace(shared, label=label), old, path, name, force_load)
    names = {skill.name, *(found.front_matter.text("name") for found in (skill, old) if found)} - {""}
    folders = [folder, *filter(None, [other])]
    candidate = excluding(candidate, revealing_paths(checkout, folders, skill, names))
    return Subject(
        "skill", skill.name, baseline, candidate, folder, revision=old is not None, notices=notices
    )


def read_skill_without(folder: Path, answers: Sequence[str]) -> Skill:
    skill = read_skill(folder)
    return replace(skill, files=marking_ignored(without_answers(skill.files, folder, answers), folder))


def skill_arm(shared: Arm, skill: Skill, path: str, name: str, force_load: bool) -> Arm:
    """`shared` with the skill in the folder `path`, where Claude Code calls it `name`."""
    prefix = ""
    if force_load or skill.user_only:
        by_command = skill.user_invocable and not re.search(r"\s", name)
        prefix = f"/{name}" if by_command else f"Use the {name} skill for this."
        skill = replace(skill, files=tuple(map(_offered_from_the_start, skill.files)))
    aliases = tuple(sorted({path.rpartition("/")[2], skill.front_matter.text("name")} - {"", name}))
    model = skill.front_matter.text("model")
    return replace(
        shared,
        files=(*shared.files, *(replace(file, path=f"{path}/{file.path}") for file in skill.files)),
        prefix=prefix,
        declared_model=shared.declared_model if model in ("", "inherit") else model,
        folder=path,
        parts=(*shared.parts, Part(PartKind.SKILL, name, path, aliases)),
        blind_paths=(*shared.blind_paths, path),
        blind_names=(*shared.blind_names, name, *aliases),
        withdrawn=shared.withdrawn if shared.plugins else (*shared.withdrawn, path),
    )


def revealing_paths(
    checkout: Checkout, folders: Sequence[Path], skill: Skill, names: set[str]
) -> Iterator[Path]:
    """All that would give the skill away: it, its copies, and the answers that skill-creator left."""
    root, workspaces = checkout.root, {f"{name}-workspace" for name in names}
    yield from (root / SKILLS / skill.name, root / ".claude" / "commands" / f"{skill.name}.md", *folders)
    yield from (folder.with_name(name) for folder in folders for name in workspaces)

    def is_copy(folder: str) -> bool:
        return bool(names & checkout.once(("skill names", folder), partial(_names_of_skill, root, folder)))

    for name, entry in checkout.entries.items():
        if "-workspace/" in name:
            yield from (root / above for above in Path(name).parents if above.name in workspaces)
        if entry.mode == SYMLINK:
            linked = (root / name, *(root / name).glob("*"), *(root / name).glob("skills/*"))
            yield from (folder for folder in linked if is_copy(str(folder)))
        elif name.endswith(SKILL_FILE) and is_copy(name.rpartition("/")[0]):
            copy = (root / name).parent
            # Outside a skills folder, a SKILL.md may sit in a package of the project, which the tasks need.
            skill_files = (*(file.path for file in skill.files), EVALS, "references")
            yield from [copy] if copy.parent.name == "skills" else (copy / path for path in skill_files)


def _surroundings(
    checkout: Checkout, name: str, home: Path | None, answers: Sequence[str]
) -> tuple[Arm, str, str]:
    """What both arms get, the skill's folder in a trial, and its name there."""
    if not home or not (folder := plugin_of(home)):
        return Arm(""), f"{SKILLS}/{name}", name
    plugin = checkout.once(("plugin", folder), lambda: read_plugin_without(folder, ()))
    files, inside = without_answers(plugin.files, folder, answers), home.relative_to(folder).as_posix()
    rest = tuple(f for f in files if not f.path.startswith((f"{inside}/", f"{inside}-workspace/")))
    arm = plugin_arm(checkout, replace(plugin, files=rest), folder, "")
    return replace(arm, parts=(), blind_names=()), f"{arm.folder}/{inside}", f"{plugin.name}:{home.name}"


def _offered_from_the_start(file: File) -> File:
    """With `paths:`, a skill cannot be invoked until the agent has touched such a file. The key is renamed
    and not removed, so that every line keeps its number."""
    front = parse_front_matter(file.text)
    if file.path != SKILL_FILE or "paths" not in front.fields:
        return file
    lines, index = file.text.split("\n"), front.line_of("paths") - 1
    lines[index] = lines[index].replace("paths", _UNUSED_PATHS, 1)
    return replace(file, text="\n".join(lines))


def as_written(file: File) -> File:
    """An arm's file as the author has it, for a patch."""
    return replace(file, text=file.text.replace(_UNUSED_PATHS, "paths", 1))


def _other_folder(against: str) -> Path | None:
    """A branch may share its name with a folder, such as `docs`. Only a skill's folder wins over a ref."""
    other = Path(os.path.expanduser(against))
    is_skill = (other / SKILL_FILE).exists() or (other.name == SKILL_FILE and other.exists())
    return skill_folder(other) if is_skill and not is_none(against) else None


def is_project_code(root: Path, folder: Path) -> bool:
    """Whether a skill's folder is also a package of the project."""
    is_package = any((folder / name).is_file() for name in _PACKAGE_SIGNS) and folder.parent.name != "skills"
    return is_package and in_project(root, folder) is not None


def _takes_source_along(root: Path, folder: Path) -> Notices:
    notice = (
        f"All of {label_of(root, folder)} counts as the skill, so the trials' project lacks that code. "
        "If the tasks need it, evaluate a copy of the skill's own files."
    )
    return (notice,) if is_project_code(root, folder) else ()


def _files_at(root: Path, folder: Path, ref: str, in_plugin: bool) -> tuple[Path, tuple[File, ...]]:
    """Where the skill was at `ref`, and its files."""
    # A draft, or a skill from elsewhere, is compared with the one that it would replace.
    paths = list(dict.fromkeys(filter(None, (in_project(root, folder), f"{SKILLS}/{folder.name}"))))
    versions = ((root / path, files_at(root, ref, path)) for path in paths)
    for path, found in [(folder, folder_at(folder, ref))] if in_plugin else versions:
        if any(file.path == SKILL_FILE for file in found):
            return path, tuple(file for file in found if is_skill_content(file.path))
    where = folder if in_plugin else " or ".join(paths)
    raise UserError(f"{ref} has no skill at {where}. For a new skill use --against none.")


def _names_of_skill(root: Path, path: str) -> set[str]:
    if not os.path.isfile((folder := root / path) / SKILL_FILE):
        return set()
    with (folder / SKILL_FILE).open("rb") as stream:
        return {folder.name, parse_front_matter(stream.read(16384)).text("name")}
