"""Refusing a run in which something that protects the user's files would be silently off."""

from __future__ import annotations

import json
import re
import shlex
import tempfile
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from rashomon.claude.binary import Claude
from rashomon.claude.installed_plugins import enabled_plugins, installed_at
from rashomon.errors import UserError
from rashomon.files import read_bytes
from rashomon.instructions.plugin import front_matter, read_plugin
from rashomon.model.manifest import Manifest
from rashomon.model.task import File
from rashomon.system.process import capture
from rashomon.workspace.checkout import Checkout
from rashomon.workspace.git import git_version

GIT_WITHOUT_SANDBOX = (2, 32)  # the first that reads GIT_CONFIG_GLOBAL
OLD_GIT = (
    "Without a sandbox, trials need Git 2.32 or newer: with an older one, an agent's `git config --global` "
    "would change your own file. Update Git, or use the sandbox."
)
# A star stands for every tool, unless it is inside brackets, as in `Bash(git add *)`.
_WRITING_TOOL = re.compile(r"\b(Write|Edit|MultiEdit|NotebookEdit)\b|(^|[\s,'\[])\*(?![^(]*\))")
_WITH_FRONT_MATTER = re.compile(r"(.*/)?(SKILL|(agents|commands)/.+)\.md")


def refuse_unguarded(manifest: Manifest, checkout: Checkout, claude: Claude) -> None:
    if not manifest.settings.sandbox and git_version() < GIT_WITHOUT_SANDBOX:
        raise UserError(OLD_GIT)
    # With no grant, Claude Code's own permissions keep the file tools from writing outside the trial.
    grant = next(_grants_to_write(manifest, checkout), None)
    if grant and checkout.once("hooks are off", lambda: _hooks_are_off(claude)):
        raise UserError(
            f"{grant} lets the agent write files without asking, and your organisation's managed settings "
            "(allowManagedHooksOnly or disableAllHooks) switch off the hook that keeps those writes inside a "
            "trial. Remove that grant for the evaluation: a trial may edit its own project without it."
        )


def _grants_to_write(manifest: Manifest, checkout: Checkout) -> Iterator[str]:
    root, tasks = checkout.root, (manifest.suite.defaults, *manifest.suite.tasks)
    if any(_WRITING_TOOL.match(tool) for task in tasks for tool in task.allow.tools):
        yield "The suite's `allow.tools`"
    yield from _grants_in(file for arm in manifest.arms for file in arm.files)
    yield from _grants_in(file for task in tasks for file in task.files)
    for name in checkout.entries:
        if ".claude/" in name and _WITH_FRONT_MATTER.fullmatch(name):
            yield from checkout.once(("grants", name), partial(_grants_of_page, root, name))
    for folder in filter(None, map(installed_at, enabled_plugins(root))):
        yield from checkout.once(("plugin grants", folder), partial(_grants_of_plugin, folder))


def _grants_of_plugin(folder: Path) -> list[str]:
    return list(_grants_in(read_plugin(folder).files))


def _grants_of_page(root: Path, name: str) -> list[str]:
    return list(_grants_in([File.of(name, read_bytes(root / name))])) if (root / name).is_file() else []


def _grants_in(files: Iterable[File]) -> Iterator[str]:
    for file in (file for file in files if file.path.endswith(".md")):
        fields = front_matter(file).fields
        if _WRITING_TOOL.search(str(fields.get("allowed-tools", ""))):
            yield f"`allowed-tools` in {file.path}"
        if fields.get("permissionMode") == "bypassPermissions":
            yield f"`permissionMode` in {file.path}"


def _hooks_are_off(claude: Claude) -> bool:
    """Managed settings can come from a server or a device profile, so a hook is tried. No model is called."""
    with tempfile.TemporaryDirectory() as folder:
        sign = Path(folder, "ran")
        hook = {"type": "command", "command": f"touch {shlex.quote(str(sign))}"}
        settings = json.dumps({"hooks": {"SessionStart": [{"hooks": [hook]}]}})
        argv = [
            claude.binary,
            "--init-only",
            "--setting-sources=",
            "--strict-mcp-config",
            "--settings",
            settings,
        ]
        capture(argv, claude.env, Path(folder))
        return not sign.exists()
