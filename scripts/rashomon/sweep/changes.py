"""--changed: which subjects differ from a commit in a way that can reach the agent."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

from rashomon.errors import UserError
from rashomon.instructions.imports import imported_pages
from rashomon.instructions.plugin import MANIFEST, is_plugin_content
from rashomon.instructions.skill import SKILL_FILE, absolute, is_skill_content
from rashomon.subjects.subject import in_project
from rashomon.sweep.discovery import Found, is_test_data
from rashomon.sweep.record import Kind, Row, Status
from rashomon.sweep.trees import differences, moves, read_trees
from rashomon.terminal_text import listed
from rashomon.workspace.git import user_git

_INSTRUCTIONS = re.compile(r"(.*/)?(CLAUDE\.md|AGENTS\.md|\.claude/(rules|agents|commands)/.+\.md)")
# What a plugin holds for people and for other tools: README.md, LICENSE, .github/, docs/ and the like.
_PAPERWORK = re.compile(r"[A-Z][A-Z_-]+(\.(md|txt))?|\..*|docs?|tests?|evals-.*|Makefile")
_LOADED_DOT_FILES = (MANIFEST, ".mcp.json", ".lsp.json")
_LOADED_FOLDERS = ("agents/", "commands/", "hooks/")
# How an instruction, a hook or the manifest leads to another file or skill of its plugin.
_POINTER = re.compile(r"""(?:PLUGIN_ROOT\}?"?|\.\.|"\.)/(?:\.\./)*(?:skills/)?([\w.-]*\w)""")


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
    pointed_to: set[str]  # by its manifest, hooks, agents and commands


class Changes:
    def __init__(self, root: Path, commit: str, paths: Sequence[Path]) -> None:
        self._root, self._tops = root, [absolute(path) for path in paths]
        self._old, self._new = old, new = read_trees(root, commit)
        self._skills = (old.folders_with(SKILL_FILE) | new.folders_with(SKILL_FILE)) - {"."}
        plugins, skills = moves(old, new, MANIFEST), moves(old, new, SKILL_FILE)
        self._moved = plugins[0] | skills[0]
        self._plugins: dict[str, _PluginChanges | None] = {}
        pages = filter(_INSTRUCTIONS.fullmatch, old.entries.keys() - new.entries.keys())
        gone = {*plugins[1], *skills[1], *filter(self._is_loaded, pages)}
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
        entries = self._new.entries
        pages = [name for name in entries if _INSTRUCTIONS.fullmatch(name) and self._is_loaded(name)]
        for page in pages:
            if content := self._new.files(page).get(""):
                imported = imported_pages(page, self._new.read(content))
                pages += [name for name in imported if name in entries and name not in pages]
        for page in sorted(filter(self._is_swept, pages)):
            if differences(self._old, page, self._new, page):
                yield Found(self._root / page, Kind.FILE)

    def _around(self, skill: str, plugin: str) -> list[str]:
        """What changed in the skill's plugin, outside the skill, and can reach the agent with it."""
        if not (changes := self._plugin(plugin)):
            return []
        if not (changes.skills or changes.paperwork):
            return changes.shared
        names = sorted((changes.pointed_to | self._pointers(skill)) - {posixpath.basename(skill)})
        named = (group.get(name, []) for name in names for group in (changes.skills, changes.paperwork))
        return [*changes.shared, *chain(*named)]

    def _of_whole_plugin(self, plugin: str) -> list[str]:
        changes = self._plugin(plugin)
        assert changes
        names = changes.pointed_to | self._pointers(plugin, ("skills/",)) if changes.paperwork else set()
        named = (files for name, files in changes.paperwork.items() if name in names)
        return sorted(chain(changes.shared, *changes.skills.values(), *named))

    def _plugin(self, plugin: str) -> _PluginChanges | None:
        """None for a new plugin."""
        if plugin not in self._plugins:
            was = self._moved.get(plugin, plugin)
            changes = _PluginChanges([], {}, {}, self._pointers(plugin, _LOADED_DOT_FILES + _LOADED_FOLDERS))
            for file in filter(is_plugin_content, differences(self._old, was, self._new, plugin)):
                top = file.partition("/")[0]
                if skill := self._skill_of(f"{plugin}/{file}") or self._skill_of(f"{was}/{file}"):
                    changes.skills.setdefault(skill, []).append(file)
                elif _PAPERWORK.fullmatch(top) and file not in _LOADED_DOT_FILES:
                    changes.paperwork.setdefault(top, []).append(file)
                else:
                    changes.shared.append(file)
            self._plugins[plugin] = changes if self._old.files(was) else None
        return self._plugins[plugin]

    def _pointers(self, folder: str, starts: tuple[str, ...] = ("",)) -> set[str]:
        """The names that those of the folder's files point to whose paths start so."""
        files = self._new.files(folder).items()
        read = (name for file, name in files if file.startswith(starts) and is_plugin_content(file))
        return {pointer for name in read for pointer in _POINTER.findall(self._new.text(name))}

    def _skill_of(self, file: str) -> str:
        """The name of the skill's folder that holds this file, if any."""
        return next((above.name for above in Path(file).parents if above.as_posix() in self._skills), "")

    def _is_loaded(self, page: str) -> bool:
        folder, name = posixpath.split(page)
        # Claude Code reads AGENTS.md only where there is no CLAUDE.md.
        shadowed = name == "AGENTS.md" and posixpath.join(folder, "CLAUDE.md") in self._new.entries
        return not shadowed and not self._skill_of(page)

    def _is_swept(self, name: str) -> bool:
        path = self._root / name
        tops = (top for top in self._tops if path.is_relative_to(top))
        return any(not any(map(is_test_data, set(path.parents) - {top, *top.parents})) for top in tops)

    def _name(self, path: Path) -> str:
        """As git knows it, which is by no link to a folder. Empty outside the repository."""
        return in_project(self._root, path.resolve() if path.is_dir() else path) or ""
