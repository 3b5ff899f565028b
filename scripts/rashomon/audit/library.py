"""A library: many skills and instruction files as one arm, and the items that an audit may take out of it."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from rashomon.audit.library_imports import imported, page_text
from rashomon.audit.library_items import in_skill_list, keeping, patch_home, skill_item, without_shared_skills
from rashomon.audit.library_paths import LibraryPaths, loaded_at_start
from rashomon.claude.settings import ROOT_PAGES
from rashomon.errors import UserError
from rashomon.instructions.passages import lines_of, sections
from rashomon.instructions.plugin import front_matter
from rashomon.instructions.skill import SKILL_FILE, Skill
from rashomon.model.arm import SKILLS, Arm, PartKind
from rashomon.model.item import Item, ItemKind
from rashomon.model.task import File, Suite
from rashomon.subjects.file import file_subject
from rashomon.subjects.plugin import plugin_arm, read_plugin_without
from rashomon.subjects.skill import read_skill_without, revealing_paths, skill_arm
from rashomon.subjects.subject import Subject, excluding, in_project, label_of
from rashomon.workspace.checkout import Checkout

_ALWAYS_SENT = (*ROOT_PAGES, "AGENTS.md")


def library_subject(
    checkout: Checkout, paths: LibraryPaths, suite: Suite, keep: Sequence[str], model: str | None
) -> Subject:
    """Both arms are the full set, and the study takes items out. `source` is where a patch applies."""
    root, home = checkout.root, patch_home(checkout.root, paths)
    groups = [
        _skills_outside_plugins(
            checkout, [f for f, plugin in paths.skills.items() if not plugin], suite, home
        )
    ]
    groups += [_plugin(checkout, folder, paths, suite, home) for folder in paths.plugins]
    notices = list(paths.notices)
    for path in paths.files:
        subject = _file(checkout, path, suite)
        if any(file.path == subject.name for arm, _ in groups for file in arm.files):
            notices.append(f"Left out: {label_of(root, path)}, since another path supplies {subject.name}.")
            continue
        of_the_file, about_imports = _sections(root, subject, paths, path.resolve().relative_to(home))
        groups.append((subject.candidate, of_the_file))
        notices += about_imports
    items, about_sharing = without_shared_skills([item for _, of_group in groups for item in of_group], home)
    notices += about_sharing
    if not items:
        raise UserError(" ".join(["There is no skill or section to audit in those paths.", *notices]))
    if twice := [name for name, count in Counter(item.name for item in items).items() if count > 1]:
        raise UserError(f"Two items are named {twice[0]}, and a trial can have only one. Audit them apart.")
    arm = _joined([arm for arm, _ in groups])
    items, about_room = in_skill_list(root, arm, keeping(items, keep), model)
    name = ", ".join(label_of(root, path) for path in paths.given)
    return Subject("set", name, arm, arm, home, notices=(*notices, *about_room), items=tuple(items))


def _skills_outside_plugins(
    checkout: Checkout, folders: Sequence[Path], suite: Suite, home: Path
) -> tuple[Arm, list[Item]]:
    root, skills = checkout.root, [read_skill_without(folder, suite.sources) for folder in folders]
    if not skills:
        return Arm(""), []
    arms = [
        skill_arm(Arm(""), skill, _folder_in_trials(root, folder), skill.name, force_load=False)
        for folder, skill in zip(folders, skills)
    ]
    items = [skill_item(arm, arm.parts[0], folder, home) for arm, folder in zip(arms, folders)]
    # One pass over the checkout finds the copies of all the skills.
    names = {name for skill in skills for name in (skill.name, skill.front_matter.text("name")) if name}
    only_text = Skill(skills[0].name, tuple(file for file in skills[0].files if file.path == SKILL_FILE))
    revealing = chain(
        revealing_paths(checkout, [], only_text, names),
        *((root / arm.folder, f, f.with_name(f"{f.name}-workspace")) for arm, f in zip(arms, folders)),
    )
    return excluding(_joined(arms), revealing), items


def _folder_in_trials(root: Path, folder: Path) -> str:
    """A package's own skills stay in their package."""
    inside = in_project(root, folder) or ""
    return inside if inside.endswith(f"/{SKILLS}/{folder.name}") else f"{SKILLS}/{folder.name}"


