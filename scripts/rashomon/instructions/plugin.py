"""A plugin: its files, and the parts that Claude Code finds in them."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from rashomon.errors import UserError
from rashomon.files import read_bytes
from rashomon.instructions.frontmatter import FrontMatter, parse_front_matter
from rashomon.instructions.hooks import Hook, json_object, read_hooks, read_servers
from rashomon.instructions.skill import EVALS, LITTER, SKILL_FILE, read_files
from rashomon.model.arm import Arm, Part, PartKind, Plugin
from rashomon.model.task import File

MANIFEST = ".claude-plugin/plugin.json"
MARKETPLACE = ".claude-plugin/marketplace.json"
DEPENDENCIES = ("node_modules", ".venv")
# The manifest's keys that name paths, each with the path that is used without it.
_DEFAULT_PATHS = {
    "skills": "skills",
    "commands": "commands",
    "agents": "agents",
    "outputStyles": "output-styles",
    "hooks": "hooks/hooks.json",
    "mcpServers": ".mcp.json",
    "lspServers": ".lsp.json",
}


@dataclass(frozen=True)
class PluginFiles:
    folder_name: str
    files: tuple[File, ...]  # paths relative to the plugin's folder

    @cached_property
    def manifest(self) -> dict[str, Any]:
        return next((json_object(file) for file in self.files if file.path == MANIFEST), {})

    @property
    def name(self) -> str:
        name = str(self.manifest.get("name") or self.folder_name)
        if name.startswith(".") or any(sign in name for sign in "/\\ "):
            raise UserError(f"Claude Code does not load a plugin named {name!r}. Use letters and hyphens.")
        return name

    def part_paths(self, *keys: str) -> list[str]:
        """Where these kinds of part are kept; with no key, where any is."""
        named = (
            entry for key in keys or _DEFAULT_PATHS for entry in (_DEFAULT_PATHS[key], *self._entries(key))
        )
        return list(dict.fromkeys(posixpath.normpath(entry) for entry in named if isinstance(entry, str)))

    def has_skill_at(self, folder: str) -> bool:
        return bool({folder, posixpath.dirname(folder) or "."} & set(self.part_paths("skills")))

    def named_parts(self) -> Iterator[Part]:
        """Its skills, commands and agents."""
        for file in self.files:
            folder, name = posixpath.split(file.path)
            if name == SKILL_FILE and folder and self.has_skill_at(folder):
                bare_names = {posixpath.basename(folder), front_matter(file).text("name")} - {""}
                aliases = sorted({*bare_names, *(f"{self.name}:{alias}" for alias in bare_names)})
                yield Part(
                    PartKind.SKILL, f"{self.name}:{posixpath.basename(folder)}", folder, tuple(aliases)
                )
        for file, steps in self._markdown("commands"):
            yield Part(PartKind.COMMAND, ":".join([self.name, *steps]), file.path)
        for file, steps in self._markdown("agents"):
            own_name = front_matter(file).text("name") or steps[-1]
            yield Part(PartKind.AGENT, ":".join([self.name, *steps[:-1], own_name]), file.path)

    def hooks(self) -> list[Hook]:
        return [hook for found in self._documents("hooks") for hook in read_hooks(found.get("hooks", found))]

    def servers(self, key: str = "mcpServers") -> dict[str, dict[str, Any]]:
        return {name: one for found in self._documents(key) for name, one in read_servers(found).items()}

    def option_defaults(self) -> dict[str, object]:
        options = self.manifest.get("userConfig")
        declared = options.items() if isinstance(options, dict) else ()
        return {name: one["default"] for name, one in declared if isinstance(one, dict) and "default" in one}

    def _entries(self, key: str) -> list[object]:
        value = self.manifest.get(key, [])
        return list(value) if isinstance(value, list) else [value]

    def _documents(self, key: str) -> list[dict[str, Any]]:
        inline = [entry for entry in self._entries(key) if isinstance(entry, dict)]
        paths = self.part_paths(key)
        return [*(json_object(file) for file in self.files if file.path in paths), *inline]

    def _markdown(self, key: str) -> Iterator[tuple[File, list[str]]]:
        """Each file of this kind, with the steps of its name."""
        paths = self.part_paths(key)
        for file in (file for file in self.files if file.path.endswith(".md")):
            if home := next((p for p in paths if f"{file.path}/".startswith(f"{p}/")), None):
                inside = file.path.removeprefix(f"{home}/") if home != file.path else Path(home).name
                yield file, inside.removesuffix(".md").split("/")


def front_matter(file: File) -> FrontMatter:
    return parse_front_matter(file.data)


def is_plugin_content(relative_path: str) -> bool:
    """Whether a trial gets this file. Suites, and what skill-creator leaves, give the answers away."""
    parts = relative_path.split("/")
    earlier_work = len(parts) > 2 and parts[1].endswith("-workspace") and parts[2].startswith("iteration-")
    in_a_suite = any(part == EVALS and above != "skills" for above, part in zip(["", *parts], parts))
    return {*LITTER, *DEPENDENCIES}.isdisjoint(parts) and not in_a_suite and not earlier_work


def read_plugin(folder: Path) -> PluginFiles:
    if not folder.is_dir():
        raise UserError(f"{folder} is not a folder. Give the folder that holds the plugin's .claude-plugin.")
    return PluginFiles(_marketplace_name(folder) or folder.name, read_files(folder, is_plugin_content))


def plugin_in(arm: Arm, plugin: Plugin) -> PluginFiles:
    start = f"{plugin.folder}/"
    files = (
        replace(file, path=file.path.removeprefix(start)) for file in arm.files if file.path.startswith(start)
    )
    return PluginFiles(plugin.name, tuple(files))


def manifest_only(folder: Path) -> PluginFiles:
    return PluginFiles(folder.name, (File.of(MANIFEST, read_bytes(folder / MANIFEST)),))


def plugin_of(skill: Path) -> Path | None:
    """The plugin that offers the skill in this folder."""
    for folder in skill.parents:
        if (folder / MANIFEST).is_file():
            return (
                folder if manifest_only(folder).has_skill_at(skill.relative_to(folder).as_posix()) else None
            )
    # The manifest is optional, but many a project has a skills folder, so it takes a plain sign.
    folder, text = skill.parent.parent, read_bytes(skill / SKILL_FILE)
    signs = b"${CLAUDE_PLUGIN_ROOT}" in text or (folder / _DEFAULT_PATHS["hooks"]).is_file()
    could_be = skill.parent.name == "skills" and not folder.name.startswith(".")
    return folder if could_be and (signs or _marketplace_name(folder)) else None


def _marketplace_name(folder: Path) -> str:
    """The name under which a marketplace in or above the folder offers all of it, or "". Claude Code
    installs such a folder without a manifest, and ignores a plugin.json at its root."""
    for root in (folder, *folder.parents):
        # A marketplace that is absent or malformed offers nothing.
        with suppress(OSError, UserError, KeyError, TypeError, AttributeError):
            listing = json_object(File.of(MARKETPLACE, (root / MARKETPLACE).read_bytes()))
            bases = (root, root / listing.get("metadata", {}).get("pluginRoot", ""))
            for entry in listing["plugins"]:
                source = entry.get("source")
                is_here = isinstance(source, str) and folder.resolve() in [
                    (b / source).resolve() for b in bases
                ]
                if is_here and "skills" not in entry:  # with that key, it offers only a selection
                    return str(entry["name"])
    return ""
