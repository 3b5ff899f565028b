"""How Claude Code is started for a trial: its prompt, flags, settings and confinement."""

from __future__ import annotations

import json
import os
import re
import shlex
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rashomon.claude.confinement import rule_pattern
from rashomon.claude.installed_plugins import separate_plugin_data
from rashomon.claude.settings import merged_settings
from rashomon.model.arm import SKILLS, TRIAL_FOLDER
from rashomon.runner.agent.call import Request
from rashomon.runner.agent.dialogue import Dialogue
from rashomon.runner.obstacles.lacks import USER_TOOLS
from rashomon.runner.trial.allowed_paths import allowed_paths
from rashomon.runner.trial.caches import cache_variables
from rashomon.runner.trial.environment import TrialEnvironment
from rashomon.runner.trial.grants import agent_confinement, plugin_paths
from rashomon.runner.trial.usage import tested_events, tool_prefix, watching_hooks

# The first two of these tools reach other running trials.
# The others would move the work out of the trial's project.
_DENIED_TOOLS = ("ListAgents", "SendMessage", "EnterWorktree", "ExitWorktree")


def agent_request(env: TrialEnvironment, purpose: str) -> Request:
    session, arm, task = env.session, env.arm, env.task
    settings, reveal = session.manifest.settings, session.claude.secrets.reveal
    variables = {
        **session.claude.env,
        **{name: reveal(value) for name, value in task.env},
        # Where there is no sandbox, this keeps `git config --global` from the user's own file.
        "GIT_CONFIG_GLOBAL": str(env.git_config),
        # The stream would otherwise lack a subagent's replies that call no tool, with their use of the
        # prompt cache, and all that is done by a subagent's own subagents, such as loading the skill.
        "CLAUDE_CODE_FORWARD_SUBAGENT_TEXT": "1",
        **(separate_plugin_data(env.worktree.folder / "installed") if arm.plugins else {}),
        **env.trial_variables(),
    }
    paths = allowed_paths(env)
    if settings.sandbox:
        variables["CLAUDE_ENV_FILE"] = str(_shell_script(env, cache_variables(env, paths)))
    dialogue = Dialogue(env, paths, partial(_as_typed, env))
    confined = agent_confinement(env, paths).settings(
        settings.sandbox, env.worktree.folder / "confinement.json"
    )
    arm_settings = merged_settings(json.loads(reveal(arm.settings or "{}")), {"hooks": watching_hooks(env)})
    return Request(
        purpose,
        _prompt(env),
        env.start_folder,
        list(_flags(env)),
        variables,
        task.timeout or settings.timeout,
        arm.model or settings.model,
        {**merged_settings(arm_settings, confined), **dialogue.settings},
        partner=dialogue if dialogue.needed else None,
        run_on=settings.run_on and not task.timeout,
    )


def _shell_script(env: TrialEnvironment, variables: dict[str, str]) -> Path:
    """Only the agent's shell reads it. Hooks and MCP servers are unconfined, and keep the user's caches."""
    script = env.worktree.folder / "shell.sh"
    exports = (f"export {name}={shlex.quote(value)}\n" for name, value in variables.items())
    script.write_bytes(os.fsencode("".join(exports)))
    return script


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
    reads = [f"Read({rule_pattern(path)})" for path in plugin_paths(env)]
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
