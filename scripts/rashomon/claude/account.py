"""Which account pays for what Claude Code does. Finding out calls no model."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from rashomon.claude.binary import Claude
from rashomon.system.process import capture

_CLOUDS = {"bedrock": "Amazon Bedrock", "vertex": "Google Vertex AI", "foundry": "Microsoft Foundry"}
_NOT_A_SUBSCRIPTION = "billed by use, even if you have a subscription"


def paying_account(claude: Claude, repository: Path) -> str | None:
    """A phrase that names it, or None if Claude Code is logged out. A refused key shows only later."""
    env = claude.env
    # Asking costs a start of Claude Code, and a key wins over everything but a cloud provider.
    key_pays = env.get("ANTHROPIC_API_KEY") and not any(name.startswith("CLAUDE_CODE_USE_") for name in env)
    status = {} if key_pays else _auth_status(claude, repository)
    if (provider := status.get("apiProvider", "firstParty")) != "firstParty":
        return f"your {_CLOUDS.get(provider, provider)} account"
    if status.get("loggedIn") is False:
        return None
    host = urlsplit(env.get("ANTHROPIC_BASE_URL", "")).hostname
    return _account(claude, status) + (f" (through {host})" if host else "")


def _account(claude: Claude, status: dict[str, Any]) -> str:
    """In the order in which `claude -p` prefers them."""
    for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"):
        if claude.env.get(name):
            return f"the key in {name}, {_NOT_A_SUBSCRIPTION}; unset it to use your login"
    if claude.settings.get("apiKeyHelper"):
        return f"the key from your apiKeyHelper, {_NOT_A_SUBSCRIPTION}"
    if claude.env.get("CLAUDE_CODE_OAUTH_TOKEN"):
        return "the subscription of the token in CLAUDE_CODE_OAUTH_TOKEN, within its usage limits"
    owner = f" of {name}" if (name := status.get("email") or status.get("orgName") or "") else ""
    if plan := status.get("subscriptionType"):
        return f"the Claude {str(plan).capitalize()} subscription{owner}, within its usage limits"
    if status.get("apiKeySource"):
        return f"the Console account{owner}, billed by use"
    return f"the login{owner} that `claude auth status` shows"


def _auth_status(claude: Claude, repository: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(capture([claude.binary, "auth", "status"], claude.env, repository) or ""))
    except (ValueError, TypeError):
        return {}
