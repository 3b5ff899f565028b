"""--changed: which subjects differ from a commit in a way that can reach the agent."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain
from pathlib import Path

from rashomon.errors import UserError
from rashomon.instructions.imports import import_paths
from rashomon.instructions.plugin import MANIFEST, is_plugin_content
from rashomon.instructions.skill import SKILL_FILE, absolute, is_skill_content
from rashomon.subjects.subject import in_project
from rashomon.sweep.discovery import Found, is_test_data
from rashomon.sweep.record import Kind, Row, Status
from rashomon.sweep.trees import Tree, differences, moves, read_trees, relinked_skills
from rashomon.terminal_text import listed
from rashomon.workspace.git import user_git

_SETTINGS = ".claude/settings.json"
_INSTRUCTIONS = re.compile(
    r"(.*/)?(CLAUDE\.md|AGENTS\.md|\.claude/(rules|agents|commands)/.+\.md|\.claude/settings\.json)"
    r"|\.mcp\.json|\.claude/output-styles/.+\.md"
)
# What a plugin holds for people and for other tools: README.md, LICENSE, .github/, docs/ and the like.
_PAPERWORK = re.compile(r"[A-Z][A-Z_-]+(\.(md|txt))?|\..*|docs?|tests?|evals-.*|Makefile")
_LOADED_DOT_FILES = (MANIFEST, ".mcp.json", ".lsp.json")
# How an instruction, a hook or the manifest leads to another file or skill of its plugin.
_POINTER = re.compile(r"""(?:PLUGIN_ROOT[^/\s]*|\.\.|"\.)/(?:\.\.?/)*(?:skills/)?([\w.-]*\w)""")


def commit_of(root: Path, ref: str) -> str:
    git = user_git(root)
    if commit := git.resolve(f"{ref}^{{commit}}"):
        return commit
    remedy = "Give a branch, tag or commit, such as main or HEAD."
    if git.path("shallow").exists():
        remedy = "This clone is shallow: run `git fetch --unshallow`, or in CI check out with fetch-depth: 0."
    raise UserError(f"--changed {ref}: this repository has no such commit. {remedy}")


@dataclass(frozen=True)
class _PluginChanges:
    shared: list[str]  # the changed files that can reach the agent with any of its skills
    skills: dict[str, list[str]]  # those of each skill, by its folder's name
    paperwork: dict[str, list[str]]  # those that reach it only if something points to them, by that name
    pointed_to: set[str]  # by its manifest, hooks, agents, commands and shared files


