"""What a run starts outside the sandbox: every hook and server, and the checks that ask for it."""

from __future__ import annotations

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace

from rashomon.claude.installed_plugins import enabled_plugins, installed_at
from rashomon.claude.settings import SETTINGS
from rashomon.files import read_bytes
from rashomon.instructions.hooks import action, json_object, read_hooks, read_servers
from rashomon.instructions.plugin import PluginFiles, front_matter, plugin_in, read_plugin
from rashomon.model.arm import PLUGINS, TRIAL_FOLDER, Arm
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.terminal_text import one_line
from rashomon.workspace.checkout import Checkout

_SETTINGS = re.compile(r"(.*/)?\.claude/settings\.json")
_WITH_FRONT_MATTER = re.compile(r"(.*/)?\.claude/(skills/.+/SKILL|(agents|commands)/.+)\.md")


def outside_sandbox(manifest: Manifest, checkout: Checkout) -> list[str]:
    """One line for each, with where it comes from and, if only one has it, its arm."""
    root = checkout.root
    # Claude Code reads the settings of no other folder than the one in which it starts.
    read = {posixpath.join(task.cwd, SETTINGS) for task in (manifest.suite.defaults, *manifest.suite.tasks)}
    names = (
        n for n in checkout.entries if ".claude/" in n and (n in read or _WITH_FRONT_MATTER.fullmatch(n))
    )
    project = [File.of(name, read_bytes(root / name)) for name in names if (root / name).is_file()]
    shared = [line for file in project for line in _in_file(file)]
    under_test = {plugin.name for arm in manifest.arms for plugin in arm.plugins}
    for key in enabled_plugins(root):
        if key.partition("@")[0] not in under_test:
            folder = installed_at(key)
            unknown = [f"any hook of the plugin {key}, which the project enables"]
            shared += _in_plugin(read_plugin(folder), key) if folder else unknown
    for task in manifest.suite.tasks:
        shared += _servers(task.mcp_servers, "the suite")
        shared += (f"check {check.id}: {one_line(check.run)}" for check in task.checks if not check.sandbox)
    baseline, candidate = (list(_in_arm(arm)) for arm in manifest.arms)
    return list(
        dict.fromkeys(
            [
                *shared,
                *(line if line in baseline else f"{line} (candidate only)" for line in candidate),
                *(f"{line} (baseline only)" for line in baseline if line not in candidate),
            ]
        )
    )


def _may_declare(name: str) -> bool:
    return bool(_SETTINGS.fullmatch(name) or _WITH_FRONT_MATTER.fullmatch(name))


def _in_arm(arm: Arm) -> Iterator[str]:
    for file in arm.project_files:
        yield from _in_file(file) if _may_declare(file.path) else ()
    for plugin in arm.plugins:
        yield from _in_plugin(plugin_in(arm, plugin), plugin.name)
    yield from _hooks(json.loads(arm.settings or "{}").get("hooks"), "the settings")
    yield from _servers(arm.mcp_servers.replace(f"{TRIAL_FOLDER}/{PLUGINS[3:]}/", ""), "what is tested")


def _in_plugin(plugin: PluginFiles, name: str) -> Iterator[str]:
    source = f"the plugin {name}"
    yield from (f"{hook.part.label} of {source}: {hook.action}" for hook in plugin.hooks())
    for language, server in plugin.servers("lspServers").items():
        yield f"language server {language} of {source}: {action(server)}"
    paths = {path for part in plugin.named_parts() for path in (part.path, f"{part.path}/SKILL.md")}
    for file in plugin.files:
        yield from _in_file(replace(file, path=f"{name}/{file.path}")) if file.path in paths else ()


def _in_file(file: File) -> Iterator[str]:
    fields = json_object(file) if file.path.endswith(".json") else front_matter(file).fields
    yield from _hooks(fields.get("hooks"), file.path)
    servers = fields.get("mcpServers")  # a subagent can bring its own
    for entry in servers if isinstance(servers, list) else [servers]:
        yield from _servers(json.dumps(entry), file.path) if isinstance(entry, dict) else ()


def _hooks(by_event: object, source: str) -> Iterator[str]:
    return (f"{hook.part.label} of {source}: {hook.action}" for hook in read_hooks(by_event))


def _servers(text: str, source: str) -> Iterator[str]:
    servers = read_servers(json.loads(text or "{}"))
    return (f"MCP server {name} of {source}: {action(server)}" for name, server in servers.items())
