"""How Claude Code is started for a trial: its prompt, flags, settings and confinement."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rashomon.host.claude import config_folder, merged_settings
from rashomon.host.confinement import Confinement, rule_pattern
from rashomon.host.installed_plugins import own_plugin_data
from rashomon.host.scratch import PREFIX
from rashomon.runner.claude_call import Request
from rashomon.runner.dialogue import USER_TOOLS, Dialogue
from rashomon.runner.grants import allowed_paths, own_cache
from rashomon.runner.trial_environment import TrialEnvironment
from rashomon.runner.usage import tested_events, tool_prefix, watching_hooks
from rashomon.store.arm import SKILLS, TRIAL_FOLDER

# The first two reach other running trials. The others would move the work out of the trial's project.
_DENIED_TOOLS = ("ListAgents", "SendMessage", "EnterWorktree", "ExitWorktree")


def agent_request(place: TrialEnvironment, purpose: str) -> Request:
    session, arm, task = place.session, place.arm, place.task
    settings, reveal = session.manifest.settings, session.claude.secrets.reveal
    env = {
        **session.claude.env,
        **{name: reveal(value) for name, value in task.env},
        # Where there is no sandbox, this keeps `git config --global` from the user's own file.
        "GIT_CONFIG_GLOBAL": str(place.git_config),
        **(own_plugin_data(place.worktree.folder / "installed") if arm.plugins else {}),
        **place.own_variables(),
    }
    paths = allowed_paths(place)
    if settings.sandbox:
        env.update(own_cache(place, paths))
    dialogue = Dialogue(place, paths, partial(_as_typed, place))
    confined = _confinement(place, paths).settings(
        settings.sandbox, place.worktree.folder / "confinement.json"
    )
    own = merged_settings(json.loads(reveal(arm.settings or "{}")), {"hooks": watching_hooks(place)})
    return Request(
        purpose,
        _prompt(place),
        place.start_folder,
        list(_flags(place)),
        env,
        task.timeout or settings.timeout,
        arm.model or settings.model,
        {**merged_settings(own, confined), **dialogue.settings},
        partner=dialogue if dialogue.needed else None,
        run_on=settings.run_on and not task.timeout,
    )


def _prompt(place: TrialEnvironment) -> str:
    arm = place.arm
    prompt = place.session.claude.secrets.reveal(place.task.prompt if arm.prompt is None else arm.prompt)
    if arm.prefix and prompt.split()[:1] != [arm.prefix]:
        return f"{arm.prefix} {_in_trial(place, prompt)}"
    return _as_typed(place, prompt)


def _in_trial(place: TrialEnvironment, text: str) -> str:
    # A path into the user's checkout would lead both arms to the same files, outside the trial.
    checkout = re.escape(place.session.manifest.repository) + r"(?![\w-]|\.\w)"
    return re.sub(rf"(?<![\w.-]){checkout}", lambda _: str(place.worktree.path), text)


def _as_typed(place: TrialEnvironment, message: str) -> str:
    text = _in_trial(place, message)
    # The space keeps a task such as "/clear the cache" from being taken as a built-in command.
    return f" {text}" if text.startswith("/") and not _is_command(place, text.split()[0][1:]) else text


def _is_command(place: TrialEnvironment, name: str) -> bool:
    """Whether the project or a plugin offers a command of this name. No built-in one has a colon."""
    if not re.fullmatch(r"[\w.:-]{1,200}", name):
        return False
    homes = (place.start_folder, *place.start_folder.parents)
    files = (f".claude/commands/{name}.md", f"{SKILLS}/{name}/SKILL.md")
    in_project = any(
        (h / file).is_file() for h in homes for file in files if h.is_relative_to(place.worktree.path)
    )
    return in_project or ":" in name or any(name in part.names for part in place.arm.parts)


def _flags(place: TrialEnvironment) -> Iterator[str]:
    task, folder, reveal = place.task, place.worktree.folder, place.session.claude.secrets.reveal
    servers = {**json.loads(task.mcp_servers or "{}"), **json.loads(place.arm.mcp_servers or "{}")}
    reads = [f"Read({rule_pattern(path)})" for path in _plugin_places(place)]
    yield from ("--permission-mode", "acceptEdits")
    yield from ("--allowedTools", "Bash", "Skill", *map(tool_prefix, servers), *reads, *task.allow.tools)
    unanswered = () if task.user else USER_TOOLS
    yield f"--disallowedTools={','.join([*_DENIED_TOOLS, *unanswered, *task.denied_tools])}"
    yield from (f"--plugin-dir={path}" for path in place.plugin_folders)
    if tested_events(place):
        yield "--include-hook-events"
    if task.max_turns:
        yield f"--max-turns={task.max_turns}"
    if task.cwd:
        yield f"--add-dir={place.worktree.path}"
    if servers:
        text = reveal(json.dumps({"mcpServers": servers})).replace(
            TRIAL_FOLDER, json.dumps(str(folder))[1:-1]
        )
        (folder / "mcp.json").write_text(text, encoding="utf-8")
        yield f"--mcp-config={folder / 'mcp.json'}"
    if task.system_prompt:
        (folder / "system.md").write_bytes(reveal(task.system_prompt).encode("utf-8", "replace"))
        yield f"--append-system-prompt-file={folder / 'system.md'}"


def _plugin_places(place: TrialEnvironment) -> list[Path]:
    linked = (Path(plugin.source, name) for plugin in place.arm.plugins for name in plugin.linked)
    return [*place.plugin_folders, *linked]


def _confinement(place: TrialEnvironment, allowed: list[Path]) -> Confinement:
    session, folder = place.session, place.worktree.folder
    manifest, scratch = session.manifest, session.scratch
    other_trials = [*scratch.folder.parent.glob(f"{PREFIX}*"), scratch.temp]
    own = [path for path in (folder / "installed" / "data", place.python_folder) if path.is_dir()]
    # Claude Code saves long outputs here, beside those of other trials and the user's conversations.
    conversations = config_folder() / "projects"
    own.append(conversations / re.sub(r"[^a-zA-Z0-9]", "-", str(place.start_folder)))
    return Confinement(
        writable=[place.worktree.path, place.tmp, *own, *allowed],
        unreadable=[*map(Path, manifest.unreadable), *other_trials, session.run.path, conversations],
        readable=[*map(Path, manifest.readable), *_plugin_places(place)],
        domains=place.task.allow.domains,
    )
