"""A library: many skills and instruction files as one arm, and the items that an audit may take out of it."""

from __future__ import annotations

import json
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

from rashomon.authoring.passages import lines_of, sections
from rashomon.authoring.plugin import front_matter
from rashomon.authoring.skill import SKILL_FILE, Skill, read_skill
from rashomon.errors import UserError
from rashomon.host.checkout import Checkout
from rashomon.store.arm import SKILLS, Arm, PartKind
from rashomon.store.item import Item, ItemKind
from rashomon.store.task import Suite
from rashomon.subjects.file import file_subject
from rashomon.subjects.library_items import in_skill_list, keeping, patch_home, skill_item
from rashomon.subjects.library_paths import LibraryPaths
from rashomon.subjects.plugin import plugin_arm, read_plugin_without
from rashomon.subjects.skill import skill_arm, skill_places
from rashomon.subjects.subject import Subject, excluding, in_project, label_of

_ALWAYS_SENT = ("CLAUDE.md", ".claude/CLAUDE.md", "AGENTS.md")


def library_subject(
    checkout: Checkout, paths: LibraryPaths, suite: Suite, keep: Sequence[str], model: str | None
) -> Subject:
    """Both arms are the full set, and the study takes items out. `source` is where a patch applies."""
    root, home = checkout.root, patch_home(checkout.root, paths)
    groups = [_own_skills(checkout, [f for f, plugin in paths.skills.items() if not plugin], home)]
    groups += [_plugin(checkout, folder, paths, suite, home) for folder in paths.plugins]
    groups += [_file(checkout, path, suite, home) for path in paths.files]
    items = [item for _, own in groups for item in own]
    if not items:
        raise UserError(" ".join(["There is no skill or section to audit in those paths.", *paths.notices]))
    if twice := [name for name, count in Counter(item.name for item in items).items() if count > 1]:
        raise UserError(f"Two items are named {twice[0]}, and a trial can have only one. Audit them apart.")
    arm = _joined([arm for arm, _ in groups])
    items, notices = in_skill_list(root, arm, keeping(items, keep), model)
    name = ", ".join(label_of(root, path) for path in paths.given)
    return Subject("set", name, arm, arm, home, notices=(*paths.notices, *notices), items=tuple(items))


def _own_skills(checkout: Checkout, folders: Sequence[Path], home: Path) -> tuple[Arm, list[Item]]:
    root, skills = checkout.root, [read_skill(folder) for folder in folders]
    if not skills:
        return Arm(""), []
    arms = [
        skill_arm(Arm(""), skill, _place(root, folder), skill.name, force_load=False)
        for folder, skill in zip(folders, skills)
    ]
    items = [skill_item(arm, arm.parts[0], folder, home) for arm, folder in zip(arms, folders)]
    # One pass over the checkout finds the copies of all the skills.
    names = {name for skill in skills for name in (skill.name, skill.front_matter.text("name")) if name}
    only_text = Skill(skills[0].name, tuple(file for file in skills[0].files if file.path == SKILL_FILE))
    places = chain(
        skill_places(checkout, [], only_text, names),
        *((root / arm.folder, f, f.with_name(f"{f.name}-workspace")) for arm, f in zip(arms, folders)),
    )
    return excluding(_joined(arms), places), items


def _place(root: Path, folder: Path) -> str:
    """A package's own skills stay in their package."""
    inside = in_project(root, folder) or ""
    return inside if inside.endswith(f"/{SKILLS}/{folder.name}") else f"{SKILLS}/{folder.name}"


def _plugin(
    checkout: Checkout, folder: Path, paths: LibraryPaths, suite: Suite, home: Path
) -> tuple[Arm, list[Item]]:
    """All else in the plugin is on both sides of every pair."""
    arm = plugin_arm(checkout, read_plugin_without(folder, suite.sources), folder, "")
    skills = ((part, folder / part.path.removeprefix(f"{arm.folder}/")) for part in arm.parts)
    return arm, [skill_item(arm, part, own, home) for part, own in skills if own in paths.skills]


def _file(checkout: Checkout, path: Path, suite: Suite, home: Path) -> tuple[Arm, list[Item]]:
    subject = file_subject(checkout, path, prompts=[task.prompt for task in suite.tasks])
    if [part.kind for part in subject.candidate.parts] != [PartKind.INSTRUCTIONS]:
        raise UserError(f"An audit takes instruction files, and {path} is not one. Use `rashomon file`.")
    return subject.candidate, list(_sections(subject, Path(os.path.realpath(path)).relative_to(home)))


def _sections(subject: Subject, source: Path) -> Iterator[Item]:
    name, arm = subject.name, subject.candidate
    file = arm.named_files[name]
    lines, titles = lines_of(file.text), Counter[str]()
    is_rule = name.startswith(".claude/rules/") and "paths" not in front_matter(file).fields
    for title, span in sections(name, file.text):
        titles[title] += 1
        size = len("".join(lines[span.start_line - 1 : span.end_line]).replace("\r", "").lstrip("\ufeff"))
        yield Item(
            f"{name}#{title}" + f" ({titles[title]})" * (titles[title] > 1),
            ItemKind.SECTION,
            span,
            arm.parts[0].label,
            size=size,
            always_sent=size if is_rule or name in _ALWAYS_SENT else 0,
            source=source.as_posix(),
        )


def _joined(arms: Sequence[Arm]) -> Arm:
    tuples = ("files", "plugins", "parts", "excluded", "blind_paths", "blind_names", "withdrawn")
    joined = {name: tuple(dict.fromkeys(chain(*(getattr(arm, name) for arm in arms)))) for name in tuples}
    servers = {name: one for arm in arms for name, one in json.loads(arm.mcp_servers or "{}").items()}
    switches = (json.loads(arm.settings or "{}").get("enabledPlugins", {}) for arm in arms)
    installed = {name: on for own in switches for name, on in own.items()}
    return replace(
        Arm("the full set"),
        declared_model=", ".join(sorted({arm.declared_model for arm in arms} - {""})),
        mcp_servers=json.dumps(servers) if servers else "",
        settings=json.dumps({"enabledPlugins": installed}) if installed else "",
        **joined,  # type: ignore[arg-type]
    )
