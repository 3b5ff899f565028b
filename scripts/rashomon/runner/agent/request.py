"""How Claude Code is started for a trial: its prompt, flags, settings and confinement."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rashomon.claude.binary import config_folder, merged_settings
from rashomon.claude.confinement import Confinement, rule_pattern
from rashomon.claude.installed_plugins import own_plugin_data
from rashomon.model.arm import SKILLS, TRIAL_FOLDER
from rashomon.runner.agent.call import Request
from rashomon.runner.agent.dialogue import USER_TOOLS, Dialogue
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.grants import allowed_paths, own_cache
from rashomon.runner.trial.usage import tested_events, tool_prefix, watching_hooks
from rashomon.system.scratch import PREFIX

# The first two reach other running trials. The others would move the work out of the trial's project.
_DENIED_TOOLS = ("ListAgents", "SendMessage", "EnterWorktree", "ExitWorktree")


def agent_request(env: TrialEnvironment, purpose: str) -> Request:
    session, arm, task = env.session, env.arm, env.task
    settings, reveal = session.manifest.settings, session.claude.secrets.reveal
    variables = {
        **session.claude.env,
        **{name: reveal(value) for name, value in task.env},
        # Where there is no sandbox, this keeps `git config --global` from the user's own file.
        "GIT_CONFIG_GLOBAL": str(env.git_config),
        **(own_plugin_data(env.worktree.folder / "installed") if arm.plugins else {}),
        **env.own_variables(),
    }
    paths = allowed_paths(env)
    if settings.sandbox:
        variables.update(own_cache(env, paths))
    dialogue = Dialogue(env, paths, partial(_as_typed, env))
    confined = _confinement(env, paths).settings(settings.sandbox, env.worktree.folder / "confinement.json")
    own = merged_settings(json.loads(reveal(arm.settings or "{}")), {"hooks": watching_hooks(env)})
    return Request(
        purpose,
        _prompt(env),
        env.start_folder,
        list(_flags(env)),
        variables,
        task.timeout or settings.timeout,
        arm.model or settings.model,
        {**merged_settings(own, confined), **dialogue.settings},
        partner=dialogue if dialogue.needed else None,
        run_on=settings.run_on and not task.timeout,
    )


def _prompt(env: TrialEnvironment) -> str:
    arm = env.arm
    prompt = env.session.claude.secrets.reveal(env.task.prompt if arm.prompt is None else arm.prompt)
    if arm.prefix and prompt.split()[:1] != [arm.prefix]:
        return f"{arm.prefix} {_in_trial(env, prompt)}"
    return _as_typed(env, prompt)


def _in_trial(env: TrialEnvironment, text: str) -> str:
    # A path into the user's checkout would lead both arms to the same files, outside the trial.
    checkout = re.escape(env.session.manifest.repository) + r"(?![\w-]|\.\w)"
    return re.sub(rf"(?<![\w.-]){checkout}", lambda _: str(env.worktree.path), text)


def _as_typed(env: TrialEnvironment, message: str) -> str:
    text = _in_trial(env, message)
    # The space keeps a task such as "/clear the cache" from being taken as a built-in command.
    return f" {text}" if text.startswith("/") and not _is_command(env, text.split()[0][1:]) else text


def _is_command(env: TrialEnvironment, name: str) -> bool:
    """Whether the project or a plugin offers a command of this name. No built-in one has a colon."""
    if not re.fullmatch(r"[\w.:-]{1,200}", name):
        return False
    homes = (env.start_folder, *env.start_folder.parents)
    files = (f".claude/commands/{name}.md", f"{SKILLS}/{name}/SKILL.md")
    in_project = any(
        (h / file).is_file() for h in homes for file in files if h.is_relative_to(env.worktree.path)
    )
    return in_project or ":" in name or any(name in part.names for part in env.arm.parts)


def _flags(env: TrialEnvironment) -> Iterator[str]:
    task, folder, reveal = env.task, env.worktree.folder, env.session.claude.secrets.reveal
    servers = {**json.loads(task.mcp_servers or "{}"), **json.loads(env.arm.mcp_servers or "{}")}
    reads = [f"Read({rule_pattern(path)})" for path in _plugin_places(env)]
    yield from ("--permission-mode", "acceptEdits")
    yield from ("--allowedTools", "Bash", "Skill", *map(tool_prefix, servers), *reads, *task.allow.tools)
    unanswered = () if task.user else USER_TOOLS
    yield f"--disallowedTools={','.join([*_DENIED_TOOLS, *unanswered, *task.denied_tools])}"
    yield from (f"--plugin-dir={path}" for path in env.plugin_folders)
    if tested_events(env):
        yield "--include-hook-events"
    if task.max_turns:
        yield f"--max-turns={task.max_turns}"
    if task.cwd:
        yield f"--add-dir={env.worktree.path}"
    if servers:
        text = reveal(json.dumps({"mcpServers": servers})).replace(
            TRIAL_FOLDER, json.dumps(str(folder))[1:-1]
        )
        (folder / "mcp.json").write_text(text, encoding="utf-8")
        yield f"--mcp-config={folder / 'mcp.json'}"
    if task.system_prompt:
        (folder / "system.md").write_bytes(reveal(task.system_prompt).encode("utf-8", "replace"))
        yield f"--append-system-prompt-file={folder / 'system.md'}"


def _plugin_places(env: TrialEnvironment) -> list[Path]:
    linked = (Path(plugin.source, name) for plugin in env.arm.plugins for name in plugin.linked)
    return [*env.plugin_folders, *linked]


def _confinement(env: TrialEnvironment, allowed: list[Path]) -> Confinement:
    session, folder = env.session, env.worktree.folder
    manifest, scratch = session.manifest, session.scratch
    other_trials = [*scratch.folder.parent.glob(f"{PREFIX}*"), scratch.temp]
    own = [path for path in (folder / "installed" / "data", env.python_folder) if path.is_dir()]
    # Claude Code saves long outputs here, beside those of other trials and the user's conversations.
    conversations = config_folder() / "projects"
    own.append(conversations / re.sub(r"[^a-zA-Z0-9]", "-", str(env.start_folder)))
    return Confinement(
        writable=[env.worktree.path, env.tmp, *own, *allowed],
        unreadable=[*map(Path, manifest.unreadable), *other_trials, session.run.path, conversations],
        readable=[*map(Path, manifest.readable), *_plugin_places(env)],
        domains=env.task.allow.domains,
    )