def _plugin(
    checkout: Checkout, folder: Path, paths: LibraryPaths, suite: Suite, home: Path
) -> tuple[Arm, list[Item]]:
    """All else in the plugin is on both sides of every pair."""
    arm = plugin_arm(checkout, read_plugin_without(folder, suite.sources), folder, "")
    skills = ((part, folder / part.path.removeprefix(f"{arm.folder}/")) for part in arm.parts)
    return arm, [skill_item(arm, part, path, home) for part, path in skills if path in paths.skills]


def _file(checkout: Checkout, path: Path, suite: Suite) -> Subject:
    subject = file_subject(checkout, path, prompts=[task.prompt for task in suite.tasks])
    if [part.kind for part in subject.candidate.parts] != [PartKind.INSTRUCTIONS]:
        raise UserError(f"An audit takes instruction files, and {path} is not one. Use `rashomon file`.")
    return subject


def _sections(
    root: Path, subject: Subject, paths: LibraryPaths, source: Path
) -> tuple[list[Item], list[str]]:
    """The file's items, and notices about what they import."""
    name, arm = subject.name, subject.candidate
    file, audited = arm.named_files[name], {path.resolve() for path in paths.files}
    lines, titles = lines_of(file.text), Counter[str]()
    always_sent = _is_always_sent(root, file)
    items, notices = [], []
    for title, span in sections(name, file.text):
        titles[title] += 1
        label = f"{name}#{title}" if titles[title] == 1 else f"{name}#{title} ({titles[title]})"
        text = "".join(lines[span.start_line - 1 : span.end_line]).replace("\r", "").lstrip("\ufeff")
        pages = imported(root, root / name, text)
        if needed := [label_of(root, page) for page in pages if page in audited]:
            if len(text.split()) > 1:  # it has more than the import
                notices.append(
                    f"Left out: {label} must stay, since it imports {needed[0]}, which is audited."
                )
            continue
        if unaudited := [label_of(root, page) for page in pages if page.suffix == ".md"]:
            notices.append(
                f"{label} is tested and measured together with what it imports. To audit the sections of "
                f"{', '.join(unaudited)}, give each such file as a path too."
            )
        size = len(text) + sum(len(page_text(page)) for page in pages)
        items.append(
            Item(
                label,
                ItemKind.SECTION,
                span,
                arm.parts[0].label,
                size=size,
                always_sent=size if always_sent else 0,
                imports=bool(pages),
                source=source.as_posix(),
            )
        )
    return items, notices


def _is_always_sent(root: Path, file: File) -> bool:
    is_rule = file.path.startswith(".claude/rules/") and "paths" not in front_matter(file).fields
    at_start = {page.resolve() for page in loaded_at_start(root)}
    return is_rule or file.path in _ALWAYS_SENT or (root / file.path).resolve() in at_start


def _joined(arms: Sequence[Arm]) -> Arm:
    tuples = ("files", "plugins", "parts", "excluded", "blind_paths", "blind_names", "withdrawn")
    joined = {name: tuple(dict.fromkeys(chain(*(getattr(arm, name) for arm in arms)))) for name in tuples}
    servers = {name: one for arm in arms for name, one in json.loads(arm.mcp_servers or "{}").items()}
    switches = (json.loads(arm.settings or "{}").get("enabledPlugins", {}) for arm in arms)
    installed = {name: on for enabled in switches for name, on in enabled.items()}
    return replace(
        Arm("the full set"),
        declared_model=", ".join(sorted({arm.declared_model for arm in arms} - {""})),
        mcp_servers=json.dumps(servers) if servers else "",
        settings=json.dumps({"enabledPlugins": installed}) if installed else "",
        **joined,  # type: ignore[arg-type]
    )
