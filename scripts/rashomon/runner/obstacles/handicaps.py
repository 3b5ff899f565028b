"""Obstacles that are known before a trial starts, from its arm and its task. The plan warns of them too."""

from __future__ import annotations

import re
from collections.abc import Iterator

from rashomon.instructions.plugin import PluginFiles, plugin_in
from rashomon.instructions.skill import SKILL_FILE
from rashomon.model.arm import Arm, Part, PartKind, Plugin
from rashomon.model.manifest import Manifest
from rashomon.model.task import Task
from rashomon.model.trial import Obstacle, ObstacleKind

_QUOTES = "[`'\"*\u2018\u2019\u201c\u201d]"
_PATH_JOINT = r"""(?:/|['"]\s*[,/]\s*['"])"""  # as in a/b, join("a", "b") and root / "a" / "b"
_WEB_ROUTE = re.compile(r"\b(GET|POST|PUT|PATCH|DELETE) `?/\S+|(?<![\w/])/[\w-]+`? (route|endpoint|page)\b")


def handicaps(manifest: Manifest, arm: Arm, task: Task) -> Iterator[Obstacle]:
    held = {file.path for file in arm.files}
    in_baseline = {name for part in manifest.baseline.parts for name in part.names}
    for skill in manifest.candidate.parts:
        if skill.kind is not PartKind.SKILL or f"{skill.path}/{SKILL_FILE}" in held:
            continue
        if skill.name not in in_baseline and asks_for(skill, "\n".join([task.prompt, *task.replies])):
            yield Obstacle(
                ObstacleKind.MISSING_TOOL,
                f"the task asks for the skill {skill.name} by name, and the baseline lacks it",
                "Take the name out of the task. `rashomon skill --force-load` tells the candidate alone.",
            )
        for plugin in arm.plugins:
            yield from _hooks_that_need(skill, plugin, plugin_in(arm, plugin))
    for plugin in arm.plugins:
        yield from _unset_options(arm, plugin_in(arm, plugin))


def asks_for(skill: Part, request: str) -> bool:
    """A skill named `pdf` or `rate-limit` shares its name with its topic, so the name alone is no sign."""
    request = _WEB_ROUTE.sub("a route", request)
    for name in skill.names:
        exact, spaced = re.escape(name), "[-_ ]".join(map(re.escape, name.split("-")))
        forms = [rf"{spaced}{_QUOTES}*[- ]skill", rf"skill:? {_QUOTES}+{exact}", rf"skills/{exact}"]
        forms.append(rf"skill (?:called|named) {_QUOTES}*{exact}")
        if not name.isalnum():
            # At the very start of a task, `/name` is how a user invokes it, and the rest is the request.
            forms += [rf"skill:? {exact}", rf"(?<=[\s`])/{exact}(?![/.]\w)"]
        if re.search(rf"(?<![a-z0-9_-])(?:{'|'.join(forms)})(?![a-z0-9_-])", request.strip(), re.IGNORECASE):
            return True
    return False


def _hooks_that_need(skill: Part, plugin: Plugin, files: PluginFiles) -> Iterator[Obstacle]:
    folder = skill.path.removeprefix(f"{plugin.folder}/")
    commands = "\n".join(hook.action for hook in files.hooks())
    scripts = (
        file.text
        for file in files.files
        if (file.path.startswith("hooks/") or f"/{file.path}" in commands) and not file.path.endswith(".md")
    )
    path = _PATH_JOINT.join(map(re.escape, folder.split("/")))
    if commands and re.search(rf"(?<![\w.-]){path}(?![\w.-])", "\n".join([commands, *scripts])):
        yield Obstacle(
            ObstacleKind.BROKEN_BY_REMOVAL,
            f"a hook of the plugin {plugin.name} needs {folder}, and breaks on the side without that skill",
            "Evaluate the whole plugin with `rashomon plugin`, or two versions of the skill with --against.",
        )


def _unset_options(arm: Arm, files: PluginFiles) -> Iterator[Obstacle]:
    """Claude Code asks for these when the plugin is installed, which a trial's copy never is."""
    texts = [*arm.part_texts.values(), arm.mcp_servers, *(hook.handler for hook in files.hooks())]
    named = set(re.findall(r"\$\{user_config\.(\w+)\}", "\n".join(texts)))
    for option in sorted(named - files.option_defaults().keys()):
        yield Obstacle(
            ObstacleKind.MISSING_TOOL,
            f"the plugin's option {option} has no value in trials",
            "Give it a `default` under `userConfig`, in a copy of the plugin if the value is private.",
        )
