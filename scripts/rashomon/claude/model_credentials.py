"""The variables and files that pay for the model. Checks run the agent's code, so they get none of them."""

from __future__ import annotations

import os
import re
from pathlib import Path

from rashomon.claude.binary import Claude
from rashomon.claude.settings import LOCAL_SETTINGS, config_folder

_ALWAYS = re.compile(r"(ANTHROPIC|CLAUDE_CODE)_(\w+_)?(KEY|TOKEN|HEADERS)(_\w+)?|AWS_BEARER_TOKEN_BEDROCK")
# A cloud's credentials count only where that cloud serves the model: the switch, its variables, its folder.
_CLOUDS = (
    ("CLAUDE_CODE_USE_BEDROCK", r"AWS_\w*(KEY|TOKEN|CREDENTIALS)\w*", ".aws"),
    ("CLAUDE_CODE_USE_VERTEX", r"(GOOGLE|CLOUDSDK)_\w*(TOKEN|CREDENTIAL)\w*", ".config/gcloud"),
    ("CLAUDE_CODE_USE_FOUNDRY", r"AZURE_\w*(SECRET|TOKEN|PASSWORD|CERTIFICATE)\w*", ".azure"),
)
_SHORTEST_KEY = 8


def credential_variables(claude: Claude) -> set[str]:
    """Their names, also of those that the key helper reads and of copies under another name."""
    variables = [*os.environ.items(), *claude.env.items()]
    clouds = [pattern for switch, pattern, _ in _CLOUDS if claude.env.get(switch)]
    pattern = re.compile("|".join([_ALWAYS.pattern, *clouds]))
    named = {name for name, _ in variables if pattern.fullmatch(name)}
    named |= set(re.findall(r"\$\{?([A-Za-z_]\w*)", _key_helper(claude))) - {"HOME", "PATH", "USER"}
    values = {value for name, value in variables if name in named and len(value) >= _SHORTEST_KEY}
    return named | {name for name, value in variables if value in values}


def credential_files(claude: Claude, repository: Path) -> list[Path]:
    home, config = Path.home(), config_folder()
    logins = [config / name for name in (".credentials.json", ".claude.json", "backups")]
    logins += [home / ".claude.json", home / ".config/anthropic"]
    settings = [config / "settings.json", repository / LOCAL_SETTINGS]  # `env` may hold a key
    clouds = [home / folder for switch, _, folder in _CLOUDS if claude.env.get(switch)]
    pointed_at = [Path(claude.env[name]) for name in credential_variables(claude) if name in claude.env]
    words = (os.path.expanduser(os.path.expandvars(w)) for w in re.split(r"[\s\"'<()]+", _key_helper(claude)))
    pointed_at += [Path(word) for word in words if Path(word).is_relative_to(home)]
    files = [path for path in pointed_at if path.is_absolute() and os.path.isfile(path)]
    return [path.resolve() for path in (*logins, *settings, *clouds, *files) if path.exists()]


def _key_helper(claude: Claude) -> str:
    return str(claude.settings.get("apiKeyHelper") or "")
