"""A whole plugin against no plugin, or against another release."""

from __future__ import annotations

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from rashomon.claude.installed_plugins import enabled_plugins
from rashomon.claude.settings import config_folder
from rashomon.errors import UserError
from rashomon.files import read_bytes
from rashomon.instructions.plugin import (
    DEPENDENCIES,
    MANIFEST,
    MARKETPLACE,
    PluginFiles,
    front_matter,
    is_plugin_content,
    manifest_only,
    read_plugin,
)
from rashomon.instructions.skill import EVALS, SKILL_FILE, absolute
from rashomon.model.arm import SKILLS, TRIAL_FOLDER, Arm, Part, PartKind, Plugin
from rashomon.model.task import File
from rashomon.subjects.subject import (
    Notices,
    Subject,
    excluding,
    is_none,
    label_of,
    marking_ignored,
    with_ignored,
    without_answers,
)
from rashomon.terminal_text import listed
from rashomon.workspace.checkout import Checkout
from rashomon.workspace.commits import files_at
from rashomon.workspace.git import repository_root


def plugin_subject(checkout: Checkout, folder: Path, against: str, answers: Sequence[str]) -> Subject:
    """`answers` are the suite's own files, which may lie inside the plugin."""
    plugin = read_plugin_without(folder, answers)
    candidate = plugin_arm(checkout, plugin, folder, label_of(checkout.root, folder))
    if not candidate.parts:
        is_marketplace = (folder / MARKETPLACE).is_file()
        several = " It is a marketplace: name one of its plugins." if is_marketplace else ""
        raise UserError(f"{folder} has no skill, command, agent, hook or MCP server to observe.{several}")
    copies, notices = _skills_of_the_project(checkout, plugin)
    candidate = excluding(candidate, copies)
    # A branch may share its name with a folder. Only a plugin's folder wins over a ref.
    other = absolute(Path(against))
    if is_none(against):
        baseline = Arm("no plugin", settings=candidate.settings)
    elif any((other / name).exists() for name in (MANIFEST, "skills", "commands", "agents", "hooks")):
        old = replace(read_plugin_without(other, answers), folder_name=plugin.name)
        baseline = plugin_arm(checkout, old, other, against)
    else:
        files = tuple(file for file in folder_at(folder, against) if is_plugin_content(file.path))
        if not files:
            raise UserError(f"{against} has no plugin at {folder}. For a new plugin use --against none.")
        files, lent = with_ignored(without_answers(files, folder, answers), plugin.files, folder)
        baseline = plugin_arm(checkout, PluginFiles(plugin.name, files), folder, f"the version at {against}")
        notices += lent
    return Subject("plugin", plugin.name, baseline, candidate, folder, not is_none(against), notices=notices)


def read_plugin_without(folder: Path, answers: Sequence[str]) -> PluginFiles:
    plugin = read_plugin(folder)
    return replace(plugin, files=marking_ignored(without_answers(plugin.files, folder, answers), folder))


def folder_at(folder: Path, ref: str) -> list[File]:
    """The folder's files at a ref of the repository that holds it, which need not be the project's."""
    root = repository_root(folder)
    return files_at(root, ref, folder.resolve().relative_to(root).as_posix())