class Changes:
    def __init__(self, root: Path, commit: str, paths: Sequence[Path]) -> None:
        self._root, self._tops = root, [absolute(path) for path in paths]
        self._old, self._new = old, new = read_trees(root, commit)
        self._skills = (old.folders_with(SKILL_FILE) | new.folders_with(SKILL_FILE)) - {"."}
        plugins, skills = moves(old, new, MANIFEST), moves(old, new, SKILL_FILE)
        relinked = list(relinked_skills(old, new))
        self._moved = plugins[0] | skills[0] | {now: was for _, was, now in relinked if now}
        self._plugins: dict[str, _PluginChanges | None] = {}
        self._pointers = cache(self._read_pointers)
        pages = (page for page in self._pages(old) if old.files(page) and not new.files(page))
        unlinked = (name for name, was, now in relinked if not now and new.files(was))
        moved_away = (was for now, was in skills[0].items() if not self._is_swept(now))
        gone = {*plugins[1], *skills[1], *pages, *unlinked, *moved_away}
        self.deleted = sorted(filter(self._is_swept, gone))

    def compared(self, found: Found, row: Row) -> Row:
        """`row` with what changed, and with what to compare it with."""
        name = self._name(found.path)
        if not name or not self._new.files(name):
            raise UserError("This repository does not hold it, so --changed cannot tell how it differs.")
        was = self._moved.get(name, name)
        old = self._old.files(was)
        if not old or (found.kind is Kind.SKILL and SKILL_FILE not in old):
            return replace(row, note="new")
        plugin = self._name(found.plugin) if found.plugin else ""
        if found.kind is Kind.SKILL and (was != name or not plugin) and self._changed_plugin(was, name):
            return replace(row, note="new, as it has joined or left a plugin")
        around = self._around(name, plugin) if plugin else []
        if found.kind is Kind.PLUGIN:
            changed = self._of_whole_plugin(name)
        else:
            changed = list(filter(is_skill_content, differences(self._old, was, self._new, name)))
        notes = {
            f"moved from {was}": was != name,
            f"changed {listed(changed, 3)}".strip(): changed,
            f"its plugin changed {listed(around, 3)}": around,
        }
        return replace(
            row,
            status=row.status if changed or around else Status.UNCHANGED,
            note="; ".join(note for note, applies in notes.items() if applies),
            was=was,
            plugin_was=self._moved.get(plugin, plugin) if around else "",
        )

    def instruction_files(self) -> Iterator[Found]:
        """The project's own instructions that changed, such as CLAUDE.md and what that imports."""
        pages = self._pages(self._new)
        changed = {page for page in pages if self._page_differs(page) and self._is_swept(page)}
        # A new import is part of the edit to its importer, and need not beat nothing by itself.
        subjects = [page for page in sorted(changed) if self._old.files(page) or pages[page] not in changed]
        # A file that links give several names gets one run, under the first.
        names = {self._new.real(page): page for page in reversed(subjects)}
        return (Found(self._root / page, Kind.FILE) for page in sorted(names.values()))

    def _changed_plugin(self, was: str, skill: str) -> bool:
        """Then it has another name, other hooks and other shared files, whatever its own files say."""
        plugin = self._new.plugin_of(skill)
        return self._old.plugin_of(was) != self._moved.get(plugin, plugin)

    def _pages(self, tree: Tree) -> dict[str, str]:
        """The project's instructions, each with the page that imports it, or "" if it loads by itself."""
        names = filter(_INSTRUCTIONS.fullmatch, chain(tree.entries, sorted(tree.behind_links())))
        pages = {name: "" for name in names if self._is_loaded(name)}
        for page in (waiting := [name for name in pages if name.endswith(".md")]):
            content = tree.files(page).get("")
            for written in import_paths(tree.text(content)) if content else ():
                name = posixpath.normpath(posixpath.join(posixpath.dirname(page), written))
                if "" in tree.files(name) and name not in pages:
                    pages[name] = page
                    if name.endswith(".md"):
                        waiting.append(name)
        return pages

    def _page_differs(self, page: str) -> bool:
        if page.endswith(_SETTINGS):  # of all settings, a trial can show only the effect of hooks
            with suppress(ValueError, AttributeError):
                return _hooks(self._old, page) != _hooks(self._new, page)
        return bool(differences(self._old, page, self._new, page))

    def _around(self, skill: str, plugin: str) -> list[str]:
        """What changed in the skill's plugin, outside the skill, and can reach the agent with it."""
        if not (changes := self._plugin(plugin)):
            return []
        if not (changes.skills or changes.paperwork):
            return changes.shared
        reached = self._reached(plugin, changes.pointed_to | self._pointers(skill))
        names = sorted(reached - {posixpath.basename(skill)})
        named = (group.get(name, []) for name in names for group in (changes.skills, changes.paperwork))
        return [*changes.shared, *chain(*named)]

    def _of_whole_plugin(self, plugin: str) -> list[str]:
        changes = self._plugin(plugin)
        assert changes
        names = self._reached(plugin, {*changes.pointed_to, "skills"}) if changes.paperwork else set()
        named = (files for name, files in changes.paperwork.items() if name in names)
        return sorted(chain(changes.shared, *changes.skills.values(), *named))

    def _plugin(self, plugin: str) -> _PluginChanges | None:
        """None for a new plugin."""
        if plugin not in self._plugins:
            was = self._moved.get(plugin, plugin)
            changes = _PluginChanges([], {}, {}, set())
            for file in filter(is_plugin_content, differences(self._old, was, self._new, plugin)):
                top = file.partition("/")[0]
                if skill := self._skill_of(f"{plugin}/{file}") or self._skill_of(f"{was}/{file}"):
                    changes.skills.setdefault(skill, []).append(file)
                elif _is_paperwork(file):
                    changes.paperwork.setdefault(top, []).append(file)
                else:
                    changes.shared.append(file)
            for file in self._new.files(plugin) if changes.skills or changes.paperwork else ():
                if is_plugin_content(file) and not (
                    _is_paperwork(file) or self._skill_of(f"{plugin}/{file}")
                ):
                    changes.pointed_to.update(self._pointers(posixpath.normpath(f"{plugin}/{file}")))
            self._plugins[plugin] = changes if self._old.files(was) else None
        return self._plugins[plugin]

    def _reached(self, plugin: str, names: set[str]) -> set[str]:
        """These skills, folders and files of the plugin, and those that they point to, however indirectly."""
        reached = set(names)
        for name in (waiting := list(names)):
            paths = (posixpath.normpath(f"{plugin}/{folder}{name}") for folder in ("", "skills/"))
            further = set(chain(*map(self._pointers, paths))) - reached
            reached |= further
            waiting += further
        return reached

    def _read_pointers(self, path: str) -> set[str]:
        """The names that this file points to, or the files in this folder."""
        read = (name for file, name in self._new.files(path).items() if is_plugin_content(file))
        return {pointer for name in read for pointer in _POINTER.findall(self._new.text(name))}

    def _skill_of(self, file: str) -> str:
        """The name of the skill's folder that holds this file, if any."""
        return next((above.name for above in Path(file).parents if above.as_posix() in self._skills), "")

    def _is_loaded(self, page: str) -> bool:
        folder, name = posixpath.split(page)
        folder = self._new.real(folder)
        # Claude Code reads AGENTS.md only where there is no CLAUDE.md.
        shadowed = name == "AGENTS.md" and posixpath.join(folder, "CLAUDE.md") in self._new.entries
        # At the root of a plugin, .mcp.json is the plugin's.
        of_a_plugin = page == ".mcp.json" and MANIFEST in self._new.entries
        return not (shadowed or of_a_plugin or self._skill_of(f"{folder}/{name}"))

    def _is_swept(self, name: str) -> bool:
        path = self._root / name
        tops = (top for top in self._tops if path.is_relative_to(top))
        return any(not any(map(is_test_data, set(path.parents) - {top, *top.parents})) for top in tops)

    def _name(self, path: Path) -> str:
        """As git knows it, which is by no link to a folder. Empty outside the repository."""
        return in_project(self._root, path.resolve() if path.is_dir() else path) or ""


def _is_paperwork(file: str) -> bool:
    return bool(_PAPERWORK.fullmatch(file.partition("/")[0])) and file not in _LOADED_DOT_FILES


def _hooks(tree: Tree, settings: str) -> object:
    content = tree.files(settings).get("")
    return (json.loads(tree.text(content)).get("hooks") or None) if content else None
