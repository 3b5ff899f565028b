"""The user's Claude Code: where it is, how it logs in, and how to start it with nothing else of theirs."""

from __future__ import annotations

import json
import os
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from rashomon.claude.settings import LOCAL_SETTINGS, SETTINGS, config_folder, merged_settings, read_settings
from rashomon.errors import UserError
from rashomon.system.commands import shell
from rashomon.system.git_variables import LOCATION_VARIABLES
from rashomon.system.process import capture
from rashomon.system.secrets import Secrets

# The oldest on which the sandbox, plugins and dialogues have been tested. On 2.1.235 sandboxed trials fail.
OLDEST_VERSION = (2, 1, 301)
LOGIN_REMEDY = (
    "Run `claude auth login`, or set ANTHROPIC_API_KEY. Inside Claude Code, a token in "
    "CLAUDE_CODE_OAUTH_TOKEN is not passed on: run the command in your own terminal."
)
LOGGED_OUT = f"Claude Code is not logged in. {LOGIN_REMEDY}"

# The clean room drops the user's settings. These are the ones that login and model choice need.
_CARRIED_SETTINGS = (
    *("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "proxyAuthHelper"),
    *("model", "modelOverrides", "effortLevel", "maxEffortLevel", "alwaysThinkingEnabled"),
)
# What ties a process to the Claude Code session that started us, or would hide the skill list.
_SESSION_VARIABLES = (
    *("CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_", "CLAUDE_ENV_FILE", "CLAUDE_TMPDIR"),
    *(f"CLAUDE_CODE_{name}" for name in ("CHILD_", "SESSION_", "MESSAGING_", "STARTER_", "ENTRYPOINT")),
    *(f"CLAUDE_CODE_{name}" for name in ("SSE_PORT", "TMPDIR", "DISABLE_ATTACHMENTS", "SIMPLE", "SAFE_MODE")),
)
# Ten retries would hold a dead API for three minutes a trial; five take about 15 seconds.
_RETRIES = "5"


@dataclass(frozen=True)
class Claude:
    binary: str
    env: Mapping[str, str] = field(repr=False)
    settings: Mapping[str, Any] = field(repr=False)
    headers_helper: str = field(default="", repr=False)

    @property
    def chosen_model(self) -> str | None:
        model = self.env.get("ANTHROPIC_MODEL") or self.settings.get("model")
        return str(model) if model else None

    @property
    def retries(self) -> int:
        chosen = self.env["CLAUDE_CODE_MAX_RETRIES"]
        return int(chosen if chosen.isdecimal() else _RETRIES)

    @cached_property
    def version(self) -> str | None:
        return capture([self.binary, "--version"], self.env) or None

    def require_recent(self) -> None:
        found = re.search(r"(\d+)\.(\d+)\.(\d+) \(Claude Code\)", self.version or "")
        if found and tuple(map(int, found.groups())) < OLDEST_VERSION:
            raise UserError(
                f"{self.binary} is {found[0]}, and Rashomon needs {'.'.join(map(str, OLDEST_VERSION))} "
                "or newer. Run `claude update`, or name another binary with --claude PATH."
            )

    def helper_headers(self) -> dict[str, str]:
        """What `customHeadersHelper` prints now, as a variable. Claude Code would run it only from the
        user's own settings file, which the clean room drops."""
        if not self.headers_helper:
            return {}
        try:
            headers = json.loads(capture(shell(self.headers_helper), self.env) or "").items()
        except (ValueError, AttributeError):
            raise UserError(
                f"The customHeadersHelper in {config_folder() / 'settings.json'} did not print a JSON "
                "object. Run it by hand to see why."
            ) from None
        self.secrets.add(("HEADER", str(value)) for _, value in headers)
        lines = [self.env.get("ANTHROPIC_CUSTOM_HEADERS"), *(f"{name}: {value}" for name, value in headers)]
        return {"ANTHROPIC_CUSTOM_HEADERS": "\n".join(filter(None, lines))}

    @cached_property
    def secrets(self) -> Secrets:
        variables = [*os.environ.items(), *self.env.items()]
        if helper := self.settings.get("apiKeyHelper"):
            variables.append(("API_KEY", capture(shell(str(helper)), self.env) or ""))
        return Secrets(variables)

    def argv(self, settings_file: Path, model: str | None, budget: float | None) -> list[str]:
        return [
            *(self.binary, "-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            "--include-partial-messages",  # a sign of life while a long reply is written
            *("--setting-sources", "project", "--strict-mcp-config", "--settings", str(settings_file)),
            *([f"--model={model}"] if model else []),
            *([f"--max-budget-usd={max(budget, 1e-6):.6f}"] if budget is not None else []),
        ]


def find_claude(path: str | None, repository: Path) -> Claude:
    binary = shutil.which(path or "claude") or (None if path else os.environ.get("CLAUDE_CODE_EXECPATH"))
    if not binary:
        where = f"{path} is not a program" if path else "`claude` is not on PATH"
        raise UserError(f"{where}. Install Claude Code, or name its binary with --claude PATH.")
    claude = configured_claude(os.path.abspath(binary), repository)
    claude.require_recent()
    return claude


def configured_claude(binary: str, repository: Path) -> Claude:
    files = [config_folder() / "settings.json", repository / SETTINGS, repository / LOCAL_SETTINGS]
    layers = [read_settings(file) for file in files]
    variables = {
        **os.environ,
        **{k: _as_text(v) for layer in layers for k, v in layer.get("env", {}).items()},
    }
    env = {
        name: value
        for name, value in variables.items()
        if name not in LOCATION_VARIABLES and name not in ("PWD", "OLDPWD")
        if not name.startswith(_SESSION_VARIABLES)
    }
    env.setdefault("CLAUDE_CODE_MAX_RETRIES", _RETRIES)
    env["CLAUDE_CODE_DISABLE_AUTO_MEMORY"] = "1"
    settings = {
        key: layer[key] for layer in layers for key in _CARRIED_SETTINGS if layer.get(key) is not None
    }
    for layer in layers:
        if isinstance(by_model := layer.get("modelSettings"), dict):  # where `/effort` saves its choice
            settings = merged_settings(settings, {"modelSettings": by_model})
    return Claude(binary, env, settings, str(layers[0].get("customHeadersHelper") or ""))


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