def plugin_arm(checkout: Checkout, plugin: PluginFiles, folder: Path, label: str) -> Arm:
    folders = {above for file in plugin.files for above in Path(file.path).parents}
    installs = sorted((above / name).as_posix() for above in folders for name in DEPENDENCIES)
    placed = Plugin(plugin.name, str(folder.resolve()), tuple(n for n in installs if (folder / n).is_dir()))
    # Claude Code drops a plugin's servers in a clean room. Under these names their tools keep theirs.
    servers = {
        f"plugin:{plugin.name}:{k}": _located(v, placed, plugin.option_defaults())
        for k, v in plugin.servers().items()
    }
    named = [replace(part, path=f"{placed.folder}/{part.path}") for part in plugin.named_parts()]
    hooks = dict.fromkeys(hook.part for hook in plugin.hooks())
    installed = {key: False for key in enabled_plugins(checkout.root) if key.partition("@")[0] == plugin.name}
    may_switch_model = {part.path for part in named if part.kind is not PartKind.AGENT}
    declared = {
        front_matter(file).text("model")
        for file in plugin.files
        if f"{placed.folder}/{file.path}".removesuffix(f"/{SKILL_FILE}") in may_switch_model
    }
    arm = Arm(
        label,
        tuple(replace(file, path=f"{placed.folder}/{file.path}") for file in plugin.files),
        declared_model=", ".join(sorted(declared - {"", "inherit"})),
        plugins=(placed,),
        mcp_servers=json.dumps(servers) if servers else "",
        settings=json.dumps({"enabledPlugins": installed}) if installed else "",
        folder=placed.folder,
        parts=(*named, *hooks, *(Part(PartKind.MCP_SERVER, name) for name in servers)),
        blind_names=(plugin.name, *(name for part in named for name in part.names)),
    )
    cached = (config_folder() / "plugins" / "cache").glob(f"*/{plugin.name}")
    return excluding(arm, [*_plugin_paths(checkout, plugin, folder), *cached])


def _located(server: dict[str, Any], placed: Plugin, options: Mapping[str, object]) -> Any:
    """The server, with the plugin's variables set as Claude Code would set them."""
    variables = {
        "CLAUDE_PLUGIN_ROOT": f"{TRIAL_FOLDER}/plugins/{placed.name}",
        "CLAUDE_PLUGIN_DATA": f"{TRIAL_FOLDER}/installed/data/{placed.name}-inline",
        "CLAUDE_PROJECT_DIR": f"{TRIAL_FOLDER}/project",
    }
    text = json.dumps(
        {**server, "env": {**variables, **server.get("env", {})}} if "command" in server else server
    )
    for name, value in variables.items():
        text = text.replace(f"${{{name}}}", value)
    for name, default in options.items():
        as_text = default if isinstance(default, str) else json.dumps(default)
        text = text.replace(f"${{user_config.{name}}}", json.dumps(as_text)[1:-1])
    return json.loads(text)


def _skills_of_the_project(checkout: Checkout, plugin: PluginFiles) -> tuple[list[Path], Notices]:
    """Its copies of the plugin's skills, which the baseline must not have. One that only shares a name is
    the project's own, and stays."""
    copies, namesakes, texts = [], [], {file.path: file.data.split() for file in plugin.files}
    for part in plugin.named_parts():
        twin = checkout.root / SKILLS / Path(part.path).name
        if part.kind is PartKind.SKILL and (twin / SKILL_FILE).is_file():
            if read_bytes(twin / SKILL_FILE).split() == texts[f"{part.path}/{SKILL_FILE}"]:
                copies.append(twin)
            else:
                namesakes.append(twin.name)
    notice = f"Both sides keep the project's own {listed(namesakes)}, though the plugin has a skill so named."
    return copies, (notice,) if namesakes else ()


def _manifest_at(root: Path, name: str) -> tuple[Path, PluginFiles]:
    folder = (root / name).parents[1]
    return folder, manifest_only(folder)


def _plugin_paths(checkout: Checkout, plugin: PluginFiles, folder: Path) -> Iterator[Path]:
    """The plugin and its copies. Where it is the project itself, the tasks need the rest of it."""
    root, copies = checkout.root, [folder]
    for name in checkout.entries:
        if f"/{name}".endswith(f"/{MANIFEST}"):
            with suppress(UserError):  # another plugin's broken manifest is not this run's concern
                copy, manifest = checkout.once(("manifest", name), partial(_manifest_at, root, name))
                copies += [copy] if manifest.name == plugin.name else []
    for copy in copies:
        if root.is_relative_to(copy.resolve()):
            # A folder named agents, commands or hooks may hold the project's own source too.
            parts = [".claude-plugin", EVALS, *(part.path for part in plugin.named_parts())]
            parts += plugin.part_paths("outputStyles", "hooks", "mcpServers", "lspServers")
            if (copy / "hooks" / "hooks.json").is_file():
                parts.append("hooks")
            yield from (copy / name for name in parts if name != "." and not name.startswith(".."))
        else:
            yield copy
