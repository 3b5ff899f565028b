"""The plugins that a project enables, and where the user has them installed."""

from __future__ import annotations

from pathlib import Path

from rashomon.claude.settings import SETTINGS, config_folder, read_settings


def enabled_plugins(root: Path) -> list[str]:
    """Each as `name@marketplace`. These load in trials, as they would for the project's team."""
    enabled = read_settings(root / SETTINGS).get("enabledPlugins")
    return [key for key, on in enabled.items() if on] if isinstance(enabled, dict) else []


def installed_at(key: str) -> Path | None:
    installs = read_settings(config_folder() / "plugins" / "installed_plugins.json").get("plugins", {})
    folders = (Path(install.get("installPath", "")) for install in installs.get(key, ()))
    return next((folder for folder in folders if folder.is_absolute() and folder.is_dir()), None)


def separate_plugin_data(folder: Path) -> dict[str, str]:
    """Variables under which plugins keep their data in `folder`, so that none passes between trials
    or reaches the user's own. What is installed stays within reach."""
    (folder / "data").mkdir(parents=True, exist_ok=True)
    for entry in (config_folder() / "plugins").glob("*"):
        if not (folder / entry.name).exists():
            (folder / entry.name).symlink_to(entry)
    return {"CLAUDE_CODE_PLUGIN_CACHE_DIR": str(folder)}
